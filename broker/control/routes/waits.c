/* Holds a call until a group meets its conditions. */
#include <inttypes.h>

#include "broker/control/group_json.h"
#include "broker/control/parameters.h"
#include "broker/group/history/present.h"
#include "broker/group/lag.h"
#include "protocol/codec/json.h"
#include "protocol/support/nearest.h"

enum {
    ANY = -1,
    USUAL_TIMEOUT_MS = 30000,
    LONGEST_TIMEOUT_MS = 24 * 3600 * 1000,
    /* Working out the lag takes a walk over the partitions, so commits share one. */
    LAG_DELAY_MS = 2,
    /* Lag can also fall with no word from the group, as when records are deleted. */
    RECHECK_MS = 250,
};

constexpr uint64_t CHANGES = EVENT_BIT(EVENT_GROUP_CHANGED) | EVENT_BIT(EVENT_GROUP_FREED) |
                             EVENT_BIT(EVENT_REBALANCE_BEGAN) | EVENT_BIT(EVENT_GENERATION_CHOSEN) |
                             EVENT_BIT(EVENT_GROUP_SETTLED);

struct group_wait {
    struct control_call *call;
    struct group_listener listener;
    const char *state; /* Or NULL. */
    int64_t members;
    int64_t lag;
    int64_t timeout_ms;
    int64_t deadline_ms; /* Real time. */
};

static bool read_state(const json_t *parameters, const char **state, struct problem *problem)
{
    static const char *const states[] = {
        "Stable",    "Settled",     "Empty", "PreparingRebalance", "CompletingRebalance",
        "Assigning", "Reconciling", "Dead"};
    struct nearest nearest = {0};

    if (!parameter_text(parameters, "state", &nearest.wanted, problem))
        return false;
    if (bytes_is_null(nearest.wanted))
        return true;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        nearest_offer(&nearest, states[i]);
    *state = nearest.name;
    return nearest.distance == 0 ||
           problem_set(problem, "there is no state \"%.*s\"; did you mean %s?",
                       BYTES_ARGS(nearest.wanted), nearest.name);
}

static bool has_state(const struct group *group, const char *state)
{
    if (group == NULL)
        return strcmp(state, "Dead") == 0;
    return strcmp(state, "Settled") == 0 ? group_is_settled(group)
                                         : strcmp(state, group_summarize(group).state) == 0;
}

/* A group that is still being given its partitions may have lag that nobody can see yet. */
static bool knows_lag(const struct group *group)
{
    if (group == NULL)
        return false;
    bool has_partitions = group->offsets != NULL || group->read_topics != NULL;
    return has_partitions && (has_state(group, "Stable") || has_state(group, "Empty"));
}

static bool is_met(const struct group_wait *wait, const struct group *group)
{
    return (wait->members == ANY || wait->members == (group ? group_member_count(group) : 0)) &&
           (wait->state == NULL || has_state(group, wait->state)) &&
           (wait->lag == ANY || (knows_lag(group) && group_lag(group) <= wait->lag));
}

static void describe_conditions(struct buffer *text, const struct group_wait *wait)
{
    const char *separator = " ";

    if (wait->state != NULL) {
        buffer_printf(text, " state %s", wait->state);
        separator = " and ";
    }
    if (wait->members != ANY) {
        buffer_printf(text, "%s%" PRId64 " %s", separator, wait->members,
                      wait->members == 1 ? "member" : "members");
        separator = " and ";
    }
    if (wait->lag != ANY)
        buffer_printf(text, "%sa lag of at most %" PRId64, separator, wait->lag);
}

static void describe_lag(struct buffer *text, const struct group *group, struct arena *arena)
{
    const struct group_lag lag = group_measure_lag(group, arena);
    const struct group_partition_array partitions = lag.partitions;
    const struct group_partition *worst = partitions.items;

    if (partitions.count == 0) {
        buffer_printf(text, " It has no partitions and no offsets.");
        return;
    }
    FOR_EACH (each, partitions)
        worst = each->lag > worst->lag ? each : worst;
    buffer_printf(text, " Its lag is %" PRId64 ", with %" PRId64 " on %.*s-%d, which ", lag.total,
                  worst->lag, BYTES_ARGS(worst->partition->topic->name), worst->partition->index);
    if (worst->holder != NULL)
        buffer_printf(text, "%.*s holds.", BYTES_ARGS(history_member_name(worst->holder)));
    else
        buffer_printf(text, "no member holds.");
}

static struct control_reply timed_out(const struct group_wait *wait, const struct group *group)
{
    struct buffer text = {0};

    buffer_printf(&text, "waited ");
    history_describe_duration(&text, wait->timeout_ms);
    buffer_printf(&text, " for");
    describe_conditions(&text, wait);
    buffer_printf(&text, ". ");
    if (group != NULL)
        history_describe_present(&text, group);
    else
        buffer_printf(&text, "There is no group %.*s.", BYTES_ARGS(wait->call->parts[0]));
    if (group != NULL && wait->lag != ANY)
        describe_lag(&text, group, &wait->call->arena);
    return (struct control_reply){STATUS_TIMED_OUT,
                                  json_pack("{so}", "error", sentence_to_json(&text))};
}

static void stop_waiting(struct control_call *call)
{
    struct group_wait *wait = call->state;

    DL_DELETE(call->broker->groups->listeners, &wait->listener);
}

static struct control_reply look(struct control_call *call)
{
    const struct group_wait *wait = call->state;
    const struct group *group = groups_find(call->broker->groups, wait->call->parts[0]);
    int64_t left_ms = wait->deadline_ms - call->broker->env.clock->real_ms;

    if (!is_met(wait, group))
        return left_ms > 0 ? control_later(look, MIN(left_ms, RECHECK_MS)) : timed_out(wait, group);
    return control_reply(group != NULL ? group_to_json(group)
                                       : json_pack("{so ss}", "group",
                                                   bytes_to_json(call->parts[0]), "state", "Dead"));
}

static void on_change(struct group_listener *listener, const struct group_event *event)
{
    struct group_wait *wait = CONTAINER_OF(listener, struct group_wait, listener);

    if (bytes_equal(event->group->id, wait->call->parts[0]))
        control_hasten(wait->call, wait->lag != ANY ? LAG_DELAY_MS : 0);
}

static struct control_reply begin_wait(struct control_call *call)
{
    struct group_wait *wait = arena_alloc(&call->arena, sizeof *wait);
    struct problem problem;

    *wait = (struct group_wait){
        call, {CHANGES, on_change}, .members = ANY, .lag = ANY, .timeout_ms = USUAL_TIMEOUT_MS};
    if (!read_state(call->parameters, &wait->state, &problem) ||
        !parameter_integer(call->parameters, "members", 0, INT32_MAX, &wait->members, &problem) ||
        !parameter_integer(call->parameters, "lag", 0, INT64_MAX, &wait->lag, &problem) ||
        !parameter_integer(call->parameters, "timeout_ms", 0, LONGEST_TIMEOUT_MS, &wait->timeout_ms,
                           &problem))
        return control_bad_request(&problem);
    if (wait->state == NULL && wait->members == ANY && wait->lag == ANY)
        wait->state = "Settled";
    wait->deadline_ms = call->broker->env.clock->real_ms + wait->timeout_ms;
    call->state = wait;
    call->release = stop_waiting;
    DL_APPEND(call->broker->groups->listeners, &wait->listener);
    return look(call);
}

const struct route waits_routes[] = {
    {"GET", "/v1/groups/{}/wait", "state members lag timeout_ms", begin_wait, .is_lasting = true},
    {0},
};
