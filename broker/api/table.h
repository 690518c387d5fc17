/* The APIs that this broker serves, with the versions it offers and what it has counted. */
#pragma once

#include "broker/api/call.h"
#include "broker/base/latencies.h"

constexpr int API_KEY_LIMIT = 96;
constexpr int TIMED_EACH_MS = 4;
constexpr int TIMED_ONE_IN = 61; /* A prime, to fall out of step with the patterns of clients. */
constexpr int MOST_COUNTED_ERRORS = 16;

/* One row of an apis.def. */
struct api {
    const struct api_spec *spec;
    unsigned flags;
    enum reply (*handle)(struct call *call, const void *request, void *response);
    void (*refuse)(struct call *call, const void *request, void *response, enum kafka_error error);
};

struct api_counts {
    uint64_t requests;
    struct latencies latencies; /* From when a request runs until its reply may leave. */
    int64_t timing_ms;
    int32_t timed_count; /* In that millisecond. */
    int32_t passed_count;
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
    const struct field *sole_error; /* Of such an API's response, if it has just the one. */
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
[[nodiscard]] struct served_api *api_table_find_name(struct api_table *table, struct bytes name,
                                                     struct problem *problem);

/* Applies "API=N", where N is a version or "none". */
[[nodiscard]] bool api_table_lower(struct api_table *table, const char *limit,
                                   struct problem *problem);

/* What ApiVersions says. */
struct versions api_advertised_versions(const struct served_api *served);

/* Reading a stopwatch twice would be a tenth of a heartbeat's cost, so a busy API times a sample.
 * Gives how many requests this one's latency stands for: 0 if it is not to be timed. */
static inline uint8_t api_timing_weight(struct api_counts *counts, int64_t real_ms)
{
    if (counts->timing_ms != real_ms) {
        counts->timing_ms = real_ms;
        counts->timed_count = 0;
    }
    if (counts->timed_count < TIMED_EACH_MS) {
        counts->timed_count++;
        return 1;
    }
    if (++counts->passed_count < TIMED_ONE_IN)
        return 0;
    counts->passed_count = 0;
    return TIMED_ONE_IN;
}

void api_count_error(struct served_api *served, const void *response);
