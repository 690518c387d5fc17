#include "broker/check/route.h"

#include <stdlib.h>

#include "broker/check/match.h"
#include "broker/check/shape.h"
#include "protocol/messages.h"

enum coordinator_kind {
    GROUP_COORDINATOR,
    TRANSACTION_COORDINATOR,
};

static const struct api_spec *const leader_apis[] = {
    &produce_api,           &fetch_api,
    &list_offsets_api,      &offset_for_leader_epoch_api,
    &delete_records_api,    &describe_producers_api,
    &write_txn_markers_api,
};

static bool says_to_wait(json_t *reply)
{
    json_t *errors = match_list_errors(reply);
    const char *error = json_string_value(json_array_get(errors, 0));
    bool waits = error != NULL && strstr(error, "COORDINATOR") != NULL;

    json_decref(errors);
    return waits;
}

/* Asks something harmless that a coordinator cannot answer while it is loading. */
static bool is_loading(struct visit *visit, int node, enum coordinator_kind kind, json_t *key)
{
    if (kind == TRANSACTION_COORDINATOR)
        return says_to_wait(visit_ask(visit, node, &describe_transactions_api,
                                      json_pack("{s:O}", "transactional_ids", key)));
    return says_to_wait(visit_ask(visit, node, &offset_fetch_api,
                                  json_pack("{s:O,s:[]}", "group_id", key, "topics")));
}

static bool ask_for_coordinator(struct visit *visit, enum coordinator_kind kind, json_t *key,
                                int *node)
{
    int64_t started_ms = link_now_ms();

    do {
        json_t *reply = visit_ask(
            visit, 0, &find_coordinator_api,
            json_pack("{s:O,s:O,s:i}", "key", key, "coordinator_keys", key, "key_type", kind));
        if (reply == NULL)
            return false;
        int found =
            target_find_node(visit->target, json_integer_value(shape_first(reply, "node_id")));
        *node = MAX(found, 0);
        if (!says_to_wait(reply) && !is_loading(visit, *node, kind, key))
            return true;
    } while (visit_may_retry(visit, started_ms));
    return problem_set(visit->problem, "no coordinator became ready");
}

static bool find_coordinator(struct visit *visit, enum coordinator_kind kind, json_t *key,
                             int *node)
{
    char *name = xasprintf("%d%s", kind, json_string_value(key));
    const json_t *known = json_object_get(visit->coordinators, name);
    bool found = known != NULL || ask_for_coordinator(visit, kind, key, node);

    if (known != NULL)
        *node = (int)json_integer_value(known);
    else if (found)
        json_object_set_new(visit->coordinators, name, json_integer(*node));
    free(name);
    return found;
}

/* Lends the first value that a field with that role has. */
static json_t *first_with_role(const struct schema *schema, json_t *message, enum field_role role)
{
    json_t *found = NULL;

    for (int i = 0; message != NULL && found == NULL && i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        json_t *value = json_object_get(message, field->name);
        value = field->is_array ? json_array_get(value, 0) : value;
        if (field->role == role)
            found = value;
        else if (field->type == FIELD_STRUCT)
            found = first_with_role(field->schema, value, role);
    }
    return found;
}

static void find_leader(struct visit *visit, const struct route_query *query, int *node)
{
    json_t *topic = first_with_role(query->api->request, query->message, ROLE_TOPIC);
    json_t *partition = first_with_role(query->api->request, query->message, ROLE_PARTITION);
    const char *name = json_string_value(topic);
    const char *known_name;
    json_t *known_id;

    json_object_foreach (visit->topic_ids, known_name, known_id)
        name = json_equal(known_id, topic) ? known_name : name;
    if (name == NULL)
        return;
    json_t *reply = visit_ask(visit, 0, &metadata_api,
                              json_pack("{s:s,s:b}", "name", name, "allow_auto_topic_creation", 0));
    json_t *partitions = shape_first(reply, "partitions");
    for (size_t i = 0; i < json_array_size(partitions); i++) {
        json_t *each = json_array_get(partitions, i);
        int leader =
            target_find_node(visit->target, json_integer_value(json_object_get(each, "leader_id")));
        if (leader >= 0 && json_integer_value(json_object_get(each, "partition_index")) ==
                               json_integer_value(partition))
            *node = leader;
    }
}

static json_t *transactional_id_of(json_t *message)
{
    static const char *const keys[] = {"transactional_id", "v3_and_below_transactional_id",
                                       "transactional_ids"};
    json_t *id = NULL;

    for (size_t i = 0; id == NULL && i < COUNT_OF(keys); i++)
        id = shape_first(message, keys[i]);
    return json_is_array(id) ? json_array_get(id, 0) : id;
}

static bool find_right_node(struct visit *visit, const struct route_query *query, int *node)
{
    json_t *group = json_array_get(query->groups, 0);
    json_t *transactional_id = transactional_id_of(query->message);

    for (size_t i = 0; i < COUNT_OF(leader_apis); i++) {
        if (query->api == leader_apis[i]) {
            if (visit->target->node_count > 1)
                find_leader(visit, query, node);
            return true;
        }
    }
    if (json_is_string(transactional_id))
        json_object_set(visit->transactional_ids, json_string_value(transactional_id),
                        transactional_id);
    if (json_is_string(transactional_id) && query->api != &txn_offset_commit_api)
        return find_coordinator(visit, TRANSACTION_COORDINATOR, transactional_id, node);
    return group == NULL || query->api == &find_coordinator_api ||
           find_coordinator(visit, GROUP_COORDINATOR, group, node);
}

bool route_request(struct visit *visit, const struct route_query *query, int *node)
{
    if (query->node == NULL)
        return find_right_node(visit, query, node);
    if (json_is_string(query->node) && strcmp(json_string_value(query->node), "other") == 0) {
        bool found = find_right_node(visit, query, node);
        *node = (*node + 1) % visit->target->node_count;
        return found;
    }
    int named = target_find_node(visit->target, json_integer_value(query->node));
    if (!json_is_integer(query->node) || named < 0)
        return problem_set(visit->problem, "node must be the id of a node, or other");
    *node = named;
    return true;
}
