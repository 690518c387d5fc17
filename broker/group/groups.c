#include "broker/group/groups.h"

#include <assert.h>

#include "broker/cluster/coordinators.h"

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
    group->type = groups->plain_type;
    group->body = group->type->new_body(group);
    MAP_ADD(by_id, groups->by_id, group->id, group);
    groups_watch_expiry(groups);
    return group;
}

void groups_watch_expiry(struct groups *groups)
{
    struct clock *clock = groups->env->clock;

    if (!groups->is_started || groups->by_id == NULL || timer_is_running(&groups->expiry_timer))
        return;
    /* One check at the end of a skip finds all that a thousand within it would. */
    timer_start(clock, &groups->expiry_timer, STATE_TIME,
                clock->skip_left_ms > 0
                    ? clock->skip_left_ms
                    : groups->env->settings->offsets_retention_check_interval_ms);
}

bool group_has_coordinator(const struct group *group)
{
    const struct cluster *cluster = group->groups->cluster;

    return cluster->is_trivial ||
           cluster_coordinator(cluster, GROUP_COORDINATOR, group->id) != NO_NODE;
}

bool groups_can_write(const struct groups *groups, struct bytes id)
{
    const struct cluster *cluster = groups->cluster;
    const struct partition *partition =
        cluster->is_trivial ? NULL : cluster_coordinator_partition(cluster, GROUP_COORDINATOR, id);

    return partition == NULL || !partition_is_under_min_in_sync(partition);
}

void group_set_type(struct group *group, const struct group_type *type)
{
    group->type->free(group, KAFKA_REBALANCE_IN_PROGRESS);
    assert(group->members == NULL && group->instances == NULL);
    group->type = type;
    group->body = type->new_body(group);
}

void group_clear_type(struct group *group, const struct group_type *type)
{
    if (group != NULL && group->type == type)
        group_set_type(group, group->groups->plain_type);
}

bool groups_admit_group(struct groups *groups)
{
    return env_admits(groups->env, SETTING_ID_max_groups, HASH_CNT(by_id, groups->by_id) + 1);
}

bool groups_admit_member(struct groups *groups)
{
    return env_admits(groups->env, SETTING_ID_max_group_members, groups->member_count + 1);
}

bool groups_admit_metadata(struct groups *groups, int64_t extra_bytes)
{
    return extra_bytes <= 0 || env_admits(groups->env, SETTING_ID_max_group_metadata_bytes,
                                          groups->metadata_bytes + extra_bytes);
}
