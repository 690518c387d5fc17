/* Every served API's messages and handler. Each file that defines a handler includes this. */
#pragma once

#include "broker/api/resolve.h"
#include "protocol/messages.h"

#define API(name, flags) DECLARE_API(name);
#include "broker/api/all.def"
#undef API
