/* What scenarios cannot show: exact deadlines, restarts, settings, limits and cost. */
#include "broker/cluster/cluster.h"
#include "broker/cluster/nodes.h"
#include "broker/group/history/present.h"
#include "broker/group/member.h"
#include "broker/group/removal.h"
#include "protocol/codec/encode.h"
#include "tests/unit/support/consumers.h"
#include "tests/unit/support/suite.h"

enum {
    SESSION_MS = 45000,
    ASSIGNMENT_INTERVAL_MS = 1000,
    PATTERN_INTERVAL_MS = 10000,
};

static struct world *world;
static struct model_consumer a, b;

static void begin(const char *setting, const char *another)
{
    world = world_new("fsync=false", setting, another, NULL);
    model_size_topic(world, 0, 4);
    a = (struct model_consumer){world, "a", .topics = 1};
    b = (struct model_consumer){world, "b", .topics = 1};
}

static void tear_down(void)
{
    world_free(world);
}

static void beat(struct model_consumer *consumer)
{
    ck_assert_int_eq(model_step(consumer, false), KAFKA_NONE);
}

/* a has been told to give up two partitions, and still has them. */
static void start_handing_over(void)
{
    beat(&a);
    world_advance_ms(world, ASSIGNMENT_INTERVAL_MS);
    beat(&b);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 4);
}

static void restart(void)
{
    model_disconnect(&a);
    model_disconnect(&b);
    world_restart(world);
}

static struct bytes described_bytes(void)
{
    struct buffer encoded = {0};

    message_encode(&consumer_group_describe_response_group_schema, 1, model_describe(world),
                   &encoded, NULL);
    struct bytes bytes = arena_copy(&world->arena, buffer_bytes(&encoded));
    buffer_free(&encoded);
    return bytes;
}

START_TEST(a_silent_member_goes_exactly_at_its_session_timeout)
{
    begin(NULL, NULL);
    beat(&a);
    world_advance_ms(world, SESSION_MS - 1);
    ck_assert_int_eq(model_describe(world)->members.count, 1);
    world_advance_ms(world, 1);
    assert_bytes(model_describe(world)->group_state, "Empty");
}
END_TEST

START_TEST(a_paused_static_member_goes_when_its_session_ends)
{
    begin(NULL, NULL);
    a.instance_id = "i";
    beat(&a);
    world_advance_ms(world, 1000);
    model_leave(&a);
    world_advance_ms(world, SESSION_MS - 1001);
    ck_assert_int_eq(model_describe(world)->members.count, 1);
    world_advance_ms(world, 1);
    ck_assert_int_eq(model_describe(world)->members.count, 0);
}
END_TEST

START_TEST(the_rebalance_timeout_starts_again_after_a_restart)
{
    begin("memory=false", NULL);
    start_handing_over();
    world_advance_ms(world, SESSION_MS / 2);
    restart();
    for (int64_t left = MODEL_REBALANCE_TIMEOUT_MS; left > 0; left -= 10000) {
        beat(&a);
        beat(&b);
        ck_assert_int_eq(model_owned_count(&b), 0);
        world_advance_ms(world, 10000);
    }
    ck_assert_int_eq(model_step(&a, false), KAFKA_UNKNOWN_MEMBER_ID);
    beat(&b);
    ck_assert_int_eq(model_owned_count(&b), 4);
}
END_TEST

START_TEST(a_restart_moves_no_partition)
{
    begin("memory=false", NULL);
    b = (struct model_consumer){world, "b", "static", "uniform", "t.*"};
    start_handing_over();
    world_advance_ms(world, ASSIGNMENT_INTERVAL_MS);
    beat(&a);
    for (int stage = 0; stage < 3; stage++) {
        struct bytes before = described_bytes();
        restart();
        ck_assert(bytes_equal(described_bytes(), before));
        beat(&b);
        ck_assert_int_eq(model_owned_count(&b), stage == 0 ? 0 : 2);
        model_release(&a);
        beat(&a);
    }
    assert_bytes(model_describe(world)->group_state, "Stable");
    ck_assert_int_eq(model_describe(world)->group_epoch, 3);
}
END_TEST

