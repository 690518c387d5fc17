#include "broker/control/fault_json.h"

#include "broker/api/sessions.h"
#include "broker/control/parameters.h"
#include "protocol/codec/json.h"
#include "protocol/support/nearest.h"

constexpr int LONGEST_DELAY_MS = 24 * 3600 * 1000;

static const char *const action_names[] = {[FAULT_DISCONNECT] = "disconnect",
                                           [FAULT_LOSE_REPLY] = "lose_reply",
                                           [FAULT_SILENCE] = "silence"};

/* Refuses a rule that no request could ever match. */
static bool api_can_match(const json_t *json, const struct api_spec *api, struct problem *problem)
{
    static const char *const names[] = {
        [ROLE_GROUP] = "group", [ROLE_TOPIC] = "topic", [ROLE_PARTITION] = "partition"};

    for (enum field_role role = ROLE_GROUP; api != NULL && role <= ROLE_PARTITION; role++)
        if (parameter_is_given(json, names[role]) && !schema_has_role(api->request, role))
            return problem_set(problem, "%s requests name no %s; match on \"client\" instead",
                               api->name, names[role]);
    return true;
}

static bool read_match(struct broker *broker, const json_t *json, struct fault_rule *rule,
                       struct problem *problem)
{
    int64_t partition = ANY_PARTITION;
    int64_t node_id = ANY_NODE;

    rule->count = UNLIMITED_HITS;
    bool is_good =
        parameter_api(json, broker->apis, &rule->api, problem) &&
        api_can_match(json, rule->api, problem) &&
        parameter_text(json, "client", &rule->client, problem) &&
        parameter_text(json, "group", &rule->subjects.group, problem) &&
        parameter_text(json, "topic", &rule->subjects.topic, problem) &&
        parameter_integer(json, "partition", 0, INT32_MAX, &partition, problem) &&
        parameter_integer(json, "node", 1, broker->env.settings->nodes, &node_id, problem) &&
        parameter_integer(json, "skip", 0, INT32_MAX, &rule->skip, problem) &&
        parameter_integer(json, "count", 1, INT32_MAX, &rule->count, problem);
    rule->subjects.partition = (int32_t)partition;
    rule->node_id = (int32_t)node_id;
    return is_good;
}

static bool read_error(const json_t *json, struct fault_rule *rule, struct problem *problem)
{
    struct bytes name;
    int64_t code = KAFKA_NONE;

    rule->action = FAULT_ERROR;
    if (parameter_integer(json, "error", INT16_MIN, INT16_MAX, &code, problem))
        rule->error = (enum kafka_error)code;
    else if (!parameter_text(json, "error", &name, problem))
        return problem_set(problem, "\"error\" must be the name or code of one of Kafka's errors");
    else if (!kafka_error_parse(name, &rule->error))
        return problem_set(problem, "Kafka has no error named \"%.*s\"; did you mean %s?",
                           BYTES_ARGS(name), kafka_error_nearest_name(name));
    return rule->error != KAFKA_NONE || problem_set(problem, "NONE is not an error");
}

static bool read_named_action(const json_t *json, struct fault_rule *rule, struct problem *problem)
{
    struct nearest nearest = {0};

    if (!parameter_text(json, "action", &nearest.wanted, problem))
        return false;
    for (rule->action = FAULT_DISCONNECT; rule->action <= FAULT_SILENCE; rule->action++) {
        nearest_offer(&nearest, action_names[rule->action]);
        if (nearest.distance == 0)
            return true;
    }
    return problem_set(problem,
                       "there is no action \"%.*s\"; did you mean %s? There are: "
                       "disconnect, lose_reply, silence",
                       BYTES_ARGS(nearest.wanted), nearest.name);
}

static bool read_action(const json_t *json, struct fault_rule *rule, struct problem *problem)
{
    bool has_error = parameter_is_given(json, "error");
    bool has_action = parameter_is_given(json, "action");

    if (has_error + has_action + parameter_is_given(json, "delay_ms") != 1)
        return problem_set(problem,
                           "a fault needs exactly one of \"error\", \"delay_ms\" and \"action\"");
    if (has_error)
        return read_error(json, rule, problem);
    if (has_action)
        return read_named_action(json, rule, problem);
    rule->action = FAULT_DELAY;
    return parameter_integer(json, "delay_ms", 0, LONGEST_DELAY_MS, &rule->delay_ms, problem);
}

const struct fault_rule *fault_add_from_json(struct broker *broker, json_t *json,
                                             struct problem *problem)
{
    struct fault_rule rule = {0};

    if (broker->faults->count >= MOST_FAULT_RULES) {
        problem_set(problem, "there are %d fault rules already; delete some", MOST_FAULT_RULES);
        return NULL;
    }
    if (!parameters_are_known(json, FAULT_PARAMETERS, problem) ||
        !read_match(broker, json, &rule, problem) || !read_action(json, &rule, problem))
        return NULL;
    const struct fault_rule *added = faults_add(broker->faults, &rule);
    if (added->action == FAULT_SILENCE)
        sessions_review_silence(broker->sessions);
    return added;
}

static void set_text(json_t *json, const char *name, struct bytes text)
{
    if (!bytes_is_null(text))
        json_object_set_new(json, name, bytes_to_json(text));
}

static void set_number(json_t *json, const char *name, int64_t number, int64_t unset)
{
    if (number != unset)
        json_object_set_new(json, name, json_integer(number));
}

json_t *fault_to_json(const struct fault_rule *rule)
{
    json_t *json = json_pack("{sI}", "id", (json_int_t)rule->id);

    set_text(json, "api", bytes_of(rule->api != NULL ? rule->api->name : NULL));
    set_text(json, "client", rule->client);
    set_text(json, "group", rule->subjects.group);
    set_text(json, "topic", rule->subjects.topic);
    set_number(json, "partition", rule->subjects.partition, ANY_PARTITION);
    set_number(json, "node", rule->node_id, ANY_NODE);
    set_number(json, "skip", rule->skip, 0);
    set_number(json, "count", rule->count, UNLIMITED_HITS);
    if (rule->action == FAULT_ERROR && kafka_error_name(rule->error) == NULL)
        set_number(json, "error", rule->error, KAFKA_NONE);
    else if (rule->action == FAULT_ERROR)
        set_text(json, "error", bytes_of(kafka_error_name(rule->error)));
    else if (rule->action == FAULT_DELAY)
        set_number(json, "delay_ms", rule->delay_ms, -1);
    else
        set_text(json, "action", bytes_of(action_names[rule->action]));
    set_number(json, "matches", rule->matches, -1);
    set_number(json, "hits", rule->hits, -1);
    return json;
}
