#include <stdlib.h>

#include "broker/api/admin/cluster_facts.h"
#include "broker/api/handlers.h"

static int compare_names(const void *a, const void *b)
{
    return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

static void sort_names(struct bytes_array names)
{
    if (names.count > 0)
        qsort(names.items, (size_t)names.count, sizeof *names.items, compare_names);
}

/* Includes the `wanted` lowest names from `first` on, so that a page need not sort every topic. */
static struct bytes_array lowest_topic_names(struct call *call, struct bytes first, int64_t wanted)
{
    struct bytes_array names = {0};
    struct bytes last = NULL_BYTES;
    FOR_EACH_VISIBLE_TOPIC (topic, call) {
        if (bytes_compare(topic->name, first) < 0 ||
            (!bytes_is_null(last) && bytes_compare(topic->name, last) > 0))
            continue;
        bytes_array_add(call->exchange.arena, &names, topic->name);
        if (names.count == 2 * wanted) {
            sort_names(names);
            names.count /= 2;
            last = names.items[names.count - 1];
        }
    }
    return names;
}

/* Sorted, from the cursor's topic on, and enough to fill `room`. Repeats stay. */
static struct bytes_array names_to_describe(struct call *call,
                                            const struct describe_topic_partitions_request *request,
                                            int32_t room)
{
    struct bytes first = request->cursor != NULL ? request->cursor->topic_name : BYTES("");
    struct bytes_array names = {0};
    /* The cursor's topic may have no partition left, and one more name makes the next cursor. */
    if (request->topics.count == 0)
        names = lowest_topic_names(call, first, (int64_t)room + 2);
    FOR_EACH (wanted, request->topics)
        if (bytes_compare(wanted->name, first) >= 0)
            bytes_array_add(call->exchange.arena, &names, wanted->name);
    sort_names(names);
    return names;
}

static struct describe_topic_partitions_response_topic *
add_topic(struct call *call, struct describe_topic_partitions_response *response, struct bytes name,
          enum kafka_error error)
{
    struct describe_topic_partitions_response_topic *out =
        describe_topic_partitions_response_topic_add(call->exchange.arena, &response->topics);
    out->name = name;
    out->error_code = error;
    return out;
}

static void describe_range(const struct topic *topic, int32_t start, int32_t end,
                           struct describe_topic_partitions_response_topic *out,
                           struct arena *arena)
{
    out->topic_id = topic->id;
    out->is_internal = topic->is_internal;
    for (int32_t index = start; index < end; index++) {
        const struct partition *partition = topic->partitions[index];
        *describe_topic_partitions_response_partition_add(arena, &out->partitions) =
            (struct describe_topic_partitions_response_partition){
                .partition_index = index,
                .leader_id = partition->leader,
                .leader_epoch = partition->leader_epoch,
                .replica_nodes = partition->replicas,
                .isr_nodes = partition->in_sync,
                .eligible_leader_replicas = partition_eligible_replicas(partition, arena),
                .offline_replicas = partition_offline_replicas(partition, arena),
            };
    }
}

static void set_cursor(struct call *call, struct describe_topic_partitions_response *response,
                       struct bytes name, int32_t index)
{
    response->next_cursor = arena_alloc(call->exchange.arena, sizeof *response->next_cursor);
    *response->next_cursor = (struct describe_topic_partitions_response_next){name, index};
}

static bool cursor_is_valid(const struct describe_topic_partitions_request *request,
                            struct bytes_array names)
{
    const struct describe_topic_partitions_request_cursor *cursor = request->cursor;
    return cursor == NULL ||
           (cursor->partition_index >= 0 &&
            (request->topics.count == 0 ||
             (names.count > 0 && bytes_equal(names.items[0], cursor->topic_name))));
}

enum reply handle_describe_topic_partitions(struct call *call,
                                            const struct describe_topic_partitions_request *request,
                                            struct describe_topic_partitions_response *response)
{
    const struct describe_topic_partitions_request_cursor *cursor = request->cursor;
    int32_t limit = call->broker->env.settings->max_request_partition_size_limit;
    int32_t room = MAX(MIN(limit, request->response_partition_limit), 1);
    struct bytes_array names = names_to_describe(call, request, room);
    if (!cursor_is_valid(request, names)) {
        refuse_describe_topic_partitions(call, request, response, KAFKA_INVALID_REQUEST);
        return REPLY_NOW;
    }

    for (int32_t i = 0; i < names.count && response->next_cursor == NULL; i++) {
        struct bytes name = names.items[i];
        if (i > 0 && bytes_equal(name, names.items[i - 1]))
            continue;
        if (room == 0) {
            set_cursor(call, response, name, 0);
            break;
        }
        struct resolved_topic found = resolve_topic(call, ACL_DESCRIBE, name);
        const struct topic *topic = found.topic;
        struct describe_topic_partitions_response_topic *out =
            add_topic(call, response, name, error_of_named_topic(found));
        out->topic_authorized_operations = ALL_TOPIC_OPERATIONS;
        if (topic == NULL)
            continue;

        bool resumes = cursor != NULL && bytes_equal(name, cursor->topic_name);
        int32_t start = MIN(resumes ? cursor->partition_index : 0, topic->partition_count);
        int32_t count = MIN(room, topic->partition_count - start);
        describe_range(topic, start, start + count, out, call->exchange.arena);
        room -= count;
        if (start + count < topic->partition_count)
            set_cursor(call, response, name, start + count);
    }
    return REPLY_NOW;
}

void refuse_describe_topic_partitions(struct call *call,
                                      const struct describe_topic_partitions_request *request,
                                      struct describe_topic_partitions_response *response,
                                      enum kafka_error error)
{
    FOR_EACH (wanted, request->topics)
        add_topic(call, response, wanted->name, error);
}
