#include "tests/unit/support/classic_members.h"

#include "protocol/codec/encode.h"

enum {
    MOST_TESTERS = 16
};

struct share {
    struct tester *tester;
    const char *partitions;
};

struct tester *tester_new(struct world *world, const char *name)
{
    struct tester *tester = arena_alloc(&world->arena, sizeof *tester);

    *tester = (struct tester){
        .protocol_type = "consumer",
        .protocols = "range",
        .topic = "t",
        .owned = "",
        .session_ms = SESSION_MS,
        .rebalance_ms = REBALANCE_MS,
        .join_version = JOIN_VERSION,
        .world = world,
        .name = name,
        .id = BYTES(""),
        .generation = -1,
    };
    tester_reconnect(tester, 1);
    return tester;
}

void tester_reconnect(struct tester *tester, int32_t node_id)
{
    tester->client = world_connect(tester->world, node_id, tester->name);
}

struct group *tested_group(const struct world *world)
{
    return groups_find(world->broker->groups, BYTES("g"));
}

static struct int32_array parse_partitions(struct world *world, const char *digits)
{
    struct int32_array partitions = {0};

    for (; *digits != '\0'; digits++)
        int32_array_add(&world->arena, &partitions, *digits - '0');
    return partitions;
}

static struct bytes embed(struct world *world, const struct schema *schema, const void *message)
{
    struct buffer out = {0};

    buffer_append(&out, "\0\1", 2);
    ck_assert(message_encode(schema, 1, message, &out, NULL));
    struct bytes embedded = arena_copy(&world->arena, buffer_bytes(&out));
    buffer_free(&out);
    return embedded;
}

struct bytes assignment_of(struct world *world, const char *partitions)
{
    struct consumer_protocol_assignment_topic topic = {BYTES("t"),
                                                       parse_partitions(world, partitions)};
    return embed(world, &consumer_protocol_assignment_schema,
                 &(struct consumer_protocol_assignment){.assigned_partitions = {&topic, 1}});
}

static struct bytes subscription_of(const struct tester *tester)
{
    struct bytes topic = bytes_of(tester->topic);
    struct consumer_protocol_subscription_topic owned = {
        BYTES("t"), parse_partitions(tester->world, tester->owned)};
    return embed(tester->world, &consumer_protocol_subscription_schema,
                 &(struct consumer_protocol_subscription){.topics = {&topic, 1},
                                                          .owned_partitions = {&owned, 1}});
}

void send_join(struct tester *tester)
{
    struct join_group_request request = {
        .group_id = BYTES("g"),
        .session_timeout_ms = tester->session_ms,
        .rebalance_timeout_ms = tester->rebalance_ms,
        .member_id = tester->id,
        .group_instance_id = bytes_of(tester->instance_id),
        .protocol_type = bytes_of(tester->protocol_type),
        .reason = bytes_of(tester->reason),
    };

    for (const char *rest = tester->protocols; *rest != '\0'; rest += strspn(rest, " ")) {
        struct bytes name = {rest, strcspn(rest, " ")};
        *join_group_request_protocol_add(&tester->world->arena, &request.protocols) =
            (struct join_group_request_protocol){name, subscription_of(tester)};
        rest += name.size;
    }
    SEND(tester->client, join_group, tester->join_version, &request);
}

struct join_group_response *receive_join(struct tester *tester)
{
    struct join_group_response *reply = RECEIVE(tester->client, join_group, tester->join_version);

    if (reply != NULL &&
        (reply->error_code == KAFKA_NONE || reply->error_code == KAFKA_MEMBER_ID_REQUIRED)) {
        tester->id = reply->member_id;
        tester->generation = reply->generation_id;
    }
    return reply;
}

struct join_group_response *call_join(struct tester *tester)
{
    send_join(tester);
    struct join_group_response *reply = receive_join(tester);
    ck_assert_msg(reply != NULL, "%s's join was parked", tester->name);
    return reply;
}

void start_joining(struct tester *tester)
{
    if (tester->id.size == 0 && tester->instance_id == NULL && tester->join_version >= 4)
        assert_error(call_join(tester)->error_code, MEMBER_ID_REQUIRED);
    send_join(tester);
}

static size_t read_shares(struct share *shares, va_list *arguments)
{
    size_t count = 0;

    for (struct tester *tester; (tester = va_arg(*arguments, struct tester *)) != NULL; count++)
        shares[count] = (struct share){tester, va_arg(*arguments, const char *)};
    return count;
}

