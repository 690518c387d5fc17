/* Random steps by careless members must keep the counts right, and never lose a parked request. */
#include "broker/control/group_json.h"
#include "broker/group/classic/state.h"
#include "tests/unit/group/fixture.h"

enum {
    SEEDS = 60,
    STEPS = 400,
    ACTORS = 5,
};

struct actor {
    struct tester *tester;
    enum {
        IDLE,
        JOINING,
        SYNCING,
        HEARTBEATING,
    } doing;
};

static struct random dice;
static struct actor actors[ACTORS];

#define PICK(...)                                                                                  \
    ((const char *[]){__VA_ARGS__})[random_below(&dice, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void recast(struct actor *actor)
{
    *actor = (struct actor){tester_new(world, "librdkafka")};
    actor->tester->instance_id = PICK(NULL, NULL, "one", "two");
    actor->tester->join_version =
        actor->tester->instance_id == NULL && random_below(&dice, 3) == 0 ? 3 : JOIN_VERSION;
    actor->tester->rebalance_ms = (int32_t)random_below(&dice, 20000);
}

static void collect_reply(struct actor *actor)
{
    if ((actor->doing == JOINING && receive_join(actor->tester) != NULL) ||
        (actor->doing == SYNCING && receive_sync(actor->tester) != NULL) ||
        (actor->doing == HEARTBEATING && RECEIVE(actor->tester->client, heartbeat, 4) != NULL))
        actor->doing = IDLE;
}

static void send_request(struct actor *actor)
{
    struct tester *tester = actor->tester;
    uint64_t choice = random_below(&dice, 20);

    if (choice < 8) {
        tester->protocols = PICK("range", "range cooperative-sticky", "cooperative-sticky range",
                                 "cooperative-sticky");
        tester->owned = PICK("", "0", "0123");
        send_join(tester);
        actor->doing = JOINING;
    } else if (choice < 14) {
        send_sync(tester, actors[0].tester, PICK("", "01", "0"), actors[1].tester,
                  PICK("23", "1", "339"), tester, PICK("", "2", "0123"), NULL);
        actor->doing = SYNCING;
    } else if (choice < 17) {
        send_heartbeat(tester);
        actor->doing = HEARTBEATING;
    } else if (choice < 19) {
        call_commit(tester, (int32_t)random_below(&dice, 4), 0);
    } else {
        call_leave(tester);
        recast(actor);
    }
}

static void disturb(struct actor *actor)
{
    struct group *group = tested_group(world);
    uint64_t choice = random_below(&dice, 10);

    if (choice < 3) {
        world_advance_ms(world, (int64_t)random_below(&dice, 6000));
    } else if (choice < 5) {
        world_skip(world, (int64_t)random_below(&dice, 30000), false);
    } else if (choice < 8 || group == NULL || group->members == NULL) {
        client_disconnect(actor->tester->client);
        recast(actor);
    } else {
        ck_assert(choice == 8 ? group->type->force_rebalance(group)
                              : group->type->expire_member(group->members, CAUSE_FORCED));
        world_settle(world);
    }
}

static void check_invariants(const struct group *group, uint64_t seed)
{
    const struct classic_group *classic = group->body;
    int32_t joined_count = 0;
    bool is_right = (classic->leader == NULL) == (group->members == NULL);

    FOR_EACH_MEMBER (each, group) {
        const struct classic_member *member = as_classic(each);
        joined_count += member->parked_join != NULL;
        is_right &= member->parked_join == NULL || classic->state == CLASSIC_PREPARING;
        is_right &= member->parked_sync == NULL || classic->state == CLASSIC_COMPLETING;
        is_right &=
            timer_is_running(&each->session.timer) || member->parked_join || member->parked_sync;
    }
    is_right &= joined_count == classic->joined_count;
    is_right &= classic->state == CLASSIC_EMPTY
                    ? group->members == NULL
                    : classic->state == CLASSIC_STABLE || timer_is_running(&classic->phase.timer);
    is_right &= history_totals(group).member_seconds_lost >= 0;
    if (!is_right)
        ck_abort_msg("seed %d broke an invariant", (int)seed);
}

static void play(uint64_t seed, bool has_listeners)
{
    dice = (struct random){seed};
    start_again_with(PICK("group.max.size=3", "group.initial.rebalance.delay.ms=2000", "fast=false",
                          "fast=true", "fast=true"),
                     "group.history.size=3");
    if (!has_listeners)
        world->broker->groups->listeners = NULL;
    for (int i = 0; i < ACTORS; i++)
        recast(&actors[i]);
    for (int step = 0; step < STEPS; step++) {
        struct actor *actor = &actors[random_below(&dice, ACTORS)];
        collect_reply(actor);
        if (random_below(&dice, 8) == 0)
            disturb(actor);
        else if (actor->doing == IDLE)
            send_request(actor);
        if (tested_group(world) == NULL)
            continue;
        check_invariants(tested_group(world), seed);
        if (step % 16 == 0)
            json_decref(json_pack("[ooo]", group_to_json(tested_group(world)),
                                  rebalances_to_json(tested_group(world)),
                                  timeline_to_json(tested_group(world))));
    }
}

START_TEST(a_careless_group_ends_empty_with_every_request_answered)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        play(seed, true);
        world_advance_ms(world, 3600000);
        for (int i = 0; i < ACTORS; i++) {
            collect_reply(&actors[i]);
            ck_assert_msg(actors[i].doing == IDLE, "seed %d lost a request", (int)seed);
        }
        const struct groups *groups = world->broker->groups;
        ck_assert_int_eq(groups->member_count + groups->pending_id_count + groups->metadata_bytes,
                         0);
    }
}
END_TEST

START_TEST(no_reply_depends_on_the_listeners)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        play(seed, true);
        uint32_t digest = world->reply_digest;
        play(seed, false);
        ck_assert_msg(world->reply_digest == digest && digest != 0, "seed %d differs", (int)seed);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, a_careless_group_ends_empty_with_every_request_answered,
          no_reply_depends_on_the_listeners)
