#include "broker/group/offsets/commit.h"

#include "broker/group/member.h"

/* Older versions know neither GROUP_ID_NOT_FOUND nor STALE_MEMBER_EPOCH. */
static enum kafka_error in_terms_of(const struct committer *committer, enum kafka_error error)
{
    bool is_old = committer->version < (committer->is_transactional ? 6 : 9);
    bool is_new_error = error == KAFKA_GROUP_ID_NOT_FOUND ||
                        (error == KAFKA_STALE_MEMBER_EPOCH && committer->is_transactional);

    return is_old && is_new_error ? KAFKA_ILLEGAL_GENERATION : error;
}

static bool has_too_much_metadata(const struct groups *groups,
                                  const struct offset_to_commit *offset)
{
    size_t limit = (size_t)groups->env->settings->offset_metadata_max_bytes;
    return offset->metadata.size > limit && bytes_java_length(offset->metadata) > limit;
}

static enum kafka_error check_committer(struct group *group, const struct commit *commit,
                                        struct member **member)
{
    const struct offset_rules *rules = group->type->offset_rules;

    if (rules == NULL)
        return KAFKA_GROUP_ID_NOT_FOUND;
    enum kafka_error error = rules->check_commit(group, &commit->committer, member);
    if (*member == NULL || rules->check_partition_commit == NULL)
        return error;
    FOR_EACH (offset, commit->offsets) {
        if (error == KAFKA_NONE && !has_too_much_metadata(group->groups, offset))
            error = rules->check_partition_commit(*member, &commit->committer, offset->partition);
    }
    return error;
}

/* What the offsets staged so far will add. */
struct growth {
    int64_t offsets;
    int64_t metadata_bytes;
};

/* A group at the limits can still replace what it has. */
static bool admit(struct groups *groups, const struct offset_to_commit *offset,
                  const struct stored_offset *replaced, struct growth *growth)
{
    size_t old_size = replaced != NULL ? stored_offset_record(replaced).metadata.size : 0;

    if (replaced == NULL && !env_admits(groups->env, SETTING_ID_max_committed_offsets,
                                        groups->offset_store->count + ++growth->offsets))
        return false;
    if (offset->metadata.size <= old_size)
        return true;
    growth->metadata_bytes += (int64_t)(offset->metadata.size - old_size);
    return groups_admit_metadata(groups, growth->metadata_bytes);
}

static int64_t expiry_of(const struct commit *commit, int64_t now_ms)
{
    if (commit->committer.is_transactional || commit->retention_ms == DEFAULT_RETENTION)
        return -1;
    /* A sum that overflows lies in the past, as it does in Kafka. */
    return MAX((int64_t)((uint64_t)now_ms + (uint64_t)commit->retention_ms), 0);
}

static enum kafka_error stage_offset(struct groups *groups, const struct group *group,
                                     const struct commit *commit, struct offset_to_commit *offset,
                                     struct growth *growth)
{
    const struct partition *partition = offset->partition;
    bool is_pending = commit->committer.is_transactional;
    int64_t now_ms = groups->env->clock->now_ms;
    const struct stored_offset *previous =
        offsets_find(offsets_find_topic(group, partition->topic->name), partition->index);

    if (has_too_much_metadata(groups, offset))
        return KAFKA_OFFSET_METADATA_TOO_LARGE;
    if (!admit(groups, offset, is_pending ? NULL : previous, growth))
        return KAFKA_POLICY_VIOLATION;
    offset->previous = previous != NULL ? previous->offset : -1;
    /* A consumer that was behind at a reset has yet to hear that it moved. */
    if (offset->offset >= 0)
        offset->offset = MAX(offset->offset, partition->cleared_offset);

    const struct offset_record record = {
        .offset = offset->offset,
        .leader_epoch = offset->leader_epoch,
        .metadata = offset->metadata,
        .commit_ms = now_ms,
        .sequence = ++groups->offset_store->sequence,
        .expire_ms = expiry_of(commit, now_ms),
    };
    offsets_stage(groups->env->store, commit->group_id,
                  is_pending ? commit->producer_id : NO_PRODUCER, partition->topic->name,
                  partition->index, &record);
    return KAFKA_NONE;
}

/* Gives the error that fails the whole request, or sets each partition's own. */
static enum kafka_error try_commit(struct groups *groups, const struct commit *commit)
{
    struct group *group = groups_find(groups, commit->group_id);
    struct member *member = NULL;
    struct growth growth = {0};
    enum kafka_error error = KAFKA_NONE;

    if (group != NULL)
        error = check_committer(group, commit, &member);
    else if (commit->committer.generation >= 0)
        error = KAFKA_GROUP_ID_NOT_FOUND;
    else if (!groups_admit_group(groups))
        error = KAFKA_POLICY_VIOLATION;
    if (error != KAFKA_NONE)
        return error;
    if (!groups_can_write(groups, commit->group_id))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;

    FOR_EACH (offset, commit->offsets)
        *offset->error_code = stage_offset(groups, group, commit, offset, &growth);
    if (!store_commit(groups->env->store))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    if (member != NULL)
        GROUP_EMIT(group, EVENT_MEMBER_COMMITTED, .member = member, .offsets = commit->offsets);
    /* As in Kafka, the group comes to be even if each of its offsets was refused. */
    if (group == NULL)
        groups_require(groups, commit->group_id);
    return KAFKA_NONE;
}

void offsets_commit(struct groups *groups, const struct commit *commit)
{
    enum kafka_error error = in_terms_of(&commit->committer, try_commit(groups, commit));

    if (error == KAFKA_NONE)
        return;
    FOR_EACH (offset, commit->offsets)
        *offset->error_code = error;
}
