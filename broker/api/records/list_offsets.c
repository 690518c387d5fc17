#include <stdlib.h>

#include "broker/api/handlers.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/replicas.h"
#include "broker/cluster/timestamps.h"
#include "broker/group/lag.h"

enum {
    LATEST = -1,
    EARLIEST = -2,
    MAX_TIMESTAMP = -3,
    EARLIEST_LOCAL = -4,
    LATEST_TIERED = -5,
    EARLIEST_PENDING_UPLOAD = -6,

    CONSUMER_ID = -1,
    DEBUGGING_ID = -2, /* May ask any replica. */

    FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5,
};

static bool is_supported(int64_t timestamp, int16_t version)
{
    static const int16_t first_versions[] = {
        [-LATEST] = 1,         [-EARLIEST] = 1,      [-MAX_TIMESTAMP] = 7,
        [-EARLIEST_LOCAL] = 8, [-LATEST_TIERED] = 9, [-EARLIEST_PENDING_UPLOAD] = 11,
    };
    return timestamp >= 0 ||
           (timestamp >= EARLIEST_PENDING_UPLOAD && version >= first_versions[-timestamp]);
}

static int64_t visible_end(const struct call *call, const struct list_offsets_request *request,
                           const struct partition *partition)
{
    if (request->replica_id != CONSUMER_ID)
        return partition_replica_end(partition, call->endpoint->node_id);
    return request->isolation_level == 1 ? partition_last_stable_offset(partition)
                                         : partition->high_watermark;
}

static enum kafka_error find(const struct call *call, const struct list_offsets_request *request,
                             const struct partition *partition, int64_t timestamp,
                             struct found_record *found)
{
    if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
        found->offset = partition->log_start_offset;
        found->leader_epoch = partition_epoch_at(partition, found->offset);
        return KAFKA_NONE;
    }
    if (timestamp == LATEST_TIERED || timestamp == EARLIEST_PENDING_UPLOAD)
        return KAFKA_NONE;

    int64_t end = visible_end(call, request, partition);
    struct found_record match = {-1, NO_TIMESTAMP, NO_EPOCH};
    if ((timestamp == MAX_TIMESTAMP && partition_find_max_time(partition, &match) != 0) ||
        (timestamp >= 0 && partition_find_time(partition, timestamp, &match) != 0))
        return KAFKA_KAFKA_STORAGE_ERROR;
    if (match.offset >= 0 && match.offset < end) {
        *found = match;
        return KAFKA_NONE;
    }
    /* A new leader cannot yet tell how far the old one let consumers see. */
    if (request->replica_id == CONSUMER_ID &&
        partition_epoch_start(partition) > partition->high_watermark)
        return call->exchange.version >= FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE
                   ? KAFKA_OFFSET_NOT_AVAILABLE
                   : KAFKA_LEADER_NOT_AVAILABLE;
    if (timestamp == LATEST)
        *found = (struct found_record){end, NO_TIMESTAMP, partition->leader_epoch};
    return KAFKA_NONE;
}

static enum kafka_error list_offset(const struct call *call,
                                    const struct list_offsets_request *request,
                                    const struct partition *partition,
                                    const struct list_offsets_request_partition *asked,
                                    struct found_record *found)
{
    if (!is_supported(asked->timestamp, call->exchange.version))
        return KAFKA_UNSUPPORTED_VERSION;
    if (partition == NULL)
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    int32_t node_id = call->endpoint->node_id;
    enum kafka_error error =
        request->replica_id == DEBUGGING_ID
            ? partition_check_replica(partition, node_id, asked->current_leader_epoch)
            : partition_check_leader(partition, node_id, asked->current_leader_epoch);
    return error != KAFKA_NONE ? error : find(call, request, partition, asked->timestamp, found);
}

struct question {
    struct bytes topic;
    const struct list_offsets_request_partition *asked;
};

static int compare_questions(const void *left, const void *right)
{
    const struct question *a = left, *b = right;
    int by_topic = bytes_compare(a->topic, b->topic);
    int32_t first = a->asked->partition_index, second = b->asked->partition_index;
    return by_topic != 0 ? by_topic : (first > second) - (first < second);
}

/* In order of topic and partition, so that repeats are neighbours. */
static struct question *sort_questions(struct arena *arena,
                                       const struct list_offsets_request *request, size_t *count)
{
    *count = 0;
    FOR_EACH (topic, request->topics)
        *count += topic->partitions.count;
    struct question *questions = arena_alloc(arena, *count * sizeof *questions), *next = questions;
    FOR_EACH (topic, request->topics)
        FOR_EACH (asked, topic->partitions)
            *next++ = (struct question){topic->name, asked};
    qsort(questions, *count, sizeof *questions, compare_questions);
    return questions;
}

static void answer(struct call *call, const struct list_offsets_request *request,
                   const struct question *question, bool is_repeated,
                   struct list_offsets_response_partition *result)
{
    int32_t index = question->asked->partition_index;
    const struct partition *partition =
        cluster_find_partition(call->broker->cluster, question->topic, index);
    struct found_record found = {-1, NO_TIMESTAMP, NO_EPOCH};
    result->partition_index = index;
    result->error_code = is_repeated
                             ? KAFKA_INVALID_REQUEST
                             : list_offset(call, request, partition, question->asked, &found);
    if (found.offset >= 0 && call->broker->lag_tracker->seeks != NULL)
        lag_note_listed_offset(call->broker->lag_tracker, &call->exchange, partition, found.offset);
    result->offset = found.offset;
    result->timestamp = found.timestamp;
    result->leader_epoch = found.leader_epoch;
}

enum reply handle_list_offsets(struct call *call, const struct list_offsets_request *request,
                               struct list_offsets_response *response)
{
    struct arena *arena = call->exchange.arena;
    size_t count;
    const struct question *questions = sort_questions(arena, request, &count);
    struct list_offsets_response_topic *topic = NULL;
    for (size_t i = 0, next; i < count; i = next) {
        for (next = i + 1; next < count && compare_questions(&questions[i], &questions[next]) == 0;)
            next++;
        if (topic == NULL || !bytes_equal(topic->name, questions[i].topic)) {
            topic = list_offsets_response_topic_add(arena, &response->topics);
            topic->name = questions[i].topic;
        }
        answer(call, request, &questions[i], next > i + 1,
               list_offsets_response_partition_add(arena, &topic->partitions));
    }
    call->journal_position = call->broker->cluster->journal_position;
    return REPLY_NOW;
}

void refuse_list_offsets(struct call *call, const struct list_offsets_request *request,
                         struct list_offsets_response *response, enum kafka_error error)
{
    struct arena *arena = call->exchange.arena;
    FOR_EACH (topic, request->topics) {
        struct list_offsets_response_topic *refused =
            list_offsets_response_topic_add(arena, &response->topics);
        refused->name = topic->name;
        FOR_EACH (asked, topic->partitions) {
            struct list_offsets_response_partition *result =
                list_offsets_response_partition_add(arena, &refused->partitions);
            result->partition_index = asked->partition_index;
            result->error_code = error;
        }
    }
}
