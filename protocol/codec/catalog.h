/* Every API that protocol/messages declares. */
#pragma once

#include "protocol/codec/schema.h"

/* Generated, in alphabetical order, with NULL at the end. */
extern const struct api_spec *const api_catalog[];

/* Both give NULL if there is none. */
const struct api_spec *catalog_find_key(int key);
const struct api_spec *catalog_find_name(struct bytes name);
