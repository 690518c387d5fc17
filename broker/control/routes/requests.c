#include "broker/api/request_log.h"
#include "broker/api/table.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"

constexpr int USUAL_LIMIT = 1000;

static bool read_filter(struct control_call *call, struct request_filter *filter,
                        struct problem *problem)
{
    return parameter_api(call->parameters, call->broker->apis, &filter->api, problem) &&
           parameter_text(call->parameters, "client", &filter->client, problem) &&
           parameter_text(call->parameters, "group", &filter->group, problem);
}

static struct control_reply start_recording(struct control_call *call)
{
    struct request_filter filter = {0};
    struct problem problem;

    if (!read_filter(call, &filter, &problem))
        return control_bad_request(&problem);
    request_log_start(call->broker->request_log, &filter);
    return control_reply(json_pack("{sb}", "recording", true));
}

static struct control_reply stop_recording(struct control_call *call)
{
    request_log_stop(call->broker->request_log);
    return control_reply(json_pack("{sb}", "recording", false));
}

static struct control_reply get_requests(struct control_call *call)
{
    struct request_log *log = call->broker->request_log;
    struct request_filter filter = {0};
    int64_t limit = USUAL_LIMIT;
    struct problem problem;

    if (!read_filter(call, &filter, &problem) ||
        !parameter_integer(call->parameters, "limit", 0, INT32_MAX, &limit, &problem))
        return control_bad_request(&problem);
    if (!log->is_on)
        request_log_start(log, &(struct request_filter){0});
    return control_reply(request_log_list(log, &filter, (size_t)limit));
}

const struct route requests_routes[] = {
    {"GET", "/v1/requests", "api client group limit", get_requests},
    {"POST", "/v1/requests", "api client group", start_recording},
    {"DELETE", "/v1/requests", "", stop_recording},
    {0},
};
