#include <stdlib.h>

#include "broker/api/handlers.h"
#include "broker/cluster/epochs.h"
#include "broker/cluster/replicas.h"
#include "broker/cluster/timestamps.h"
#include "broker/group/lag.h"
#include "protocol/records/record.h"

constexpr int LATEST = -1;
constexpr int EARLIEST = -2;
constexpr int MAX_TIMESTAMP = -3;
constexpr int EARLIEST_LOCAL = -4;
constexpr int LATEST_TIERED = -5;
constexpr int EARLIEST_PENDING_UPLOAD = -6;

constexpr int CONSUMER_ID = -1;
constexpr int DEBUGGING_ID = -2; /* May ask any replica. */

constexpr int FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5;

struct question {
    struct bytes topic;
    const struct list_offsets_request_partition *asked;
};

/* Lives in the call's arena. A search by time may have much to unpack, so it can take many turns.
 */
struct lookup {
    struct call *call;
    const struct list_offsets_request *request;
    int32_t node_id;
    const struct question *next, *end;
    size_t unpacked_bytes; /* In this turn. */
    struct timer pause;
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

static int64_t visible_end(const struct lookup *lookup, const struct partition *partition)
{
    const struct list_offsets_request *request = lookup->request;
    if (request->replica_id != CONSUMER_ID)
        return partition_replica_end(partition, lookup->node_id);
    return request->isolation_level == 1 ? partition_last_stable_offset(partition)
                                         : partition->high_watermark;
}

static enum kafka_error find(struct lookup *lookup, const struct partition *partition,
                             int64_t timestamp, struct found_record *found)
{
    if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
        found->offset = partition->log_start_offset;
        found->leader_epoch = partition_epoch_at(partition, found->offset);
        return KAFKA_NONE;
    }
    if (timestamp == LATEST_TIERED || timestamp == EARLIEST_PENDING_UPLOAD)
        return KAFKA_NONE;

    int64_t end = visible_end(lookup, partition);
    struct found_record match = {-1, NO_TIMESTAMP, NO_EPOCH};
    if ((timestamp == MAX_TIMESTAMP && partition_find_max_time(partition, &match) != 0) ||
        (timestamp >= 0 && partition_find_time(partition, timestamp, &match) != 0))
        return KAFKA_KAFKA_STORAGE_ERROR;
    lookup->unpacked_bytes += match.unpacked_bytes;
    if (match.offset >= 0 && match.offset < end) {
        *found = match;
        return KAFKA_NONE;
    }
    /* A new leader cannot yet tell how far the old one let consumers see. */
    if (lookup->request->replica_id == CONSUMER_ID &&
        partition_epoch_start(partition) > partition->high_watermark)
        return lookup->call->exchange.version >= FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE
                   ? KAFKA_OFFSET_NOT_AVAILABLE
                   : KAFKA_LEADER_NOT_AVAILABLE;
    if (timestamp == LATEST)
        *found = (struct found_record){end, NO_TIMESTAMP, partition->leader_epoch};
    return KAFKA_NONE;
}

static enum kafka_error list_offset(struct lookup *lookup, struct resolved_partition resolved,
                                    const struct list_offsets_request_partition *asked,
                                    struct found_record *found)
{
    if (!is_supported(asked->timestamp, lookup->call->exchange.version))
        return KAFKA_UNSUPPORTED_VERSION;
    const struct partition *partition = resolved.partition;
    if (partition == NULL)
        return resolved.error;
    int32_t node_id = lookup->node_id;
    enum kafka_error error =
        lookup->request->replica_id == DEBUGGING_ID
            ? partition_check_replica(partition, node_id, asked->current_leader_epoch)
            : partition_check_leader(partition, node_id, asked->current_leader_epoch);
    return error != KAFKA_NONE ? error : find(lookup, partition, asked->timestamp, found);
}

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

/* Answers the next question, or refuses it with `error`. */
static void answer(struct lookup *lookup, enum kafka_error error)
{
    struct call *call = lookup->call;
    struct list_offsets_response_topic_array *topics =
        &((struct list_offsets_response *)call->exchange.response)->topics;
    const struct question *question = lookup->next++;
    for (; lookup->next < lookup->end && compare_questions(question, lookup->next) == 0;
         lookup->next++)
        error = KAFKA_INVALID_REQUEST;
    if (topics->count <= 0 || !bytes_equal(topics->items[topics->count - 1].name, question->topic))
        list_offsets_response_topic_add(call->exchange.arena, topics)->name = question->topic;

    struct list_offsets_response_partition *result = list_offsets_response_partition_add(
        call->exchange.arena, &topics->items[topics->count - 1].partitions);
    struct found_record found = {-1, NO_TIMESTAMP, NO_EPOCH};
    result->partition_index = question->asked->partition_index;
    struct resolved_partition resolved = resolve_partition(
        call, resolve_topic(call, ACL_DESCRIBE, question->topic), result->partition_index);
    result->error_code =
        error != KAFKA_NONE ? error : list_offset(lookup, resolved, question->asked, &found);
    if (found.offset >= 0 && call->broker->lag_tracker->seeks != NULL)
        lag_note_listed_offset(call->broker->lag_tracker, &call->exchange, resolved.partition,
                               found.offset);
    result->offset = found.offset;
    result->timestamp = found.timestamp;
    result->leader_epoch = found.leader_epoch;
}

/* Returns whether all are answered. */
static bool take_turn(struct lookup *lookup)
{
    struct call *call = lookup->call;
    for (lookup->unpacked_bytes = 0;
         lookup->next < lookup->end && lookup->unpacked_bytes <= UNPACKED_BYTES_PER_TURN;)
        answer(lookup, KAFKA_NONE);
    call->journal_position = call->broker->cluster->journal_position;
    if (lookup->next < lookup->end)
        timer_start(call->broker->env.clock, &lookup->pause, REAL_TIME, 1);
    return lookup->next == lookup->end;
}

static void resume(struct timer *timer)
{
    struct lookup *lookup = CONTAINER_OF(timer, struct lookup, pause);
    if (take_turn(lookup))
        exchange_finish(&lookup->call->exchange);
}

static void give_up(struct exchange *exchange)
{
    struct lookup *lookup = exchange->holder;
    timer_stop(lookup->call->broker->env.clock, &lookup->pause);
    while (lookup->next < lookup->end)
        answer(lookup, KAFKA_REQUEST_TIMED_OUT);
    exchange_finish(exchange);
}

enum reply handle_list_offsets(struct call *call, const struct list_offsets_request *request,
                               struct list_offsets_response *)
{
    size_t count;
    const struct question *questions = sort_questions(call->exchange.arena, request, &count);
    struct lookup *lookup = arena_alloc(call->exchange.arena, sizeof *lookup);
    *lookup = (struct lookup){call,      request,           call->endpoint->node_id,
                              questions, questions + count, .pause.fire = resume};
    bool is_done = take_turn(lookup);
    call->ends_turn = lookup->unpacked_bytes > UNPACKED_BYTES_PER_TURN;
    if (is_done)
        return REPLY_NOW;
    call->exchange.hurry = give_up;
    call->exchange.holder = lookup;
    return REPLY_PARKED;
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
