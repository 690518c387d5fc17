#include "tests/unit/support/topics.h"

#include "broker/cluster/coordinators.h"
#include "tests/unit/support/suite.h"

static struct world *world;

static void set_up(void)
{
    world = world_new("memory=false", "nodes=3", "max.partitions=200", NULL);
}

static void tear_down(void)
{
    world_free(world);
}

static struct topic *find(const char *name)
{
    return cluster_find_topic(world->broker->cluster, bytes_of(name));
}

START_TEST(topics_and_the_cluster_id_survive_a_restart)
{
    struct uuid cluster_id = world->broker->cluster->id;
    struct topic *topic = world_add_topic(world, "t", 2, 2, "retention.ms=5 segment.ms=7");
    struct uuid id = topic->id;
    ck_assert(topic_grow(topic, &(struct placement){1, 2}));
    struct topic_record_override_array first_only = {topic->overrides.items, 1};
    ck_assert(topic_set_overrides(topic, first_only));
    ck_assert(topic_delete(world_add_topic(world, "gone", 1, 1, "")));

    world_restart(world);
    topic = find("t");
    ck_assert(uuid_equal(world->broker->cluster->id, cluster_id));
    ck_assert_ptr_eq(cluster_find_topic_by_id(world->broker->cluster, id), topic);
    ck_assert_int_eq(topic->partition_count, 3);
    ck_assert_int_eq(topic->config.retention_ms, 5);
    ck_assert_int_eq(topic->config.segment_ms, 604800000);
    ck_assert_ptr_null(find("gone"));
    ck_assert_int_eq(world->broker->cluster->partition_count, 3);
}
END_TEST

START_TEST(a_topic_made_again_starts_empty)
{
    world_add_topic(world, "t", 1, 1, "");
    world_produce(world, (struct test_batch){"a=old"});
    ck_assert(topic_delete(find("t")));
    world_add_topic(world, "t", 1, 1, "");
    world_produce(world, (struct test_batch){"a=new"});
    world_restart(world);
    ck_assert_str_eq(world_consume(world), "0:a=new");
}
END_TEST

START_TEST(partitions_and_topics_take_the_nodes_in_turn)
{
    struct topic *first = world_add_topic(world, "first", 2, 2, "");
    struct topic *second = world_add_topic(world, "second", 1, 3, "");
    ck_assert(topic_grow(first, &(struct placement){1, 2}));
    for (int32_t i = 0; i < 3; i++) {
        ck_assert_int_eq(first->partitions[i]->leader, i + 1);
        ck_assert_int_eq(first->partitions[i]->replicas.items[1], (i + 1) % 3 + 1);
        ck_assert_int_eq(first->partitions[i]->in_sync.count, 2);
    }
    ck_assert_int_eq(second->partitions[0]->leader, 2);
}
END_TEST

START_TEST(placements_past_the_limits_are_refused)
{
    const struct cluster *cluster = world->broker->cluster;
    struct problem problem;
    world_add_topic(world, "t", 150, 1, "");
    ck_assert_int_eq(cluster_check_placement(cluster, &(struct placement){50, 3}, &problem), 0);
    ck_assert_int_eq(cluster_check_placement(cluster, &(struct placement){51, 1}, &problem),
                     KAFKA_POLICY_VIOLATION);
    ck_assert_ptr_nonnull(strstr(problem.text, "max.partitions"));
    ck_assert_int_eq(cluster_check_placement(cluster, &(struct placement){1, 4}, &problem),
                     KAFKA_INVALID_REPLICATION_FACTOR);
    ck_assert_ptr_nonnull(strstr(problem.text, "--nodes 4"));
}
END_TEST

START_TEST(a_coordinator_is_the_same_before_and_after_its_topic_exists)
{
    struct cluster *cluster = world->broker->cluster;
    /* The Java hashes are 97, 98, 99 and INT32_MIN. */
    const char *const ids[] = {"a", "b", "c", "polygenelubricants"};
    const int32_t nodes[] = {47 % 3 + 1, 48 % 3 + 1, 49 % 3 + 1, 1};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ck_assert_int_eq(cluster_coordinator(cluster, GROUP_COORDINATOR, bytes_of(ids[i])),
                         nodes[i]);
    ck_assert_ptr_null(find("__consumer_offsets"));
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ck_assert_int_eq(cluster_find_coordinator(cluster, GROUP_COORDINATOR, bytes_of(ids[i])),
                         nodes[i]);
    ck_assert_int_eq(find("__consumer_offsets")->partitions[47]->leader, nodes[0]);
}
END_TEST

START_TEST(a_topic_from_a_run_with_more_nodes_can_grow)
{
    world_add_topic(world, "t", 1, 3, "");
    ck_assert(settings_set(&world->settings, "nodes", "2", &(struct problem){0}));
    world_restart(world);
    ck_assert(topic_grow(find("t"), &(struct placement){2, 2, (int32_t[]){2, 1, 1, 2}}));
    ck_assert_int_eq(find("t")->partition_count, 3);
    ck_assert(topic_grow(find("t"), &(struct placement){1, 2}));

    world_restart(world);
    const int32_t leaders[] = {1, 2, 1, 2};
    ck_assert_int_eq(find("t")->partition_count, 4);
    FOR_EACH_PARTITION (partition, find("t")) {
        ck_assert_int_eq(partition->leader, leaders[partition->index]);
        ck_assert_int_eq(partition->replicas.count, 2);
    }
}
END_TEST

RUN_TESTS(set_up, tear_down, topics_and_the_cluster_id_survive_a_restart,
          a_topic_made_again_starts_empty, partitions_and_topics_take_the_nodes_in_turn,
          placements_past_the_limits_are_refused,
          a_coordinator_is_the_same_before_and_after_its_topic_exists,
          a_topic_from_a_run_with_more_nodes_can_grow)
