#include "broker/group/groups.h"

#include <inttypes.h>

#include "broker/cluster/coordinators.h"
#include "broker/group/classic/classic.h"
#include "broker/group/consumer/consumer.h"
#include "broker/group/offsets/offsets.h"

enum {
    LIMIT_WARNING_INTERVAL_MS = 10000
};

struct group *groups_find(const struct groups *groups, struct bytes id)
{
    struct group *group;
    MAP_FIND(by_id, groups->by_id, id, group);
    return group;
}

struct group *groups_require(struct groups *groups, struct bytes id)
{
    struct group *group = groups_find(groups, id);

    if (group != NULL)
        return group;
    group = xcalloc(1, sizeof *group);
    group->id = bytes_dup(id);
    group->groups = groups;
    group->ops = &classic_ops;
    group->body = classic_new_body(group);
    MAP_ADD(by_id, groups->by_id, group->id, group);
    if (groups->is_started)
        offsets_watch_expiry(groups);
    return group;
}

static void free_group(struct group *group)
{
    group->ops->free(group, KAFKA_NOT_COORDINATOR);
    group_notify_watchers(group);
    members_drop_handovers(group->groups);
    offsets_forget_group(group);
    history_free(group->history);
    HASH_DELETE(by_id, group->groups->by_id, group);
    bytes_free(group->id);
    free(group);
}

bool group_delete(struct group *group)
{
    offsets_stage_group_removal(group);
    group->ops->stage_removal(group);
    if (!store_commit(group->groups->env->store))
        return false;
    free_group(group);
    return true;
}

bool group_has_coordinator(const struct group *group)
{
    const struct cluster *cluster = group->groups->cluster;

    return cluster->is_trivial ||
           cluster_coordinator(cluster, GROUP_COORDINATOR, group->id) != NO_NODE;
}

bool group_can_write(const struct group *group)
{
    const struct cluster *cluster = group->groups->cluster;
    const struct partition *partition =
        cluster->is_trivial ? NULL
                            : cluster_coordinator_partition(cluster, GROUP_COORDINATOR, group->id);

    return partition == NULL || !partition_is_under_min_in_sync(partition);
}

void group_set_type(struct group *group, const struct group_ops *ops, void *body)
{
    group->ops->free(group, KAFKA_REBALANCE_IN_PROGRESS);
    group->ops = ops;
    group->body = body;
}

void group_clear_type(struct group *group, const struct group_ops *ops)
{
    if (group != NULL && group->ops == ops)
        group_set_type(group, &classic_ops, classic_new_body(group));
}

void group_notify_watchers(const struct group *group)
{
    struct group_watcher *watcher;

    DL_FOREACH (group->groups->watchers, watcher) {
        if (bytes_equal(watcher->group_id, group->id))
            watcher->changed(watcher);
    }
}

bool groups_admit(struct groups *groups, int64_t wanted, int64_t limit, const char *setting)
{
    const struct env *env = groups->env;

    if (wanted <= limit)
        return true;
    if (env->clock->real_ms >= groups->next_limit_warning_ms) {
        groups->next_limit_warning_ms = env->clock->real_ms + LIMIT_WARNING_INTERVAL_MS;
        log_warning(env->logger,
                    "refusing group requests that would pass %s=%" PRId64 "; raise it with --set",
                    setting, limit);
    }
    return false;
}

bool groups_admit_group(struct groups *groups)
{
    return groups_admit(groups, HASH_CNT(by_id, groups->by_id) + 1,
                        groups->env->settings->max_groups, "max.groups");
}

bool groups_admit_member(struct groups *groups)
{
    return groups_admit(groups, groups->member_count + 1, groups->env->settings->max_group_members,
                        "max.group.members");
}

bool groups_admit_metadata(struct groups *groups, int64_t extra_bytes)
{
    return extra_bytes <= 0 || groups_admit(groups, groups->metadata_bytes + extra_bytes,
                                            groups->env->settings->max_group_metadata_bytes,
                                            "max.group.metadata.bytes");
}

void groups_begin_skip(struct groups *groups, int64_t ms)
{
    FOR_EACH_GROUP (group, groups) {
        FOR_EACH_MEMBER (member, group) {
            member_spare(member, &member->session, ms);
            if (peer_is_present(member->peer))
                member->heard_ms += ms;
        }
        if (group->ops->spare != NULL)
            group->ops->spare(group, ms);
    }
}

static void move_coordinator(struct group *group)
{
    const struct trigger trigger = {.cause = CAUSE_COORDINATOR_MOVE};

    if (group->members != NULL)
        history_note(group, &trigger);
    FOR_EACH_MEMBER (member, group)
        member_renew_session(member);
    if (group->ops->coordinator_moved != NULL)
        group->ops->coordinator_moved(group);
}

static void on_coordinators_moved(struct cluster_listener *listener, enum coordinator_kind kind)
{
    struct groups *groups = CONTAINER_OF(listener, struct groups, listener);

    if (kind != GROUP_COORDINATOR)
        return;
    FOR_EACH_GROUP (group, groups) {
        if (cluster_coordinator_moved(groups->cluster, kind, group->id))
            move_coordinator(group);
    }
}

static void on_topic_deletion(struct cluster_listener *listener, struct topic *topic)
{
    offsets_stage_topic_removal(CONTAINER_OF(listener, struct groups, listener), topic->name);
}

struct groups *groups_new(const struct env *env, struct cluster *cluster)
{
    struct groups *groups = xcalloc(1, sizeof *groups);

    groups->env = env;
    groups->cluster = cluster;
    groups->listener.coordinators_moved = on_coordinators_moved;
    groups->listener.stage_topic_deletion = on_topic_deletion;
    cluster_listen(cluster, &groups->listener);
    groups->offset_store = offset_store_new(groups);
    classic_register_records(groups);
    consumer_register_records(groups);
    return groups;
}

void groups_start(struct groups *groups)
{
    struct group *group, *next;

    groups->is_started = true;
    HASH_ITER (by_id, groups->by_id, group, next) {
        if (group->ops != &classic_ops)
            consumer_group_resume(group);
        /* A deleted group leaves nothing but its name behind in recovery. */
        else if (!classic_is_recorded(group) && group->offsets == NULL)
            free_group(group);
        else
            classic_resume(group, NULL);
    }
    offsets_watch_expiry(groups);
}

void groups_free(struct groups *groups)
{
    groups->is_started = false;
    while (groups->by_id != NULL)
        free_group(groups->by_id);
    members_drop_handovers(groups);
    offset_store_free(groups->offset_store);
    cluster_unlisten(groups->cluster, &groups->listener);
    free(groups);
}
