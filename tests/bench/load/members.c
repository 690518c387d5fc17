#include "tests/bench/load/members.h"

#include "broker/group/consumer_protocol.h"

enum {
    REBALANCE_TIMEOUT_MS = 120000
};

/* In version 0, to the topic "bench". */
#define SUBSCRIPTION "\0\0\0\0\0\1\0\5bench\377\377\377\377"

struct heartbeat_request member_heartbeat(const struct member *member)
{
    return (struct heartbeat_request){member->group, member->generation, member->id};
}

static void send_heartbeat(struct member *member)
{
    struct heartbeat_request request = member_heartbeat(member);

    link_send(member->link, &heartbeat_api, &request);
}

static void send_join(struct member *member)
{
    struct join_group_request_protocol range = {BYTES("range"), BYTES(SUBSCRIPTION)};
    const struct join_group_request request = {
        .group_id = member->group,
        .session_timeout_ms = (int32_t)argument(member->crowd->load, "session_ms", 120000),
        .rebalance_timeout_ms = REBALANCE_TIMEOUT_MS,
        .member_id = member->id,
        .protocol_type = BYTES("consumer"),
        .protocols = {&range, 1},
    };

    link_send(member->link, &join_group_api, &request);
}

static void on_joined(struct member *member, const struct join_group_response *joined)
{
    struct load *load = member->crowd->load;
    struct sync_group_request request = {member->group, joined->generation_id, member->id,
                                         NULL_BYTES,    BYTES("consumer"),     BYTES("range")};

    member->generation = joined->generation_id;
    if (joined->members.count == member->crowd->group_size || load->is_floor)
        member->first->full_generation = joined->generation_id;
    FOR_EACH (each, joined->members)
        *sync_group_request_assignment_add(&load->scratch, &request.assignments) =
            (struct sync_group_request_assignment){each->member_id, member->crowd->assignment};
    link_send(member->link, &sync_group_api, &request);
}

static bool calls_for_rejoin(enum kafka_error error)
{
    return error == KAFKA_MEMBER_ID_REQUIRED || error == KAFKA_REBALANCE_IN_PROGRESS ||
           error == KAFKA_ILLEGAL_GENERATION || error == KAFKA_COORDINATOR_LOAD_IN_PROGRESS ||
           error == KAFKA_NOT_COORDINATOR;
}

static void on_reply(struct link *link, void *response)
{
    struct member *member = link->owner;
    const struct join_group_response *joined = link->api == &join_group_api ? response : NULL;

    if (joined != NULL && member->id.size == 0)
        member->id = arena_copy(&link->load->lasting, joined->member_id);
    if (calls_for_rejoin(message_first_error(link->api->response, response)) ||
        (link->load->is_floor && link->api == &heartbeat_api)) {
        send_join(member);
        return;
    }
    expect_success(link->api, response);
    if (joined != NULL)
        on_joined(member, joined);
    else if (link->api == &sync_group_api && member->generation == member->first->full_generation)
        member->crowd->settled_count++;
    else
        send_heartbeat(member);
}

void crowd_settle(struct crowd *crowd)
{
    crowd->settled_count = 0;
    for (int i = crowd->count - 1; i >= 0; i--) {
        struct member *member = &crowd->members[i];
        member->full_generation = INT32_MIN;
        if (member->link->api == &api_versions_api || member->link->api == &join_group_api)
            send_join(member);
        else
            send_heartbeat(member);
        link_flush(member->link);
    }
    while (crowd->settled_count < crowd->count)
        load_pump(crowd->load, on_reply);
}

static void add_member(struct crowd *crowd)
{
    int group = crowd->count / crowd->group_size;
    struct member *member = &crowd->members[crowd->count++];

    *member = (struct member){
        .crowd = crowd,
        .link = link_open(crowd->load, member),
        .group = unique_name(crowd->load, group),
        .first = &crowd->members[group * crowd->group_size],
    };
    /* As clients do. It also keeps connections from overflowing a short backlog. */
    link_call(member->link, &api_versions_api, &api_versions_request_defaults);
}

static struct bytes encode_assignment(struct load *load, const struct bench_topic *topic)
{
    struct consumer_protocol_assignment assignment = consumer_protocol_assignment_defaults;
    int32_t first = 0;

    if (topic != NULL) {
        struct consumer_protocol_assignment_topic *given =
            consumer_protocol_assignment_topic_add(&load->lasting, &assignment.assigned_partitions);
        given->topic = topic->name;
        given->partitions = (struct int32_array){&first, 1};
    }
    return consumer_protocol_encode(&assignment, BYTES(SUBSCRIPTION), &load->lasting);
}

struct crowd *crowd_form(struct load *load, int count, int group_size,
                         const struct bench_topic *topic)
{
    struct crowd *crowd = arena_calloc(&load->lasting, 1, sizeof *crowd);

    crowd->load = load;
    crowd->group_size = group_size;
    crowd->assignment = encode_assignment(load, topic);
    crowd->members = arena_calloc(&load->lasting, (size_t)count + 1, sizeof *crowd->members);
    await_coordinator(load, unique_name(load, 0), 0);
    while (crowd->count < count)
        add_member(crowd);
    crowd_settle(crowd);
    return crowd;
}

void crowd_grow(struct crowd *crowd)
{
    struct member *member = &crowd->members[crowd->count];

    crowd->group_size++;
    add_member(crowd);
    /* Its first join only fetches an id, and starts no rebalance for the others to hear of. */
    send_join(member);
    const struct join_group_response *refusal = link_await(member->link);
    member->id = arena_copy(&crowd->load->lasting, refusal->member_id);
}

void crowd_leave(struct crowd *crowd)
{
    for (struct member *member = crowd->members; member < crowd->members + crowd->count; member++) {
        struct leave_group_request_member leaving = {.member_id = member->id};
        link_send(member->link, &leave_group_api,
                  &(struct leave_group_request){member->group, member->id, {&leaving, 1}});
        link_flush(member->link);
    }
    for (struct member *member = crowd->members; member < crowd->members + crowd->count; member++)
        link_await(member->link);
}
