#include "broker/group/consumer/state.h"

#include <assert.h>
#include <stdlib.h>

#include "broker/base/configs.h"

struct protocol_support {
    struct bytes name;
    int32_t member_count;
    UT_hash_handle by_name;
};

static struct protocol_support *find_support(const struct consumer_group *group, struct bytes name)
{
    struct protocol_support *support;
    MAP_FIND(by_name, group->classic_protocols, name, support);
    return support;
}

bool consumer_group_supports(const struct consumer_group *group, struct bytes protocol)
{
    const struct protocol_support *support = find_support(group, protocol);
    return (support != NULL ? support->member_count : 0) >= group->classic_count;
}

static void count_support(struct consumer_group *group, struct bytes name, int step)
{
    struct protocol_support *support = find_support(group, name);

    if (support == NULL) {
        support = xcalloc(1, sizeof *support);
        support->name = bytes_dup(name);
        MAP_ADD(by_name, group->classic_protocols, support->name, support);
    }
    support->member_count += step;
    if (support->member_count == 0) {
        HASH_DELETE(by_name, group->classic_protocols, support);
        bytes_free(support->name);
        free(support);
    }
}

/* Adds the member's profile to the group's totals, or with a step of -1 takes it out. */
static void count_profile(const struct consumer *consumer, int step)
{
    struct consumer_group *group = consumer->group;

    group->core->groups->metadata_bytes += step * consumer->profile_bytes;
    group->classic_count += step * consumer_is_classic(consumer);
    if (consumer->assignor != NULL)
        group->assignor_votes[consumer->assignor - assignors] += step;
    FOR_EACH (protocol, consumer->protocols)
        count_support(group, protocol->name, step);
}

int64_t consumer_profile_bytes(const struct consumer_profile *profile)
{
    size_t total = profile->member_id.size + profile->instance_id.size + profile->rack_id.size +
                   profile->client_id.size + profile->regex.size;

    FOR_EACH (topic, profile->topics)
        total += sizeof *topic + topic->size;
    FOR_EACH (protocol, profile->protocols)
        total += sizeof *protocol + protocol->name.size + protocol->metadata.size;
    return (int64_t)total;
}

struct consumer_profile consumer_profile_of(const struct consumer *consumer)
{
    const struct member_identity *identity = &consumer->member.identity;
    const struct pattern *pattern = consumer->subscription->pattern;

    return (struct consumer_profile){
        .member_id = identity->id,
        .instance_id = identity->instance_id,
        .rack_id = consumer->rack_id,
        .client_id = identity->client_id,
        .client_host = identity->client_host,
        .rebalance_timeout_ms = consumer->member.rebalance_timeout_ms,
        .topics = consumer->subscription->names,
        .regex = pattern != NULL ? pattern->regex : BYTES(""),
        .assignor = consumer->assignor != NULL ? bytes_of(consumer->assignor->name) : NULL_BYTES,
        .session_timeout_ms =
            consumer_is_classic(consumer) ? consumer->member.session_timeout_ms : 0,
        .protocols = consumer->protocols,
    };
}

struct partition_array consumer_partitions_of(const struct member *member, struct arena *arena)
{
    const struct consumer *consumer = consumer_of(member);
    struct partition_array partitions = {0};
    const struct topic *topic = NULL;

    if (consumer->progress.epoch == PAUSED_EPOCH)
        return partitions;
    ARRAY_RESERVE(arena, &partitions, consumer->assigned.count);
    FOR_EACH (held, consumer->assigned) {
        if (topic == NULL || !uuid_equal(topic->id, held->topic_id))
            topic = cluster_find_topic_by_id(member->group->groups->cluster, held->topic_id);
        if (topic_partition(topic, held->index) != NULL)
            partition_array_add(arena, &partitions, topic->partitions[held->index]);
    }
    return partitions;
}

void consumer_renew_session(struct consumer *consumer)
{
    const struct consumer_group *group = consumer->group;

    if (!consumer_is_classic(consumer))
        consumer->member.session_timeout_ms =
            configs_of_group(group->env->configs, group->core->id)->consumer_session_timeout_ms;
    member_renew_session(&consumer->member);
}

bool consumer_refuse_for_full_disk(struct verdict *verdict)
{
    return verdict_refuse(verdict, KAFKA_COORDINATOR_NOT_AVAILABLE,
                          "The disk has no room for the change.");
}

static void replace_protocols(struct consumer *consumer,
                              struct consumer_profile_protocol_array protocols)
{
    struct consumer_profile_protocol_array copy = {0};

    if (protocols.count > 0)
        copy.items = xcalloc(protocols.count, sizeof *copy.items);
    FOR_EACH (protocol, protocols)
        copy.items[copy.count++] = (struct consumer_profile_protocol){
            bytes_dup(protocol->name), bytes_dup(protocol->metadata)};
    FOR_EACH (protocol, consumer->protocols) {
        bytes_free(protocol->name);
        bytes_free(protocol->metadata);
    }
    free(consumer->protocols.items);
    consumer->protocols = copy;
}

