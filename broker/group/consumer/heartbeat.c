#include "broker/group/consumer/heartbeat.h"

#include "broker/base/configs.h"
#include "broker/group/consumer/admission.h"
#include "broker/group/consumer/epochs.h"
#include "broker/group/consumer/leaving.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/migration.h"

enum {
    /* Under --fast, a larger group is given a longer interval, so that its load stays the same. */
    MEMBERS_AT_FASTEST = 100
};

struct heartbeat {
    struct groups *groups;
    struct exchange *exchange;
    const struct consumer_group_heartbeat_request *request;
    struct bytes member_id; /* Made up here if a version 0 client has none. */
    struct verdict *verdict;
    struct member_update update;
};

static struct partition_set read_owned(const struct consumer_group_heartbeat_request *request,
                                       struct arena *arena)
{
    struct partition_set owned = {.count = MIN(request->topic_partitions.count, 0)};

    FOR_EACH (topic, request->topic_partitions)
        FOR_EACH (index, topic->partitions)
            partition_set_add(arena, &owned, (struct assigned_partition){topic->topic_id, *index});
    partition_set_sort(&owned);
    return owned;
}

static bool owns_only_what_is_assigned(const struct consumer *consumer, struct partition_set owned)
{
    FOR_EACH (held, owned)
        if (partition_set_find(consumer->assigned, held->topic_id, held->index) == NULL)
            return false;
    return owned.count != NULL_ARRAY;
}

static bool check_epoch(struct heartbeat *beat)
{
    const struct consumer *consumer = beat->update.consumer;
    int32_t sent = beat->request->member_epoch, known = consumer->progress.epoch;

    /* The previous epoch means that the reply which advanced it was lost. */
    if (sent == known || (sent < known && sent == consumer->progress.previous_epoch &&
                          owns_only_what_is_assigned(consumer, beat->update.owned)))
        return true;
    return verdict_refuse(
        beat->verdict, KAFKA_FENCED_MEMBER_EPOCH,
        "The consumer group member has a %s member epoch (%d) than the one known by the "
        "group coordinator (%d). The member must abandon all its partitions and rejoin.",
        sent > known ? "greater" : "smaller", sent, known);
}

static bool find_joiner(struct heartbeat *beat, struct group *group)
{
    struct bytes instance_id = beat->request->instance_id;
    struct consumer *holder = bytes_is_null(instance_id)
                                  ? NULL
                                  : consumer_of(group_find_static_member(group, instance_id));

    beat->update.takes_over = holder != NULL;
    beat->update.consumer =
        holder ? holder : consumer_of(group_find_member(group, beat->member_id));
    /* A holder still at the joining epoch is one whose join a full disk or a crash cut short. */
    if (holder == NULL || consumer_is_classic(holder) || holder->progress.epoch <= JOINING_EPOCH)
        return true;
    GROUP_EMIT(group, EVENT_INSTANCE_FENCED,
               .refused = &(struct member_identity){.instance_id = instance_id,
                                                    .client_id = beat->exchange->client_id});
    return verdict_refuse(
        beat->verdict, KAFKA_UNRELEASED_INSTANCE_ID,
        "Static member %.*s with instance id %.*s cannot join the group because the "
        "instance id is owned by %.*s member.",
        BYTES_ARGS(beat->member_id), BYTES_ARGS(instance_id),
        BYTES_ARGS(holder->member.identity.id));
}

static bool find_member(struct heartbeat *beat, struct group *group)
{
    const struct consumer_group_heartbeat_request *request = beat->request;

    if (!consumer_check_room(group, request->member_id, request->instance_id, beat->verdict))
        return false;
    if (request->member_epoch == JOINING_EPOCH)
        return find_joiner(beat, group);
    if (!consumer_find(group, beat->member_id, request->instance_id, &beat->update.consumer,
                       beat->verdict) ||
        !check_epoch(beat))
        return false;
    member_heartbeat(&beat->update.consumer->member, beat->exchange->peer);
    return true;
}

/* A field that the request leaves null stays as it was. */
static void read_profile(struct heartbeat *beat)
{
    const struct consumer_group_heartbeat_request *request = beat->request;
    struct consumer_profile *profile = &beat->update.profile;

    consumer_begin_update(&beat->update, beat->exchange, beat->member_id, request->instance_id);
    if (!bytes_is_null(request->rack_id))
        profile->rack_id = request->rack_id;
    if (request->rebalance_timeout_ms != -1)
        profile->rebalance_timeout_ms = request->rebalance_timeout_ms;
    if (!bytes_is_null(request->server_assignor))
        profile->assignor = request->server_assignor;
    if (request->subscribed_topic_names.count != NULL_ARRAY)
        profile->topics =
            topic_names_sorted(request->subscribed_topic_names, beat->exchange->arena);
    if (!bytes_is_null(request->subscribed_topic_regex))
        profile->regex = request->subscribed_topic_regex;
    profile->session_timeout_ms = 0;
    profile->protocols = (struct consumer_profile_protocol_array){0};
}

/* Makes a missing or classic group a KIP-848 one, unless the join would then be refused. */
static bool adopt_group(struct heartbeat *beat, struct group *group)
{
    const struct consumer_group_heartbeat_request *request = beat->request;
    struct verdict *verdict = beat->verdict;

    if (group != NULL &&
        (!migration_check_upgrade(group, verdict) ||
         !consumer_check_room(group, request->member_id, request->instance_id, verdict)))
        return false;
    read_profile(beat);
    return consumer_check_profile(beat->groups, group, NULL, &beat->update.profile, verdict) &&
           migration_upgrade(beat->groups, request->group_id, verdict);
}

