/* Files that the build puts inside the binary, in arrays that end with a NULL path. */
#pragma once

#include "protocol/support/bytes.h"

struct embedded_file {
    const char *path;      /* From the root of the source tree. */
    struct bytes contents; /* With a NUL after their end. */
};
