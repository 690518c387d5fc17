#include "broker/api/faults.h"

#include "broker/api/records/fetches.h"
#include "broker/cluster/cluster.h"
#include "protocol/messages/fetch.msg.h"
#include "protocol/messages/produce.msg.h"

static struct fault_rule **live_list(struct faults *faults, const struct api_spec *api)
{
    return &faults->live[api != NULL ? api->key : API_KEY_LIMIT];
}

static void retire(struct faults *faults, struct fault_rule *rule)
{
    if (rule->live_prev != NULL)
        DL_DELETE2(*live_list(faults, rule->api), rule, live_prev, live_next);
    rule->live_prev = NULL;
}

const struct fault_rule *faults_add(struct faults *faults, const struct fault_rule *rule)
{
    struct fault_rule *copy = memcpy(xmalloc(sizeof *copy), rule, sizeof *copy);

    copy->id = ++faults->last_id;
    copy->client = bytes_dup(rule->client);
    copy->subjects.group = bytes_dup(rule->subjects.group);
    copy->subjects.topic = bytes_dup(rule->subjects.topic);
    DL_APPEND(faults->rules, copy);
    DL_APPEND2(*live_list(faults, copy->api), copy, live_prev, live_next);
    faults->count++;
    return copy;
}

struct fault_rule *faults_find(const struct faults *faults, int64_t id)
{
    struct fault_rule *rule;

    DL_SEARCH_SCALAR(faults->rules, rule, id, id);
    return rule;
}

void faults_remove(struct faults *faults, struct fault_rule *rule)
{
    retire(faults, rule);
    DL_DELETE(faults->rules, rule);
    faults->count--;
    bytes_free(rule->client);
    bytes_free(rule->subjects.group);
    bytes_free(rule->subjects.topic);
    free(rule);
}

void faults_clear(struct faults *faults)
{
    struct fault_rule *rule;
    struct fault_rule *following;

    DL_FOREACH_SAFE (faults->rules, rule, following)
        faults_remove(faults, rule);
    faults->last_id = 0;
}

static bool matches_connection(const struct fault_rule *rule, struct bytes client_id,
                               int32_t node_id)
{
    return (rule->node_id == ANY_NODE || rule->node_id == node_id) &&
           (bytes_is_null(rule->client) || bytes_equal(rule->client, client_id));
}

/* Whether the rule looks for a fetch's partitions, or puts an error in each. */
static bool needs_whole_fetch(const struct fault_rule *rule)
{
    bool fails_partitions = rule->action == FAULT_ERROR && !is_fetch_session_error(rule->error);

    return bytes_is_null(rule->subjects.group) &&
           (fails_partitions || !bytes_is_null(rule->subjects.topic) ||
            rule->subjects.partition != ANY_PARTITION);
}

static bool any_needs_whole_fetch(const struct fault_rule *live, const struct call *call)
{
    for (; live != NULL; live = live->live_next)
        if (needs_whole_fetch(live) &&
            matches_connection(live, call->exchange.client_id, call->endpoint->node_id))
            return true;
    return false;
}

bool faults_forbid_fetch_sessions(struct faults *faults, const struct call *call)
{
    return any_needs_whole_fetch(*live_list(faults, &fetch_api), call) ||
           any_needs_whole_fetch(*live_list(faults, NULL), call);
}

static bool matches_request(const struct fault_rule *rule, const struct api_spec *api,
                            const struct call *call, const void *request)
{
    if (!matches_connection(rule, call->exchange.client_id, call->endpoint->node_id))
        return false;
    if (api == &fetch_api && ((const struct fetch_request *)request)->session_epoch > 0 &&
        needs_whole_fetch(rule))
        return false; /* Its session is about to be ended, and the client will ask again. */

    struct subjects subjects = rule->subjects;
    const struct topic *topic = bytes_is_null(subjects.topic)
                                    ? NULL
                                    : cluster_find_topic(call->broker->cluster, subjects.topic);
    if (topic != NULL)
        subjects.topic_id = topic->id;
    return message_mentions(api->request, call->exchange.version, request, &subjects);
}

/* Counts a match, and returns whether the rule acts on it. */
static bool count_match(struct faults *faults, struct fault_rule *rule)
{
    if (++rule->matches <= rule->skip)
        return false;
    if (++rule->hits == rule->count)
        retire(faults, rule);
    return true;
}

const struct fault_rule *faults_match_request(struct faults *faults, const struct api_spec *api,
                                              const struct call *call, const void *request)
{
    struct fault_rule *specific = *live_list(faults, api);
    struct fault_rule *general = *live_list(faults, NULL);

    while (specific != NULL || general != NULL) {
        bool specific_is_older =
            general == NULL || (specific != NULL && specific->id < general->id);
        struct fault_rule **oldest = specific_is_older ? &specific : &general;
        struct fault_rule *rule = *oldest;
        *oldest = rule->live_next;
        if (matches_request(rule, api, call, request) && count_match(faults, rule))
            return rule;
    }
    return NULL;
}

static bool silences_any_request(const struct fault_rule *rule)
{
    return rule->action == FAULT_SILENCE && rule->matches >= rule->skip &&
           bytes_is_null(rule->subjects.group) && bytes_is_null(rule->subjects.topic) &&
           rule->subjects.partition == ANY_PARTITION;
}

int64_t faults_match_connection(struct faults *faults, struct bytes client_id, int32_t node_id)
{
    struct fault_rule *rule;

    DL_FOREACH2 (*live_list(faults, NULL), rule, live_next)
        if (silences_any_request(rule) && matches_connection(rule, client_id, node_id) &&
            count_match(faults, rule))
            return rule->id;
    return NO_FAULT_RULE;
}

enum reply faults_refuse(const struct fault_rule *rule, const struct api *api, struct call *call,
                         const void *request)
{
    /* With acks=0, closing the connection is the only way that Kafka reports an error. */
    if (api->spec == &produce_api && ((const struct produce_request *)request)->acks == 0)
        return REPLY_CLOSE;
    api->refuse(call, request, call->exchange.response, rule->error);
    return REPLY_NOW;
}
