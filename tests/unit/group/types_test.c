/* A type of group may have no offsets, no classic members, and many holders of a partition. */
#include "broker/control/group_json.h"
#include "broker/group/lag.h"
#include "tests/unit/group/fixture.h"
#include "tests/unit/support/observed.h"

static struct member members[2];

static void *new_body(struct group *group)
{
    return members;
}

static void free_body(struct group *group, enum kafka_error parked_error)
{
    FOR_EACH_MEMBER (member, group)
        member_remove(member);
}

static struct group_summary summarize(const struct group *group)
{
    return (struct group_summary){"Stable", .offsets_age_from_ms = OFFSETS_DO_NOT_AGE};
}

static bool subscribes_to(const struct group *group, struct bytes topic)
{
    return true;
}

static struct topic_array topics_of(const struct group *group, struct arena *arena)
{
    return (struct topic_array){0};
}

static struct partition_array partitions_of(const struct member *member, struct arena *arena)
{
    struct partition_array partitions = {0};

    partition_array_add(arena, &partitions, world_partition(world, "t", 0));
    return partitions;
}

static struct awaited awaits(const struct member *member)
{
    return (struct awaited){0};
}

static const struct group_type sharing_type = {
    .name = "sharing",
    .shares_partitions = true,
    .new_body = new_body,
    .free = free_body,
    .summarize = summarize,
    .subscribes_to = subscribes_to,
    .topics_of = topics_of,
    .partitions_of = partitions_of,
    .awaits = awaits,
};

static void set_up_sharing(void)
{
    set_up();
    struct group *group = groups_require(world->broker->groups, BYTES("g"));
    group_set_type(group, &sharing_type);
    GROUP_EMIT(group, EVENT_REBALANCE_BEGAN, .trigger = &(struct trigger){CAUSE_JOIN});
    for (int i = 0; i < 2; i++) {
        struct bytes id = arena_printf(&world->arena, "m%d", i);
        members[i] = (struct member){0};
        member_add(group, &members[i], &(struct member_identity){id, .client_id = id});
        GROUP_EMIT(group, EVENT_MEMBER_ASSIGNED, .member = &members[i],
                   .partitions = partitions_of(&members[i], &world->arena));
    }
    GROUP_EMIT(group, EVENT_GROUP_SETTLED);
}

START_TEST(classic_members_and_commits_are_refused)
{
    assert_error(call_join(a)->error_code, INCONSISTENT_GROUP_PROTOCOL);
    a->id = BYTES("m0");
    assert_error(call_heartbeat(a), UNKNOWN_MEMBER_ID);
    assert_error(call_leave(a), UNKNOWN_MEMBER_ID);
    assert_error(call_commit(a, 0, 0), GROUP_ID_NOT_FOUND);
}
END_TEST

START_TEST(both_members_hold_the_partition)
{
    world_produce(world, (struct test_batch){"k=1"});
    json_t *group = group_to_json(tested_group(world));
    char *text = json_dumps(group, JSON_COMPACT);

    ck_assert_ptr_nonnull(strstr(strstr(text, "{\"t\":[0]}") + 1, "{\"t\":[0]}"));
    ck_assert_int_eq(group_lag(tested_group(world)), 1);
    ck_assert(group_is_settled(tested_group(world)));
    ck_assert_str_eq(observed_findings(world), "");
    free(text);
    json_decref(group);
}
END_TEST

RUN_TESTS(set_up_sharing, tear_down, classic_members_and_commits_are_refused,
          both_members_hold_the_partition)
