#include "broker/group/consumer/migration.h"

#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/records.h"
#include "broker/group/consumer/embedded.h"

static bool refuse_upgrade(struct verdict *verdict, const struct group *group, const char *reason)
{
    return verdict_refuse(verdict, KAFKA_GROUP_ID_NOT_FOUND,
                          "Cannot upgrade classic group %.*s to consumer group because %s.",
                          BYTES_ARGS(group->id), reason);
}

bool migration_check_upgrade(const struct group *group, struct verdict *verdict)
{
    const struct settings *settings = group->groups->env->settings;
    struct group_summary summary = group_summarize(group);

    if (summary.is_empty)
        return true;
    if ((settings->group_consumer_migration_policy & MIGRATION_UPGRADES) == 0)
        return refuse_upgrade(verdict, group, "online upgrade is disabled");
    if (!bytes_equal(summary.protocol_type, BYTES("consumer")))
        return refuse_upgrade(verdict, group,
                              "the group does not use the consumer embedded protocol");
    return group_member_count(group) <= settings->group_consumer_max_size ||
           refuse_upgrade(verdict, group, "the group size exceeds the consumer group maximum size");
}

/* Its metadata for the group's protocol, or for its own favourite while none has been chosen. */
static struct bytes metadata_for(const struct classic_group_record_member *member,
                                 struct bytes protocol)
{
    FOR_EACH (offered, member->protocols)
        if (bytes_equal(offered->name, protocol))
            return offered->metadata;
    return member->protocols.items[0].metadata;
}

struct convert {
    struct consumer_profile profile;
    struct partition_set assigned;
};

static bool read_convert(const struct group *group, const struct classic_group_record *classic,
                         const struct classic_group_record_member *member, struct convert *convert,
                         struct verdict *verdict)
{
    struct arena *arena = verdict->arena;
    const struct cluster *cluster = group->groups->cluster;
    struct partition_set owned;
    const struct consumer_protocol_subscription *subscription =
        embedded_read_subscription(cluster, metadata_for(member, classic->protocol), &owned, arena);
    const struct consumer_protocol_assignment *assignment =
        embedded_read_assignment(cluster, member->assignment, &convert->assigned, arena);

    if (assignment != NULL && assignment->user_data.size > 0)
        return refuse_upgrade(verdict, group,
                              "an unsupported custom assignor is in use. Please refer to the "
                              "documentation or switch to a default assignor before re-attempting "
                              "the upgrade");
    if (assignment == NULL || subscription == NULL)
        return refuse_upgrade(verdict, group, "the embedded consumer protocol is malformed");

    convert->profile = (struct consumer_profile){
        .member_id = member->member_id,
        .instance_id = member->instance_id,
        .rack_id = subscription->rack_id.size > 0 ? subscription->rack_id : NULL_BYTES,
        .client_id = member->client_id,
        .client_host = member->client_host,
        .rebalance_timeout_ms = member->rebalance_timeout_ms,
        .topics = topic_names_sorted(subscription->topics, arena),
        .session_timeout_ms = member->session_timeout_ms,
    };
    FOR_EACH (offered, member->protocols)
        *consumer_profile_protocol_add(arena, &convert->profile.protocols) =
            (struct consumer_profile_protocol){offered->name, offered->metadata};
    return true;
}

/* The member starts out settled, with what the classic leader gave it as its target. */
static void stage_convert(struct store *store, const struct consumer_seat_key *key,
                          struct convert *convert, int32_t epoch)
{
    consumer_stage_profile(store, key, &convert->profile);
    consumer_stage_progress(store, key, &(struct consumer_progress){epoch, epoch, CONSUMER_STABLE});
    consumer_stage_target(store, key, convert->assigned);
    FOR_EACH (held, convert->assigned)
        held->epoch = epoch;
    consumer_stage_holdings(store, key, convert->assigned, (struct partition_set){0});
}

