/* Removes offsets that have gone unused for too long, and then the empty groups that have none. */
#include "broker/group/offsets/offsets.h"

static bool has_expired(const struct env *env, const struct stored_offset *stored,
                        int64_t age_from_ms)
{
    int64_t expire_ms = stored_offset_record(stored).expire_ms;

    if (age_from_ms == OFFSETS_AGE_FROM_COMMIT)
        age_from_ms = stored->commit_ms;
    if (expire_ms == -1)
        expire_ms = age_from_ms + (int64_t)env->settings->offsets_retention_minutes * 60000;
    return env->clock->now_ms >= expire_ms;
}

/* This can free the topic. What a full disk keeps goes at the next check. */
static void expire_topic(struct topic_offsets *topic, int64_t age_from_ms)
{
    struct group *group = topic->group;
    const struct env *env = group->groups->env;
    int count = 0;

    FOR_EACH_OFFSET(stored, &topic->committed)
    {
        if (has_expired(env, stored, age_from_ms) &&
            !offsets_are_pending(topic, stored->partition)) {
            offsets_stage_removal(topic, stored->partition);
            count++;
        }
    }
    if (count == 0)
        return;
    struct bytes name = bytes_dup(topic->name);
    if (store_commit(env->store)) {
        log_info(env->logger, "group %.*s: offsets expired for %d %s of %.*s",
                 BYTES_ARGS(group->id), count, count == 1 ? "partition" : "partitions",
                 BYTES_ARGS(name));
        skip_report_add(group->groups->env, "offset_expiry", group->id, name);
    }
    bytes_free(name);
}

static void expire_group(struct group *group)
{
    struct groups *groups = group->groups;
    const struct group_summary summary = group_summarize(group);
    struct topic_offsets *topic, *next;

    if (summary.offsets_age_from_ms != OFFSETS_DO_NOT_AGE) {
        HASH_ITER (by_name, group->offsets, topic, next) {
            if (!group->ops->subscribes_to(group, topic->name))
                expire_topic(topic, summary.offsets_age_from_ms);
        }
    }
    if (!summary.is_empty || group->offsets != NULL)
        return;
    struct bytes id = bytes_dup(group->id);
    if (group_delete(group))
        skip_report_add(groups->env, "group_expiry", id, NULL_BYTES);
    bytes_free(id);
}

static void on_check_due(struct timer *timer)
{
    struct groups *groups = CONTAINER_OF(timer, struct offset_store, expiry_timer)->groups;
    struct group *group, *next;

    HASH_ITER (by_id, groups->by_id, group, next)
        expire_group(group);
    offsets_watch_expiry(groups);
}

void offsets_watch_expiry(struct groups *groups)
{
    struct timer *timer = &groups->offset_store->expiry_timer;
    int64_t skip_left_ms = groups->env->clock->skip_left_ms;

    if (groups->by_id == NULL || timer_is_running(timer))
        return;
    /* One check at the end of a skip finds all that a thousand within it would. */
    timer->fire = on_check_due;
    timer_start(groups->env->clock, timer, STATE_TIME,
                skip_left_ms > 0 ? skip_left_ms
                                 : groups->env->settings->offsets_retention_check_interval_ms);
}
