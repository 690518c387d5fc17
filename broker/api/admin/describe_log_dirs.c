#include "broker/api/handlers.h"
#include "broker/cluster/contents.h"

/* Which of a topic's partitions a request names, however often. */
struct selection {
    const struct topic *topic;
    bool *includes; /* NULL for all. */
    UT_hash_handle hh;
};

static void describe(struct call *call, const struct selection *selection,
                     struct describe_log_dirs_response_result *directory)
{
    struct arena *arena = call->exchange.arena;
    struct describe_log_dirs_response_topic out = {.name = selection->topic->name};
    for (int32_t index = 0; index < selection->topic->partition_count; index++) {
        const struct partition *partition = selection->topic->partitions[index];
        if ((selection->includes == NULL || selection->includes[index]) &&
            partition_check_replica(partition, call->endpoint->node_id, NO_EPOCH) == KAFKA_NONE)
            *describe_log_dirs_response_partition_add(arena, &out.partitions) =
                (struct describe_log_dirs_response_partition){
                    .partition_index = index,
                    .partition_size = partition_size_bytes(partition),
                };
    }
    if (out.partitions.count > 0)
        *describe_log_dirs_response_topic_add(arena, &directory->topics) = out;
}

static void select_partitions(struct call *call,
                              const struct describe_log_dirs_request_topic *wanted,
                              struct selection **selections)
{
    struct resolved_topic found = resolve_topic(call, ACL_CLUSTER_DESCRIBE, wanted->topic);
    const struct topic *topic = found.topic;
    struct selection *selection;
    if (topic == NULL)
        return;
    MAP_FIND(hh, *selections, topic->name, selection);
    if (selection == NULL) {
        selection = arena_calloc(call->exchange.arena, 1, sizeof *selection);
        selection->topic = topic;
        selection->includes =
            arena_calloc(call->exchange.arena, (size_t)topic->partition_count, sizeof(bool));
        MAP_ADD(hh, *selections, topic->name, selection);
    }
    FOR_EACH (index, wanted->partitions)
        if (resolve_partition(call, found, *index).partition != NULL)
            selection->includes[*index] = true;
}

static struct describe_log_dirs_response_result *
add_directory(struct call *call, struct describe_log_dirs_response *response)
{
    const struct settings *settings = call->broker->env.settings;
    struct describe_log_dirs_response_result *directory =
        describe_log_dirs_response_result_add(call->exchange.arena, &response->results);
    directory->log_dir = bytes_of(settings->memory ? "memory" : settings->data_dir);
    return directory;
}

enum reply handle_describe_log_dirs(struct call *call,
                                    const struct describe_log_dirs_request *request,
                                    struct describe_log_dirs_response *response)
{
    struct describe_log_dirs_response_result *directory = add_directory(call, response);
    if (request->topics.count == NULL_ARRAY)
        FOR_EACH_VISIBLE_TOPIC (topic, call)
            describe(call, &(struct selection){.topic = topic}, directory);

    struct selection *selections = NULL;
    FOR_EACH (wanted, request->topics)
        select_partitions(call, wanted, &selections);
    for (const struct selection *each = selections; each != NULL; each = each->hh.next)
        describe(call, each, directory);
    HASH_CLEAR(hh, selections);
    return REPLY_NOW;
}

void refuse_describe_log_dirs(struct call *call, const struct describe_log_dirs_request *request,
                              struct describe_log_dirs_response *response, enum kafka_error error)
{
    enum {
        FIRST_VERSION_WITH_ERROR = 3
    };
    response->error_code = error;
    if (call->exchange.version < FIRST_VERSION_WITH_ERROR)
        add_directory(call, response)->error_code = error;
}
