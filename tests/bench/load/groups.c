/* Work for the group coordinator. */
#include <stdio.h>
#include <unistd.h>

#include "tests/bench/load/members.h"

/* A link that keeps one request, already encoded, in flight a number of times over. */
struct repeater {
    struct bytes frame;
    int64_t replies;
    const bool *is_over;
};

static void repeat(struct link *link, void *response)
{
    struct repeater *repeater = link->owner;

    expect_success(link->api, response);
    repeater->replies++;
    if (!*repeater->is_over)
        link_send_frame(link, link->api, repeater->frame);
}

static struct offset_commit_request commit_request(struct load *load, struct bytes group,
                                                   struct bench_topic topic)
{
    struct offset_commit_request request = offset_commit_request_defaults;
    struct offset_commit_request_topic *offsets =
        offset_commit_request_topic_add(&load->lasting, &request.topics);

    request.group_id = group;
    offsets->name = topic.name;
    offsets->topic_id = topic.id;
    for (int32_t index = 0; index < topic.partition_count; index++)
        *offset_commit_request_partition_add(&load->lasting, &offsets->partitions) =
            (struct offset_commit_request_partition){index, 0, -1, BYTES("")};
    return request;
}

static struct bytes encode_request(struct member *member, const struct bench_topic *topic)
{
    struct load *load = member->crowd->load;
    struct heartbeat_request heartbeat = member_heartbeat(member);

    if (topic == NULL)
        return load_encode(load, &heartbeat_api, &heartbeat);
    struct offset_commit_request commit = commit_request(load, member->group, *topic);
    commit.generation_id_or_member_epoch = member->generation;
    commit.member_id = member->id;
    return load_encode(load, &offset_commit_api, &commit);
}

/* Commits to `topic`, or heartbeats if that is NULL. */
static void run_repeaters(struct load *load, const struct bench_topic *topic)
{
    const struct api_spec *api = topic != NULL ? &offset_commit_api : &heartbeat_api;
    struct crowd *crowd = crowd_form(load, (int)argument(load, "connections", 64), 1, topic);
    struct repeater *repeaters =
        arena_calloc(&load->lasting, (size_t)crowd->count, sizeof *repeaters);
    bool is_over = false;
    struct span span = span_begin(load);
    int64_t end_ns = span.wall_ns + argument(load, "ms", 1000) * 1000000;
    double replies = 0;

    for (int i = 0; i < crowd->count; i++) {
        struct link *link = crowd->members[i].link;
        repeaters[i] = (struct repeater){encode_request(&crowd->members[i], topic), 0, &is_over};
        link->owner = &repeaters[i];
        while (link->in_flight < argument(load, "depth", 1))
            link_send_frame(link, api, repeaters[i].frame);
        link_flush(link);
    }
    while (now_ns() < end_ns)
        load_pump(load, repeat);
    is_over = true;
    for (int i = 0; i < crowd->count; i++) {
        while (crowd->members[i].link->in_flight > 0)
            load_pump(load, repeat);
        replies += (double)repeaters[i].replies;
    }
    span = span_end(load, span);
    printf("{\"cpu_us\":%g,\"per_s\":%g}\n", (double)span.cpu_ns / 1e3 / replies,
           replies * 1e9 / (double)span.wall_ns);
    crowd_leave(crowd);
}

void work_heartbeat(struct load *load)
{
    run_repeaters(load, NULL);
}

void work_commit(struct load *load)
{
    struct bench_topic topic = topic_create(load, 1);

    run_repeaters(load, &topic);
    topic_remove(load, topic);
}

void work_rebalance(struct load *load)
{
    int count = (int)argument(load, "members", 1000);
    struct crowd *crowd = crowd_form(load, count, count, NULL);

    crowd_grow(crowd);
    struct span span = span_begin(load);
    crowd_settle(crowd);
    span = span_end(load, span);
    printf("{\"ms\":%g,\"cpu_ms\":%g,\"mb\":%g}\n", (double)span.wall_ns / 1e6,
           (double)span.cpu_ns / 1e6, resident_mb(load->server));
    if (argument(load, "stay", 0) == 0)
        crowd_leave(crowd);
}

/* One heartbeat a millisecond, to see what other work does to them. */
void work_probe(struct load *load)
{
    struct crowd *crowd = crowd_form(load, 1, 1, NULL);
    struct heartbeat_request request = member_heartbeat(crowd->members);
    int64_t end_ns = now_ns() + argument(load, "ms", 1000) * 1000000;
    struct buffer samples = {0};

    for (int64_t sent_ns; (sent_ns = now_ns()) < end_ns; usleep(1000)) {
        expect_success(&heartbeat_api, link_call(crowd->members->link, &heartbeat_api, &request));
        buffer_append(&samples, &(int64_t){now_ns() - sent_ns}, sizeof(int64_t));
    }
    printf("{\"p99_ms\":%g}\n", percentile_ms(&samples, 0.99));
    buffer_free(&samples);
    crowd_leave(crowd);
}

/* Leaves offsets behind, for a thousand partitions in each group. */
void work_fill_offsets(struct load *load)
{
    struct offset_commit_request request =
        commit_request(load, NULL_BYTES, topic_create(load, 1000));

    await_coordinator(load, unique_name(load, 0), 0);
    for (int64_t round = argument(load, "rounds", 1); round > 0; round--) {
        for (int group = 0; group < argument(load, "groups", 1000); group++) {
            request.group_id = unique_name(load, group);
            link_call_until_success(load->main, &offset_commit_api, &request);
        }
    }
    puts("{}");
}