static void replace_set(struct consumer_group *group, struct partition_set *set,
                        struct partition_set replacement)
{
    group->core->groups->metadata_bytes +=
        (replacement.count - set->count) * (int64_t)sizeof *set->items;
    free(set->items);
    *set = replacement;
}

static void replace_held(struct consumer_group *group, struct partition_set *held,
                         struct partition_set replacement)
{
    claims_add(&group->claims, replacement);
    claims_drop(&group->claims, *held);
    replace_set(group, held, replacement);
}

static void free_consumer(struct consumer *consumer)
{
    struct consumer_group *group = consumer->group;

    if (consumer->is_leaving)
        member_leave(&consumer->member, consumer->leaving_cause);
    if (consumer->subscription != NULL)
        member_remove(&consumer->member);
    timer_stop(group->env->clock, &consumer->rebalance_deadline.timer);
    timer_stop(group->env->clock, &consumer->sync_deadline.timer);
    group->settled_count -= consumer_is_settled(consumer);
    count_profile(consumer, -1);
    subscriptions_release(&group->subscriptions, consumer->subscription);
    replace_protocols(consumer, (struct consumer_profile_protocol_array){0});
    replace_held(group, &consumer->assigned, (struct partition_set){0});
    replace_held(group, &consumer->revoking, (struct partition_set){0});
    replace_set(group, &consumer->target, (struct partition_set){0});
    bytes_free(consumer->rack_id);
    HASH_DELETE(by_number, group->consumers, consumer);
    free(consumer);
}

void *consumer_new_body(struct group *core)
{
    struct consumer_group *group = xcalloc(1, sizeof *group);

    group->core = core;
    group->env = core->groups->env;
    group->subscriptions.cluster = core->groups->cluster;
    group->checked_topics_version = TOPICS_UNCHECKED;
    return group;
}

/* Nothing is ever parked here. */
void consumer_free_body(struct group *core, enum kafka_error parked_error)
{
    struct consumer_group *group = core->body;
    struct consumer *consumer, *next;

    HASH_ITER (by_number, group->consumers, consumer, next)
        free_consumer(consumer);
    assert(group->settled_count == 0 && group->classic_count == 0);
    assert(group->claims == NULL && group->subscriptions.by_key == NULL);
    free(group);
}

struct consumer *consumer_find_by_number(const struct consumer_group *group, int64_t number)
{
    struct consumer *consumer;
    HASH_FIND(by_number, group->consumers, &number, sizeof number, consumer);
    return consumer;
}

static struct consumer_group *require_group(struct groups *groups, struct bytes id)
{
    struct group *core = groups_require(groups, id);

    if (core->type != &consumer_group_type)
        group_set_type(core, &consumer_group_type);
    return core->body;
}

static struct consumer *require_consumer(struct groups *groups, const struct consumer_seat_key *key)
{
    struct consumer_group *group = require_group(groups, key->group);
    struct consumer *consumer = consumer_find_by_number(group, key->seat);

    if (consumer == NULL) {
        consumer = xcalloc(1, sizeof *consumer);
        consumer->group = group;
        consumer->number = key->seat;
        consumer->progress = consumer_progress_defaults;
        HASH_ADD(by_number, group->consumers, number, sizeof key->seat, consumer);
        group->next_number = MAX(group->next_number, key->seat + 1);
        group->settled_count += consumer_is_settled(consumer);
    }
    return consumer;
}

static void apply_group(void *groups, const void *any_key, const void *value)
{
    const struct consumer_group_key *key = any_key;
    const struct consumer_group_record *record = value;

    if (record == NULL) {
        group_clear_type(groups_find(groups, key->group), &consumer_group_type);
        return;
    }
    struct consumer_group *group = require_group(groups, key->group);
    bool is_new_assignment = record->assignment_epoch != group->record.assignment_epoch;
    group->record = *record;
    if (is_new_assignment) {
        group->settled_count = 0;
        FOR_EACH_CONSUMER (consumer, group)
            group->settled_count += consumer_is_settled(consumer);
    }
}

/* The profile may borrow from the member, so each part is copied before the old one is freed. */
static void set_profile(struct consumer *consumer, const struct consumer_profile *profile)
{
    struct consumer_group *group = consumer->group;
    struct subscription *previous = consumer->subscription;
    struct member_identity identity = {profile->member_id, profile->instance_id, profile->client_id,
                                       profile->client_host};

    count_profile(consumer, -1);
    consumer->profile_bytes = consumer_profile_bytes(profile);
    if (previous == NULL)
        member_add(group->core, &consumer->member, &identity);
    else
        member_set_identity(&consumer->member, &identity);
    consumer->member.rebalance_timeout_ms = profile->rebalance_timeout_ms;
    if (profile->protocols.count > 0)
        consumer->member.session_timeout_ms = profile->session_timeout_ms;
    consumer->subscription =
        subscriptions_acquire(&group->subscriptions, profile->topics, profile->regex);
    subscriptions_release(&group->subscriptions, previous);
    consumer->assignor = assignor_find(profile->assignor);
    bytes_replace(&consumer->rack_id, profile->rack_id);
    replace_protocols(consumer, profile->protocols);
    count_profile(consumer, +1);
}

