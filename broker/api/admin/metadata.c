#include "broker/api/admin/cluster_facts.h"
#include "broker/api/admin/new_topic.h"
#include "broker/api/handlers.h"

constexpr int FIRST_VERSION_WITH_IDS = 12;

static void describe_nodes(struct call *call, struct metadata_response *response)
{
    const struct cluster *cluster = call->broker->cluster;
    struct arena *arena = call->exchange.arena;
    for (int32_t id = 1; id <= cluster->node_count; id++) {
        if (!cluster_node_is_up(cluster, id))
            continue;
        struct node_address address = call_node_address(call, id);
        *metadata_response_broker_add(arena, &response->brokers) =
            (struct metadata_response_broker){
                .node_id = id,
                .host = address.host,
                .port = address.port,
                .rack = bytes_of(cluster->env->settings->broker_rack),
            };
    }
    response->cluster_id = cluster_id_text(cluster, arena);
    response->controller_id = cluster_controller(cluster);
}

static struct int32_array nodes_that_are_up(struct call *call, struct int32_array nodes)
{
    struct int32_array up = {0};
    FOR_EACH (node, nodes)
        if (cluster_node_is_up(call->broker->cluster, *node))
            int32_array_add(call->exchange.arena, &up, *node);
    return up;
}

static void describe_partition(struct call *call, const struct partition *partition,
                               struct metadata_response_partition *out)
{
    *out = (struct metadata_response_partition){
        .error_code = partition->leader == NO_NODE ? KAFKA_LEADER_NOT_AVAILABLE : KAFKA_NONE,
        .partition_index = partition->index,
        .leader_id = partition->leader,
        .leader_epoch = partition->leader_epoch,
        .replica_nodes = partition->replicas,
        .isr_nodes = partition->in_sync,
        .offline_replicas = partition_offline_replicas(partition, call->exchange.arena),
    };
    /* The first clients expected every replica among the brokers. */
    if (call->exchange.version == 0 && out->offline_replicas.count > 0) {
        out->replica_nodes = nodes_that_are_up(call, partition->replicas);
        out->isr_nodes = nodes_that_are_up(call, partition->in_sync);
        if (out->error_code == KAFKA_NONE)
            out->error_code = KAFKA_REPLICA_NOT_AVAILABLE;
    }
}

static void describe_topic(struct call *call, const struct topic *topic,
                           struct metadata_response *response)
{
    struct arena *arena = call->exchange.arena;
    struct metadata_response_topic *out = metadata_response_topic_add(arena, &response->topics);
    out->name = topic->name;
    out->topic_id = topic->id;
    out->is_internal = topic->is_internal;
    ARRAY_RESERVE(arena, &out->partitions, topic->partition_count);
    for (int32_t i = 0; i < topic->partition_count; i++)
        describe_partition(call, topic->partitions[i], &out->partitions.items[i]);
    out->partitions.count = topic->partition_count;
}

static void add_error(struct call *call, struct metadata_response *response, struct bytes name,
                      struct uuid id, enum kafka_error error)
{
    enum coordinator_kind kind;
    struct metadata_response_topic *out =
        metadata_response_topic_add(call->exchange.arena, &response->topics);
    out->error_code = error;
    out->name = name;
    out->topic_id = id;
    out->is_internal = cluster_is_internal_name(name, &kind);
}

/* Kafka creates in the background, so even a success leaves the topic unknown in this reply.
 * The reply has no room for a reason, so the first refusal of a request is logged. */
