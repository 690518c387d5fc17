#include "broker/cluster/upkeep.h"

#include <inttypes.h>
#include <stdlib.h>

#include "broker/cluster/compaction.h"
#include "broker/cluster/replicas.h"

constexpr int LEAST_CLEANER_BACKOFF_MS = 10;

/* Where the log should start: whole segments go, oldest first, and none that is not yet visible. */
static int64_t retained_start(const struct contents *contents)
{
    const struct partition *partition = contents->partition;
    const struct topic_config *config = &partition->topic->config;
    int64_t start = partition->log_start_offset;
    int64_t size = log_size_bytes(contents->log);
    for (size_t i = 0; i < log_segment_count(contents->log); i++) {
        struct log_segment_info segment = log_segment(contents->log, i);
        size -= segment.size_bytes;
        bool is_old = config->retention_ms >= 0 &&
                      contents_segment_age_ms(contents, &segment) > config->retention_ms;
        bool is_surplus = config->retention_bytes >= 0 && size >= config->retention_bytes;
        if (segment.end_offset > partition->high_watermark || !(is_old || is_surplus))
            break;
        start = MAX(start, segment.end_offset);
    }
    return start;
}

static void apply_retention(struct contents *contents)
{
    struct partition *partition = contents->partition;
    const struct env *env = partition->topic->cluster->env;
    if (!(partition->topic->config.cleanup_policy & CLEANUP_DELETE))
        return;
    int64_t first = partition->log_start_offset;
    int64_t start = retained_start(contents);
    /* On a full disk, the next check tries again. */
    if (start == first || partition_delete_before(partition, start) != 0)
        return;
    char *name = xasprintf("%s-%d", partition->topic->name.data, partition->index);
    log_info(env->logger, "retention deleted offsets %" PRId64 " to %" PRId64 " of %s", first,
             start - 1, name);
    skip_report_add(env, "retention", NULL_BYTES, bytes_of(name));
    free(name);
}

static void check_retention(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, retention_timer);
    struct contents *contents;
    /* Opening a partition is what makes it forget idle producers. */
    DL_FOREACH (cluster->contents, contents)
        apply_retention(partition_open(contents->partition));
    upkeep_arm(cluster);
}

static bool is_overdue(const struct contents *contents, const struct log_segment_info *segment)
{
    int64_t since = segment->first_timestamp >= 0 ? segment->first_timestamp : segment->created_ms;
    int64_t date =
        ages_date_for(&contents->ages, contents_env(contents)->clock, segment->base_offset);
    return date - since > contents->partition->topic->config.max_compaction_lag_ms;
}

/* Only sealed segments are compacted, and a quiet partition would never seal its last one. */
static void seal_if_stale(struct contents *contents)
{
    size_t count = log_segment_count(contents->log);
    if (count == 0)
        return;
    struct log_segment_info last = log_segment(contents->log, count - 1);
    if (ages_note(&contents->ages, contents_env(contents)->clock, last.end_offset) ||
        is_overdue(contents, &last))
        log_roll(contents->log);
}

/* Where a pass of compaction should end, or 0 if none is due. */
static int64_t plan_pass(const struct contents *contents)
{
    const struct partition *partition = contents->partition;
    const struct topic_config *config = &partition->topic->config;
    const struct clock *clock = contents_env(contents)->clock;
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

static void compact_if_due(struct contents *contents)
{
    if (!(contents->partition->topic->config.cleanup_policy & CLEANUP_COMPACT) ||
        contents->compaction != NULL || !contents_env(contents)->settings->log_cleaner_enable)
        return;
    seal_if_stale(contents);
    int64_t end = plan_pass(contents);
    if (end > 0)
        compaction_start(partition_open(contents->partition), end);
}

static void check_compaction(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, cleaner_timer);
    struct contents *contents;
    DL_FOREACH (cluster->contents, contents)
        compact_if_due(contents);
    upkeep_arm(cluster);
}

void cluster_end_skip(struct cluster *cluster, bool aged_records)
{
    if (aged_records) {
        check_retention(&cluster->retention_timer);
        check_compaction(&cluster->cleaner_timer);
    }
}

void upkeep_arm(struct cluster *cluster)
{
    const struct env *env = cluster->env;
    cluster->retention_timer.fire = check_retention;
    cluster->cleaner_timer.fire = check_compaction;
    if (cluster->contents != NULL && !timer_is_running(&cluster->retention_timer))
        timer_start(env->clock, &cluster->retention_timer, REAL_TIME,
                    env->settings->log_retention_check_interval_ms);
    if (cluster->contents != NULL && !timer_is_running(&cluster->cleaner_timer))
        timer_start(env->clock, &cluster->cleaner_timer, REAL_TIME,
                    MAX(env->settings->log_cleaner_backoff_ms, LEAST_CLEANER_BACKOFF_MS));
}

void upkeep_stop(struct cluster *cluster)
{
    timer_stop(cluster->env->clock, &cluster->retention_timer);
    timer_stop(cluster->env->clock, &cluster->cleaner_timer);
}
