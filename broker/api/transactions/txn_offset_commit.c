#include "broker/api/handlers.h"
#include "broker/group/offsets/commit.h"

constexpr int FIRST_VERSION_WITH_LOADING = 2;
constexpr int FIRST_VERSION_WITH_ABORTABLE = 4;
constexpr int FIRST_VERSION_THAT_ADDS = 5;
constexpr int FIRST_VERSION_WITH_TOPIC_IDS = 6;

/* Lists the topic in the response with `error` on each partition. */
static struct txn_offset_commit_response_partition *
echo_topic(struct arena *arena, const struct txn_offset_commit_request_topic *topic,
           struct txn_offset_commit_response *response, enum kafka_error error)
{
    struct txn_offset_commit_response_topic *result =
        txn_offset_commit_response_topic_add(arena, &response->topics);
    result->name = topic->name;
    result->topic_id = topic->topic_id;
    FOR_EACH (partition, topic->partitions) {
        *txn_offset_commit_response_partition_add(arena, &result->partitions) =
            (struct txn_offset_commit_response_partition){partition->partition_index, error};
    }
    return result->partitions.items;
}

/* Adds the offsets of partitions that exist, and refuses the others. */
static void collect_topic(struct call *call, const struct txn_offset_commit_request_topic *topic,
                          struct txn_offset_commit_response *response, struct offset_array *offsets)
{
    struct arena *arena = call->exchange.arena;
    bool uses_ids = call->exchange.version >= FIRST_VERSION_WITH_TOPIC_IDS;
    struct resolved_topic known =
        resolve_topic_as(call, ACL_READ, uses_ids, topic->name, topic->topic_id);
    struct txn_offset_commit_response_partition *result =
        echo_topic(arena, topic, response, KAFKA_NONE);

    ARRAY_RESERVE(arena, offsets, topic->partitions.count);
    FOR_EACH (entry, topic->partitions) {
        struct resolved_partition found = resolve_partition(call, known, entry->partition_index);
        int16_t *error_code = &result++->error_code;
        *error_code = found.error;
        if (found.partition == NULL)
            continue;
        offsets->items[offsets->count++] = (struct offset_to_commit){
            .partition = found.partition,
            .offset = entry->committed_offset,
            .leader_epoch = entry->committed_leader_epoch,
            .metadata = entry->committed_metadata,
            .error_code = error_code,
        };
    }
}

static enum kafka_error enlist_group(struct call *call,
                                     const struct txn_offset_commit_request *request)
{
    struct cluster *cluster = call->broker->cluster;
    struct bytes group_id = request->group_id;
    if (group_id.size == 0)
        return KAFKA_INVALID_GROUP_ID;
    if (cluster_require_internal_topic(cluster, GROUP_COORDINATOR) == NULL)
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    enum kafka_error error = resolve_coordinated(call, ACL_READ, ACL_GROUP, group_id);
    if (error != KAFKA_NONE)
        return error;

    struct resolved_producer producer = resolve_producer(
        call, ACL_WRITE, request->transactional_id, request->producer_id, request->producer_epoch);
    if (producer.error != KAFKA_NONE)
        return producer.error;
    producer.caller.node_id = NO_NODE;
    return txns_enlist(call->broker->txns, &producer.caller,
                       cluster_coordinator_partition(cluster, GROUP_COORDINATOR, group_id),
                       call->exchange.version >= FIRST_VERSION_THAT_ADDS);
}

static enum kafka_error for_version(enum kafka_error error, int16_t version)
{
    if (error == KAFKA_COORDINATOR_LOAD_IN_PROGRESS && version < FIRST_VERSION_WITH_LOADING)
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    if (error == KAFKA_TRANSACTION_ABORTABLE && version < FIRST_VERSION_WITH_ABORTABLE)
        return KAFKA_INVALID_TXN_STATE;
    return error;
}

enum reply handle_txn_offset_commit(struct call *call,
                                    const struct txn_offset_commit_request *request,
                                    struct txn_offset_commit_response *response)
{
    struct offset_array offsets = {0};
    FOR_EACH (topic, request->topics)
        collect_topic(call, topic, response, &offsets);
    if (offsets.count == 0)
        return REPLY_NOW;

    enum kafka_error error = for_version(enlist_group(call, request), call->exchange.version);
    FOR_EACH (offset, offsets)
        *offset->error_code = error;
    if (error != KAFKA_NONE)
        return REPLY_NOW;

    const struct commit commit = {
        .group_id = request->group_id,
        .committer = {.member_id = request->member_id,
                      .instance_id = request->group_instance_id,
                      .generation = request->generation_id_or_member_epoch,
                      .version = call->exchange.version,
                      .is_transactional = true,
                      .peer = call->exchange.peer},
        .producer_id = request->producer_id,
        .offsets = offsets,
    };
    offsets_commit(call->broker->groups, &commit);
    return REPLY_NOW;
}

void refuse_txn_offset_commit(struct call *call, const struct txn_offset_commit_request *request,
                              struct txn_offset_commit_response *response, enum kafka_error error)
{
    FOR_EACH (topic, request->topics)
        echo_topic(call->exchange.arena, topic, response, error);
}
