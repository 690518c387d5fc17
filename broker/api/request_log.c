#include "broker/api/request_log.h"

#include <assert.h>

#include "protocol/codec/json.h"
#include "protocol/codec/subjects.h"
#include "protocol/support/map.h"

/* A larger message is logged by its size alone. */
constexpr int LARGEST_SHOWN_SIZE = 256 * 1024;

/* JSON is kept as text, whose size is known and several times smaller. */
struct logged_request {
    int64_t number;
    const struct api_spec *api;
    int16_t version;
    struct bytes client;
    struct bytes_array groups;
    struct bytes request_text;
    struct bytes response_text; /* Null until there is a reply. */
    size_t size;
    struct arena arena;
    UT_hash_handle by_number;
};

static void free_entry(struct logged_request *entry)
{
    arena_free(&entry->arena);
    free(entry);
}

static void trim(struct request_log *log, size_t size)
{
    while (log->entries != NULL && log->size > size) {
        struct logged_request *oldest = log->entries;
        assert(oldest->by_number.prev == NULL);
        log->size -= oldest->size;
        HASH_DELETE(by_number, log->entries, oldest);
        free_entry(oldest);
    }
}

void request_log_start(struct request_log *log, const struct request_filter *filter)
{
    log->is_on = true;
    log->filter.api = filter->api;
    bytes_replace(&log->filter.client, filter->client);
    bytes_replace(&log->filter.group, filter->group);
}

void request_log_stop(struct request_log *log)
{
    request_log_start(log, &(struct request_filter){0});
    log->is_on = false;
    trim(log, 0);
}

static bool passes(const struct logged_request *entry, const struct request_filter *filter)
{
    bool has_group = bytes_is_null(filter->group);

    FOR_EACH (group, entry->groups)
        has_group |= bytes_equal(*group, filter->group);
    return has_group && (filter->api == NULL || filter->api == entry->api) &&
           (bytes_is_null(filter->client) || bytes_equal(filter->client, entry->client));
}

static json_t *show(const struct schema *schema, int version, const void *message, size_t size)
{
    return size > LARGEST_SHOWN_SIZE ? json_pack("{sI}", "omitted_bytes", (json_int_t)size)
                                     : message_to_json(schema, version, message);
}

/* Takes `json`, and returns it as text in the entry's arena. */
static struct bytes keep(struct request_log *log, struct logged_request *entry, json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
    struct bytes kept = arena_copy(&entry->arena, bytes_of(text));

    if (log->env->settings->trace)
        log->env->logger->write(log->env->logger, LOG_LEVEL_TRACE, kept);
    entry->size += kept.size;
    log->size += kept.size;
    free(text);
    json_decref(json);
    return kept;
}

static json_t *heading(const struct logged_request *entry)
{
    return json_pack("{sI ss si so}", "number", (json_int_t)entry->number, "api", entry->api->name,
                     "version", entry->version, "client", bytes_to_json(entry->client));
}

int64_t request_log_add(struct request_log *log, const struct request_arrival *arrival)
{
    const struct exchange *exchange = &arrival->call->exchange;
    const struct schema *schema = arrival->api->request;
    struct logged_request *entry = xcalloc(1, sizeof *entry);

    entry->api = arrival->api;
    entry->version = exchange->version;
    entry->client = arena_copy(&entry->arena, exchange->client_id);
    message_list_groups(schema, entry->version, arrival->request, &entry->arena, &entry->groups);
    if (!passes(entry, &log->filter)) {
        free_entry(entry);
        return 0;
    }
    entry->size = sizeof *entry + entry->client.size;
    FOR_EACH (group, entry->groups) {
        *group = arena_copy(&entry->arena, *group);
        entry->size += sizeof *group + group->size;
    }
    log->size += entry->size;
    entry->number = ++log->last_number;

    json_t *json = heading(entry);
    json_object_update_new(json,
                           json_pack("{sI si si}", "at_ms", (json_int_t)log->env->clock->wall_ms,
                                     "node", arrival->call->endpoint->node_id, "correlation_id",
                                     arrival->correlation_id));
    json_object_set_new(json, "principal", bytes_to_json(peer_principal(exchange->peer)));
    if (arrival->fault_rule != 0)
        json_object_set_new(json, "fault", json_integer(arrival->fault_rule));
    json_object_set_new(json, "request",
                        show(schema, entry->version, arrival->request, arrival->size));
    entry->request_text = keep(log, entry, json);
    HASH_ADD(by_number, log->entries, number, sizeof entry->number, entry);
    trim(log, (size_t)log->env->settings->request_log_max_bytes);
    return log->last_number;
}

void request_log_add_response(struct request_log *log, int64_t number, const void *response,
                              size_t size)
{
    struct logged_request *entry;

    HASH_FIND(by_number, log->entries, &number, sizeof number, entry);
    if (entry == NULL)
        return;
    json_t *json = heading(entry);
    json_object_set_new(json, "answered_at_ms", json_integer(log->env->clock->wall_ms));
    json_object_set_new(json, "response",
                        show(entry->api->response, entry->version, response, size));
    entry->response_text = keep(log, entry, json);
    trim(log, (size_t)log->env->settings->request_log_max_bytes);
}

static json_t *parse(struct bytes text)
{
    return json_loadb(text.data, text.size, JSON_ALLOW_NUL, NULL);
}

json_t *request_log_list(const struct request_log *log, const struct request_filter *filter,
                         size_t limit)
{
    json_t *list = json_array();
    size_t left = 0;
    const struct logged_request *entry;

    for (entry = log->entries; entry != NULL; entry = entry->by_number.next)
        left += passes(entry, filter);
    for (entry = log->entries; entry != NULL; entry = entry->by_number.next) {
        if (!passes(entry, filter) || left-- > limit)
            continue;
        json_t *json = parse(entry->request_text);
        json_object_update_new(json, bytes_is_null(entry->response_text)
                                         ? json_pack("{sn}", "response")
                                         : parse(entry->response_text));
        json_array_append_new(list, json);
    }
    return list;
}
