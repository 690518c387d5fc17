/* Fault rules: which requests fail on command, and how. */
#pragma once

#include "broker/api/table.h"
#include "protocol/codec/subjects.h"

constexpr int NO_FAULT_RULE = 0;
constexpr int ANY_NODE = -1;
constexpr int UNLIMITED_HITS = -1;
constexpr int MOST_FAULT_RULES = 10000;

enum fault_action {
    FAULT_ERROR,
    FAULT_DELAY,
    FAULT_DISCONNECT,
    FAULT_LOSE_REPLY,
    FAULT_SILENCE,
};

struct fault_rule {
    int64_t id;
    const struct api_spec *api; /* NULL, like a null name, matches anything. */
    struct bytes client;
    struct subjects subjects;
    int32_t node_id;
    int64_t skip;  /* Matches to let through first. */
    int64_t count; /* Matches to act on after those. */

    enum fault_action action;
    enum kafka_error error;
    int64_t delay_ms;

    int64_t matches;
    int64_t hits;
    struct fault_rule *prev, *next;           /* Among all rules, oldest first. */
    struct fault_rule *live_prev, *live_next; /* Among those of its API with hits left. */
};

/* Zeroed, it has no rules. */
struct faults {
    struct fault_rule *rules;
    size_t count;
    int64_t last_id;
    struct fault_rule *live[API_KEY_LIMIT + 1]; /* By API key; the last for rules with none. */
};

/* Copies the rule, and gives the copy an id. */
const struct fault_rule *faults_add(struct faults *faults, const struct fault_rule *rule);
struct fault_rule *faults_find(const struct faults *faults, int64_t id);
void faults_remove(struct faults *faults, struct fault_rule *rule);
void faults_clear(struct faults *faults);

/* The oldest rule that acts on this request, or NULL. It counts the match. If that rule fails only
 * a part of the request, it goes in call->faults, with any later ones that fail other parts. */
const struct fault_rule *faults_match_request(struct faults *faults, const struct api *api,
                                              struct call *call, const void *request);
/* The error that such rules have for a topic (ANY_PARTITION) or partition, or for a group. Topics
 * count as being of the group that was last asked about. */
enum kafka_error faults_error_for(const struct fault_hits *hits, struct bytes topic,
                                  int32_t partition);
enum kafka_error faults_error_for_group(struct fault_hits *hits, struct bytes group);
/* The id of a rule that silences such a connection whatever it sends next, or NO_FAULT_RULE. */
int64_t faults_match_connection(struct faults *faults, struct bytes client_id, int32_t node_id);

/* A fetch in a session names only the partitions that changed, which hides the rest from rules. */
bool faults_forbid_fetch_sessions(struct faults *faults, const struct call *call);

/* Answers with the rule's error, leaving the request unapplied. */
enum reply faults_refuse(const struct fault_rule *rule, const struct api *api, struct call *call,
                         const void *request);