START_TEST(a_deleted_group_stays_deleted)
{
    begin("memory=false", NULL);
    beat(&a);
    model_leave(&a);
    ck_assert(group_delete(groups_find(world->broker->groups, BYTES("g"))));
    restart();
    ck_assert_ptr_null(groups_find(world->broker->groups, BYTES("g")));
}
END_TEST

START_TEST(a_downgrade_still_rebalances_after_a_restart)
{
    begin("memory=false", "group.consumer.assignment.interval.ms=0");
    b.is_classic = true;
    for (int round = 0; round < 10; round++) {
        model_release(&a);
        beat(&a);
        model_step(&b, false);
    }
    ck_assert_int_eq(model_owned_count(&b), 2);
    model_leave(&a);
    restart();
    for (int round = 0; round < 5; round++)
        model_step(&b, false);
    ck_assert_int_eq(model_owned_count(&b), 4);
}
END_TEST

START_TEST(an_upgrade_straight_after_a_downgrade_gives_away_nothing_that_is_held)
{
    struct model_consumer c;

    begin("group.consumer.assignment.interval.ms=0", NULL);
    b.is_classic = true;
    c = (struct model_consumer){world, "c", .topics = 1};
    for (int round = 0; round < 3; round++)
        model_step(&b, false);
    beat(&a);
    model_leave(&a);
    beat(&c);
    ck_assert_int_eq(model_owned_count(&b), 4);
    ck_assert_int_eq(model_owned_count(&c), 0);
}
END_TEST

START_TEST(new_topics_are_matched_at_most_every_ten_seconds)
{
    begin(NULL, NULL);
    a = (struct model_consumer){world, "a", .regex = "t[01]"};
    beat(&a);
    model_size_topic(world, 1, 3);
    model_size_topic(world, 2, 9);
    world_advance_ms(world, PATTERN_INTERVAL_MS - 1);
    beat(&a);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 4);
    world_advance_ms(world, 1);
    beat(&a);
    world_advance_ms(world, ASSIGNMENT_INTERVAL_MS);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 7);
}
END_TEST

START_TEST(a_costly_search_is_spread_over_heartbeats)
{
    begin("group.consumer.regex.max.cost=1", "group.consumer.assignment.interval.ms=0");
    model_size_topic(world, 1, 3);
    model_size_topic(world, 2, 9);
    a = (struct model_consumer){world, "a", .regex = "(.*){500}[02]"};
    beat(&a);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 0);
    beat(&a);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 4 + 9);
}
END_TEST

static struct consumer_group_heartbeat_response *join(const char *name)
{
    struct consumer_group_heartbeat_request request = {
        .group_id = BYTES("g"),
        .member_id = bytes_of(name),
        .subscribed_topic_names = {&BYTES("t0"), 1},
    };

    if (a.client == NULL)
        a.client = world_connect(world, 1, "client");
    return CALL(a.client, consumer_group_heartbeat, 1, &request);
}

START_TEST(fast_waits_for_nothing_and_spares_a_large_group)
{
    begin("fast=true", NULL);
    ck_assert_int_eq(join("first")->heartbeat_interval_ms, 50);
    ck_assert_int_eq(join("second")->member_epoch, 3);
    for (int i = 2; i < 199; i++)
        join(arena_printf(&world->arena, "m%d", i).data);
    ck_assert_int_eq(join("last")->heartbeat_interval_ms, 100);
}
END_TEST

START_TEST(limits_refuse_newcomers_only)
{
    static const char *const limits[] = {"group.consumer.max.size=1", "max.group.members=1",
                                         "max.group.metadata.bytes=30",
                                         "group.consumer.max.regexes=1"};

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (i > 0)
            world_free(world);
        begin(limits[i], NULL);
        a.regex = "x";
        b.regex = "y";
        beat(&a);
        ck_assert_msg(model_step(&b, false) == KAFKA_GROUP_MAX_SIZE_REACHED, "%s", limits[i]);
        a.epoch = 0;
        a.owned = (struct model_partitions){0};
        beat(&a);
    }
}
END_TEST

