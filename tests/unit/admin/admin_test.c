/* What scenarios cannot show: restarts, stopped nodes, limits, and changes to a whole broker. */
#include "broker/api/admin/new_topic.h"
#include "broker/base/configs.h"
#include "broker/cluster/cluster.h"
#include "broker/cluster/nodes.h"
#include "tests/unit/support/suite.h"
#include "tests/unit/support/world.h"

static struct world *world;
static struct client *client;

static void start(struct world *started)
{
    world = started;
    ck_assert(new_topic_create_listed(world->broker->cluster, &(struct problem){0}));
    client = world_connect(world, 1, "admin");
}

static void restart(void)
{
    world_restart(world);
    start(world);
}

static void tear_down(void)
{
    world_free(world);
}

static const struct topic *topic_named(const char *name)
{
    return cluster_find_topic(world->broker->cluster, bytes_of(name));
}

static const struct metadata_response *metadata(int version, const char *name)
{
    struct metadata_request_topic topic = {.name = bytes_of(name)};
    struct metadata_request request = {.topics = {&topic, 1}, .allow_auto_topic_creation = true};
    return CALL(client, metadata, version, &request);
}

/* A NULL value deletes the setting. */
static int alter(enum resource_type type, const char *resource_name, const char *name,
                 const char *value)
{
    struct incremental_alter_configs_request_config edit = {bytes_of(name), (int8_t)(value == NULL),
                                                            bytes_of(value)};
    struct incremental_alter_configs_request_resource resource = {
        (int8_t)type, bytes_of(resource_name), {&edit, 1}};
    struct incremental_alter_configs_request request = {.resources = {&resource, 1}};
    return CALL(client, incremental_alter_configs, 1, &request)->responses.items->error_code;
}

static const struct describe_configs_response_config *
describe(enum resource_type type, const char *resource_name, const char *name)
{
    struct bytes key = bytes_of(name);
    struct describe_configs_request_resource resource = {
        (int8_t)type, bytes_of(resource_name), {&key, 1}};
    struct describe_configs_request request = {.resources = {&resource, 1},
                                               .include_synonyms = true};
    const struct describe_configs_response_result *result =
        CALL(client, describe_configs, 4, &request)->results.items;
    ck_assert_int_eq(result->configs.count, 1);
    return result->configs.items;
}

