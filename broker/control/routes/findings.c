#include "broker/control/finding_json.h"
#include "broker/control/route.h"

static void get_findings(struct control_call *call)
{
    control_reply(call, findings_to_json(call->broker->env.findings));
}

const struct route findings_routes[] = {
    {"GET", "/v1/findings", "", get_findings},
    {0},
};
