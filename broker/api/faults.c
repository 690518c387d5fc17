#include "broker/api/faults.h"

#include "broker/api/records/fetches.h"
#include "broker/cluster/cluster.h"
#include "protocol/messages/fetch.msg.h"
#include "protocol/messages/produce.msg.h"

constexpr int MOST_HITS = 64;

/* In the call's arena, since a rule may be deleted while a request is parked. */
struct fault_hits {
    struct fault_hit {
        struct subjects subjects;
        enum kafka_error error;
    } items[MOST_HITS];
    int32_t count;
    struct bytes group;
};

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

static bool is_about_topics(const struct subjects *subjects)
{
    return !bytes_is_null(subjects->topic) || subjects->partition != ANY_PARTITION;
}

/* Whether the rule looks for a fetch's partitions, or puts an error in each. */
static bool needs_whole_fetch(const struct fault_rule *rule)
{
    bool fails_partitions = rule->action == FAULT_ERROR && !fetch_is_session_error(rule->error);

    return bytes_is_null(rule->subjects.group) &&
           (fails_partitions || is_about_topics(&rule->subjects));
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

/* Where a reply has an error above its topics, clients look only there for these. */
static bool belongs_on_top(const struct schema *response, enum kafka_error error)
{
    static const enum kafka_error errors[] = {KAFKA_REBOOTSTRAP_REQUIRED,
                                              KAFKA_CLUSTER_AUTHORIZATION_FAILED,
                                              KAFKA_NOT_COORDINATOR,
                                              KAFKA_COORDINATOR_NOT_AVAILABLE,
                                              KAFKA_COORDINATOR_LOAD_IN_PROGRESS,
                                              KAFKA_INVALID_GROUP_ID,
                                              KAFKA_GROUP_AUTHORIZATION_FAILED,
                                              KAFKA_GROUP_ID_NOT_FOUND,
                                              KAFKA_NON_EMPTY_GROUP,
                                              KAFKA_UNKNOWN_MEMBER_ID,
                                              KAFKA_STALE_MEMBER_EPOCH};
    bool has_top = false, is_listed = fetch_is_session_error(error);

    for (int i = 0; i < response->field_count; i++)
        has_top |= response->fields[i].role == ROLE_ERROR;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        is_listed |= errors[i] == error;
    return has_top && is_listed;
}

static bool fails_a_part(const struct fault_rule *rule, const struct api *api,
                         const struct call *call, const void *request)
{
    struct bytes_array groups = {0};

    if (rule->action != FAULT_ERROR)
        return false;
    if (is_about_topics(&rule->subjects))
        return (api->flags & API_FAILS_WHOLE) == 0 &&
               !belongs_on_top(api->spec->response, rule->error);
    struct arena scratch = {0};
    if (!bytes_is_null(rule->subjects.group))
        message_list_groups(api->spec->request, call->exchange.version, request, &scratch, &groups);
    arena_free(&scratch);
    return groups.count > 1;
}

static bool may_be_same(struct bytes a, struct bytes b)
{
    return bytes_is_null(a) || bytes_is_null(b) || bytes_equal(a, b);
}

/* A part fails once, so a later rule for it waits for a later request. */
static bool has_room_for(const struct fault_hits *hits, const struct subjects *wanted)
{
    FOR_EACH (hit, *hits)
        if (may_be_same(hit->subjects.group, wanted->group) &&
            may_be_same(hit->subjects.topic, wanted->topic) &&
            (hit->subjects.partition == wanted->partition ||
             hit->subjects.partition == ANY_PARTITION || wanted->partition == ANY_PARTITION))
            return false;
    return hits->count < MOST_HITS;
}

static void add_hit(struct call *call, const struct fault_rule *rule)
{
    struct arena *arena = call->exchange.arena;

    if (call->faults == NULL)
        call->faults = arena_calloc(arena, 1, sizeof *call->faults);
    call->faults->items[call->faults->count++] = (struct fault_hit){
        {arena_copy(arena, rule->subjects.group), arena_copy(arena, rule->subjects.topic),
         .partition = rule->subjects.partition},
        rule->error};
}

const struct fault_rule *faults_match_request(struct faults *faults, const struct api *api,
                                              struct call *call, const void *request)
{
    struct fault_rule *specific = *live_list(faults, api->spec);
    struct fault_rule *general = *live_list(faults, NULL);
    const struct fault_rule *first = NULL;

    while (specific != NULL || general != NULL) {
        bool specific_is_older =
            general == NULL || (specific != NULL && specific->id < general->id);
        struct fault_rule **oldest = specific_is_older ? &specific : &general;
        struct fault_rule *rule = *oldest;
        *oldest = rule->live_next;
        if ((first != NULL && !has_room_for(call->faults, &rule->subjects)) ||
            !matches_request(rule, api->spec, call, request))
            continue;
        bool is_partial = fails_a_part(rule, api, call, request);
        if ((first != NULL && !is_partial) || !count_match(faults, rule))
            continue;
        if (!is_partial)
            return rule;
        add_hit(call, rule);
        first = first != NULL ? first : rule;
    }
    return first;
}

enum kafka_error faults_error_for(const struct fault_hits *hits, struct bytes topic,
                                  int32_t partition)
{
    FOR_EACH (hit, *hits)
        if (is_about_topics(&hit->subjects) && hit->subjects.partition == partition &&
            may_be_same(hit->subjects.group, hits->group) &&
            (bytes_is_null(hit->subjects.topic) || bytes_equal(hit->subjects.topic, topic)))
            return hit->error;
    return KAFKA_NONE;
}

enum kafka_error faults_error_for_group(struct fault_hits *hits, struct bytes group)
{
    hits->group = group;
    FOR_EACH (hit, *hits)
        if (!is_about_topics(&hit->subjects) && bytes_equal(hit->subjects.group, group))
            return hit->error;
    return KAFKA_NONE;
}

static bool silences_any_request(const struct fault_rule *rule)
{
    return rule->action == FAULT_SILENCE && rule->matches >= rule->skip &&
           bytes_is_null(rule->subjects.group) && !is_about_topics(&rule->subjects);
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
