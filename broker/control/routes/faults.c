#include "broker/api/sessions.h"
#include "broker/control/fault_json.h"
#include "broker/control/route.h"
#include "protocol/support/map.h"

static json_t *list_rules(const struct faults *faults)
{
    json_t *list = json_array();
    const struct fault_rule *rule;

    DL_FOREACH (faults->rules, rule)
        json_array_append_new(list, fault_to_json(rule));
    return list;
}

static void get_faults(struct control_call *call)
{
    control_reply(call, list_rules(call->broker->faults));
}

static void add_fault(struct control_call *call)
{
    struct problem problem;
    const struct fault_rule *rule = add_fault_from_json(call->broker, call->parameters, &problem);

    if (rule != NULL)
        control_reply(call, fault_to_json(rule));
    else
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
}

static void delete_faults(struct control_call *call)
{
    json_t *deleted = list_rules(call->broker->faults);

    faults_clear(call->broker->faults);
    sessions_review_silence(call->broker->sessions);
    control_reply(call, deleted);
}

/* Refuses the call if there is no such rule. */
static struct fault_rule *find_rule(struct control_call *call)
{
    char *rest;
    int64_t id = strtoll(call->parts[0].data, &rest, 10);
    struct fault_rule *rule = *rest == '\0' ? faults_find(call->broker->faults, id) : NULL;

    if (rule == NULL)
        control_refuse(call, STATUS_NOT_FOUND, "there is no fault rule with id \"%s\"",
                       call->parts[0].data);
    return rule;
}

static void get_fault(struct control_call *call)
{
    const struct fault_rule *rule = find_rule(call);

    if (rule != NULL)
        control_reply(call, fault_to_json(rule));
}

static void delete_fault(struct control_call *call)
{
    struct fault_rule *rule = find_rule(call);

    if (rule == NULL)
        return;
    json_t *deleted = fault_to_json(rule);
    faults_remove(call->broker->faults, rule);
    sessions_review_silence(call->broker->sessions);
    control_reply(call, deleted);
}

const struct route faults_routes[] = {
    {"GET", "/v1/faults", "", get_faults},
    {"POST", "/v1/faults", FAULT_PARAMETERS, add_fault},
    {"DELETE", "/v1/faults", "", delete_faults},
    {"GET", "/v1/faults/{}", "", get_fault},
    {"DELETE", "/v1/faults/{}", "", delete_fault},
    {0},
};
