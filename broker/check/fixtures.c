#include "broker/check/fixtures.h"

#include "broker/check/match.h"
#include "broker/check/shape.h"
#include "protocol/messages.h"

constexpr int LATEST_OFFSET = -1;
constexpr int LEAVING_EPOCH = -1;
constexpr int CONSUMER_REPLICA_ID = -1;
constexpr int GROUP_RESOURCE = 32;

/* Lends the name of the reply's first error. NULL means that it has none. */
static const char *first_error(json_t *reply)
{
    json_t *errors = match_list_errors(reply);
    const char *name = json_string_value(json_array_get(errors, 0));
    bool has_error = reply == NULL || json_array_size(errors) > 0;

    json_decref(errors);
    return has_error && name == NULL ? "no usable reply" : name;
}

static bool has_error(json_t *reply, const char *name)
{
    const char *error = first_error(reply);

    return error != NULL && strcmp(error, name) == 0;
}

static bool request_topic(struct visit *visit, const struct fixture_topic *topic)
{
    json_t *configs = json_array();
    const char *name;
    json_t *value;

    json_object_foreach (topic->configs, name, value)
        json_array_append_new(configs, json_pack("{s:s,s:O}", "name", name, "value", value));
    json_t *reply = visit_ask(visit, 0, &create_topics_api,
                              json_pack("{s:s,s:i,s:i,s:o}", "name", topic->name, "num_partitions",
                                        topic->partitions, "replication_factor", topic->replicas,
                                        "configs", configs));
    const char *error = first_error(reply);
    return error == NULL ||
           (reply != NULL && problem_set(visit->problem, "cannot create the topic: %s", error));
}

static bool node_serves_topic(struct visit *visit, int node, const struct fixture_topic *topic)
{
    bool creates = !target_serves(visit->target, &create_topics_api);
    json_t *reply = visit_ask(
        visit, node, &metadata_api,
        json_pack("{s:s,s:b}", "name", topic->name, "allow_auto_topic_creation", creates));
    json_t *partitions = shape_first(reply, "partitions");

    if (first_error(reply) != NULL || (int)json_array_size(partitions) < topic->partitions)
        return false;
    json_t *led = json_array();
    for (size_t i = 0; i < json_array_size(partitions); i++) {
        json_t *each = json_array_get(partitions, i);
        if (json_integer_value(json_object_get(each, "leader_id")) == visit->target->nodes[node].id)
            json_array_append_new(led, json_pack("{s:O}", "partition_index",
                                                 json_object_get(each, "partition_index")));
    }
    json_t *probe = json_pack("{s:s,s:i,s:i,s:o}", "name", topic->name, "replica_id",
                              CONSUMER_REPLICA_ID, "timestamp", LATEST_OFFSET, "partitions", led);
    if (json_array_size(led) > 0 && target_serves(visit->target, &list_offsets_api))
        return first_error(visit_ask(visit, node, &list_offsets_api, probe)) == NULL;
    json_decref(probe);
    return true;
}

bool fixtures_create_topic(struct visit *visit, const struct fixture_topic *topic)
{
    if (target_serves(visit->target, &create_topics_api) && !request_topic(visit, topic))
        return false;
    int64_t started_ms = link_now_ms();
    for (int node = 0; node < visit->target->node_count; node++)
        while (!node_serves_topic(visit, node, topic))
            if (!visit_may_retry(visit, started_ms))
                return problem_set(visit->problem, "the topic did not become ready");
    return true;
}

void fixtures_await_producer_ids(const struct target *target)
{
    struct problem ignored;
    struct visit *visit = visit_new(target, "muster-check", NULL, &ignored);
    int64_t started_ms = link_now_ms();

    for (int node = 0; node < target->node_count; node++)
        while (has_error(visit_ask(visit, node, &init_producer_id_api,
                                   json_pack("{s:n}", "transactional_id")),
                         "COORDINATOR_LOAD_IN_PROGRESS") &&
               visit_may_retry(visit, started_ms))
            continue;
    visit_free(visit);
}

