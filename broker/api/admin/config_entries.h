/* The settings that one topic, group or node has of its own, as pairs of texts. */
#pragma once

#include "broker/api/resolve.h"
#include "broker/base/configs.h"

/* A copy that the caller may change; its texts are lent until the resource next changes. */
struct config_value_entry_array config_entries_of(struct call *call, enum resource_type type,
                                                  struct bytes name);

/* Null if there is none. */
struct bytes config_entries_get(struct config_value_entry_array entries, struct bytes name);
/* A null value removes the entry. */
void config_entries_put(struct config_value_entry_array *entries, struct bytes name,
                        struct bytes value, struct arena *arena);

struct topic_record_override_array
config_entries_as_overrides(struct config_value_entry_array entries, struct arena *arena);

/* Whether a client may change this broker setting, which need not have a row. */
bool config_entry_is_dynamic(const char *name);
