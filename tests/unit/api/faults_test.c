/* Fault rules reach every version of every served API. */
#include "broker/api/faults.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/topics.h"

static struct world *world;

static void set_up(void)
{
    world = world_new("memory=false", "fsync=false", NULL);
    world_add_topic(world, "t", 1, 1, "");
}

static void tear_down(void)
{
    world_free(world);
}

/* Gives each array one element, and each text the name "t". An id stands in for a missing name. */
static void *fill(const struct schema *schema, void *message, int version)
{
    bool names_topic = false;

    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++)
        names_topic |= field->role == ROLE_TOPIC && field->type == FIELD_STRING &&
                       versions_include(field->versions, version);
    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        void *value = (char *)message + field->offset;
        if (field->is_array) {
            void *item = field->type == FIELD_STRUCT
                             ? schema_new(field->schema, &world->arena)
                             : arena_calloc(&world->arena, 1, field_element_size(field));
            *(struct any_array *)value = (struct any_array){item, 1};
            value = item;
        }
        if (field->type == FIELD_STRUCT && !field_is_pointer(field))
            fill(field->schema, value, version);
        else if (field->type == FIELD_STRING)
            *(struct bytes *)value = BYTES("t");
        else if (field->type == FIELD_UUID && field->role == ROLE_TOPIC && !names_topic)
            *(struct uuid *)value = world_partition(world, "t", 0)->topic->id;
        else if (strcmp(field->name, "acks") == 0)
            *(int16_t *)value = -1;
    }
    return message;
}

static enum kafka_error first_error_of(const struct api_spec *api, int version)
{
    void *request = fill(api->request, schema_new(api->request, &world->arena), version);
    return message_first_error(api->response,
                               client_call(world_connect(world, 1, "c"), api, version, request));
}

static struct fault_rule rule_for(const struct api_spec *api)
{
    const struct schema *request = api->request;

    return (struct fault_rule){
        .api = api,
        .subjects = {.group = schema_has_role(request, ROLE_GROUP) ? BYTES("t") : NULL_BYTES,
                     .topic = schema_has_role(request, ROLE_TOPIC) ? BYTES("t") : NULL_BYTES,
                     .partition = schema_has_role(request, ROLE_PARTITION) ? 0 : ANY_PARTITION},
        .node_id = ANY_NODE,
        .count = UNLIMITED_HITS,
        .error = KAFKA_POLICY_VIOLATION,
    };
}

START_TEST(every_api_carries_the_error_and_applies_nothing)
{
    const struct api_table *table = world->broker->apis;
    ck_assert_int_eq(first_error_of(&offset_commit_api, 2), KAFKA_NONE); /* Makes the group. */
    uint64_t position = store_position(world->broker->env.store);
    struct buffer failures = {0};

    for (const struct served_api *row = table->rows; row < table->rows + table->count; row++) {
        const struct api_spec *api = row->api->spec;
        const struct fault_rule rule = rule_for(api);
        faults_add(world->broker->faults, &rule);
        for (int version = row->versions.first; version <= row->versions.last; version++)
            if (first_error_of(api, version) != rule.error)
                buffer_printf(&failures, "%s v%d ", api->name, version);
    }
    ck_assert_msg(failures.size == 0, "no error came from: %s", failures.data);
    ck_assert_uint_eq(store_position(world->broker->env.store), position);
    ck_assert_int_eq(world_partition(world, "t", 0)->log_end_offset, 0);
}
END_TEST

START_TEST(a_rule_reaches_a_partition_that_only_a_fetch_session_names)
{
    struct client *client = world_connect(world, 1, "c");
    struct fetch_request *whole = fetch_request_of(world, 0);
    struct fault_rule rule = rule_for(&fetch_api);

    whole->max_wait_ms = 0;
    whole->session_epoch = 0;
    struct fetch_request unchanged = *whole;
    unchanged.topics.count = 0;
    unchanged.session_id = CALL(client, fetch, FETCH_VERSION, whole)->session_id;
    unchanged.session_epoch = 1;
    rule.skip = rule.count = 1;
    faults_add(world->broker->faults, &rule);

    ck_assert_int_eq(CALL(client, fetch, FETCH_VERSION, &unchanged)->error_code,
                     KAFKA_FETCH_SESSION_ID_NOT_FOUND);
    ck_assert_int_eq(CALL(client, fetch, FETCH_VERSION, whole)->session_id, 0);
    ck_assert_int_eq(CALL(client, fetch, FETCH_VERSION, whole)
                         ->responses.items[0]
                         .partitions.items[0]
                         .error_code,
                     rule.error);
    ck_assert_int_ne(CALL(client, fetch, FETCH_VERSION, whole)->session_id, 0);
}
END_TEST

RUN_TESTS(set_up, tear_down, a_rule_reaches_a_partition_that_only_a_fetch_session_names,
          every_api_carries_the_error_and_applies_nothing)
