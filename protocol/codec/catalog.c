#include "protocol/codec/catalog.h"

const struct api_spec *catalog_find_key(int key)
{
    const struct api_spec *const *api = api_catalog;

    while (*api != NULL && (*api)->key != key)
        api++;
    return *api;
}

const struct api_spec *catalog_find_name(struct bytes name)
{
    const struct api_spec *const *api = api_catalog;

    while (*api != NULL && !bytes_equal(bytes_of((*api)->name), name))
        api++;
    return *api;
}
