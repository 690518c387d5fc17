#include "broker/group/history/mistakes.h"

#include <inttypes.h>

#include "broker/base/findings.h"
#include "broker/group/history/holdings.h"

enum {
    LARGE_GROUP = 10,
    LOOP_LENGTH = 5,
    LOOP_SEARCH_LENGTH = 30,
    LOOP_WINDOW_MS = 300000,
    CATCHING_UP_MS = 1000, /* Requests that were sent during a pause are read within this. */
};

void mistakes_check_heartbeat(const struct member *member)
{
    const struct env *env = member->group->groups->env;
    const struct member_pulse *pulse = &member->pulse;
    int64_t usual_ms = MIN(env->clock->real_ms - pulse->heartbeat_ms, pulse->interval_ms);

    if (usual_ms > member->session_timeout_ms / 2 && pulse->heartbeat_ms != 0 && !pulse->is_held)
        findings_report(
            env->findings, FINDING_SLOW_HEARTBEAT, member->group->id, member->identity.client_id,
            "The heartbeats of %.*s come %" PRId64 " ms apart, and its session lasts %d ms.",
            BYTES_ARGS(member->lane->name), usual_ms, member->session_timeout_ms);
}

/* A client that is not polled leaves, mostly giving no reason, and comes back at the next poll. */
void mistakes_check_connection(const struct history *history, const struct member *member)
{
    struct departure *departure;

    DL_FOREACH (member->peer != NULL ? history->departures : NULL, departure) {
        if (departure->possibly_late != member->peer)
            continue;
        peer_hold(&departure->possibly_late, NULL);
        findings_report(history->env->findings, FINDING_POLL_INTERVAL_EXCEEDED, member->group->id,
                        member->identity.client_id,
                        "Member %.*s left, and joined again on the same connection %" PRId64
                        " ms later, as a client does when it is polled late.",
                        BYTES_ARGS(departure->lane->name),
                        history->env->clock->now_ms - departure->left_ms);
    }
}

static void check_offset(struct member_lane *lane, const struct offset_to_commit *commit)
{
    struct findings *findings = lane->history->env->findings;
    const struct partition *partition = commit->partition;
    struct bytes group = lane->member->group->id, client = lane->member->identity.client_id;
    struct bytes topic = partition->topic->name;
    const struct holding *holding = holdings_find(lane->history, partition);

    if (!lane->holds_unknown &&
        (holding == NULL || (holding->holder != lane && holding->stopped_by != lane)))
        findings_report(findings, FINDING_FOREIGN_COMMIT, group, client,
                        "Member %.*s committed %.*s-%d, which is not assigned to it.",
                        BYTES_ARGS(lane->name), BYTES_ARGS(topic), partition->index);
    if (commit->offset > partition->log_end_offset)
        findings_report(findings, FINDING_COMMIT_PAST_END, group, client,
                        "Member %.*s committed offset %" PRId64
                        " of %.*s-%d, which ends at %" PRId64 ".",
                        BYTES_ARGS(lane->name), commit->offset, BYTES_ARGS(topic), partition->index,
                        partition->log_end_offset);
    if (commit->offset < commit->previous)
        findings_report(findings, FINDING_BACKWARD_COMMIT, group, client,
                        "Member %.*s committed offset %" PRId64 " of %.*s-%d after %" PRId64 ".",
                        BYTES_ARGS(lane->name), commit->offset, BYTES_ARGS(topic), partition->index,
                        commit->previous);
}

void mistakes_check_commit(struct member_lane *lane, struct offset_array offsets)
{
    FOR_EACH (offset, offsets) {
        if (*offset->error_code == KAFKA_NONE)
            check_offset(lane, offset);
    }
}

static bool is_held(struct history *history, const struct partition *partition)
{
    const struct holding *holding = holdings_find(history, partition);
    return holding != NULL && holding->holder != NULL;
}

/* A leader may not have heard yet of partitions that came after the group formed. Nor of a whole
 * topic: kafka-python assigns before its first metadata comes, and then rejoins. Gives -1 if it has
 * left out none that it must know of. */
static int32_t find_unassigned(struct history *history, const struct topic *topic, bool is_older)
{
    int32_t known = topic->partition_count;

    while (known > 0 && !is_held(history, topic->partitions[known - 1]))
        known--;
    int32_t index = (known > 0 && is_older ? topic->partition_count : known) - 1;
    while (index >= 0 && is_held(history, topic->partitions[index]))
        index--;
    return index;
}