static bool upgrade_live_group(struct group *group, struct verdict *verdict)
{
    const struct env *env = group->groups->env;
    struct classic_group_record classic = classic_export(group, verdict->arena);
    struct convert *converts =
        arena_calloc(verdict->arena, classic.members.count, sizeof *converts);
    uint64_t hash = 0;

    for (int32_t i = 0; i < classic.members.count; i++) {
        if (!read_convert(group, &classic, &classic.members.items[i], &converts[i], verdict))
            return false;
        hash += topic_names_hash(group->groups->cluster, converts[i].profile.topics);
    }
    group->type->stage_removal(group);
    consumer_stage_group(env->store, group->id,
                         &(struct consumer_group_record){classic.generation, classic.generation,
                                                         .topics_hash = (int64_t)hash});
    for (int32_t i = 0; i < classic.members.count; i++)
        stage_convert(env->store, &(struct consumer_seat_key){group->id, i}, &converts[i],
                      classic.generation);
    if (!group_commit_conversion(group))
        return consumer_refuse_for_full_disk(verdict);
    FOR_EACH_CONSUMER (consumer, consumer_group_of(group)) {
        consumer_renew_session(consumer);
        GROUP_EMIT(group, EVENT_MEMBER_READY, .member = &consumer->member);
    }
    log_info(env->logger, "group %.*s: moved from the classic to the consumer protocol",
             BYTES_ARGS(group->id));
    return true;
}

bool migration_upgrade(struct groups *groups, struct bytes group_id, struct verdict *verdict)
{
    struct group *group = groups_find(groups, group_id);

    if (group != NULL && !group_summarize(group).is_empty)
        return upgrade_live_group(group, verdict);
    if (group != NULL)
        group->type->stage_removal(group);
    consumer_stage_group(groups->env->store, group_id,
                         &(struct consumer_group_record){FIRST_GROUP_EPOCH, FIRST_GROUP_EPOCH});
    return store_commit(groups->env->store) || consumer_refuse_for_full_disk(verdict);
}

bool migration_may_downgrade(const struct consumer_group *group, int32_t members,
                             int32_t classic_members)
{
    const struct settings *settings = group->env->settings;

    return members > 0 && classic_members == members && members <= settings->group_max_size &&
           (settings->group_consumer_migration_policy & MIGRATION_DOWNGRADES) != 0;
}

/* It borrows nothing from the member, which is freed before the record is applied. Kafka stores its
 * target here. An upgrade before the next rebalance would then give away what the member holds. */
static struct classic_group_record_member export_member(const struct consumer *consumer,
                                                        struct arena *arena)
{
    const struct member_identity *identity = &consumer->member.identity;
    struct classic_group_record_member member = {
        .member_id = arena_copy(arena, identity->id),
        .instance_id = arena_copy(arena, identity->instance_id),
        .client_id = arena_copy(arena, identity->client_id),
        .client_host = arena_copy(arena, identity->client_host),
        .session_timeout_ms = consumer->member.session_timeout_ms,
        .rebalance_timeout_ms = consumer->member.rebalance_timeout_ms,
        .assignment = embedded_write_assignment(
            consumer->group->subscriptions.cluster,
            partition_set_union(consumer->assigned, consumer->revoking, arena),
            consumer->protocols.items[0].metadata, arena),
    };

    FOR_EACH (offered, consumer->protocols)
        *classic_group_record_protocol_add(arena, &member.protocols) =
            (struct classic_group_record_protocol){arena_copy(arena, offered->name),
                                                   arena_copy(arena, offered->metadata)};
    return member;
}

bool migration_downgrade(struct consumer_group *group, int32_t generation,
                         const struct trigger *trigger)
{
    const struct env *env = group->env;
    struct group *core = group->core;
    struct arena *arena = store_arena(env->store);
    struct classic_group_record classic = {
        .protocol_type = BYTES("consumer"),
        .generation = generation,
        .is_stale = trigger != NULL,
    };

    FOR_EACH_CONSUMER (consumer, group)
        if (!consumer->is_leaving)
            *classic_group_record_member_add(arena, &classic.members) =
                export_member(consumer, arena);
    consumer_stage_group_removal(core);
    classic_stage_import(core, &classic);
    if (!group_commit_conversion(core))
        return false;
    log_info(env->logger, "group %.*s: moved from the consumer to the classic protocol",
             BYTES_ARGS(core->id));
    classic_resume(core, trigger);
    return true;
}
