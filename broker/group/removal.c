#include "broker/group/removal.h"

#include "broker/base/time_skips.h"
#include "broker/group/offsets/offsets.h"

void group_free(struct group *group)
{
    GROUP_EMIT(group, EVENT_GROUP_FREED);
    group->type->free(group, KAFKA_NOT_COORDINATOR);
    offsets_forget_group(group);
    HASH_DELETE(by_id, group->groups->by_id, group);
    bytes_free(group->id);
    free(group);
}

bool group_delete(struct group *group)
{
    offsets_stage_group_removal(group);
    group->type->stage_removal(group);
    store_stage_id_removal(group->groups->env->store, GROUP_ID, group->id);
    if (!store_commit(group->groups->env->store))
        return false;
    group_free(group);
    return true;
}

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

    FOR_EACH_OFFSET (stored, &topic->committed) {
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
            if (!group->type->subscribes_to(group, topic->name))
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

void groups_remove_expired(struct groups *groups)
{
    struct group *group, *next;

    HASH_ITER (by_id, groups->by_id, group, next)
        expire_group(group);
    groups_watch_expiry(groups);
}