void mistakes_check_assignment(struct history *history, const struct assignment_terms *terms)
{
    const struct group *group = history->group;
    const struct group_summary summary = group_summarize(group);

    FOR_EACH (topic, terms->topics) {
        int32_t index = find_unassigned(history, *topic, terms->are_topics_older);
        if (index >= 0)
            findings_report(history->env->findings, FINDING_UNASSIGNED_PARTITION, group->id,
                            summary.leader->identity.client_id,
                            "In generation %d the leader gave %.*s-%d to no member.",
                            summary.generation, BYTES_ARGS((*topic)->name), index);
    }
    if (terms->is_eager && group_member_count(group) >= LARGE_GROUP)
        findings_report(history->env->findings, FINDING_EAGER_ASSIGNOR, group->id, NULL_BYTES,
                        "With the %.*s assignor, every rebalance stops all %d members.",
                        BYTES_ARGS(summary.protocol), group_member_count(group));
}

/* Whether the broker stood still for much of the timeout, and the client had not gone before. */
static bool was_broker_paused(const struct member *member, int32_t timeout_ms)
{
    const struct clock *clock = member->group->groups->env->clock;
    const struct peer *peer = member->peer;
    int64_t counted_from_ms = MIN(member->pulse.heard_ms, clock->real_ms - timeout_ms);

    return clock->paused_until_ms - clock->paused_from_ms > timeout_ms / 2 &&
           clock->paused_until_ms + CATCHING_UP_MS >= counted_from_ms &&
           (peer == NULL || peer_is_present(peer) ||
            peer->absent_since_ms - clock->skipped_ms > clock->paused_from_ms);
}

void mistakes_check_departure(const struct member *member, enum rebalance_cause cause,
                              struct departure *departure)
{
    const struct group *group = member->group;
    const struct env *env = group->groups->env;
    const struct member_lane *lane = departure->lane;
    bool has_expired = cause == CAUSE_SESSION_EXPIRY;
    int32_t timeout_ms = has_expired ? member->session_timeout_ms : member->rebalance_timeout_ms;

    if (departure->silent_ms > 0 && was_broker_paused(member, timeout_ms))
        departure->excuse = "muster itself was paused";
    else if (has_expired && bytes_equal(group_summarize(group).protocol, BYTES("stream")))
        departure->excuse = "Kafka Streams does not leave when it closes";
    /* A static member is meant to go without leaving. */
    else if (has_expired && !member_is_static(member))
        findings_report(env->findings, FINDING_VANISHED_MEMBER, group->id,
                        member->identity.client_id,
                        "Member %.*s sent nothing for its whole session of %d ms, and never left.",
                        BYTES_ARGS(lane->name), timeout_ms);
    else if (cause == CAUSE_REBALANCE_TIMEOUT && peer_is_present(member->peer))
        findings_report(env->findings, FINDING_POLL_INTERVAL_EXCEEDED, group->id,
                        member->identity.client_id,
                        "Member %.*s stayed connected, but kept a rebalance waiting for %d ms.",
                        BYTES_ARGS(lane->name), timeout_ms);
    else if (cause == CAUSE_LEAVE && env->clock->real_ms - lane->joined_ms >= timeout_ms)
        peer_hold(&departure->possibly_late, member->peer);
}

void mistakes_check_leave_reason(struct member_lane *lane, struct bytes reason)
{
    const struct bytes sign = BYTES("poll timeout");

    /* With a reason, there is no need to guess. */
    peer_hold(&lane->departure->possibly_late, NULL);
    if (memmem(reason.data, reason.size, sign.data, sign.size) != NULL)
        findings_report(lane->history->env->findings, FINDING_POLL_INTERVAL_EXCEEDED,
                        lane->history->group->id, lane_identity(lane)->client_id,
                        "Member %.*s left, saying: %.*s", BYTES_ARGS(lane->name),
                        BYTES_ARGS(reason));
}

/* A group that grows or shrinks also rebalances again and again, but gets somewhere. */
void mistakes_check_for_loop(const struct history *history)
{
    const struct rebalance *latest = history_latest(history);
    const struct kept_trigger *trigger = &latest->triggers[0];
    const struct rebalance *each = latest;
    int count = 0;

    if (bytes_is_null(trigger->member_id) || trigger->cause == CAUSE_REVOCATION)
        return;
    for (int i = 0; i < MIN(history->rebalance_count, LOOP_SEARCH_LENGTH); i++, each = each->prev) {
        if (each->started_ms < latest->started_ms - LOOP_WINDOW_MS)
            break;
        count += each->outcome != OUTCOME_NO_REBALANCE &&
                 each->triggers[0].cause == trigger->cause &&
                 each->member_count == latest->member_count &&
                 bytes_equal(each->triggers[0].client_id, trigger->client_id);
    }
    if (count >= LOOP_LENGTH)
        findings_report(history->env->findings, FINDING_REBALANCE_LOOP, history->group->id,
                        trigger->client_id,
                        "It started %d rebalances within five minutes, each by %s, and the group "
                        "kept its size.",
                        count, rebalance_cause_name(trigger->cause));
}
