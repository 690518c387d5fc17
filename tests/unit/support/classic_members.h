/* Members of the classic group "g" that take one protocol step at a time, as a test directs. */
#pragma once

#include "broker/group/member.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/world.h"

enum {
    SESSION_MS = 10000,
    REBALANCE_MS = 60000,
    JOIN_VERSION = 9,
    SYNC_VERSION = 4,
};

/* Change the first block at will. */
struct tester {
    const char *instance_id; /* Or NULL. */
    const char *protocol_type;
    const char *protocols; /* Names, with spaces between. */
    const char *topic;     /* What it subscribes to. */
    const char *owned; /* What it claims to keep as it joins: "01" is partitions 0 and 1 of "t". */
    const char *reason;
    int32_t session_ms;
    int32_t rebalance_ms;
    int join_version;

    struct world *world;
    const char *name;
    struct client *client;
    struct bytes id;
    int32_t generation;
};

/* A consumer of "t" with the range assignor, connected to node 1. The world owns it. */
struct tester *tester_new(struct world *world, const char *name);
void tester_reconnect(struct tester *tester, int32_t node_id);

/* Sends one JoinGroup. */
void send_join(struct tester *tester);
/* NULL if no reply has come. The tester keeps its id and generation from the reply. */
struct join_group_response *receive_join(struct tester *tester);
/* Sends one, and fails the test unless the reply comes at once. */
struct join_group_response *call_join(struct tester *tester);
/* Gets an id first if it needs one, then sends the join that counts. */
void start_joining(struct tester *tester);

/* After the sender come pairs of a tester and its partitions, as in `owned`, ending with NULL. */
void send_sync(struct tester *tester, ...);
/* NULL if no reply has come. */
struct sync_group_response *receive_sync(struct tester *tester);
struct bytes assignment_of(struct world *world, const char *partitions);

void send_heartbeat(struct tester *tester);
enum kafka_error call_heartbeat(struct tester *tester);
enum kafka_error call_leave(struct tester *tester);
/* To "t". A tester that has not joined commits as no member. */
enum kafka_error call_commit(struct tester *tester, int32_t partition, int64_t offset);
int64_t call_fetch(struct tester *tester, int32_t partition);

/* Takes the testers through a whole rebalance, newcomers first. The first must end up leading. The
 * arguments are pairs, as for send_sync(). */
void settle_group(struct tester *leader, const char *partitions, ...);
/* Lets time pass while these testers, ending with NULL, heartbeat every second. */
void heartbeat_for(int64_t ms, struct tester *tester, ...);

/* NULL if there is none. */
struct group *tested_group(const struct world *world);

#define assert_group(world, expected_state, expected_generation, expected_members)                 \
    do {                                                                                           \
        ck_assert_str_eq(group_summarize(tested_group(world)).state, expected_state);              \
        ck_assert_int_eq(group_summarize(tested_group(world)).generation, expected_generation);    \
        ck_assert_int_eq(group_member_count(tested_group(world)), expected_members);               \
    } while (0)

#define assert_error(actual, expected) ck_assert_str_eq(kafka_error_name(actual), #expected)
