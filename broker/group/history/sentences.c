#include "broker/group/history/sentences.h"

#include <inttypes.h>

const char *rebalance_outcome_name(enum outcome outcome)
{
    return (const char *[]){"in_progress", "stable", "empty", "interrupted",
                            "no_rebalance"}[outcome];
}

void history_describe_duration(struct buffer *text, int64_t ms)
{
    if (ms < 1000)
        buffer_printf(text, "%" PRId64 " ms", ms);
    else
        buffer_printf(text, "%.1f s", (double)ms / 1000);
}

static const struct {
    const char *of_member; /* Follows its name. */
    const char *of_group;
} phrases[CAUSE_COUNT] = {
    [CAUSE_JOIN] = {"joined", "a member joined"},
    [CAUSE_LEAVE] = {"left", "a member left"},
    [CAUSE_SESSION_EXPIRY] = {"let its session expire", "a session expired"},
    [CAUSE_REBALANCE_TIMEOUT] = {"missed the rebalance timeout", "the rebalance timeout passed"},
    [CAUSE_SYNC_TIMEOUT] = {"missed the sync timeout", "the sync timeout passed"},
    [CAUSE_STATIC_REPLACEMENT] = {"restarted under its instance id", "a static member restarted"},
    [CAUSE_SUBSCRIPTION_CHANGE] = {"changed its subscription", "a subscription changed"},
    [CAUSE_TOPIC_CHANGE] = {"noticed that the topics changed", "the topics changed"},
    [CAUSE_REJOIN] = {"asked for a new assignment", "a member asked for a new assignment"},
    [CAUSE_REVOCATION] = {"handed back partitions", "partitions were handed back"},
    [CAUSE_MIGRATION] = {"changed the group's protocol", "the group changed protocol"},
    [CAUSE_FORCED] = {"was expired on command", "a rebalance was forced"},
    [CAUSE_COORDINATOR_MOVE] = {"lost its coordinator", "the coordinator moved"},
    [CAUSE_GROUP_TOO_LARGE] = {"found no place", "the group was over group.max.size"},
    [CAUSE_STORAGE_FAILURE] = {"could not be stored", "the assignment could not be stored"},
};

/* The Java client gives this reason for every first join. */
static bool says_something(struct bytes reason)
{
    const struct bytes routine = BYTES("need to re-join with the given member-id");

    return reason.size > 0 &&
           !bytes_equal((struct bytes){reason.data, MIN(reason.size, routine.size)}, routine);
}

void history_describe_trigger(struct buffer *text, const struct kept_trigger *trigger)
{
    if (trigger->name.size > 0)
        buffer_printf(text, "%.*s %s", BYTES_ARGS(trigger->name),
                      phrases[trigger->cause].of_member);
    else
        buffer_printf(text, "%s", phrases[trigger->cause].of_group);
    if (trigger->silent_ms > 0) {
        buffer_printf(text, " after ");
        history_describe_duration(text, trigger->silent_ms);
    }
    if (trigger->detail.size > 0)
        buffer_printf(text, " (%.*s)", BYTES_ARGS(trigger->detail));
    if (says_something(trigger->client_reason))
        buffer_printf(text, ", saying \"%.*s\"", BYTES_ARGS(trigger->client_reason));
}

static void describe_waiting(struct buffer *text, const struct rebalance *rebalance)
{
    int32_t count = rebalance->member_count;

    buffer_printf(text, "%d %s settled in ", count, count == 1 ? "member" : "members");
    history_describe_duration(text, rebalance_duration_ms(rebalance));
    if ((count > 1 || rebalance->slowest_is_gone) && rebalance->slowest != NULL)
        buffer_printf(text, ", waiting longest for %.*s", BYTES_ARGS(rebalance->slowest->name));
    buffer_printf(text, ".");
}

static void describe_cost(struct buffer *text, bool is_known, int64_t moved, double member_seconds)
{
    if (is_known)
        buffer_printf(text, " %" PRId64 " %s moved, and %.2f member-seconds were lost.", moved,
                      moved == 1 ? "partition" : "partitions", member_seconds);
    else
        buffer_printf(text, " The assignments cannot be read, so the cost is unknown.");
}

void history_describe_course(struct buffer *text, const struct rebalance *rebalance)
{
    switch (rebalance->outcome) {
    case OUTCOME_OPEN:
        buffer_printf(text, "It is still in progress.");
        return;
    case OUTCOME_STABLE:
        describe_waiting(text, rebalance);
        break;
    case OUTCOME_EMPTY:
        buffer_printf(text, "The group became empty.");
        break;
    case OUTCOME_INTERRUPTED:
        buffer_printf(text, "The next rebalance interrupted it after ");
        history_describe_duration(text, rebalance_duration_ms(rebalance));
        buffer_printf(text, ".");
        break;
    case OUTCOME_NO_REBALANCE:
        buffer_printf(text, "No rebalance was needed.");
        break;
    }
    if (rebalance->outcome == OUTCOME_STABLE || rebalance->member_seconds_lost > 0)
        describe_cost(text, !rebalance->partitions_unknown, rebalance->partitions_moved,
                      rebalance->member_seconds_lost);
}

static void describe_later_triggers(struct buffer *text, const struct rebalance *rebalance)
{
    int32_t kept_count = MIN(rebalance->trigger_count, MOST_TRIGGERS);

    for (int32_t i = 1; i < kept_count; i++) {
        buffer_printf(text, i == 1 ? ". Meanwhile " : "; ");
        history_describe_trigger(text, &rebalance->triggers[i]);
    }
    if (rebalance->trigger_count > kept_count)
        buffer_printf(text, "; and %d more", rebalance->trigger_count - kept_count);
}

void history_describe_rebalance(struct buffer *text, const struct rebalance *rebalance)
{
    buffer_printf(text, "Generation %d: ", rebalance->generation);
    history_describe_trigger(text, &rebalance->triggers[0]);
    describe_later_triggers(text, rebalance);
    buffer_printf(text, ". ");
    history_describe_course(text, rebalance);
}

static void describe_causes(struct buffer *text, const struct rebalance_totals *totals)
{
    const char *separator = " (";

    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (totals->by_cause[cause] == 0)
            continue;
        buffer_printf(text, "%s%s: %" PRId64, separator, rebalance_cause_name(cause),
                      totals->by_cause[cause]);
        separator = ", ";
    }
    buffer_printf(text, ")");
}

void history_describe_totals(struct buffer *text, const struct history *history)
{
    int64_t count = history != NULL ? history->totals.begun : 0;

    if (count == 0) {
        buffer_printf(text, "It has not rebalanced since muster started.");
        return;
    }
    const struct rebalance_totals *totals = &history->totals;
    buffer_printf(text, "In all, %" PRId64 " %s", count, count == 1 ? "rebalance" : "rebalances");
    describe_causes(text, totals);
    buffer_printf(text, " took ");
    history_describe_duration(text, totals->duration_ms);
    buffer_printf(text, ".");
    describe_cost(text, !history_latest(history)->partitions_unknown, totals->partitions_moved,
                  totals->member_seconds_lost);
}
