/* A world with the topic "t" of four partitions, and three testers that have not joined. */
#pragma once

#include "tests/unit/support/classic_members.h"
#include "tests/unit/support/topics.h"

static struct world *world;
static struct tester *a, *b, *c;

static inline void tear_down(void)
{
    world_free(world);
}

/* Both settings may be NULL. */
static inline void set_up_with(const char *setting, const char *another)
{
    world = world_new("connections.max.idle.ms=-1", setting, another, NULL);
    world_add_topic(world, "t", 4, 1, "");
    a = tester_new(world, "a");
    b = tester_new(world, "b");
    c = tester_new(world, "c");
}

static inline void set_up(void)
{
    set_up_with(NULL, NULL);
}

static inline void start_again_with(const char *setting, const char *another)
{
    tear_down();
    set_up_with(setting, another);
}

/* Generation 2, in which a leads. */
static inline void form_pair(void)
{
    settle_group(a, "0123", NULL);
    settle_group(a, "01", b, "23", NULL);
}

/* The same, but neither has synced. */
static inline void join_pair(void)
{
    settle_group(a, "0123", NULL);
    start_joining(b);
    call_join(a);
    ck_assert_ptr_nonnull(receive_join(b));
}

/* A new process under the tester's instance id. */
static inline struct tester *successor_of(const struct tester *tester)
{
    struct tester *successor = tester_new(world, tester->name);

    successor->instance_id = tester->instance_id;
    return successor;
}

static inline void restart_broker(void)
{
    world_restart(world);
    tester_reconnect(a, 1);
    tester_reconnect(b, 1);
    tester_reconnect(c, 1);
}
