#include <unistd.h>

#include "tests/bench/load/load.h"

enum {
    ADMIN_TIMEOUT_MS = 60000
};

struct bytes unique_name(struct load *load, int number)
{
    return arena_printf(&load->lasting, "bench-%d-%d", getpid(), number);
}

static bool can_create_topics(const struct load *load)
{
    return load->versions[delete_topics_api.key] >= 0;
}

const struct list_offsets_response *topic_list_offsets(struct load *load, struct bench_topic topic,
                                                       int64_t special)
{
    struct list_offsets_request request = {.replica_id = -1};
    struct list_offsets_request_topic *asked =
        list_offsets_request_topic_add(&load->lasting, &request.topics);

    asked->name = topic.name;
    for (int32_t index = 0; index < topic.partition_count; index++)
        *list_offsets_request_partition_add(&load->lasting, &asked->partitions) =
            (struct list_offsets_request_partition){index, -1, special};
    return link_call_until_success(load->main, &list_offsets_api, &request);
}

struct bench_topic topic_create(struct load *load, int32_t partition_count)
{
    struct bench_topic topic = {
        .name = can_create_topics(load) ? unique_name(load, partition_count)
                                        : arena_printf(&load->lasting, "bench-%d", partition_count),
        .partition_count = partition_count,
    };
    struct create_topics_request_topic wanted = {topic.name, partition_count, 1};
    struct metadata_request_topic asked = {.name = topic.name};

    if (can_create_topics(load))
        expect_success(&create_topics_api,
                       link_call(load->main, &create_topics_api,
                                 &(struct create_topics_request){{&wanted, 1}, ADMIN_TIMEOUT_MS}));
    const struct metadata_response *found =
        link_call_until_success(load->main, &metadata_api, &(struct metadata_request){{&asked, 1}});
    FOR_EACH (described, found->topics)
        topic.id = described->topic_id;
    topic_list_offsets(load, topic,
                       LATEST_OFFSET); /* Succeeds once every partition has a leader. */
    return topic;
}

void topic_remove(struct load *load, struct bench_topic topic)
{
    struct delete_topics_request_topic doomed = {.name = topic.name};
    const struct delete_topics_request request = {{&doomed, 1}, {&topic.name, 1}, ADMIN_TIMEOUT_MS};

    if (can_create_topics(load))
        expect_success(&delete_topics_api, link_call(load->main, &delete_topics_api, &request));
}

void await_coordinator(struct load *load, struct bytes key, int8_t key_type)
{
    link_call_until_success(load->main, &find_coordinator_api,
                            &(struct find_coordinator_request){key, key_type, {&key, 1}});
}
