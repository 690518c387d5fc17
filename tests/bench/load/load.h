/* The benchmark's load: one piece of work against one broker, with its figures as a line of JSON.
 * Any error in any reply ends the program. */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include "protocol/codec/frame.h"
#include "protocol/codec/subjects.h"
#include "protocol/messages.h"

enum {
    KEY_LIMIT = 128
};

struct load {
    char **arguments; /* Each NAME=NUMBER. */
    struct sockaddr_in address;
    pid_t server;                /* 0 if unknown, so that there are no CPU figures. */
    bool is_floor;               /* The server only echoes, so its replies are not decoded. */
    int16_t versions[KEY_LIMIT]; /* The one to use, or -1. */
    int poll;
    struct link *main; /* For setting up. */
    struct arena lasting;
    struct arena scratch; /* Holds a reply until the next is read. */
};

/* A connection. All that is in flight on it is of one API. */
struct link {
    struct load *load;
    int socket;
    const struct api_spec *api;
    int in_flight;
    struct buffer unsent;
    struct buffer received;
    size_t read_at;
    void *owner;
};

/* link.c */
[[noreturn]] void fail(const char *format, ...) PRINTF_LIKE(1, 2);
int64_t argument(const struct load *load, const char *name, int64_t usual);
void load_negotiate(struct load *load);
/* NULL if nothing listens. */
struct link *link_try_open(struct load *load, void *owner);
struct link *link_open(struct load *load, void *owner);
struct bytes load_encode(struct load *load, const struct api_spec *api, const void *request);
/* Both only queue. */
void link_send(struct link *link, const struct api_spec *api, const void *request);
void link_send_frame(struct link *link, const struct api_spec *api, struct bytes frame);
void link_flush(struct link *link);
void *link_await(struct link *link);
void *link_call(struct link *link, const struct api_spec *api, const void *request);
/* Waits for replies, passes each on, and sends what that queued. */
void load_pump(struct load *load, void (*on_reply)(struct link *link, void *response));
void expect_success(const struct api_spec *api, const void *response);
/* Calls until the reply has no error, as a broker that is still getting ready needs. */
void *link_call_until_success(struct link *link, const struct api_spec *api, const void *request);

/* measure.c */
struct span {
    int64_t wall_ns;
    int64_t cpu_ns; /* The server's. */
};
int64_t now_ns(void);
struct span span_begin(const struct load *load);
struct span span_end(const struct load *load, struct span begun);
double resident_mb(pid_t process);
/* Sorts the samples, which are int64_t nanoseconds. */
double percentile_ms(struct buffer *samples, double fraction);

/* fixtures.c */
struct bench_topic {
    struct bytes name;
    struct uuid id;
    int32_t partition_count;
};
struct bytes unique_name(struct load *load, int number);
struct bench_topic topic_create(struct load *load, int32_t partition_count);
void topic_remove(struct load *load, struct bench_topic topic);
enum {
    LATEST_OFFSET = -1,
    EARLIEST_OFFSET = -2
};
const struct list_offsets_response *topic_list_offsets(struct load *load, struct bench_topic topic,
                                                       int64_t special);
void await_coordinator(struct load *load, struct bytes key, int8_t key_type);

/* The works. */
void work_start(struct load *load);
void work_heartbeat(struct load *load);
void work_commit(struct load *load);
void work_rebalance(struct load *load);
void work_probe(struct load *load);
void work_fill_offsets(struct load *load);
void work_records(struct load *load);
void work_latency(struct load *load);
void work_transactions(struct load *load);
void work_replay(struct load *load);