static enum kafka_error auto_create(struct call *call, struct bytes name, bool *has_logged)
{
    struct cluster *cluster = call->broker->cluster;
    struct verdict verdict = {call->exchange.arena};
    enum coordinator_kind kind;
    enum kafka_error error = resolve_name(call, ACL_CREATE, ACL_TOPIC, name);
    if (error != KAFKA_NONE)
        return error;
    if (cluster_is_internal_name(name, &kind)) {
        (void)cluster_require_internal_topic(cluster, kind);
    } else if (!new_topic_create(cluster, name, (struct placement){-1, -1}, &verdict) &&
               !*has_logged) {
        log_warning(cluster->env->logger, "cannot create topic %.*s for client %.*s: %s",
                    BYTES_ARGS(name), BYTES_ARGS(call->exchange.client_id), verdict.message.data);
        *has_logged = true;
    }
    /* Waiting will not help a client that has met a limit. */
    return verdict.error == KAFKA_POLICY_VIOLATION ? verdict.error
                                                   : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

static void describe_by_name(struct call *call, const struct metadata_request *request,
                             struct metadata_response *response)
{
    const struct cluster *cluster = call->broker->cluster;
    const uint8_t *occurrences = FIND_REPEATS(request->topics, name, call->exchange.arena);
    bool creates =
        request->allow_auto_topic_creation && cluster->env->settings->auto_create_topics_enable;
    int32_t partitions_before = cluster->partition_count;
    bool has_logged = false;
    FOR_EACH (wanted, request->topics) {
        if (*occurrences++ == OCCURS_AGAIN)
            continue;
        struct resolved_topic found = resolve_topic(call, ACL_DESCRIBE, wanted->name);
        enum kafka_error error = error_of_named_topic(found);
        if (found.is_missing && error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION && creates &&
            cluster->partition_count - partitions_before < MOST_NEW_PARTITIONS)
            error = auto_create(call, wanted->name, &has_logged);
        if (found.topic != NULL)
            describe_topic(call, found.topic, response);
        else
            add_error(call, response, wanted->name, (struct uuid){{0}}, error);
    }
}

static void describe_by_id(struct call *call, const struct metadata_request *request,
                           struct metadata_response *response)
{
    struct bytes_array ids = {0};
    FOR_EACH (wanted, request->topics)
        bytes_array_add(call->exchange.arena, &ids, uuid_key(&wanted->topic_id));
    const uint8_t *occurrences =
        lists_find_repeats(ids.items, sizeof *ids.items, ids.count, call->exchange.arena);
    FOR_EACH (wanted, request->topics) {
        if (*occurrences++ == OCCURS_AGAIN || uuid_is_zero(wanted->topic_id))
            continue;
        struct resolved_topic found = resolve_topic_id(call, ACL_DESCRIBE, wanted->topic_id);
        if (found.topic != NULL)
            describe_topic(call, found.topic, response);
        else
            add_error(call, response, NULL_BYTES, wanted->topic_id, found.error);
    }
}

static bool wants_all(const struct call *call, const struct metadata_request *request)
{
    return request->topics.count == NULL_ARRAY ||
           (request->topics.count == 0 && call->exchange.version == 0);
}

static void fail_each(struct call *call, const struct metadata_request *request,
                      struct metadata_response *response, enum kafka_error error)
{
    FOR_EACH (wanted, request->topics)
        add_error(call, response, bytes_is_null(wanted->name) ? BYTES("") : wanted->name,
                  wanted->topic_id, error);
}

enum reply handle_metadata(struct call *call, const struct metadata_request *request,
                           struct metadata_response *response)
{
    const struct cluster *cluster = call->broker->cluster;
    bool has_ids = false;
    bool lacks_names = false;
    FOR_EACH (wanted, request->topics) {
        has_ids |= !uuid_is_zero(wanted->topic_id);
        lacks_names |= bytes_is_null(wanted->name);
    }
    if (call->exchange.version < FIRST_VERSION_WITH_IDS ? has_ids || lacks_names
                                                        : lacks_names && !has_ids) {
        response->error_code = call->exchange.version < FIRST_VERSION_WITH_IDS
                                   ? KAFKA_INVALID_REQUEST
                                   : KAFKA_UNKNOWN_SERVER_ERROR;
        fail_each(call, request, response, response->error_code);
        return REPLY_NOW;
    }

    describe_nodes(call, response);
    if (wants_all(call, request)) {
        FOR_EACH_VISIBLE_TOPIC (topic, call)
            describe_topic(call, topic, response);
    } else if (has_ids) {
        describe_by_id(call, request, response);
    } else {
        describe_by_name(call, request, response);
    }

    if (request->include_cluster_authorized_operations)
        response->cluster_authorized_operations = ALL_CLUSTER_OPERATIONS;
    if (request->include_topic_authorized_operations)
        FOR_EACH (topic, response->topics)
            if (topic->error_code != KAFKA_UNKNOWN_TOPIC_ID)
                topic->topic_authorized_operations = ALL_TOPIC_OPERATIONS;
    call->journal_position = cluster->journal_position;
    return REPLY_NOW;
}

void refuse_metadata(struct call *call, const struct metadata_request *request,
                     struct metadata_response *response, enum kafka_error error)
{
    describe_nodes(call, response);
    fail_each(call, request, response, error);
    if (wants_all(call, request))
        FOR_EACH_VISIBLE_TOPIC (topic, call)
            add_error(call, response, topic->name, topic->id, error);
    /* Clients take any other error here for a failure of the whole cluster. */
    if (error == KAFKA_REBOOTSTRAP_REQUIRED || response->topics.count == 0)
        response->error_code = error;
}
