/* What each type of group reports, so that its rebalances can be explained. These calls also write
 * the log lines, the findings and the report of a skip. Make them from live decisions, after the
 * commit, and never from apply functions. */
#pragma once

#include "broker/group/member.h"

struct trigger {
    enum rebalance_cause cause;
    const struct member_identity *who; /* Or NULL. */
    struct bytes client_reason;        /* Null unless the client gave one. */
    const char *detail;                /* Optional, such as "topic orders grew to 6 partitions". */
};

/* A rebalance begins, and interrupts any that is still open. `generation` is the one being left. */
void history_begin(struct group *group, int32_t generation, const struct trigger *trigger);
/* Something else that the open rebalance takes in. */
void history_add_trigger(struct group *group, const struct trigger *trigger);
/* Something that belongs in the history, but starts no rebalance. */
void history_note(struct group *group, const struct trigger *trigger);
/* The open rebalance has all that it needed from this member. The last one is the slowest. */
void history_member_ready(struct member *member);
/* The wait for joins is over, or the target assignment is known. */
void history_joined(struct group *group, int32_t generation);
/* The group is stable or empty. Does nothing unless a rebalance is open. */
void history_end(struct group *group);

/* From now on the member consumes exactly these partitions. Say so whenever that changes, and for
 * each member after a restart. Gives whether it had to give any up. */
bool history_member_holds(struct member *member, struct partition *const *partitions, size_t count);
/* It has stopped consuming all but these. */
void history_member_keeps(struct member *member, struct partition *const *partitions, size_t count);
/* Its assignment cannot be read. */
void history_member_holds_unknown(struct member *member);
/* Whether it sits in a request until a rebalance moves on. */
void history_member_waits(struct member *member, bool waits);
/* Its peer has changed. */
void history_member_connected(const struct member *member);
/* Call it for each heartbeat, before member_heard(). */
void history_member_heartbeat(struct member *member);
/* The reply to its latest heartbeat is held back, so the next may come late through no fault. */
void history_heartbeat_held(struct member *member);
/* A static member's process has gone, or is found to have gone: its partitions stand still until
 * the next history_member_holds(). */
void history_member_paused(struct member *member);
/* Call it just before member_remove(), and so before the history_begin() that it causes. This one
 * may be called from an apply function. */
void history_member_left(struct member *member, enum rebalance_cause cause);
/* A request was refused because another process has its instance id. */
void history_instance_fenced(struct group *group, struct bytes instance_id, struct bytes client_id);
/* `previous` is -1 if there was none. */
void history_member_committed(struct member *member, const struct partition *partition,
                              int64_t offset, int64_t previous);

/* Until history_end(), the calls of history_member_holds() give one leader's whole assignment. */
void history_assignment_begins(struct group *group);

/* The member that consumes the partition, or NULL. */
struct member *history_holder(const struct group *group, struct bytes topic, int32_t partition);
size_t history_held_count(const struct member *member);
/* Of all members together; -1 if an assignment cannot be read. */
int64_t history_assigned_count(const struct group *group);
/* The time between its last two heartbeats with no rebalance between them; 0 until it is known. */
int32_t history_heartbeat_interval_ms(const struct member *member);
/* The last assignment took partitions away for someone else. */
bool history_expects_second_round(const struct group *group);
struct rebalance_totals history_totals(const struct group *group);

/* Accepts NULL. The group's members must have gone. */
void history_free(struct history *history);