START_TEST(only_listed_assignors_are_served)
{
    begin("group.consumer.assignors=range", NULL);
    a.assignor = "uniform";
    ck_assert_int_eq(model_step(&a, false), KAFKA_UNSUPPORTED_ASSIGNOR);
    beat(&b);
    assert_bytes(model_describe(world)->assignor_name, "range");
}
END_TEST

START_TEST(the_migration_policy_is_obeyed)
{
    begin("group.consumer.migration.policy=downgrade", NULL);
    b.is_classic = true;
    for (int round = 0; round < 3; round++)
        model_step(&b, false);
    ck_assert_int_eq(model_step(&a, false), KAFKA_GROUP_ID_NOT_FOUND);
    world_free(world);

    begin("group.consumer.migration.policy=disabled", NULL);
    b.is_classic = true;
    beat(&a);
    ck_assert_int_eq(model_step(&b, false), KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    world_free(world);

    begin("group.consumer.migration.policy=upgrade", NULL);
    b.is_classic = true;
    beat(&a);
    for (int round = 0; round < 3; round++)
        model_step(&b, false);
    model_leave(&a);
    ck_assert_int_eq(model_describe(world)->members.count, 1);
}
END_TEST

START_TEST(a_steady_heartbeat_writes_nothing)
{
    begin("memory=false", NULL);
    beat(&a);
    uint64_t position = store_position(world->broker->env.store);
    beat(&a);
    a.must_send_all = true;
    beat(&a);
    ck_assert_uint_eq(store_position(world->broker->env.store), position);
}
END_TEST

/* One member holds everything, and each newcomer's share comes out of a few targets. */
START_TEST(a_join_writes_what_it_changes_and_not_the_group)
{
    enum {
        MEMBERS = 1000,
        MOST_BYTES_PER_JOIN = 1000
    };

    begin("memory=false", "group.consumer.assignment.interval.ms=0");
    model_size_topic(world, 0, MEMBERS);
    uint64_t start = store_position(world->broker->env.store);
    for (int i = 0; i < MEMBERS; i++)
        ck_assert_int_eq(join(arena_printf(&world->arena, "m%d", i).data)->member_epoch, i + 2);
    ck_assert_uint_lt(store_position(world->broker->env.store) - start,
                      MEMBERS * MOST_BYTES_PER_JOIN);
}
END_TEST

START_TEST(an_assignment_waits_while_it_would_pass_the_limit)
{
    begin("max.group.metadata.bytes=1000", NULL);
    beat(&a);
    model_size_topic(world, 0, MODEL_PARTITIONS);
    world_advance_ms(world, ASSIGNMENT_INTERVAL_MS);
    beat(&a);
    ck_assert_int_eq(model_owned_count(&a), 4);
    assert_bytes(model_describe(world)->group_state, "Assigning");
    ck_assert_ptr_nonnull(strstr(world->log.data, "max.group.metadata.bytes"));
    model_leave(&a);
    ck_assert_int_eq(world->broker->groups->metadata_bytes, 0);
}
END_TEST

START_TEST(a_skip_spares_a_member_that_is_revoking)
{
    begin(NULL, NULL);
    start_handing_over();
    world_skip(world, 2 * (int64_t)MODEL_REBALANCE_TIMEOUT_MS, false);
    model_release(&a);
    beat(&a);
    beat(&b);
    ck_assert_int_eq(model_owned_count(&b), 2);
}
END_TEST

START_TEST(only_a_paused_member_is_awaited)
{
    begin(NULL, NULL);
    b.instance_id = "i";
    start_handing_over();
    model_release(&a);
    beat(&a);
    beat(&b);
    model_leave(&b);
    struct expectation_array awaited =
        group_expectations(groups_find(world->broker->groups, BYTES("g")), &world->arena);
    ck_assert_int_eq(awaited.count, 1);
    ck_assert_str_eq(awaited.items->action, "restart");
}
END_TEST

START_TEST(nobody_is_late_to_revoke_while_there_is_no_coordinator)
{
    begin(NULL, NULL);
    start_handing_over();
    struct cluster *cluster = world->broker->cluster;
    ck_assert(node_crash(cluster->nodes, &(struct election){cluster, &world->arena}));
    world_advance_ms(world, 2 * MODEL_REBALANCE_TIMEOUT_MS);
    ck_assert(node_start(cluster->nodes, &(struct election){cluster, &world->arena}));
    ck_assert_int_eq(model_describe(world)->members.count, 2);
}
END_TEST

START_TEST(a_limit_keeps_out_classic_members_and_large_classic_groups)
{
    struct model_consumer c;

    begin("group.consumer.max.size=1", NULL);
    b.is_classic = true;
    beat(&a);
    ck_assert_int_eq(model_step(&b, false), KAFKA_GROUP_MAX_SIZE_REACHED);

    model_leave(&a);
    c = (struct model_consumer){world, "c", .topics = 1, .is_classic = true};
    for (int i = 0; i < 2; i++)
        model_step(&b, false);
    for (int i = 0; i < 2; i++)
        model_step(&c, false);
    a.epoch = 0;
    ck_assert_int_eq(model_step(&a, false), KAFKA_GROUP_ID_NOT_FOUND);
}
END_TEST

START_TEST(a_static_member_cannot_return_under_another_members_id)
{
    begin(NULL, NULL);
    b.instance_id = "i";
    beat(&a);
    beat(&b);
    model_leave(&b);
    b = (struct model_consumer){world, "a", "i", .topics = 1};
    ck_assert_int_eq(model_step(&b, false), KAFKA_INVALID_REQUEST);
}
END_TEST

START_TEST(a_deleted_topic_is_not_described)
{
    begin(NULL, NULL);
    beat(&a);
    ck_assert(topic_delete(cluster_find_topic(world->broker->cluster, BYTES("t0"))));
    ck_assert_int_eq(model_describe(world)->members.items->assignment.topic_partitions.count, 0);
}
END_TEST

START_TEST(a_classic_member_is_awaited_until_it_syncs)
{
    begin(NULL, NULL);
    beat(&a);
    b.is_classic = true;
    model_step(&b, false);
    struct join_group_request_protocol protocol = {BYTES("range"), BYTES("\0\0\0\0\0\0\0\0\0\0")};
    struct join_group_request request = {BYTES("g"),
                                         SESSION_MS,
                                         SESSION_MS,
                                         b.member_id,
                                         .protocol_type = BYTES("consumer"),
                                         .protocols = {&protocol, 1}};
    ck_assert_int_eq(CALL(b.client, join_group, 5, &request)->error_code, KAFKA_NONE);
    struct group *group = groups_find(world->broker->groups, BYTES("g"));
    ck_assert_str_eq(group->type->awaits(group_find_member(group, b.member_id)).action, "sync");
}
END_TEST

RUN_TESTS(NULL, tear_down, a_skip_spares_a_member_that_is_revoking, only_a_paused_member_is_awaited,
          a_silent_member_goes_exactly_at_its_session_timeout,
          a_paused_static_member_goes_when_its_session_ends,
          the_rebalance_timeout_starts_again_after_a_restart, a_restart_moves_no_partition,
          a_deleted_group_stays_deleted, a_downgrade_still_rebalances_after_a_restart,
          an_upgrade_straight_after_a_downgrade_gives_away_nothing_that_is_held,
          new_topics_are_matched_at_most_every_ten_seconds,
          a_costly_search_is_spread_over_heartbeats,
          fast_waits_for_nothing_and_spares_a_large_group, limits_refuse_newcomers_only,
          only_listed_assignors_are_served, the_migration_policy_is_obeyed,
          a_steady_heartbeat_writes_nothing, a_join_writes_what_it_changes_and_not_the_group,
          an_assignment_waits_while_it_would_pass_the_limit,
          nobody_is_late_to_revoke_while_there_is_no_coordinator,
          a_limit_keeps_out_classic_members_and_large_classic_groups,
          a_static_member_cannot_return_under_another_members_id, a_deleted_topic_is_not_described,
          a_classic_member_is_awaited_until_it_syncs)
