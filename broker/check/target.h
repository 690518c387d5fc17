/* The broker under test: its nodes, versions and settings. Read only once it is surveyed. */
#pragma once

#include "broker/check/access.h"
#include "protocol/codec/json.h"

constexpr int API_KEY_LIMIT = 128;
constexpr int MOST_NODES = 64;

struct target_node {
    int32_t id;
    struct address address;
};

struct target {
    struct address address;
    struct access access;
    int timeout_ms; /* For each reply, and for each wait on a condition. */

    struct versions served[API_KEY_LIMIT];
    struct target_node nodes[MOST_NODES];
    int node_count;
    json_t *facts; /* What `needs` asks about: each setting that is shown, and "nodes". */
};

/* Set the address and the timeout first. End with target_free(), after a failure too. */
[[nodiscard]] bool target_survey(struct target *target, struct problem *problem);
void target_free(struct target *target);

/* The versions that the target advertises and the codec knows. */
struct versions target_versions(const struct target *target, const struct api_spec *api);
bool target_serves(const struct target *target, const struct api_spec *api);

/* The node's place in `nodes`, or -1. */
int target_find_node(const struct target *target, int64_t id);
