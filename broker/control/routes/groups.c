#include "broker/control/group_json.h"

static void get_groups(struct control_call *call)
{
    json_t *list = json_array();

    FOR_EACH_GROUP (group, call->broker->groups)
        json_array_append_new(list, group_to_summary_json(group));
    control_reply(call, list);
}

static void show(struct control_call *call, json_t *(*to_json)(const struct group *group))
{
    const struct group *group = find_group_or_refuse(call);

    if (group != NULL)
        control_reply(call, to_json(group));
}

static void get_group(struct control_call *call)
{
    show(call, group_to_json);
}

static void get_rebalances(struct control_call *call)
{
    show(call, rebalances_to_json);
}

static void get_timeline(struct control_call *call)
{
    show(call, timeline_to_json);
}

static void get_explanation(struct control_call *call)
{
    show(call, explanation_to_json);
}

static void reply_after_change(struct control_call *call, const struct group *group, bool is_done)
{
    if (is_done)
        control_reply(call, group_to_json(group));
    else
        control_refuse(call, STATUS_DISK_FULL,
                       "the disk is full, so the change cannot be recorded");
}

static void force_rebalance(struct control_call *call)
{
    struct group *group = find_group_or_refuse(call);

    if (group == NULL)
        return;
    if (group_summarize(group).is_empty)
        control_refuse(call, STATUS_CONFLICT, "group \"%.*s\" has no members to rebalance",
                       BYTES_ARGS(group->id));
    else
        reply_after_change(call, group, group->ops->force_rebalance(group));
}

/* A test seldom knows a member id, so an instance id or a client id will do. */
static struct member *find_member_or_refuse(struct control_call *call, const struct group *group)
{
    struct bytes name = call->parts[1];
    struct member *found = group_find_member(group, name);
    int count = 0;

    if (found == NULL)
        found = group_find_static_member(group, name);
    if (found != NULL)
        return found;
    FOR_EACH_MEMBER (member, group) {
        if (bytes_equal(member->identity.client_id, name)) {
            found = member;
            count++;
        }
    }
    if (count == 0)
        control_refuse(call, STATUS_NOT_FOUND,
                       "no member of group \"%.*s\" has the member, instance or client id \"%.*s\"",
                       BYTES_ARGS(group->id), BYTES_ARGS(name));
    if (count > 1)
        control_refuse(call, STATUS_CONFLICT,
                       "%d members have the client id \"%.*s\"; name one by its member id", count,
                       BYTES_ARGS(name));
    return count == 1 ? found : NULL;
}

static void expire_member(struct control_call *call)
{
    struct group *group = find_group_or_refuse(call);
    struct member *member = group != NULL ? find_member_or_refuse(call, group) : NULL;

    if (member != NULL)
        reply_after_change(call, group, group->ops->expire_member(member, CAUSE_FORCED));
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
