#include "broker/api/request_log.h"
#include "broker/api/table.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"

enum {
    USUAL_LIMIT = 1000
};

static bool read_filter(struct control_call *call, struct request_filter *filter,
                        struct problem *problem)
{
    return parameter_api(call->parameters, call->broker->apis, &filter->api, problem) &&
           parameter_text(call->parameters, "client", &filter->client, problem) &&
           parameter_text(call->parameters, "group", &filter->group, problem);
}

static void start_recording(struct control_call *call)
{
    struct request_filter filter = {0};
    struct problem problem;

    if (!read_filter(call, &filter, &problem)) {
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
        return;
    }
    request_log_start(call->broker->request_log, &filter);
    control_reply(call, json_pack("{sb}", "recording", true));
}

static void stop_recording(struct control_call *call)
{
    request_log_stop(call->broker->request_log);
    control_reply(call, json_pack("{sb}", "recording", false));
}

/* Asking for the log turns it on. */
static void get_requests(struct control_call *call)
{
    struct request_log *log = call->broker->request_log;
    struct request_filter filter = {0};
    int64_t limit = USUAL_LIMIT;
    struct problem problem;

    if (!read_filter(call, &filter, &problem) ||
        !parameter_integer(call->parameters, "limit", 0, INT32_MAX, &limit, &problem)) {
        control_refuse(call, STATUS_BAD_REQUEST, "%s", problem.text);
        return;
    }
    if (!log->is_on)
        request_log_start(log, &(struct request_filter){0});
    control_reply(call, request_log_list(log, &filter, (size_t)limit));
}

const struct route requests_routes[] = {
    {"GET", "/v1/requests", "api client group limit", get_requests},
    {"POST", "/v1/requests", "api client group", start_recording},
    {"DELETE", "/v1/requests", "", stop_recording},
    {0},
};
