/* Durable state: decide, record, apply. A change is staged, committed to the journal, and only then
 * applied, by the same function that recovery uses. Under --memory nothing is encoded. */
#pragma once

#include "broker/base/aliases.h"
#include "protocol/support/problem.h"
#include "storage/journal.h"

struct store;

/* Ids are part of the stored format: never reuse one. Each area has a range. */
enum {
    FIRST_BROKER_RECORD = 1,
    FIRST_CLUSTER_RECORD = 16,
    FIRST_GROUP_RECORD = 48,
    FIRST_CONSUMER_RECORD = 64,
    FIRST_TXN_RECORD = 80,
    RECORD_ID_LIMIT = 96,
};

struct record_type {
    uint8_t id;
    const char *name;
    /* Declared in a .msg file with "flexible 0+", and stored as version 0: grow them with tags. */
    const struct schema *key;
    const struct schema *value;
    /* `value` is NULL for a removal. Both are lent for the call. It cannot fail, and stages
     * nothing. Compaction keeps only each key's latest value, so at recovery a record can come
     * before one that it refers to, and a removal can find nothing to remove. */
    void (*apply)(void *owner, const void *key, const void *value);
    /* Set these if many keys repeat a client's id: see aliases.h. */
    enum id_kind id_kind;
    size_t id_offset; /* Of its struct bytes, in the key. */
};

/* `journal` is NULL under --memory. */
struct store *store_new(struct journal *journal);
void store_free(struct store *store);

/* Register every type before store_recover(), which applies what the journal holds. */
void store_register(struct store *store, const struct record_type *type, void *owner);
[[nodiscard]] bool store_recover(struct store *store, struct problem *problem);
/* For reading a journal without applying it. NULL if the id is not registered. */
const struct record_type *store_find_type(const struct store *store, uint8_t id);

/* Stages a change; a NULL value removes the key. The two structs are copied, but what they point
 * to must stay valid until it is applied, so it must not be freed by an earlier staged change. */
void store_stage(struct store *store, const struct record_type *type, const void *key,
                 const void *value);
/* Stage it after the removal of every key that repeats the id. */
void store_stage_id_removal(struct store *store, enum id_kind kind, struct bytes id);
/* Scratch space for staged values. It ends with the next commit. */
struct arena *store_arena(struct store *store);
/* Records all that is staged as one atomic change, then applies it in order. Returns false, with
 * nothing applied, if the disk has no room: answer with a retriable error, or try again later.
 * Only removals whose keys pass 64 MiB are recorded and applied in parts. */
[[nodiscard]] bool store_commit(struct store *store);
/* Space is held back for changes that only remove keys, so those succeed on a full disk. This lets
 * another use it: one that frees space too, or that a start cannot do without. */
[[nodiscard]] bool store_commit_freeing(struct store *store);

/* Replies wait for the journal by themselves (see API_SKIPS_JOURNAL). What follows is for steps
 * that must come after a sync, such as markers after PrepareCommit. */

uint64_t store_position(const struct store *store);
bool store_is_durable(const struct store *store, uint64_t position);

/* Embed it, set `wake`, zero the rest, and cancel it before freeing it. */
struct store_waiter {
    void (*wake)(struct store_waiter *waiter);
    uint64_t position;
    struct store_waiter *prev, *next;
};

/* Wakes the waiter from store_flush(), once all that is committed now is durable. */
void store_await(struct store *store, struct store_waiter *waiter);
void store_cancel(struct store *store, struct store_waiter *waiter);

/* Ends a turn of the loop: starts a sync, and wakes waiters. Returns whether it woke any. */
bool store_flush(struct store *store);
