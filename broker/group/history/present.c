#include "broker/group/history/present.h"

#include "broker/group/history/sentences.h"

enum {
    MOST_NAMED = 5
};

static int compare_deadlines(const void *left, const void *right)
{
    int64_t a = ((const struct expectation *)left)->deadline_in_ms;
    int64_t b = ((const struct expectation *)right)->deadline_in_ms;
    return (a > b) - (a < b);
}

static int64_t now_of(const struct group *group)
{
    return group->groups->env->clock->now_ms;
}

/* A member that is heard from keeps renewing its session, so only its rebalance timeout can end. */
static struct expectation expect(const struct member *member, struct awaited awaited)
{
    bool is_silent = member->lane == NULL || !peer_is_present(member->peer) ||
                     lane_silent_since_ms(member->lane) != 0;
    bool session_ends_first = awaited.deadline_ms == 0 ||
                              (is_silent && member->session.timer.due_ms < awaited.deadline_ms);
    int64_t due_ms = session_ends_first ? member->session.timer.due_ms : awaited.deadline_ms;

    return (struct expectation){member, awaited.action,
                                session_ends_first ? "session" : "rebalance timeout",
                                MAX(due_ms - now_of(member->group), 0)};
}

struct expectation_array group_expectations(const struct group *group, struct arena *arena)
{
    struct expectation_array list = {0};

    FOR_EACH_MEMBER (member, group) {
        struct awaited awaited = group->type->awaits(member);
        if (awaited.action != NULL)
            expectation_array_add(arena, &list, expect(member, awaited));
    }
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_deadlines);
    return list;
}

static void describe_member(struct buffer *text, const struct member *member)
{
    buffer_printf(text, "%.*s (member %.*s)", BYTES_ARGS(history_member_name(member)),
                  BYTES_ARGS(member->identity.id));
}

static void describe_expectations(struct buffer *text, struct expectation_array list)
{
    for (int32_t i = 0; i < MIN(list.count, MOST_NAMED); i++) {
        const struct expectation *each = &list.items[i];
        buffer_printf(text, " It waits for ");
        describe_member(text, each->member);
        buffer_printf(text, " to %s; %sits %s ends in ", each->action,
                      peer_is_present(each->member->peer) ? "" : "it is not connected, and ",
                      each->deadline);
        history_describe_duration(text, each->deadline_in_ms);
        buffer_printf(text, ".");
    }
    if (list.count > MOST_NAMED)
        buffer_printf(text, " It waits for %d more.", list.count - MOST_NAMED);
}

/* Such a member holds on to its partitions, which is often what a wait is really stuck on. */
static void describe_absent_members(struct buffer *text, const struct group *group)
{
    int named = 0;

    FOR_EACH_MEMBER (member, group) {
        if (peer_is_present(member->peer) || !timer_is_running(&member->session.timer) ||
            group->type->awaits(member).action != NULL)
            continue;
        if (named++ == MOST_NAMED)
            return;
        buffer_printf(text, " ");
        describe_member(text, member);
        buffer_printf(text, " is not connected, and its session ends in ");
        history_describe_duration(text, MAX(member->session.timer.due_ms - now_of(group), 0));
        buffer_printf(text, ".");
    }
}

void history_describe_present(struct buffer *text, const struct group *group)
{
    const struct group_summary summary = group_summarize(group);
    const struct awaited newcomers = group->type->awaits_newcomers != NULL
                                         ? group->type->awaits_newcomers(group)
                                         : (struct awaited){0};
    int32_t count = group_member_count(group);
    struct arena arena = {0};

    buffer_printf(text, "Group %.*s is %s in generation %d, with %d %s.", BYTES_ARGS(group->id),
                  summary.state, summary.generation, count, count == 1 ? "member" : "members");
    describe_expectations(text, group_expectations(group, &arena));
    if (newcomers.action != NULL) {
        buffer_printf(text, " It waits for %s, for at most ", newcomers.action);
        history_describe_duration(text, MAX(newcomers.deadline_ms - now_of(group), 0));
        buffer_printf(text, ".");
    }
    describe_absent_members(text, group);
    arena_free(&arena);
}