/* Removing the profile removes the member. Its other records go in the same change. */
static void apply_profile(void *groups, const void *any_key, const void *profile)
{
    const struct consumer_seat_key *key = any_key;

    if (profile != NULL) {
        set_profile(require_consumer(groups, key), profile);
        return;
    }
    struct consumer_group *group = consumer_group_of(groups_find(groups, key->group));
    struct consumer *consumer = group != NULL ? consumer_find_by_number(group, key->seat) : NULL;
    if (consumer != NULL)
        free_consumer(consumer);
}

static void apply_progress(void *groups, const void *key, const void *progress)
{
    if (progress == NULL)
        return;
    struct consumer *consumer = require_consumer(groups, key);
    consumer->group->settled_count -= consumer_is_settled(consumer);
    consumer->progress = *(const struct consumer_progress *)progress;
    consumer->group->settled_count += consumer_is_settled(consumer);
}

static void apply_holdings(void *groups, const void *key, const void *value)
{
    const struct consumer_holdings *holdings = value;

    if (holdings == NULL)
        return;
    struct consumer *consumer = require_consumer(groups, key);
    replace_held(consumer->group, &consumer->assigned, partition_set_from_runs(holdings->assigned));
    replace_held(consumer->group, &consumer->revoking, partition_set_from_runs(holdings->revoking));
}

static void apply_target(void *groups, const void *key, const void *value)
{
    const struct consumer_target *target = value;

    if (target == NULL)
        return;
    struct consumer *consumer = require_consumer(groups, key);
    replace_set(consumer->group, &consumer->target, partition_set_from_runs(target->partitions));
}

enum {
    GROUP_RECORD,
    PROFILE_RECORD,
    PROGRESS_RECORD,
    HOLDINGS_RECORD,
    TARGET_RECORD,
};

static const struct record_type records[] = {
    {FIRST_CONSUMER_RECORD + GROUP_RECORD, "consumer_group", &consumer_group_key_schema,
     &consumer_group_record_schema, apply_group},
    {FIRST_CONSUMER_RECORD + PROFILE_RECORD, "consumer_profile", &consumer_seat_key_schema,
     &consumer_profile_schema, apply_profile, GROUP_ID, offsetof(struct consumer_seat_key, group)},
    {FIRST_CONSUMER_RECORD + PROGRESS_RECORD, "consumer_progress", &consumer_seat_key_schema,
     &consumer_progress_schema, apply_progress, GROUP_ID,
     offsetof(struct consumer_seat_key, group)},
    {FIRST_CONSUMER_RECORD + HOLDINGS_RECORD, "consumer_holdings", &consumer_seat_key_schema,
     &consumer_holdings_schema, apply_holdings, GROUP_ID,
     offsetof(struct consumer_seat_key, group)},
    {FIRST_CONSUMER_RECORD + TARGET_RECORD, "consumer_target", &consumer_seat_key_schema,
     &consumer_target_schema, apply_target, GROUP_ID, offsetof(struct consumer_seat_key, group)},
};

void consumer_register_records(struct groups *groups)
{
    for (size_t i = 0; i < COUNT_OF(records); i++)
        store_register(groups->env->store, &records[i], groups);
}

void consumer_stage_group(struct store *store, struct bytes group_id,
                          const struct consumer_group_record *record)
{
    store_stage(store, &records[GROUP_RECORD], &(struct consumer_group_key){group_id}, record);
}

void consumer_stage_profile(struct store *store, const struct consumer_seat_key *key,
                            const struct consumer_profile *profile)
{
    store_stage(store, &records[PROFILE_RECORD], key, profile);
}

void consumer_stage_progress(struct store *store, const struct consumer_seat_key *key,
                             const struct consumer_progress *progress)
{
    store_stage(store, &records[PROGRESS_RECORD], key, progress);
}

void consumer_stage_holdings(struct store *store, const struct consumer_seat_key *key,
                             struct partition_set assigned, struct partition_set revoking)
{
    struct consumer_holdings holdings = {partition_set_to_runs(assigned, store_arena(store)),
                                         partition_set_to_runs(revoking, store_arena(store))};
    store_stage(store, &records[HOLDINGS_RECORD], key, &holdings);
}

void consumer_stage_target(struct store *store, const struct consumer_seat_key *key,
                           struct partition_set target)
{
    struct consumer_target record = {partition_set_to_runs(target, store_arena(store))};
    store_stage(store, &records[TARGET_RECORD], key, &record);
}

void consumer_stage_removal(const struct consumer *consumer)
{
    struct consumer_seat_key key = consumer_key(consumer);

    for (size_t record = PROFILE_RECORD; record <= TARGET_RECORD; record++)
        store_stage(consumer->group->env->store, &records[record], &key, NULL);
}

void consumer_stage_group_removal(struct group *group)
{
    FOR_EACH_CONSUMER (consumer, consumer_group_of(group))
        consumer_stage_removal(consumer);
    consumer_stage_group(group->groups->env->store, group->id, NULL);
}