static void send_shares(struct tester *tester, const struct share *shares, size_t count)
{
    struct sync_group_request request = {BYTES("g"), tester->generation, tester->id,
                                         bytes_of(tester->instance_id)};

    for (size_t i = 0; i < count; i++)
        *sync_group_request_assignment_add(&tester->world->arena, &request.assignments) =
            (struct sync_group_request_assignment){
                shares[i].tester->id, assignment_of(tester->world, shares[i].partitions)};
    SEND(tester->client, sync_group, SYNC_VERSION, &request);
}

void send_sync(struct tester *tester, ...)
{
    struct share shares[MOST_TESTERS];
    va_list arguments;

    va_start(arguments, tester);
    size_t count = read_shares(shares, &arguments);
    va_end(arguments);
    send_shares(tester, shares, count);
}

struct sync_group_response *receive_sync(struct tester *tester)
{
    return RECEIVE(tester->client, sync_group, SYNC_VERSION);
}

void send_heartbeat(struct tester *tester)
{
    const struct heartbeat_request request = {BYTES("g"), tester->generation, tester->id,
                                              bytes_of(tester->instance_id)};
    SEND(tester->client, heartbeat, 4, &request);
}

enum kafka_error call_heartbeat(struct tester *tester)
{
    send_heartbeat(tester);
    const struct heartbeat_response *reply = RECEIVE(tester->client, heartbeat, 4);
    ck_assert_msg(reply != NULL, "%s's heartbeat was held", tester->name);
    return reply->error_code;
}

enum kafka_error call_leave(struct tester *tester)
{
    struct leave_group_request_member member = {tester->id, bytes_of(tester->instance_id),
                                                bytes_of(tester->reason)};
    const struct leave_group_request request = {BYTES("g"), .members = {&member, 1}};

    return CALL(tester->client, leave_group, 5, &request)->members.items[0].error_code;
}

enum kafka_error call_commit(struct tester *tester, int32_t partition, int64_t offset)
{
    struct offset_commit_request_partition committed = {partition, offset, -1};
    struct offset_commit_request_topic topic = {BYTES("t"), .partitions = {&committed, 1}};
    const struct offset_commit_request request = {
        BYTES("g"), tester->generation, tester->id, bytes_of(tester->instance_id), -1, {&topic, 1}};

    return CALL(tester->client, offset_commit, 9, &request)
        ->topics.items[0]
        .partitions.items[0]
        .error_code;
}

int64_t call_fetch(struct tester *tester, int32_t partition)
{
    struct offset_fetch_request_topic topic = {BYTES("t"), .partition_indexes = {&partition, 1}};
    const struct offset_fetch_request request = {BYTES("g"), {&topic, 1}};

    return CALL(tester->client, offset_fetch, 7, &request)
        ->topics.items[0]
        .partitions.items[0]
        .committed_offset;
}

static void join_all(const struct share *shares, size_t count)
{
    bool is_new[MOST_TESTERS];

    for (size_t i = 0; i < count; i++) {
        is_new[i] = shares[i].tester->generation < 0;
        if (is_new[i])
            start_joining(shares[i].tester);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_new[i])
            send_join(shares[i].tester);
    }
    for (size_t i = 0; i < count; i++) {
        const struct join_group_response *reply = receive_join(shares[i].tester);
        ck_assert_msg(reply != NULL, "%s is still joining", shares[i].tester->name);
        assert_error(reply->error_code, NONE);
    }
}

void settle_group(struct tester *leader, const char *partitions, ...)
{
    struct share shares[MOST_TESTERS] = {{leader, partitions}};
    va_list arguments;

    va_start(arguments, partitions);
    size_t count = 1 + read_shares(shares + 1, &arguments);
    va_end(arguments);
    join_all(shares, count);
    for (size_t i = 0; i < count; i++) {
        send_shares(shares[i].tester, shares, i == 0 ? count : 0);
        const struct sync_group_response *reply = receive_sync(shares[i].tester);
        ck_assert_ptr_nonnull(reply);
        ck_assert(
            bytes_equal(reply->assignment, assignment_of(leader->world, shares[i].partitions)));
    }
}

void heartbeat_for(int64_t ms, struct tester *tester, ...)
{
    struct world *world = tester->world;

    for (int64_t step_ms; (step_ms = MIN(ms, 1000)) > 0; ms -= step_ms) {
        va_list others;
        va_start(others, tester);
        for (struct tester *each = tester; each != NULL; each = va_arg(others, struct tester *))
            call_heartbeat(each);
        va_end(others);
        world_advance_ms(world, step_ms);
    }
}
