#include "tests/unit/support/consumers.h"

#include <check.h>

#include "broker/cluster/cluster.h"
#include "broker/group/consumer_protocol.h"
#include "protocol/codec/encode.h"

enum {
    SESSION_TIMEOUT_MS = 45000
};

struct bytes model_topic_name(struct world *world, int topic)
{
    return arena_printf(&world->arena, "t%d", topic);
}

void model_size_topic(struct world *world, int number, int32_t partition_count)
{
    struct cluster *cluster = world->broker->cluster;
    struct bytes name = model_topic_name(world, number);
    struct topic *topic = cluster_find_topic(cluster, name);

    if (topic != NULL)
        ck_assert(
            topic_grow(topic, &(struct placement){partition_count - topic->partition_count, 1}));
    else
        ck_assert(cluster_create_topic(cluster, name, &(struct placement){partition_count, 1},
                                       (struct topic_record_override_array){0}));
    world_settle(world);
}

/* A topic that has been deleted is ignored, as a client ignores one that it cannot resolve. */
static void add_partitions(struct model_partitions *set, const struct topic *topic,
                           struct int32_array indexes)
{
    if (topic == NULL)
        return;
    int number = topic->name.data[1] - '0';
    set->topic_ids[number] = topic->id;
    FOR_EACH (index, indexes)
        set->bits[number] |= 1ULL << *index;
}

static void take(struct model_consumer *consumer, const struct model_partitions *assigned)
{
    struct model_partitions *owned = &consumer->owned;

    consumer->assigned = *assigned;
    for (int i = 0; i < MODEL_TOPICS; i++) {
        if (assigned->bits[i] == 0)
            continue;
        if (!uuid_equal(owned->topic_ids[i], assigned->topic_ids[i]))
            owned->bits[i] = 0;
        owned->topic_ids[i] = assigned->topic_ids[i];
        owned->bits[i] |= assigned->bits[i];
    }
}

void model_release(struct model_consumer *consumer)
{
    consumer->owned = consumer->assigned;
}

static void abandon(struct model_consumer *consumer)
{
    consumer->assigned = (struct model_partitions){0};
    model_release(consumer);
}

int model_owned_count(const struct model_consumer *consumer)
{
    int count = 0;

    for (int i = 0; i < MODEL_TOPICS; i++)
        count += __builtin_popcountll(consumer->owned.bits[i]);
    return count;
}

static struct bytes_array subscribed_names(const struct model_consumer *consumer)
{
    struct bytes_array names = {0};

    for (int i = 0; i < MODEL_TOPICS; i++)
        if (consumer->topics >> i & 1)
            bytes_array_add(&consumer->world->arena, &names, model_topic_name(consumer->world, i));
    return names;
}

static struct consumer_group_heartbeat_request next_heartbeat(const struct model_consumer *consumer)
{
    struct arena *arena = &consumer->world->arena;
    struct consumer_group_heartbeat_request request = consumer_group_heartbeat_request_defaults;

    request.group_id = BYTES("g");
    request.member_id = bytes_of(consumer->name);
    request.instance_id = bytes_of(consumer->instance_id);
    request.member_epoch = consumer->epoch;
    request.topic_partitions.count = 0;
    for (int i = 0; i < MODEL_TOPICS; i++) {
        if (consumer->owned.bits[i] == 0)
            continue;
        struct consumer_group_heartbeat_request_topic *topic =
            consumer_group_heartbeat_request_topic_add(arena, &request.topic_partitions);
        topic->topic_id = consumer->owned.topic_ids[i];
        for (int32_t index = 0; index < MODEL_PARTITIONS; index++)
            if (consumer->owned.bits[i] >> index & 1)
                int32_array_add(arena, &topic->partitions, index);
    }
    if (consumer->epoch == 0 || consumer->must_send_all) {
        request.rebalance_timeout_ms = MODEL_REBALANCE_TIMEOUT_MS;
        request.subscribed_topic_names = subscribed_names(consumer);
        request.subscribed_topic_regex = bytes_of(consumer->regex != NULL ? consumer->regex : "");
        request.server_assignor = bytes_of(consumer->assignor);
    }
    return request;
}

