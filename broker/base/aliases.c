#include "broker/base/aliases.h"

#include <inttypes.h>
#include <stdio.h>

constexpr size_t LONGEST_PLAIN_ID = 255;
constexpr char PREFIX[] = "#alias-";

/* An id that looks like an alias gets one too, so that no client can speak for another's. */
static bool needs_alias(struct bytes id)
{
    return id.size > LONGEST_PLAIN_ID ||
           (id.size >= sizeof PREFIX && memcmp(id.data, PREFIX, sizeof PREFIX - 1) == 0);
}

struct alias *aliases_find(struct aliases *aliases, enum id_kind kind, struct bytes id)
{
    struct alias *alias = aliases->latest;

    if (!needs_alias(id))
        return NULL;
    if (alias == NULL || alias->key.kind != (int8_t)kind || !bytes_equal(alias->key.id, id))
        MAP_FIND(by_id, aliases->by_id[kind], id, alias);
    return aliases->latest = alias;
}

static struct alias *find_by_text(const struct aliases *aliases, struct bytes text)
{
    struct alias *alias;
    MAP_FIND(by_text, aliases->by_text, text, alias);
    return alias;
}

static struct alias *insert(struct aliases *aliases, struct alias_key key, struct bytes text)
{
    struct alias *alias = xmalloc(sizeof *alias);

    *alias = (struct alias){{key.kind, bytes_dup(key.id)}, bytes_dup(text)};
    MAP_ADD(by_id, aliases->by_id[key.kind], alias->key.id, alias);
    MAP_ADD(by_text, aliases->by_text, alias->text, alias);
    return alias;
}

static void drop(struct aliases *aliases, struct alias *alias)
{
    HASH_DELETE(by_id, aliases->by_id[alias->key.kind], alias);
    HASH_DELETE(by_text, aliases->by_text, alias);
    aliases->latest = NULL;
    bytes_free(alias->key.id);
    bytes_free(alias->text);
    free(alias);
}

struct alias *aliases_add(struct aliases *aliases, enum id_kind kind, struct bytes id)
{
    char text[sizeof PREFIX + 20];

    if (!needs_alias(id))
        return NULL;
    do
        snprintf(text, sizeof text, "%s%" PRId64, PREFIX, ++aliases->last_number);
    while (find_by_text(aliases, bytes_of(text)) != NULL);
    return insert(aliases, (struct alias_key){kind, id}, bytes_of(text));
}

struct bytes aliases_resolve(struct aliases *aliases, enum id_kind kind, struct bytes text)
{
    if (!needs_alias(text))
        return text;
    struct alias *alias = text.size <= LONGEST_PLAIN_ID ? find_by_text(aliases, text) : NULL;
    if (alias != NULL)
        return alias->key.id;
    if (aliases_find(aliases, kind, text) == NULL)
        insert(aliases, (struct alias_key){kind, text}, text)->is_recorded = true;
    return text;
}

void aliases_apply(void *aliases, const void *any_key, const void *value)
{
    const struct alias_key *key = any_key;
    const struct alias_record *record = value;

    if (key->kind <= NO_ID || key->kind >= ID_KIND_COUNT)
        return;
    struct alias *alias = aliases_find(aliases, key->kind, key->id);
    if (alias != NULL && (record == NULL || !bytes_equal(alias->text, record->alias))) {
        drop(aliases, alias);
        alias = NULL;
    }
    if (record != NULL)
        (alias != NULL ? alias : insert(aliases, *key, record->alias))->is_recorded = true;
}

void aliases_drop_unrecorded(struct aliases *aliases, bool all)
{
    struct alias *alias, *next;

    HASH_ITER (by_text, aliases->by_text, alias, next) {
        if (all || !alias->is_recorded)
            drop(aliases, alias);
    }
}
