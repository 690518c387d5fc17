#include "broker/control/group_json.h"
#include "protocol/support/nearest.h"

constexpr size_t CLOSE_ENOUGH_EDITS = 2;

static struct control_reply no_such_group(const struct control_call *call)
{
    struct nearest nearest = {call->parts[0]};

    FOR_EACH_GROUP (each, call->broker->groups)
        nearest_offer(&nearest, each->id.data);
    if (nearest.name != NULL && nearest.distance <= CLOSE_ENOUGH_EDITS)
        return control_refuse(STATUS_NOT_FOUND, "there is no group \"%.*s\"; did you mean \"%s\"?",
                              BYTES_ARGS(call->parts[0]), nearest.name);
    return control_refuse(STATUS_NOT_FOUND, "there is no group \"%.*s\"",
                          BYTES_ARGS(call->parts[0]));
}

static struct control_reply get_groups(struct control_call *call)
{
    json_t *list = json_array();

    FOR_EACH_GROUP (group, call->broker->groups)
        json_array_append_new(list, group_to_summary_json(group));
    return control_reply(list);
}

static struct control_reply show(struct control_call *call,
                                 json_t *(*to_json)(const struct group *group))
{
    const struct group *group = groups_find(call->broker->groups, call->parts[0]);

    return group != NULL ? control_reply(to_json(group)) : no_such_group(call);
}

static struct control_reply get_group(struct control_call *call)
{
    return show(call, group_to_json);
}

static struct control_reply get_rebalances(struct control_call *call)
{
    return show(call, rebalances_to_json);
}

static struct control_reply get_timeline(struct control_call *call)
{
    return show(call, timeline_to_json);
}

static struct control_reply get_explanation(struct control_call *call)
{
    return show(call, explanation_to_json);
}

static struct control_reply reply_after_change(const struct group *group, bool is_done)
{
    if (is_done)
        return control_reply(group_to_json(group));
    return control_refuse(STATUS_DISK_FULL, "the disk is full, so the change cannot be recorded");
}

static struct control_reply force_rebalance(struct control_call *call)
{
    struct group *group = groups_find(call->broker->groups, call->parts[0]);

    if (group == NULL)
        return no_such_group(call);
    if (group_summarize(group).is_empty)
        return control_refuse(STATUS_CONFLICT, "group \"%.*s\" has no members to rebalance",
                              BYTES_ARGS(group->id));
    return reply_after_change(group, group->type->force_rebalance(group));
}

/* A test seldom knows a member id, so an instance id, a client id or a name will do. */
static int find_members(const struct group *group, struct bytes name, struct member **found)
{
    int count = 0;

    *found = group_find_member(group, name);
    if (*found == NULL)
        *found = group_find_static_member(group, name);
    if (*found != NULL)
        return 1;
    FOR_EACH_MEMBER (member, group) {
        if (bytes_equal(history_member_name(member), name)) {
            *found = member;
            return 1;
        }
        if (bytes_equal(member->identity.client_id, name)) {
            *found = member;
            count++;
        }
    }
    return count;
}

static struct control_reply expire_member(struct control_call *call)
{
    struct group *group = groups_find(call->broker->groups, call->parts[0]);
    struct bytes name = call->parts[1];
    struct member *member;

    if (group == NULL)
        return no_such_group(call);
    int count = find_members(group, name, &member);
    if (count == 0)
        return control_refuse(STATUS_NOT_FOUND,
                              "no member of group \"%.*s\" has the name or the member, instance or "
                              "client id \"%.*s\"",
                              BYTES_ARGS(group->id), BYTES_ARGS(name));
    if (count > 1)
        return control_refuse(STATUS_CONFLICT,
                              "%d members have the client id \"%.*s\"; give one member's name",
                              count, BYTES_ARGS(name));
    return reply_after_change(group, group->type->expire_member(member, CAUSE_FORCED));
}

const struct route groups_routes[] = {
    {"GET", "/v1/groups", "", get_groups},
    {"GET", "/v1/groups/{}", "", get_group},
    {"GET", "/v1/groups/{}/rebalances", "", get_rebalances},
    {"GET", "/v1/groups/{}/timeline", "", get_timeline},
    {"GET", "/v1/groups/{}/explanation", "", get_explanation},
    {"POST", "/v1/groups/{}/rebalance", "", force_rebalance},
    {"POST", "/v1/groups/{}/members/{}/expire", "", expire_member},
    {0},
};
