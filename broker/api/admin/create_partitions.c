#include "broker/api/admin/new_topic.h"
#include "broker/api/handlers.h"

static bool read_assignments(struct call *call, const struct topic *topic,
                             const struct create_partitions_request_topic *wanted,
                             struct placement *placement, struct verdict *verdict)
{
    if (wanted->assignments.count != placement->partition_count)
        return verdict_refuse(
            verdict, KAFKA_INVALID_REPLICA_ASSIGNMENT,
            "Attempted to add %d additional partition(s), but only %d assignment(s) were "
            "specified.",
            placement->partition_count, wanted->assignments.count);
    struct int32_array replicas = {0};
    int32_t index = topic->partition_count;
    FOR_EACH (assignment, wanted->assignments) {
        if (!new_topic_check_replicas(topic->cluster, index++, assignment->broker_ids,
                                      placement->replication_factor, verdict))
            return false;
        FOR_EACH (node, assignment->broker_ids)
            int32_array_add(call->exchange.arena, &replicas, *node);
    }
    placement->replicas = replicas.items;
    return true;
}

static bool grow(struct call *call, const struct create_partitions_request_topic *wanted,
                 bool validate_only, struct verdict *verdict)
{
    struct resolved_topic found = resolve_topic(call, ACL_ALTER, wanted->name);
    struct topic *topic = found.topic;
    if (topic == NULL)
        return verdict_fail(verdict, found.error);
    if (wanted->count == topic->partition_count)
        return verdict_refuse(verdict, KAFKA_INVALID_PARTITIONS,
                              "Topic already has %d partition(s).", topic->partition_count);
    if (wanted->count < topic->partition_count)
        return verdict_refuse(
            verdict, KAFKA_INVALID_PARTITIONS,
            "The topic %s currently has %d partition(s); %d would not be an increase.",
            topic->name.data, topic->partition_count, wanted->count);
    if (topic->is_internal)
        return verdict_refuse(verdict, KAFKA_INVALID_TOPIC_EXCEPTION,
                              "%s cannot grow: its partition count decides where coordinators are.",
                              topic->name.data);

    struct placement placement = {
        .partition_count = wanted->count - topic->partition_count,
        .replication_factor = topic->partitions[0]->replicas.count,
    };
    return (wanted->assignments.count == NULL_ARRAY ||
            read_assignments(call, topic, wanted, &placement, verdict)) &&
           new_topic_place(topic->cluster, &placement, verdict) &&
           (validate_only || verdict_require_stored(verdict, topic_grow(topic, &placement)));
}

static bool is_excessive(struct call *call, const struct create_partitions_request *request)
{
    int64_t total = 0;
    FOR_EACH (wanted, request->topics) {
        const struct topic *topic = resolve_topic(call, ACL_ALTER, wanted->name).topic;
        if (topic != NULL && wanted->count > topic->partition_count)
            total += wanted->count - topic->partition_count;
    }
    return total > MOST_NEW_PARTITIONS;
}

static void add_result(struct call *call, struct create_partitions_response *response,
                       struct bytes name, enum kafka_error error, struct bytes message)
{
    *create_partitions_response_topic_add(call->exchange.arena, &response->results) =
        (struct create_partitions_response_topic){name, error, message};
}

enum reply handle_create_partitions(struct call *call,
                                    const struct create_partitions_request *request,
                                    struct create_partitions_response *response)
{
    if (is_excessive(call, request)) {
        FOR_EACH (wanted, request->topics)
            add_result(call, response, wanted->name, KAFKA_POLICY_VIOLATION,
                       BYTES("Excessively large number of additional partitions per request."));
        return REPLY_NOW;
    }

    const uint8_t *occurrences = FIND_REPEATS(request->topics, name, call->exchange.arena);
    FOR_EACH (wanted, request->topics) {
        enum occurrence occurrence = *occurrences++;
        if (occurrence == OCCURS_AGAIN)
            continue;
        struct verdict verdict = {call->exchange.arena};
        if (occurrence == OCCURS_FIRST)
            verdict_refuse(&verdict, KAFKA_INVALID_REQUEST, "Duplicate topic name.");
        else
            grow(call, wanted, request->validate_only, &verdict);
        add_result(call, response, wanted->name, verdict.error, verdict.message);
    }
    return REPLY_NOW;
}

void refuse_create_partitions(struct call *call, const struct create_partitions_request *request,
                              struct create_partitions_response *response, enum kafka_error error)
{
    FOR_EACH (wanted, request->topics)
        add_result(call, response, wanted->name, error, NULL_BYTES);
}
