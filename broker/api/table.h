/* The APIs that this broker serves, with the versions it offers and what it has counted. */
#pragma once

#include "broker/api/call.h"

enum {
    API_KEY_LIMIT = 96,
    LATENCY_BUCKET_COUNT = 12,
    MOST_COUNTED_ERRORS = 16
};

/* One row of an apis.def. */
struct api {
    const struct api_spec *spec;
    unsigned flags;
    enum reply (*handle)(struct call *call, const void *request, void *response);
    void (*refuse)(struct call *call, const void *request, void *response, enum kafka_error error);
};

/* From a request's arrival until its reply may leave. */
struct api_counts {
    uint64_t requests;
    uint64_t total_latency_us;
    /* Bucket i counts latencies up to latency_bucket_limit_us(i); the last has no limit. */
    uint64_t latency_buckets[LATENCY_BUCKET_COUNT];
    /* Replies by their first error, for APIs about groups. The used ones come first. */
    struct {
        int16_t code;
        uint64_t replies;
    } errors[MOST_COUNTED_ERRORS];
};

struct served_api {
    const struct api *api;
    struct versions versions; /* Lowered by --max-version; empty if hidden. */
    bool is_about_groups;
    struct api_counts counts;
};

struct api_table {
    struct served_api *by_key[API_KEY_LIMIT];
    size_t count;
    struct served_api rows[]; /* In order of key. */
};

/* End with free(). */
struct api_table *api_table_new(void);

/* NULL if the key is unknown or the API hidden. */
static inline struct served_api *api_table_find(const struct api_table *table, int key)
{
    struct served_api *served = key >= 0 && key < API_KEY_LIMIT ? table->by_key[key] : NULL;
    return served != NULL && served->versions.first <= served->versions.last ? served : NULL;
}

/* Finds an API by name, in any letter case. The problem names the nearest one. */
struct served_api *api_table_find_name(struct api_table *table, struct bytes name,
                                       struct problem *problem);

/* Applies "API=N", where N is a version or "none". */
bool api_table_lower(struct api_table *table, const char *limit, struct problem *problem);

/* What ApiVersions says. */
struct versions api_advertised_versions(const struct served_api *served);

static inline int64_t latency_bucket_limit_us(int bucket)
{
    return (int64_t)16 << (2 * bucket);
}

void api_count_error(struct served_api *served, const void *response);
void api_count_request(struct served_api *served, int64_t latency_us);
