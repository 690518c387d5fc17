#include "broker/base/store.h"

#include <assert.h>

#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"
#include "protocol/support/map.h"

/* Scratch buffers that grew past this are given back after the commit. */
enum {
    KEPT_SCRATCH_SIZE = 64 * 1024
};

struct registration {
    const struct record_type *type;
    void *owner;
};

struct change {
    const struct record_type *type;
    const void *key;
    const void *value;
};

struct store {
    struct journal *journal;
    struct registration types[RECORD_ID_LIMIT];
    struct store_waiter *waiters; /* By position. */
    struct buffer changes;        /* Of struct change. */
    struct buffer encoded;
    bool applying;
    struct arena arena;
    alignas(8) char arena_space[4096];
};

static void reset_arena(struct store *store)
{
    arena_free(&store->arena);
    store->arena = arena_over(store->arena_space, sizeof store->arena_space);
}

static void reset_scratch(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->capacity > KEPT_SCRATCH_SIZE)
        buffer_free(buffer);
}

struct store *store_new(struct journal *journal)
{
    struct store *store = xcalloc(1, sizeof *store);

    store->journal = journal;
    reset_arena(store);
    return store;
}

void store_free(struct store *store)
{
    assert(store->waiters == NULL);
    arena_free(&store->arena);
    buffer_free(&store->changes);
    buffer_free(&store->encoded);
    free(store);
}

void store_register(struct store *store, const struct record_type *type, void *owner)
{
    assert(type->id < RECORD_ID_LIMIT && store->types[type->id].type == NULL);
    store->types[type->id] = (struct registration){type, owner};
}

const struct record_type *store_find_type(const struct store *store, uint8_t id)
{
    return id < RECORD_ID_LIMIT ? store->types[id].type : NULL;
}

static void apply(struct store *store, const struct change *change)
{
    store->applying = true;
    change->type->apply(store->types[change->type->id].owner, change->key, change->value);
    store->applying = false;
}

static bool recover_entry(void *context, const struct journal_entry *entry, struct problem *problem)
{
    struct store *store = context;
    struct change change = {.type = store_find_type(store, entry->type)};
    bool is_removal = bytes_is_null(entry->value);

    if (change.type == NULL)
        return problem_set(problem, "record type %d is from a newer muster; use that version",
                           entry->type);
    change.key = message_decode(change.type->key, 0, entry->key, &store->arena);
    if (!is_removal)
        change.value = message_decode(change.type->value, 0, entry->value, &store->arena);
    if (change.key == NULL || (change.value == NULL && !is_removal))
        return problem_set(problem, "a %s record cannot be decoded", change.type->name);
    apply(store, &change);
    reset_arena(store);
    return true;
}

bool store_recover(struct store *store, struct problem *problem)
{
    return store->journal == NULL || journal_replay(store->journal, recover_entry, store, problem);
}

static const void *copy_struct(struct store *store, const struct schema *schema, const void *from)
{
    return from == NULL ? NULL
                        : memcpy(arena_alloc(&store->arena, schema->size), from, schema->size);
}

void store_stage(struct store *store, const struct record_type *type, const void *key,
                 const void *value)
{
    assert(!store->applying && store->types[type->id].type == type);
    struct change change = {
        .type = type,
        .key = copy_struct(store, type->key, key),
        .value = copy_struct(store, type->value, value),
    };
    buffer_append(&store->changes, &change, sizeof change);
}

struct arena *store_arena(struct store *store)
{
    return &store->arena;
}

/* Gives only the size, because the buffer may still move. */
static bool encode_part(struct store *store, const struct schema *schema, const void *part,
                        size_t *size)
{
    size_t start = store->encoded.size;
    bool fits = part == NULL || message_encode(schema, 0, part, &store->encoded, NULL);

    *size = store->encoded.size - start;
    return fits;
}

static bool record(struct store *store, const struct change *changes, size_t count)
{
    struct journal_entry *entries = arena_alloc(&store->arena, count * sizeof *entries);

    for (size_t i = 0; i < count; i++) {
        const struct record_type *type = changes[i].type;
        entries[i].type = type->id;
        if (!encode_part(store, type->key, changes[i].key, &entries[i].key.size) ||
            !encode_part(store, type->value, changes[i].value, &entries[i].value.size))
            return false;
    }
    const char *next = store->encoded.data;
    for (size_t i = 0; i < count; i++) {
        entries[i].key.data = next;
        next += entries[i].key.size;
        entries[i].value.data = changes[i].value != NULL ? next : NULL;
        next += entries[i].value.size;
    }
    return journal_append(store->journal, entries, count) == 0;
}

bool store_commit(struct store *store)
{
    const struct change *changes = (const struct change *)store->changes.data;
    size_t count = store->changes.size / sizeof *changes;

    assert(!store->applying);
    bool recorded = store->journal == NULL || count == 0 || record(store, changes, count);
    for (size_t i = 0; recorded && i < count; i++)
        apply(store, &changes[i]);
    reset_scratch(&store->changes);
    reset_scratch(&store->encoded);
    reset_arena(store);
    return recorded;
}

bool store_commit_freeing(struct store *store)
{
    if (store->journal != NULL)
        journal_open_reserve(store->journal);
    bool recorded = store_commit(store);
    if (store->journal != NULL)
        journal_close_reserve(store->journal);
    return recorded;
}

uint64_t store_position(const struct store *store)
{
    return store->journal != NULL ? journal_end(store->journal) : 0;
}

bool store_is_durable(const struct store *store, uint64_t position)
{
    return store->journal == NULL || journal_durable(store->journal) >= position;
}

void store_await(struct store *store, struct store_waiter *waiter)
{
    store_cancel(store, waiter);
    waiter->position = store_position(store);
    DL_APPEND(store->waiters, waiter);
}

void store_cancel(struct store *store, struct store_waiter *waiter)
{
    if (waiter->prev == NULL)
        return;
    DL_DELETE(store->waiters, waiter);
    waiter->prev = NULL;
}

bool store_flush(struct store *store)
{
    bool woke = false;

    if (store->journal != NULL)
        journal_flush(store->journal);
    while (store->waiters != NULL && store_is_durable(store, store->waiters->position)) {
        struct store_waiter *waiter = store->waiters;
        store_cancel(store, waiter);
        waiter->wake(waiter);
        woke = true;
    }
    return woke;
}
