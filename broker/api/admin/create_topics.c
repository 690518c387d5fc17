#include "broker/api/admin/config_change.h"
#include "broker/api/admin/config_view.h"
#include "broker/api/admin/new_topic.h"
#include "broker/api/handlers.h"

constexpr int FIRST_VERSION_WITH_CONFIGS = 5;

static bool read_configs(struct call *call, const struct create_topics_request_topic *wanted,
                         struct config_value_entry_array *entries, struct verdict *verdict)
{
    FOR_EACH (config, wanted->configs)
        if (bytes_is_null(config->value))
            return verdict_refuse(verdict, KAFKA_INVALID_CONFIG,
                                  "Null value not supported for topic configs: %.*s",
                                  BYTES_ARGS(config->name));
    FOR_EACH (config, wanted->configs) {
        config_entries_put(entries, config->name, config->value, call->exchange.arena);
        /* One of them must be unknown by now, and the check will name it. */
        if ((size_t)entries->count > topic_settings.count)
            break;
    }
    return config_change_check_topic(call->broker->env.settings, *entries, verdict);
}

static bool read_assignments(struct call *call, const struct create_topics_request_topic *wanted,
                             struct placement *placement, struct verdict *verdict)
{
    struct arena *arena = call->exchange.arena;
    int32_t count = wanted->assignments.count;
    if (wanted->replication_factor != -1 || wanted->num_partitions != -1)
        return verdict_refuse(
            verdict, KAFKA_INVALID_REQUEST,
            "A manual partition assignment was specified, but %s was not set to -1.",
            wanted->replication_factor != -1 ? "replication factor" : "numPartitions");

    int32_t factor = 0;
    const struct int32_array **by_index = arena_calloc(arena, (size_t)count, sizeof *by_index);
    FOR_EACH (assignment, wanted->assignments) {
        int32_t index = assignment->partition_index;
        bool fits = index >= 0 && index < count;
        if (fits && by_index[index] != NULL)
            return verdict_refuse(verdict, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                                  "Found multiple manual partition assignments for partition %d",
                                  index);
        if (!new_topic_check_replicas(call->broker->cluster, index, assignment->broker_ids, factor,
                                      verdict))
            return false;
        factor = assignment->broker_ids.count;
        if (fits)
            by_index[index] = &assignment->broker_ids;
    }

    struct int32_array replicas = {0};
    for (int32_t index = 0; index < count; index++) {
        if (by_index[index] == NULL)
            return verdict_refuse(verdict, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                                  "partitions should be a consecutive 0-based integer sequence");
        FOR_EACH (node, *by_index[index])
            int32_array_add(arena, &replicas, *node);
    }
    *placement = (struct placement){count, factor, replicas.items};
    return true;
}

static bool create(struct call *call, const struct create_topics_request_topic *wanted,
                   bool validate_only, struct create_topics_response_topic *out,
                   struct verdict *verdict)
{
    struct cluster *cluster = call->broker->cluster;
    struct config_value_entry_array entries = {0};
    struct placement placement = {wanted->num_partitions, wanted->replication_factor};
    verdict->error = resolve_name(call, ACL_CREATE, ACL_TOPIC, wanted->name);
    if (verdict->error != KAFKA_NONE || !new_topic_check_name(cluster, wanted->name, verdict) ||
        !read_configs(call, wanted, &entries, verdict) ||
        (wanted->assignments.count > 0 && !read_assignments(call, wanted, &placement, verdict)) ||
        !new_topic_place(cluster, &placement, verdict))
        return false;

    if (validate_only) {
        out->topic_id = random_uuid(cluster->env->random);
    } else {
        const struct topic *topic =
            cluster_create_topic(cluster, wanted->name, &placement,
                                 config_entries_as_overrides(entries, call->exchange.arena));
        if (topic == NULL)
            return verdict_require_stored(verdict, false);
        out->topic_id = topic->id;
    }
    out->num_partitions = placement.partition_count;
    out->replication_factor = (int16_t)placement.replication_factor;
    if (call->exchange.version >= FIRST_VERSION_WITH_CONFIGS)
        out->configs = config_view_new_topic(call, entries);
    return true;
}

static bool is_excessive(const struct call *call, const struct create_topics_request *request)
{
    int64_t total = 0;
    FOR_EACH (wanted, request->topics) {
        if (wanted->assignments.count > 0)
            total += wanted->assignments.count;
        else if (wanted->num_partitions == -1)
            total += call->broker->env.settings->num_partitions;
        else
            total += MAX(wanted->num_partitions, 0);
    }
    return total > MOST_NEW_PARTITIONS;
}

static void fail_each(struct call *call, const struct create_topics_request *request,
                      struct create_topics_response *response, enum kafka_error error,
                      struct bytes message)
{
    FOR_EACH (wanted, request->topics) {
        struct create_topics_response_topic *out =
            create_topics_response_topic_add(call->exchange.arena, &response->topics);
        out->name = wanted->name;
        out->error_code = error;
        out->error_message = message;
    }
}

enum reply handle_create_topics(struct call *call, const struct create_topics_request *request,
                                struct create_topics_response *response)
{
    struct arena *arena = call->exchange.arena;
    if (is_excessive(call, request)) {
        fail_each(call, request, response, KAFKA_POLICY_VIOLATION,
                  BYTES("Excessively large number of partitions per request."));
        return REPLY_NOW;
    }

    const uint8_t *occurrences = FIND_REPEATS(request->topics, name, arena);
    FOR_EACH (wanted, request->topics) {
        enum occurrence occurrence = *occurrences++;
        if (occurrence == OCCURS_AGAIN)
            continue;
        struct verdict verdict = {call->exchange.arena};
        struct create_topics_response_topic *out =
            create_topics_response_topic_add(arena, &response->topics);
        if (occurrence == OCCURS_FIRST)
            verdict_refuse(&verdict, KAFKA_INVALID_REQUEST, "Duplicate topic name.");
        else
            create(call, wanted, request->validate_only, out, &verdict);
        out->name = wanted->name;
        out->error_code = verdict.error;
        out->error_message = verdict.message;
    }
    return REPLY_NOW;
}

void refuse_create_topics(struct call *call, const struct create_topics_request *request,
                          struct create_topics_response *response, enum kafka_error error)
{
    fail_each(call, request, response, error, NULL_BYTES);
}
