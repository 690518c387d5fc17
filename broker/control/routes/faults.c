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

static struct control_reply get_faults(struct control_call *call)
{
    return control_reply(list_rules(call->broker->faults));
}

static struct control_reply add_fault(struct control_call *call)
{
    struct problem problem;
    const struct fault_rule *rule = fault_add_from_json(call->broker, call->parameters, &problem);

    if (rule != NULL)
        return control_reply(fault_to_json(rule));
    return control_bad_request(&problem);
}

static struct control_reply delete_faults(struct control_call *call)
{
    json_t *deleted = list_rules(call->broker->faults);

    faults_clear(call->broker->faults);
    sessions_review_silence(call->broker->sessions);
    return control_reply(deleted);
}

static struct control_reply show_rule(struct control_call *call, bool deletes)
{
    char *rest;
    int64_t id = strtoll(call->parts[0].data, &rest, 10);
    struct fault_rule *rule = *rest == '\0' ? faults_find(call->broker->faults, id) : NULL;

    if (rule == NULL)
        return control_refuse(STATUS_NOT_FOUND, "there is no fault rule with id \"%s\"",
                              call->parts[0].data);
    json_t *json = fault_to_json(rule);
    if (deletes) {
        faults_remove(call->broker->faults, rule);
        sessions_review_silence(call->broker->sessions);
    }
    return control_reply(json);
}

static struct control_reply get_fault(struct control_call *call)
{
    return show_rule(call, false);
}

static struct control_reply delete_fault(struct control_call *call)
{
    return show_rule(call, true);
}

const struct route faults_routes[] = {
    {"GET", "/v1/faults", "", get_faults},
    {"POST", "/v1/faults", FAULT_PARAMETERS, add_fault},
    {"DELETE", "/v1/faults", "", delete_faults},
    {"GET", "/v1/faults/{}", "", get_fault},
    {"DELETE", "/v1/faults/{}", "", delete_fault},
    {0},
};