static enum kafka_error step_new(struct model_consumer *consumer, bool loses_reply)
{
    struct consumer_group_heartbeat_request request = next_heartbeat(consumer);
    struct consumer_group_heartbeat_response *response =
        CALL(consumer->client, consumer_group_heartbeat, 1, &request);
    enum kafka_error error = response->error_code;
    struct model_partitions assigned = {0};

    consumer->must_send_all = loses_reply || error != KAFKA_NONE;
    if (loses_reply)
        return KAFKA_NONE;
    if (error == KAFKA_FENCED_MEMBER_EPOCH || error == KAFKA_UNKNOWN_MEMBER_ID) {
        abandon(consumer);
        consumer->epoch = 0;
    }
    if (error != KAFKA_NONE)
        return error;
    consumer->epoch = response->member_epoch;
    if (response->assignment != NULL) {
        FOR_EACH (topic, response->assignment->topic_partitions)
            add_partitions(
                &assigned,
                cluster_find_topic_by_id(consumer->world->broker->cluster, topic->topic_id),
                topic->partitions);
        take(consumer, &assigned);
    }
    return KAFKA_NONE;
}

static void send_join(struct model_consumer *consumer)
{
    struct consumer_protocol_subscription subscription = {.topics = subscribed_names(consumer)};
    struct buffer metadata = {0};

    buffer_append(&metadata, "\0\0", 2);
    message_encode(&consumer_protocol_subscription_schema, 0, &subscription, &metadata, NULL);
    struct join_group_request_protocol protocol = {BYTES("roundrobin"), buffer_bytes(&metadata)};
    struct join_group_request request = {
        .group_id = BYTES("g"),
        .session_timeout_ms = SESSION_TIMEOUT_MS,
        .rebalance_timeout_ms = MODEL_REBALANCE_TIMEOUT_MS,
        .member_id = consumer->member_id,
        .protocol_type = BYTES("consumer"),
        .protocols = {&protocol, 1},
    };
    abandon(consumer);
    SEND(consumer->client, join_group, 5, &request);
    consumer->awaits = AWAITS_JOIN;
    consumer->must_send_all = false;
    buffer_free(&metadata);
}

static bool wants(const struct join_group_response_member *member, struct bytes topic)
{
    return memmem(member->metadata.data, member->metadata.size, topic.data, topic.size) != NULL;
}

/* What a classic leader gives one member: its turn of each topic that it subscribes to. */
static struct bytes lead(struct world *world, const struct join_group_response *joined,
                         const struct join_group_response_member *member)
{
    struct consumer_protocol_assignment assignment = {0};

    FOR_EACH_TOPIC (topic, world->broker->cluster) {
        int32_t turn = 0, subscribers = 0;
        if (!wants(member, topic->name))
            continue;
        FOR_EACH (other, joined->members) {
            turn += other < member && wants(other, topic->name);
            subscribers += wants(other, topic->name);
        }
        struct consumer_protocol_assignment_topic *share =
            consumer_protocol_assignment_topic_add(&world->arena, &assignment.assigned_partitions);
        share->topic = topic->name;
        for (int32_t index = turn; index < topic->partition_count; index += subscribers)
            int32_array_add(&world->arena, &share->partitions, index);
    }
    return consumer_protocol_encode(&assignment, member->metadata, &world->arena);
}

static enum kafka_error receive_join(struct model_consumer *consumer)
{
    struct join_group_response *joined = RECEIVE(consumer->client, join_group, 5);

    if (joined == NULL)
        return KAFKA_NONE;
    consumer->awaits = AWAITS_NOTHING;
    if (joined->error_code == KAFKA_NONE || joined->error_code == KAFKA_MEMBER_ID_REQUIRED)
        consumer->member_id = joined->member_id;
    if (joined->error_code != KAFKA_NONE)
        return joined->error_code;
    consumer->epoch = joined->generation_id;