static bool refuse_missing_group(struct heartbeat *beat, const struct group *group)
{
    struct bytes id = beat->request->group_id;

    if (group != NULL)
        return verdict_refuse(beat->verdict, KAFKA_GROUP_ID_NOT_FOUND,
                              "Group %.*s is not a consumer group.", BYTES_ARGS(id));
    return verdict_refuse(beat->verdict, KAFKA_GROUP_ID_NOT_FOUND, "%s %.*s not found.",
                          beat->request->member_epoch < 0 ? "Group" : "Consumer group",
                          BYTES_ARGS(id));
}

static int32_t heartbeat_interval_ms(const struct consumer_group *group)
{
    const struct settings *settings = group->env->settings;
    int32_t usual_ms =
        configs_of_group(group->env->configs, group->core->id)->consumer_heartbeat_interval_ms;

    if (!settings->fast)
        return usual_ms;
    int64_t members = MAX(group_member_count(group->core), MEMBERS_AT_FASTEST);
    return (int32_t)MIN(usual_ms, settings->group_consumer_fast_heartbeat_interval_ms * members /
                                      MEMBERS_AT_FASTEST);
}

static struct consumer_group_heartbeat_response_assignment *
write_assignment(struct partition_set assigned, struct arena *arena)
{
    struct consumer_group_heartbeat_response_assignment *assignment =
        arena_calloc(arena, 1, sizeof *assignment);
    struct consumer_group_heartbeat_response_topic topic;

    while (partition_set_take_topic(&assigned, arena, &topic.topic_id, &topic.partitions))
        *consumer_group_heartbeat_response_topic_add(arena, &assignment->topic_partitions) = topic;
    return assignment;
}

/* Clients send every field when they join, and again after an error or a lost reply. */
static bool is_full(const struct consumer_group_heartbeat_request *request)
{
    return request->rebalance_timeout_ms != -1 && request->topic_partitions.count != NULL_ARRAY &&
           (request->subscribed_topic_names.count != NULL_ARRAY ||
            !bytes_is_null(request->subscribed_topic_regex));
}

static bool stay(struct heartbeat *beat, struct consumer_group *group,
                 struct consumer_group_heartbeat_response *response)
{
    struct member_update *update = &beat->update;

    update->owned = read_owned(beat->request, beat->exchange->arena);
    if (!find_member(beat, group->core))
        return false;
    read_profile(beat);
    if (!consumer_save_profile(group, update, beat->exchange->peer, beat->verdict))
        return false;
    if (!epoch_assign_if_due(group))
        return consumer_refuse_for_full_disk(beat->verdict);
    if (!consumer_advance(update, beat->verdict))
        return false;
    timer_stop(group->env->clock, &update->consumer->sync_deadline.timer);

    response->member_id = beat->member_id;
    response->member_epoch = update->consumer->progress.epoch;
    response->heartbeat_interval_ms = heartbeat_interval_ms(group);
    if (update->assignment_changed || is_full(beat->request))
        response->assignment = write_assignment(update->consumer->assigned, beat->exchange->arena);
    /* Kafka matches patterns in the background, so what they find shows in a later reply. */
    epoch_follow_patterns(group);
    return true;
}

/* Its successor may commit its partitions at any epoch, having never seen the earlier ones. */
static bool pause_member(struct consumer *consumer, struct arena *arena)
{
    const struct env *env = consumer->group->env;
    struct consumer_seat_key key = consumer_key(consumer);
    struct consumer_progress progress = consumer->progress;
    struct partition_set kept = {0};

    progress.epoch = PAUSED_EPOCH;
    FOR_EACH (held, consumer->assigned)
        partition_set_add(arena, &kept, (struct assigned_partition){held->topic_id, held->index});
    consumer_stage_progress(env->store, &key, &progress);
    consumer_stage_holdings(env->store, &key, kept, (struct partition_set){0});
    if (!store_commit(env->store))
        return false;
    timer_stop(env->clock, &consumer->rebalance_deadline.timer);
    member_change_activity(&consumer->member, EVENT_MEMBER_PAUSED);
    return true;
}

static bool leave(struct heartbeat *beat, const struct group *group,
                  struct consumer_group_heartbeat_response *response)
{
    const struct consumer_group_heartbeat_request *request = beat->request;
    struct consumer *consumer;

    if (!consumer_find(group, request->member_id, request->instance_id, &consumer, beat->verdict))
        return false;
    if (request->member_epoch == PAUSED_EPOCH
            ? !pause_member(consumer, beat->exchange->arena)
            : !consumers_remove(&consumer, 1, CAUSE_LEAVE, NULL_BYTES))
        return consumer_refuse_for_full_disk(beat->verdict);
    response->member_id = request->member_id;
    response->member_epoch = request->member_epoch;
    return true;
}

bool consumer_group_heartbeat(struct groups *groups, struct exchange *exchange,
                              const struct consumer_group_heartbeat_request *request,
                              struct consumer_group_heartbeat_response *response,
                              struct verdict *verdict)
{
    struct heartbeat beat = {groups, exchange, request, request->member_id, verdict};
    struct group *group = groups_find(groups, request->group_id);

    if (beat.member_id.size == 0)
        beat.member_id = consumer_new_member_id(groups, exchange->arena);
    if (consumer_group_of(group) == NULL) {
        if (request->member_epoch != JOINING_EPOCH)
            return refuse_missing_group(&beat, group);
        if (!adopt_group(&beat, group))
            return false;
        group = groups_find(groups, request->group_id);
    }
    return request->member_epoch < 0 ? leave(&beat, group, response)
                                     : stay(&beat, consumer_group_of(group), response);
}
