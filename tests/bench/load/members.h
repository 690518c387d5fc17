/* Members of classic groups, each on a connection of its own. */
#pragma once

#include "tests/bench/load/load.h"

struct crowd {
    struct load *load;
    struct member *members;
    struct bytes assignment; /* Of every member. */
    int count;
    int group_size;    /* Members that follow one another share a group. */
    int settled_count; /* Have their assignments, in a generation that holds the whole group. */
};

struct member {
    struct crowd *crowd;
    struct link *link;
    struct bytes group;
    struct bytes id;
    int32_t generation;
    struct member *first; /* Of its group. It holds the next field for all. */
    int32_t full_generation;
};

/* Returns once every group is stable. There is room to add one more member. Each is assigned the
 * first partition of `topic`, or nothing if that is NULL. */
struct crowd *crowd_form(struct load *load, int count, int group_size,
                         const struct bench_topic *topic);
/* Connects one more member of a crowd that is one group. */
void crowd_grow(struct crowd *crowd);
/* Has every member heartbeat, join and sync until the groups are stable again. */
void crowd_settle(struct crowd *crowd);
void crowd_leave(struct crowd *crowd);

struct heartbeat_request member_heartbeat(const struct member *member);
