#include "broker/api/handlers.h"
#include "broker/group/offsets/commit.h"

constexpr int FIRST_TOPIC_ID_VERSION = 10;

static bool is_unknown(const void *item)
{
    int16_t error = ((const struct offset_commit_response_partition *)item)->error_code;
    return error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION || error == KAFKA_UNKNOWN_TOPIC_ID;
}

static bool starts_with_unknown(const void *item)
{
    const struct offset_commit_response_topic *topic = item;
    return topic->partitions.count == 0 || is_unknown(topic->partitions.items);
}

static void list_unknown_first(struct arena *arena, struct offset_commit_response *response)
{
    FOR_EACH (topic, response->topics)
        MOVE_TO_FRONT(arena, &topic->partitions, is_unknown);
    MOVE_TO_FRONT(arena, &response->topics, starts_with_unknown);
}

/* Gives the topic's answer, with `error` for each partition. */
static struct offset_commit_response_topic *
answer_topic(struct arena *arena, const struct offset_commit_request_topic *asked,
             struct offset_commit_response *response, enum kafka_error error)
{
    struct offset_commit_response_topic *topic =
        offset_commit_response_topic_add(arena, &response->topics);

    topic->name = asked->name;
    topic->topic_id = asked->topic_id;
    ARRAY_RESERVE(arena, &topic->partitions, asked->partitions.count);
    FOR_EACH (partition, asked->partitions)
        *offset_commit_response_partition_add(arena, &topic->partitions) =
            (struct offset_commit_response_partition){partition->partition_index, error};
    return topic;
}

/* Adds the partitions that exist to `offsets`. Gives whether all do. */
static bool collect(struct call *call, const struct offset_commit_request_topic *asked,
                    struct offset_commit_response *response, struct offset_array *offsets)
{
    struct arena *arena = call->exchange.arena;
    struct resolved_topic topic =
        resolve_topic_as(call, ACL_READ, call->exchange.version >= FIRST_TOPIC_ID_VERSION,
                         asked->name, asked->topic_id);
    bool all_exist = topic.topic != NULL;

    if (all_exist && asked->partitions.count == 0)
        return true;
    struct offset_commit_response_partition *answer =
        answer_topic(arena, asked, response, KAFKA_NONE)->partitions.items;
    ARRAY_RESERVE(arena, offsets, asked->partitions.count);
    FOR_EACH (given, asked->partitions) {
        struct resolved_partition found = resolve_partition(call, topic, given->partition_index);
        const struct offset_to_commit offset = {
            .partition = found.partition,
            .offset = given->committed_offset,
            .leader_epoch = given->committed_leader_epoch,
            .metadata = given->committed_metadata,
            .error_code = &answer++->error_code,
        };
        if (offset.partition != NULL) {
            offset_array_add(arena, offsets, offset);
        } else {
            *offset.error_code = found.error;
            all_exist = false;
        }
    }
    return all_exist;
}

static void commit(struct call *call, const struct offset_commit_request *request,
                   struct offset_array offsets)
{
    enum kafka_error error = resolve_coordinated(call, ACL_READ, ACL_GROUP, request->group_id);
    const struct commit commit = {
        .group_id = request->group_id,
        .committer = {.member_id = request->member_id,
                      .instance_id = request->group_instance_id,
                      .generation = request->generation_id_or_member_epoch,
                      .version = call->exchange.version,
                      .peer = call->exchange.peer},
        .retention_ms = request->retention_time_ms,
        .offsets = offsets,
    };

    if (error == KAFKA_NONE) {
        offsets_commit(call->broker->groups, &commit);
        return;
    }
    FOR_EACH (offset, offsets)
        *offset->error_code = error;
}

enum reply handle_offset_commit(struct call *call, const struct offset_commit_request *request,
                                struct offset_commit_response *response)
{
    struct offset_array offsets = {0};
    bool all_exist = true;

    ARRAY_RESERVE(call->exchange.arena, &response->topics, request->topics.count);
    FOR_EACH (topic, request->topics)
        all_exist &= collect(call, topic, response, &offsets);
    if (offsets.count > 0)
        commit(call, request, offsets);
    if (!all_exist)
        list_unknown_first(call->exchange.arena, response);
    call->has_succeeded = all_exist;
    FOR_EACH (offset, offsets)
        call->has_succeeded &= *offset->error_code == KAFKA_NONE;
    return REPLY_NOW;
}

void refuse_offset_commit(struct call *call, const struct offset_commit_request *request,
                          struct offset_commit_response *response, enum kafka_error error)
{
    FOR_EACH (topic, request->topics)
        answer_topic(call->exchange.arena, topic, response, error);
}
