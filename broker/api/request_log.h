/* Recent requests and their replies, as JSON. Off until asked for, and bounded. */
#pragma once

#include <jansson.h>

#include "broker/api/call.h"

/* NULL and null match anything. */
struct request_filter {
    const struct api_spec *api;
    struct bytes client;
    struct bytes group;
};

/* Set `env`, and zero the rest. */
struct request_log {
    const struct env *env;
    bool is_on;
    struct request_filter filter;
    struct logged_request *entries; /* By number, oldest first. */
    int64_t last_number;
    size_t size;
};

struct request_arrival {
    const struct api_spec *api;
    const struct call *call;
    int32_t correlation_id;
    const void *request;
    size_t size;
    int64_t fault_rule;
};

/* Records, from now on, the requests that pass the filter, which is copied. */
void request_log_start(struct request_log *log, const struct request_filter *filter);
/* Also forgets every entry. */
void request_log_stop(struct request_log *log);

/* Returns the entry's number, or 0 if the filter leaves it out. */
int64_t request_log_add(struct request_log *log, const struct request_arrival *arrival);
void request_log_add_response(struct request_log *log, int64_t number, const void *response,
                              size_t size);

/* The latest `limit` entries that pass the filter, oldest first. */
json_t *request_log_list(const struct request_log *log, const struct request_filter *filter,
                         size_t limit);