static void add_described_members(struct visit *visit, const struct api_spec *api, const char *key,
                                  const char *group, json_t *member_ids)
{
    json_t *described =
        shape_gather(visit_ask(visit, BEST_NODE, api, json_pack("{s:s}", key, group)), "member_id");

    json_array_extend(member_ids, described);
    json_decref(described);
}

/* `seen` holds pending ids too, which no description shows and which keep a rebalance open. */
static void remove_members(struct visit *visit, const char *group, json_t *seen)
{
    json_t *member_ids = json_copy(seen);

    add_described_members(visit, &describe_groups_api, "groups", group, member_ids);
    size_t classic_count = json_array_size(member_ids);
    add_described_members(visit, &consumer_group_describe_api, "group_ids", group, member_ids);
    for (size_t i = 0; i < json_array_size(member_ids); i++) {
        json_t *id = json_array_get(member_ids, i);
        bool is_repeated = i > 0 && json_equal(id, json_array_get(member_ids, i - 1));
        if (json_string_length(id) > 0 && (!is_repeated || i >= classic_count))
            visit_ask(visit, BEST_NODE,
                      i < classic_count ? &leave_group_api : &consumer_group_heartbeat_api,
                      json_pack("{s:s,s:O,s:i}", "group_id", group, "member_id", id, "member_epoch",
                                LEAVING_EPOCH));
    }
    json_decref(member_ids);
}

static void remove_group(struct visit *visit, const char *group, json_t *member_ids)
{
    if (visit->has_altered_settings)
        visit_ask(visit, 0, &alter_configs_api,
                  json_pack("{s:i,s:s}", "resource_type", GROUP_RESOURCE, "resource_name", group));
    /* The second round meets joins that were still on their way during the first. */
    for (int round = 0; round < 3; round++) {
        json_t *reply = visit_ask(visit, BEST_NODE, &delete_groups_api,
                                  json_pack("{s:s}", "groups_names", group));
        if (!has_error(reply, "NON_EMPTY_GROUP"))
            return;
        remove_members(visit, group, member_ids);
    }
}

static void end_transaction(struct visit *visit, const char *id)
{
    json_t *reply = visit_ask(visit, BEST_NODE, &describe_transactions_api,
                              json_pack("{s:s}", "transactional_ids", id));
    const char *state = json_string_value(shape_first(reply, "transaction_state"));

    if (state != NULL && strcmp(state, "Ongoing") == 0)
        visit_ask(visit, BEST_NODE, &init_producer_id_api,
                  json_pack("{s:s,s:i}", "transactional_id", id, "transaction_timeout_ms", 1000));
}

static bool is_own(const struct visit *visit, const char *name)
{
    return strncmp(name, visit->prefix, strlen(visit->prefix)) == 0;
}

static void remove_topics(struct visit *visit)
{
    json_t *names = json_array();
    json_t *topics = json_array();
    const char *name;
    json_t *value;

    json_object_foreach (visit->topics, name, value) {
        if (is_own(visit, name)) {
            json_array_append(names, value);
            json_array_append_new(topics, json_pack("{s:O}", "name", value));
        }
    }
    if (json_array_size(names) > 0)
        visit_ask(visit, 0, &delete_topics_api,
                  json_pack("{s:O,s:O,s:i}", "topic_names", names, "topics", topics, "timeout_ms",
                            visit->target->timeout_ms));
    json_decref(names);
    json_decref(topics);
}

void fixtures_remove(struct visit *visit)
{
    struct problem kept = *visit->problem;
    json_t *ids = json_copy(visit->transactional_ids);
    json_t *groups = json_copy(visit->groups);
    const char *name;
    json_t *value;

    json_object_foreach (ids, name, value)
        if (is_own(visit, name))
            end_transaction(visit, name);
    json_object_foreach (groups, name, value)
        if (is_own(visit, name))
            remove_group(visit, name, value);
    remove_topics(visit);
    json_decref(ids);
    json_decref(groups);
    *visit->problem = kept;
}