    struct sync_group_request request = {BYTES("g"), consumer->epoch, consumer->member_id};
    FOR_EACH (member, joined->members)
        *sync_group_request_assignment_add(&consumer->world->arena, &request.assignments) =
            (struct sync_group_request_assignment){member->member_id,
                                                   lead(consumer->world, joined, member)};
    SEND(consumer->client, sync_group, 3, &request);
    consumer->awaits = AWAITS_SYNC;
    return KAFKA_NONE;
}

static enum kafka_error receive_sync(struct model_consumer *consumer)
{
    struct sync_group_response *synced = RECEIVE(consumer->client, sync_group, 3);
    struct model_partitions assigned = {0};

    if (synced == NULL)
        return KAFKA_NONE;
    consumer->awaits = AWAITS_NOTHING;
    /* If the topics have changed, a name in this reply may now mean another topic. */
    if (synced->error_code != KAFKA_NONE || consumer->must_send_all)
        return synced->error_code;
    struct consumer_protocol_assignment *assignment = consumer_protocol_decode(
        &consumer_protocol_assignment_schema, synced->assignment, 0, &consumer->world->arena);
    ck_assert_ptr_nonnull(assignment);
    FOR_EACH (topic, assignment->assigned_partitions)
        add_partitions(&assigned,
                       cluster_find_topic(consumer->world->broker->cluster, topic->topic),
                       topic->partitions);
    take(consumer, &assigned);
    return KAFKA_NONE;
}

static enum kafka_error step_classic(struct model_consumer *consumer)
{
    struct heartbeat_request beat = {BYTES("g"), consumer->epoch, consumer->member_id};

    if (consumer->awaits == AWAITS_NOTHING &&
        (consumer->must_send_all || consumer->member_id.size == 0))
        send_join(consumer);
    enum kafka_error error = consumer->awaits == AWAITS_JOIN ? receive_join(consumer)
                             : consumer->awaits == AWAITS_SYNC
                                 ? receive_sync(consumer)
                                 : CALL(consumer->client, heartbeat, 3, &beat)->error_code;
    consumer->must_send_all |= error != KAFKA_NONE;
    if (error == KAFKA_UNKNOWN_MEMBER_ID)
        consumer->member_id = NULL_BYTES;
    return error;
}

static void connect_if_needed(struct model_consumer *consumer)
{
    if (consumer->client == NULL)
        consumer->client = world_connect(consumer->world, 1, consumer->name);
}

enum kafka_error model_step(struct model_consumer *consumer, bool loses_reply)
{
    connect_if_needed(consumer);
    return consumer->is_classic ? step_classic(consumer) : step_new(consumer, loses_reply);
}

void model_disconnect(struct model_consumer *consumer)
{
    if (consumer->client != NULL && !client_is_closed(consumer->client))
        client_disconnect(consumer->client);
    consumer->client = NULL;
    consumer->must_send_all |= consumer->awaits != AWAITS_NOTHING;
    consumer->awaits = AWAITS_NOTHING;
}

void model_leave(struct model_consumer *consumer)
{
    abandon(consumer);
    model_disconnect(consumer);
    connect_if_needed(consumer);
    if (consumer->is_classic) {
        struct leave_group_request request = {BYTES("g"), consumer->member_id};
        CALL(consumer->client, leave_group, 1, &request);
    } else {
        struct consumer_group_heartbeat_request request = next_heartbeat(consumer);
        request.member_epoch = consumer->instance_id != NULL ? -2 : -1;
        CALL(consumer->client, consumer_group_heartbeat, 1, &request);
    }
    model_disconnect(consumer);
}

struct consumer_group_describe_response_group *model_describe(struct world *world)
{
    struct client *client = world_connect(world, 1, "observer");
    struct consumer_group_describe_request request = {{&BYTES("g"), 1}};
    struct consumer_group_describe_response *response =
        CALL(client, consumer_group_describe, 1, &request);

    client_disconnect(client);
    return response->groups.items;
}
