#include "broker/api/handlers.h"
#include "broker/base/verdict.h"

constexpr int FIRST_VERSION_THAT_KNOWS_DISABLED = 3;

/* Starts a result for each topic, however the version names it. */
static void list_topics(struct call *call, const struct delete_topics_request *request,
                        struct delete_topics_response *response)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (name, request->topic_names)
        delete_topics_response_topic_add(arena, &response->responses)->name = *name;
    FOR_EACH (wanted, request->topics) {
        struct delete_topics_response_topic *out =
            delete_topics_response_topic_add(arena, &response->responses);
        out->name = wanted->name;
        out->topic_id = wanted->topic_id;
    }
}

static bool fail(struct delete_topics_response_topic *out, enum kafka_error error,
                 const char *message)
{
    out->error_code = error;
    out->error_message = bytes_of(message);
    return false;
}

/* Tells names from ids, and gives each malformed result a key that no other has. */
static struct bytes key_of(struct delete_topics_response_topic *out, int32_t index,
                           struct arena *arena)
{
    if (bytes_is_null(out->name) == uuid_is_zero(out->topic_id)) {
        fail(out, KAFKA_INVALID_REQUEST,
             bytes_is_null(out->name) ? "Neither topic name nor id were specified."
                                      : "You may not specify both topic name and topic id.");
        return arena_printf(arena, "%d", index);
    }
    return bytes_is_null(out->name) ? arena_printf(arena, "id %s", uuid_format(out->topic_id).text)
                                    : arena_printf(arena, "name %.*s", BYTES_ARGS(out->name));
}

/* Leaves one result for each key, in order. */
static void merge_repeats(struct delete_topics_response_topic_array *results,
                          const struct bytes *keys, struct arena *arena,
                          void (*mark)(struct delete_topics_response_topic *out))
{
    const uint8_t *occurrences = lists_find_repeats(keys, sizeof *keys, results->count, arena);
    int32_t kept = 0;
    for (int32_t i = 0; i < results->count; i++) {
        if (occurrences[i] == OCCURS_FIRST)
            mark(&results->items[i]);
        if (occurrences[i] != OCCURS_AGAIN)
            results->items[kept++] = results->items[i];
    }
    results->count = kept;
}

static void mark_duplicate(struct delete_topics_response_topic *out)
{
    fail(out, KAFKA_INVALID_REQUEST,
         bytes_is_null(out->name) ? "Duplicate topic id." : "Duplicate topic name.");
}

static void mark_named_both_ways(struct delete_topics_response_topic *out)
{
    fail(out, KAFKA_INVALID_REQUEST,
         "The provided topic name maps to an ID that was already supplied.");
}

static bool look_up(struct call *call, struct delete_topics_response_topic *out)
{
    bool by_id = bytes_is_null(out->name);
    struct resolved_topic found =
        resolve_topic_as(call, ACL_DELETE, by_id, out->name, out->topic_id);
    const struct topic *topic = found.topic;
    if (topic == NULL)
        return fail(out, found.error,
                    !found.is_missing ? NULL
                    : by_id           ? "This server does not host this topic ID."
                                      : "This server does not host this topic-partition.");
    out->name = arena_copy(call->exchange.arena, topic->name);
    out->topic_id = topic->id;
    return !topic->is_internal || fail(out, KAFKA_INVALID_TOPIC_EXCEPTION,
                                       "Internal topics cannot be deleted: reset muster instead.");
}

static void delete_found(struct call *call, struct delete_topics_response_topic *out)
{
    struct verdict verdict = {call->exchange.arena};
    verdict_require_stored(&verdict,
                           topic_delete(resolve_topic_id(call, ACL_DELETE, out->topic_id).topic));
    out->error_code = verdict.error;
    out->error_message = verdict.message;
}

enum reply handle_delete_topics(struct call *call, const struct delete_topics_request *request,
                                struct delete_topics_response *response)
{
    struct arena *arena = call->exchange.arena;
    struct delete_topics_response_topic_array *results = &response->responses;
    if (!call->broker->env.settings->delete_topic_enable) {
        refuse_delete_topics(call, request, response,
                             call->exchange.version < FIRST_VERSION_THAT_KNOWS_DISABLED
                                 ? KAFKA_INVALID_REQUEST
                                 : KAFKA_TOPIC_DELETION_DISABLED);
        return REPLY_NOW;
    }

    list_topics(call, request, response);
    struct bytes *keys = arena_calloc(arena, (size_t)results->count, sizeof *keys);
    for (int32_t i = 0; i < results->count; i++)
        keys[i] = key_of(&results->items[i], i, arena);
    merge_repeats(results, keys, arena, mark_duplicate);

    for (int32_t i = 0; i < results->count; i++) {
        struct delete_topics_response_topic *out = &results->items[i];
        bool found = out->error_code == KAFKA_NONE && look_up(call, out);
        keys[i] = found ? uuid_key(&out->topic_id) : arena_printf(arena, "%d", i);
    }
    merge_repeats(results, keys, arena, mark_named_both_ways);

    FOR_EACH (out, *results)
        if (out->error_code == KAFKA_NONE)
            delete_found(call, out);
    return REPLY_NOW;
}

void refuse_delete_topics(struct call *call, const struct delete_topics_request *request,
                          struct delete_topics_response *response, enum kafka_error error)
{
    list_topics(call, request, response);
    FOR_EACH (out, response->responses)
        out->error_code = error;
}
