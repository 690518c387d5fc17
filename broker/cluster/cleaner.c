#include "broker/cluster/cleaner.h"

#include <errno.h>

#include "broker/cluster/compaction.h"
#include "broker/cluster/replicas.h"

static const struct env *env_of(const struct contents *contents)
{
    return contents->partition->topic->cluster->env;
}

static bool is_overdue(const struct contents *contents, const struct log_segment_info *segment)
{
    int64_t since = segment->first_timestamp >= 0 ? segment->first_timestamp : segment->created_ms;
    int64_t date = ages_date_for(&contents->ages, env_of(contents)->clock, segment->base_offset);
    return date - since > contents->partition->topic->config.max_compaction_lag_ms;
}

/* Only sealed segments are compacted, and a quiet partition would never seal its last one. */
static void seal_if_stale(struct contents *contents)
{
    size_t count = log_segment_count(contents->log);
    if (count == 0)
        return;
    struct log_segment_info last = log_segment(contents->log, count - 1);
    if (ages_note(&contents->ages, env_of(contents)->clock, last.end_offset) ||
        is_overdue(contents, &last))
        log_roll(contents->log);
}

/* Where a pass should end, or 0 if none is due. */
static int64_t plan_pass(const struct contents *contents)
{
    const struct partition *partition = contents->partition;
    const struct topic_config *config = &partition->topic->config;
    const struct clock *clock = env_of(contents)->clock;
    int64_t stable = partition_last_stable_offset(partition);
    int64_t copied = partition_lowest_replica_end(partition);
    bool is_urgent = contents->tombstones_due_ms > 0 &&
                     contents->tombstones_due_ms <= clock->wall_ms + clock->retention_skipped_ms;
    int64_t end = 0, all_bytes = 0, new_bytes = 0;
    for (size_t i = 0; i < log_segment_count(contents->log); i++) {
        struct log_segment_info segment = log_segment(contents->log, i);
        bool is_new = segment.end_offset > contents->compacted_offset;
        bool is_young = config->min_compaction_lag_ms > 0 &&
                        contents_segment_age_ms(contents, &segment) < config->min_compaction_lag_ms;
        if (!segment.sealed || segment.end_offset > MIN(stable, copied) || (is_new && is_young))
            break;
        end = segment.end_offset;
        all_bytes += segment.size_bytes;
        new_bytes += is_new ? segment.size_bytes : 0;
        is_urgent |= is_new && is_overdue(contents, &segment);
    }
    bool is_dirty = (double)new_bytes > (double)all_bytes * config->min_cleanable_dirty_ratio;
    return is_urgent || is_dirty ? end : 0;
}

static void finish_pass(struct log_rewrite *rewrite, int error)
{
    struct compaction *pass = CONTAINER_OF(rewrite, struct compaction, rewrite);
    struct contents *contents = pass->contents;
    if (contents != NULL) {
        contents->compaction = NULL;
        if (error == 0) {
            int64_t reached = MIN(pass->surveyed_offset, rewrite->end_offset);
            contents->compacted_offset = MAX(contents->compacted_offset, reached);
            contents->tombstones_due_ms = pass->tombstones_due_ms;
            aborted_drop_before(&contents->producers.aborted, contents->compacted_offset);
        } else if (error != -ECANCELED) {
            log_warning(env_of(contents)->logger, "cannot compact %s-%d: %s",
                        contents->partition->topic->name.data, contents->partition->index,
                        strerror(-error));
        }
    }
    compaction_free(pass);
}

void cleaner_consider(struct contents *contents)
{
    if (!(contents->partition->topic->config.cleanup_policy & CLEANUP_COMPACT) ||
        contents->compaction != NULL || !env_of(contents)->settings->log_cleaner_enable)
        return;
    seal_if_stale(contents);
    int64_t end = plan_pass(contents);
    if (end == 0)
        return;

    struct compaction *pass = compaction_new(partition_open(contents->partition), end);
    pass->rewrite.done = finish_pass;
    if (log_rewrite(contents->log, &pass->rewrite))
        contents->compaction = pass;
    else
        compaction_free(pass);
}

void cleaner_abandon(struct contents *contents)
{
    if (contents->compaction != NULL)
        contents->compaction->contents = NULL;
}