START_TEST(a_topic_exists_in_the_reply_after_the_one_that_creates_it)
{
    start(world_new("num.partitions=3", NULL));
    ck_assert_int_eq(metadata(13, "new")->topics.items->error_code,
                     KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    ck_assert_int_eq(metadata(13, "__consumer_offsets")->topics.items->error_code,
                     KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    const struct metadata_response_topic *topic = metadata(13, "new")->topics.items;
    ck_assert_int_eq(topic->error_code, KAFKA_NONE);
    ck_assert_int_eq(topic->partitions.count, 3);
    ck_assert(metadata(13, "__consumer_offsets")->topics.items->is_internal);
}

START_TEST(metadata_waits_until_the_new_topic_is_durable)
{
    struct metadata_request_topic topic = {.name = BYTES("new")};
    struct metadata_request request = {.topics = {&topic, 1}, .allow_auto_topic_creation = true};
    start(world_new("memory=false", NULL));
    world_hold_syncs(world, true);
    SEND(client, metadata, 13, &request);
    ck_assert_ptr_null(RECEIVE(client, metadata, 13));
    world_hold_syncs(world, false);
    ck_assert_ptr_nonnull(RECEIVE(client, metadata, 13));
}

START_TEST(settings_can_forbid_creating_and_deleting)
{
    struct bytes name = BYTES("kept");
    struct delete_topics_request request = {.topic_names = {&name, 1}};
    start(world_new("auto.create.topics.enable=false", "delete.topic.enable=false", "topics=kept",
                    NULL));
    ck_assert_int_eq(metadata(0, "new")->topics.items->error_code,
                     KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    ck_assert_int_eq(CALL(client, delete_topics, 2, &request)->responses.items->error_code,
                     KAFKA_INVALID_REQUEST);
    ck_assert_int_eq(CALL(client, delete_topics, 3, &request)->responses.items->error_code,
                     KAFKA_TOPIC_DELETION_DISABLED);
    ck_assert_ptr_nonnull(topic_named("kept"));
}

START_TEST(internal_topics_cannot_be_deleted)
{
    struct bytes name = BYTES("__consumer_offsets");
    struct delete_topics_request request = {.topic_names = {&name, 1}};
    start(world_new(NULL));
    metadata(13, name.data);
    ck_assert_int_eq(CALL(client, delete_topics, 5, &request)->responses.items->error_code,
                     KAFKA_INVALID_TOPIC_EXCEPTION);
}

START_TEST(a_stopped_node_leaves_the_metadata)
{
    start(world_new("nodes=3", "topics=wide:1:3,narrow:3:1", NULL));
    struct cluster *cluster = world->broker->cluster;
    ck_assert(node_stop(&cluster->nodes[2], &(struct election){cluster, &world->arena}));
    const struct metadata_response *response = metadata(13, "wide");
    const struct metadata_response_partition *partition = response->topics.items->partitions.items;
    ck_assert_int_eq(response->brokers.count, 2);
    ck_assert_int_eq(partition->error_code, KAFKA_NONE);
    ck_assert_int_eq(partition->replica_nodes.count, 3);
    ck_assert_int_eq(partition->offline_replicas.items[0], 3);

    partition = metadata(0, "wide")->topics.items->partitions.items;
    ck_assert_int_eq(partition->error_code, KAFKA_REPLICA_NOT_AVAILABLE);
    ck_assert_int_eq(partition->replica_nodes.count, 2);

    int offline = 0;
    response = metadata(13, "narrow");
    FOR_EACH (each, response->topics.items->partitions)
        offline += each->error_code == KAFKA_LEADER_NOT_AVAILABLE && each->leader_id == -1;
    ck_assert_int_eq(offline, 1);

    struct describe_cluster_request request = {.endpoint_type = 1, .include_fenced_brokers = true};
    ck_assert(CALL(client, describe_cluster, 2, &request)->brokers.items[2].is_fenced);
}

START_TEST(each_layer_of_a_setting_hides_the_one_below)
{
    start(world_new("memory=false", "log.retention.hours=1", "topics=t", NULL));
    assert_bytes(describe(RESOURCE_TOPIC, "t", "retention.ms")->value, "3600000");
    ck_assert_int_eq(alter(RESOURCE_BROKER, "1", "log.retention.ms", "2000"), KAFKA_NONE);
    ck_assert_int_eq(alter(RESOURCE_BROKER, "", "log.retention.ms", "1000"), KAFKA_NONE);
    ck_assert_int_eq(topic_named("t")->config.retention_ms, 2000);
    restart();
    ck_assert_int_eq(topic_named("t")->config.retention_ms, 2000);
    ck_assert_int_eq(alter(RESOURCE_TOPIC, "t", "retention.ms", "3000"), KAFKA_NONE);
    restart();
    ck_assert_int_eq(topic_named("t")->config.retention_ms, 3000);

    const struct describe_configs_response_config *config =
        describe(RESOURCE_TOPIC, "t", "retention.ms");
    ck_assert_int_eq(config->synonyms.count, 5);
    for (int i = 0; i < config->synonyms.count; i++)
        ck_assert_int_eq(config->synonyms.items[i].source, i + 1);

    alter(RESOURCE_TOPIC, "t", "retention.ms", NULL);
    alter(RESOURCE_BROKER, "1", "log.retention.ms", NULL);
    ck_assert_int_eq(topic_named("t")->config.retention_ms, 1000);
    alter(RESOURCE_BROKER, "", "log.retention.ms", NULL);
    ck_assert_int_eq(topic_named("t")->config.retention_ms, 3600000);
}

START_TEST(a_stored_group_setting_moves_into_the_range_now_allowed)
{
    struct problem problem;
    start(world_new("memory=false", NULL));
    ck_assert_int_eq(alter(RESOURCE_GROUP, "g", "consumer.session.timeout.ms", "60000"),
                     KAFKA_NONE);
    ck_assert(
        settings_set(&world->settings, "group.consumer.max.session.timeout.ms", "50000", &problem));
    restart();
    const struct configs *configs = world->broker->env.configs;
    ck_assert_int_eq(configs_of_group(configs, BYTES("g"))->consumer_session_timeout_ms, 50000);
    ck_assert_int_eq(configs_of_group(configs, BYTES("other"))->consumer_session_timeout_ms, 45000);
}

START_TEST(secrets_can_be_neither_read_nor_changed)
{
    start(world_new("sasl.users=a:b", "control.token=t", NULL));
    ck_assert_int_eq(alter(RESOURCE_BROKER, "1", "acme.password", "p"), KAFKA_NONE);
    const char *const names[] = {"sasl.users", "control.token", "acme.password"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct describe_configs_response_config *config =
            describe(RESOURCE_BROKER, "1", names[i]);
        ck_assert(config->is_sensitive && bytes_is_null(config->value));
        FOR_EACH (synonym, config->synonyms)
            ck_assert(bytes_is_null(synonym->value));
    }
    const char *const fixed[] = {"sasl.users", "listener.name.a.sasl.users", "data.dir",
                                 "authorizer.class.name", "max.partitions"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        ck_assert_int_eq(alter(RESOURCE_BROKER, "1", fixed[i], "1"), KAFKA_INVALID_REQUEST);
}

START_TEST(limits_refuse_and_name_themselves)
{
    start(world_new("max.topics=1", "max.configured.groups=1", "max.config.bytes=40",
                    "response.max.bytes=1000", NULL));
    metadata(13, "a");
    ck_assert_int_eq(metadata(13, "a")->topics.items->error_code, KAFKA_NONE);
    ck_assert_int_eq(metadata(13, "b")->topics.items->error_code, KAFKA_POLICY_VIOLATION);
    ck_assert_ptr_nonnull(strstr(world->log.data, "max.topics"));

    ck_assert_int_eq(alter(RESOURCE_GROUP, "g", "consumer.session.timeout.ms", "50000"),
                     KAFKA_NONE);
    ck_assert_int_eq(alter(RESOURCE_GROUP, "g", "consumer.session.timeout.ms", "51000"),
                     KAFKA_NONE);
    ck_assert_int_eq(alter(RESOURCE_GROUP, "h", "consumer.session.timeout.ms", "50000"),
                     KAFKA_POLICY_VIOLATION);
    ck_assert_int_eq(alter(RESOURCE_GROUP, "g", "consumer.heartbeat.interval.ms", "6000"),
                     KAFKA_INVALID_CONFIG);

    struct describe_configs_request_resource twice[] = {{RESOURCE_TOPIC, BYTES("a")},
                                                        {RESOURCE_TOPIC, BYTES("a")}};
    struct describe_configs_request request = {.resources = {twice, 2}};
    const struct describe_configs_response_result *results =
        CALL(client, describe_configs, 4, &request)->results.items;
    ck_assert_int_eq(results[0].error_code, KAFKA_NONE);
    ck_assert_int_eq(results[1].error_code, KAFKA_POLICY_VIOLATION);
}

START_TEST(pages_of_all_topics_miss_none)
{
    enum {
        TOPICS = 50
    };
    start(world_new(NULL));
    for (int i = 0; i < TOPICS; i++)
        metadata(13, arena_printf(&world->arena, "t%02d", i * 37 % TOPICS).data);

    /* Each page resumes past the last partition of a topic, which is listed again with none. */
    struct describe_topic_partitions_request_cursor cursor = {BYTES("t00"), 1};
    struct describe_topic_partitions_request request = {.response_partition_limit = 1,
                                                        .cursor = &cursor};
    for (int i = 1; i < TOPICS; i++) {
        const struct describe_topic_partitions_response *page =
            CALL(client, describe_topic_partitions, 0, &request);
        ck_assert_int_eq(page->topics.count, 2);
        cursor.topic_name = page->topics.items[1].name;
        assert_bytes(cursor.topic_name, arena_printf(&world->arena, "t%02d", i).data);
        ck_assert_int_eq(page->next_cursor != NULL, i < TOPICS - 1);
    }
}

RUN_TESTS(NULL, tear_down, a_topic_exists_in_the_reply_after_the_one_that_creates_it,
          metadata_waits_until_the_new_topic_is_durable, settings_can_forbid_creating_and_deleting,
          internal_topics_cannot_be_deleted, a_stopped_node_leaves_the_metadata,
          each_layer_of_a_setting_hides_the_one_below,
          a_stored_group_setting_moves_into_the_range_now_allowed,
          secrets_can_be_neither_read_nor_changed, limits_refuse_and_name_themselves,
          pages_of_all_topics_miss_none)
