#include "broker/check/target.h"

#include <stdio.h>

#include "broker/check/shape.h"
#include "broker/check/visit.h"
#include "protocol/messages.h"

constexpr int BROKER_RESOURCE = 4;

struct versions target_versions(const struct target *target, const struct api_spec *api)
{
    struct versions served = target->served[api->key];

    return (struct versions){MAX(served.first, api->versions.first),
                             MIN(served.last, api->versions.last)};
}

bool target_serves(const struct target *target, const struct api_spec *api)
{
    struct versions versions = target_versions(target, api);

    return versions.first <= versions.last;
}

int target_find_node(const struct target *target, int64_t id)
{
    for (int i = 0; i < target->node_count; i++)
        if (target->nodes[i].id == id)
            return i;
    return -1;
}

static json_int_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool survey_versions(struct target *target, struct visit *visit)
{
    json_t *reply = visit_ask(visit, 0, &api_versions_api, json_object());
    json_t *apis = json_object_get(reply, "api_keys");

    for (size_t i = 0; i < json_array_size(apis); i++) {
        const json_t *api = json_array_get(apis, i);
        json_int_t key = number_in(api, "api_key");
        if (key >= 0 && key < API_KEY_LIMIT)
            target->served[key] = (struct versions){(int16_t)number_in(api, "min_version"),
                                                    (int16_t)number_in(api, "max_version")};
    }
    return reply != NULL;
}

/* A lone node is reached at the address that was given, whatever it advertises. */
static bool survey_nodes(struct target *target, struct visit *visit)
{
    json_t *reply = visit_ask(visit, 0, &metadata_api, json_pack("{s:[]}", "topics"));
    json_t *brokers = json_object_get(reply, "brokers");
    size_t count = MIN(json_array_size(brokers), MOST_NODES);

    for (size_t i = 0; i < count; i++) {
        const json_t *broker = json_array_get(brokers, i);
        const char *host = json_string_value(json_object_get(broker, "host"));
        struct target_node *node = &target->nodes[i];
        node->id = (int32_t)number_in(broker, "node_id");
        if (count > 1 && host != NULL) {
            snprintf(node->address.host, sizeof node->address.host, "%s", host);
            node->address.port = (int)number_in(broker, "port");
        }
    }
    target->node_count = (int)MAX(count, 1);
    json_object_set_new(target->facts, "nodes", json_integer(target->node_count));
    return reply != NULL;
}

/* A broker that hides its settings only has scenarios skipped. */
static void survey_settings(struct target *target, struct visit *visit)
{
    json_t *reply =
        visit_ask(visit, 0, &describe_configs_api,
                  json_pack("{s:i,s:i,s:n}", "resource_type", BROKER_RESOURCE, "resource_name",
                            target->nodes[0].id, "configuration_keys"));
    json_t *configs = shape_first(reply, "configs");

    for (size_t i = 0; i < json_array_size(configs); i++) {
        const json_t *config = json_array_get(configs, i);
        json_object_set(target->facts, json_string_value(json_object_get(config, "name")),
                        json_object_get(config, "value"));
    }
}

bool target_survey(struct target *target, struct problem *problem)
{
    for (int key = 0; key < API_KEY_LIMIT; key++)
        target->served[key] = (struct versions){0, key == api_versions_api.key ? 0 : -1};
    target->nodes[0].address = target->address;
    target->node_count = 1;
    target->facts = json_object();

    struct visit *visit = visit_new(target, "muster-check", NULL, problem);
    bool surveyed = survey_versions(target, visit) && survey_nodes(target, visit);
    visit_free(visit);
    if (!surveyed)
        return false;
    visit = visit_new(target, "muster-check", NULL, problem);
    survey_settings(target, visit);
    visit_free(visit);
    return true;
}

void target_free(struct target *target)
{
    json_decref(target->facts);
}
