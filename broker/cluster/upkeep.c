#include "broker/cluster/upkeep.h"

#include <inttypes.h>
#include <stdlib.h>

#include "broker/cluster/cleaner.h"
#include "broker/cluster/contents.h"

enum {
    LEAST_CLEANER_BACKOFF_MS = 10
};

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
    if (cluster->contents != NULL)
        timer_start(cluster->env->clock, timer, REAL_TIME,
                    cluster->env->settings->log_retention_check_interval_ms);
}

static void check_compaction(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, cleaner_timer);
    struct contents *contents;
    DL_FOREACH (cluster->contents, contents)
        cleaner_consider(contents);
    if (cluster->contents != NULL)
        timer_start(cluster->env->clock, timer, REAL_TIME,
                    MAX(cluster->env->settings->log_cleaner_backoff_ms, LEAST_CLEANER_BACKOFF_MS));
}

void cluster_end_skip(struct cluster *cluster, bool aged_records)
{
    if (aged_records) {
        check_retention(&cluster->retention_timer);
        check_compaction(&cluster->cleaner_timer);
    }
}

void upkeep_start(struct cluster *cluster)
{
    const struct env *env = cluster->env;
    cluster->retention_timer.fire = check_retention;
    cluster->cleaner_timer.fire = check_compaction;
    timer_start(env->clock, &cluster->retention_timer, REAL_TIME,
                env->settings->log_retention_check_interval_ms);
    timer_start(env->clock, &cluster->cleaner_timer, REAL_TIME,
                env->settings->log_cleaner_backoff_ms);
}

void upkeep_stop(struct cluster *cluster)
{
    timer_stop(cluster->env->clock, &cluster->retention_timer);
    timer_stop(cluster->env->clock, &cluster->cleaner_timer);
}
