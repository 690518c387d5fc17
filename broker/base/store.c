#include "broker/base/store.h"

#include <assert.h>

#include "protocol/codec/decode.h"
#include "protocol/codec/encode.h"
#include "protocol/support/map.h"

/* Scratch buffers that grew past this are given back after the commit. */
constexpr int KEPT_SCRATCH_SIZE = 64 * 1024;
constexpr int REMOVAL_PART_SIZE = 64 * 1024 * 1024;

struct registration {
    const struct record_type *type;
    void *owner;
};

struct change {
    const struct record_type *type;
    const void *key;
    const void *value;
    const struct alias *alias; /* Of the id in its key, or NULL. */
};

static const struct record_type alias_type = {
    FIRST_BROKER_RECORD + 1, "alias", &alias_key_schema, &alias_record_schema, aliases_apply,
};

struct store {
    struct journal *journal;
    struct registration types[RECORD_ID_LIMIT];
    struct store_waiter *waiters; /* By position. */
    struct buffer changes;        /* Of struct change. */
    struct buffer encoded;
    struct aliases aliases;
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
    store_register(store, &alias_type, &store->aliases);
    reset_arena(store);
    return store;
}

void store_free(struct store *store)
{
    assert(store->waiters == NULL);
    aliases_drop_unrecorded(&store->aliases, true);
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

static struct bytes *id_in(const struct record_type *type, const void *key)
{
    return (struct bytes *)((const char *)key + type->id_offset);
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
    if (change.type->id_kind != NO_ID) {
        struct bytes *id = id_in(change.type, change.key);
        *id = aliases_resolve(&store->aliases, change.type->id_kind, *id);
    }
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

static void stage(struct store *store, const struct record_type *type, const void *key,
                  const void *value, const struct alias *alias)
{
    assert(!store->applying && store->types[type->id].type == type);
    const struct change change = {type, copy_struct(store, type->key, key),
                                  copy_struct(store, type->value, value), alias};
    buffer_append(&store->changes, &change, sizeof change);
}

void store_stage(struct store *store, const struct record_type *type, const void *key,
                 const void *value)
{
    const struct alias *alias = NULL;

    if (store->journal != NULL && type->id_kind != NO_ID) {
        struct bytes id = *id_in(type, key);
        alias = aliases_find(&store->aliases, type->id_kind, id);
        if (alias == NULL && (alias = aliases_add(&store->aliases, type->id_kind, id)) != NULL)
            stage(store, &alias_type, &alias->key, &(struct alias_record){alias->text}, NULL);
    }
    stage(store, type, key, value, alias);
}

void store_stage_id_removal(struct store *store, enum id_kind kind, struct bytes id)
{
    const struct alias *alias = aliases_find(&store->aliases, kind, id);

    if (alias != NULL)
        stage(store, &alias_type, &alias->key, NULL, NULL);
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

static const void *stored_key(struct store *store, const struct change *change)
{
    if (change->alias == NULL)
        return change->key;
    const void *key = copy_struct(store, change->type->key, change->key);
    *id_in(change->type, key) = change->alias->text;
    return key;
}

static bool are_removals(const struct change *changes, size_t count)
{
    while (count > 0 && changes[count - 1].value == NULL)
        count--;
    return count == 0;
}

/* Gives how many it has recorded. */
static size_t record(struct store *store, const struct change *changes, size_t count)
{
    struct journal_entry *entries = arena_alloc(&store->arena, count * sizeof *entries);
    size_t most_size = are_removals(changes, count) ? REMOVAL_PART_SIZE : SIZE_MAX;

    store->encoded.size = 0;
    for (size_t i = 0; i < count; i++) {
        const struct record_type *type = changes[i].type;
        entries[i].type = type->id;
        if (!encode_part(store, type->key, stored_key(store, &changes[i]), &entries[i].key.size) ||
            !encode_part(store, type->value, changes[i].value, &entries[i].value.size))
            return 0;
        if (store->encoded.size > most_size)
            count = i + 1;
    }
    const char *next = store->encoded.data;
    for (size_t i = 0; i < count; i++) {
        entries[i].key.data = next;
        next += entries[i].key.size;
        entries[i].value.data = changes[i].value != NULL ? next : NULL;
        next += entries[i].value.size;
    }
    return journal_append(store->journal, entries, count) == 0 ? count : 0;
}

bool store_commit(struct store *store)
{
    const struct change *changes = (const struct change *)store->changes.data;
    size_t count = store->changes.size / sizeof *changes;

    assert(!store->applying);
    for (size_t part = 1; count > 0 && part > 0; changes += part, count -= part) {
        part = store->journal == NULL ? count : record(store, changes, count);
        for (size_t i = 0; i < part; i++)
            apply(store, &changes[i]);
    }
    if (count > 0)
        aliases_drop_unrecorded(&store->aliases, false);
    reset_scratch(&store->changes);
    reset_scratch(&store->encoded);
    reset_arena(store);
    return count == 0;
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
