/* A client's id may take 32 KB, and stand in the keys of a million records. In the journal, a long
 * one is therefore written once, and those keys hold a short alias. Only the store uses this. */
#pragma once

#include "broker/base/records.msg.h"
#include "protocol/support/map.h"

/* These values are stored. */
enum id_kind {
    NO_ID,
    GROUP_ID,
    TRANSACTIONAL_ID,
    ID_KIND_COUNT,
};

struct alias {
    struct alias_key key;
    struct bytes text; /* The id itself, if an earlier version wrote keys with that. */
    bool is_recorded;
    UT_hash_handle by_id, by_text;
};

/* Zeroed is empty. */
struct aliases {
    struct alias *by_id[ID_KIND_COUNT];
    struct alias *by_text;
    struct alias *latest; /* Keys come in runs. */
    int64_t last_number;
};

/* NULL if it has none. */
struct alias *aliases_find(struct aliases *aliases, enum id_kind kind, struct bytes id);
/* Makes one, not yet recorded, if the id needs one. Gives NULL if it does not. */
struct alias *aliases_add(struct aliases *aliases, enum id_kind kind, struct bytes id);
/* The id that a stored key means by this text. */
struct bytes aliases_resolve(struct aliases *aliases, enum id_kind kind, struct bytes text);

void aliases_apply(void *aliases, const void *key, const void *record);
/* After a commit that failed, or with `all` at the end. */
void aliases_drop_unrecorded(struct aliases *aliases, bool all);
