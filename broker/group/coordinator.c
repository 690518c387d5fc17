#include "broker/group/coordinator.h"

#include <assert.h>

#include "broker/cluster/coordinators.h"
#include "broker/group/classic/classic.h"
#include "broker/group/consumer/consumer.h"
#include "broker/group/offsets/offsets.h"
#include "broker/group/removal.h"

static const struct group_type *const types[] = {
    &classic_group_type,
    &consumer_group_type,
};

static void move_coordinator(struct group *group)
{
    if (group->members != NULL)
        GROUP_EMIT(group, EVENT_REBALANCE_AVOIDED,
                   .trigger = &(struct trigger){CAUSE_COORDINATOR_MOVE});
    FOR_EACH_MEMBER (member, group)
        member_renew_session(member);
    if (group->type->coordinator_moved != NULL)
        group->type->coordinator_moved(group);
}

static void on_coordinators_moved(struct cluster_listener *listener, enum coordinator_kind kind)
{
    struct groups *groups = CONTAINER_OF(listener, struct groups, cluster_listener);

    if (kind != GROUP_COORDINATOR)
        return;
    FOR_EACH_GROUP (group, groups) {
        if (cluster_coordinator_moved(groups->cluster, kind, group->id))
            move_coordinator(group);
    }
}

static void on_topic_deletion(struct cluster_listener *listener, struct topic *topic)
{
    offsets_stage_topic_removal(CONTAINER_OF(listener, struct groups, cluster_listener),
                                topic->name);
}

static void on_expiry_due(struct timer *timer)
{
    groups_remove_expired(CONTAINER_OF(timer, struct groups, expiry_timer));
}

struct groups *groups_new(const struct env *env, struct cluster *cluster)
{
    struct groups *groups = xcalloc(1, sizeof *groups);

    groups->env = env;
    groups->cluster = cluster;
    groups->plain_type = &classic_group_type;
    groups->expiry_timer.fire = on_expiry_due;
    groups->cluster_listener.coordinators_moved = on_coordinators_moved;
    groups->cluster_listener.stage_topic_deletion = on_topic_deletion;
    cluster_listen(cluster, &groups->cluster_listener);
    groups->offset_store = offset_store_new(groups);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        types[i]->register_records(groups);
    return groups;
}

void groups_start(struct groups *groups)
{
    struct group *group, *next;

    groups->is_started = true;
    HASH_ITER (by_id, groups->by_id, group, next) {
        /* A deleted group leaves nothing but its name behind in recovery. */
        if (group->type->resume(group) || group->offsets != NULL)
            continue;
        store_stage_id_removal(groups->env->store, GROUP_ID, group->id);
        group_free(group);
    }
    (void)store_commit(groups->env->store); /* An alias that stays does no harm. */
    groups_watch_expiry(groups);
}

void groups_end_skip(struct groups *groups, int64_t ms)
{
    FOR_EACH_GROUP (group, groups)
        GROUP_EMIT(group, EVENT_TIME_SKIPPED, .ms = ms);
}

void groups_free(struct groups *groups)
{
    groups->is_started = false;
    while (groups->by_id != NULL)
        group_free(groups->by_id);
    assert(groups->member_count == 0 && groups->pending_id_count == 0);
    assert(groups->metadata_bytes == 0 && groups->offset_store->count == 0);
    timer_stop(groups->env->clock, &groups->expiry_timer);
    cluster_unlisten(groups->cluster, &groups->cluster_listener);
    free(groups->offset_store);
    free(groups);
}
