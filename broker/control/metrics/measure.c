#include "broker/control/metrics/measure.h"

#include "broker/api/sessions.h"
#include "broker/api/table.h"
#include "broker/base/findings.h"
#include "broker/group/history/listener.h"
#include "broker/group/lag.h"
#include "broker/net/workers.h"
#include "broker/txn/txns.h"
#include "storage/data_dir.h"

static void add_labelled(struct samples *samples, enum family family, const struct labels *earlier,
                         const char *name, const char *label, int64_t value)
{
    samples_add(samples, family, samples_label(samples, earlier, name, bytes_of(label)),
                (double)value);
}

static void measure_rebalances(struct samples *samples, const struct group *group,
                               const struct labels *labels)
{
    const struct rebalance_totals totals = history_totals(group);

    if (totals.latest_ms == 0)
        return;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (totals.by_cause[cause] > 0)
            add_labelled(samples, METRIC_GROUP_REBALANCES, labels, "cause",
                         rebalance_cause_name(cause), totals.by_cause[cause]);
    samples_add(samples, METRIC_GROUP_FAILED, labels, (double)totals.interrupted);
    samples_add_summary(samples, METRIC_GROUP_DURATION, labels, (double)totals.duration_ms / 1000,
                        (double)totals.finished);
    samples_add(samples, METRIC_GROUP_AGE, labels,
                (double)(group->groups->env->clock->now_ms - totals.latest_ms) / 1000);
}

static void measure_holdings(struct samples *samples, const struct group *group,
                             const struct labels *labels, int64_t assigned_count)
{
    const struct rebalance_totals totals = history_totals(group);

    if (assigned_count < 0)
        return;
    samples_add(samples, METRIC_GROUP_ASSIGNED, labels, (double)assigned_count);
    samples_add(samples, METRIC_GROUP_MOVED, labels, (double)totals.partitions_moved);
    samples_add(samples, METRIC_GROUP_LOST, labels, totals.member_seconds_lost);
}

/* As kafka_exporter has them: in offsets, markers and all, and -1 with no commit. */
static void measure_offsets(struct samples *samples, struct group_partition_array list,
                            const struct labels *group_labels)
{
    for (int32_t at = 0; at < list.count;) {
        const struct topic *topic = list.items[at].partition->topic;
        const struct labels *labels = samples_label(samples, group_labels, "topic", topic->name);
        double committed_sum = 0, lag_sum = 0;
        for (; at < list.count && list.items[at].partition->topic == topic; at++) {
            const struct group_partition *each = &list.items[at];
            bool has_commit = each->committed >= 0;
            double lag =
                has_commit ? (double)(each->partition->high_watermark - each->committed) : 0;
            samples_add_partition(samples, METRIC_COMMITTED, labels, each->partition->index,
                                  (double)each->committed);
            samples_add_partition(samples, METRIC_LAG, labels, each->partition->index,
                                  has_commit ? lag : -1);
            committed_sum += (double)MAX(each->committed, 0);
            lag_sum += lag;
        }
        samples_add(samples, METRIC_COMMITTED_SUM, labels, committed_sum);
        samples_add(samples, METRIC_LAG_SUM, labels, lag_sum);
    }
}

void measure_group(struct samples *samples, const struct group *group)
{
    const struct group_summary summary = group_summarize(group);
    const struct labels *labels = samples_label(samples, NULL, "consumergroup", group->id);
    struct arena arena = {0};
    const struct group_lag lag = group_measure_lag(group, &arena);

    add_labelled(samples, METRIC_GROUP_STATE,
                 samples_label(samples, labels, "type", bytes_of(group->type->name)), "state",
                 summary.state, 1);
    samples_add(samples, METRIC_GROUP_GENERATION, labels, summary.generation);
    samples_add(samples, METRIC_GROUP_MEMBERS, labels, group_member_count(group));
    measure_rebalances(samples, group, labels);
    measure_holdings(samples, group, labels, lag.assigned_count);
    samples_add(samples, METRIC_GROUP_UNREAD, labels, (double)lag.total);
    measure_offsets(samples, lag.partitions, labels);
    arena_free(&arena);
}

void measure_topic(struct samples *samples, const struct topic *topic,
                   struct partition_health *health)
{
    const struct labels *labels = samples_label(samples, NULL, "topic", topic->name);

    samples_add(samples, METRIC_PARTITIONS, labels, topic->partition_count);
    FOR_EACH_PARTITION (each, topic) {
        int32_t index = each->index;
        bool is_under_replicated = each->in_sync.count < each->replicas.count;
        samples_add_partition(samples, METRIC_END_OFFSET, labels, index,
                              (double)each->high_watermark);
        samples_add_partition(samples, METRIC_START_OFFSET, labels, index,
                              (double)each->log_start_offset);
        samples_add_partition(samples, METRIC_LEADER, labels, index, each->leader);
        samples_add_partition(samples, METRIC_PREFERRED, labels, index,
                              each->leader == each->replicas.items[0]);
        samples_add_partition(samples, METRIC_REPLICAS, labels, index, each->replicas.count);
        samples_add_partition(samples, METRIC_IN_SYNC, labels, index, each->in_sync.count);
        samples_add_partition(samples, METRIC_IS_UNDER_REPLICATED, labels, index,
                              is_under_replicated);
        health->under_replicated += is_under_replicated;
        health->offline += each->leader == NO_NODE;
    }
}

static void measure_api(struct samples *samples, const struct served_api *served)
{
    const struct api_counts *counts = &served->counts;
    const struct labels *labels =
        samples_label(samples, NULL, "api", bytes_of(served->api->spec->name));

    samples_add(samples, METRIC_REQUESTS, labels, (double)counts->requests);
    if (counts->requests > 0)
        samples_add_histogram(samples, METRIC_REQUEST_DURATION, labels, &counts->latencies);
    for (int i = 0; i < MOST_COUNTED_ERRORS && counts->errors[i].replies > 0; i++) {
        const char *name = kafka_error_name(counts->errors[i].code);
        add_labelled(samples, METRIC_GROUP_ERRORS, labels, "error",
                     name != NULL ? name
                                  : arena_printf(samples->arena, "%d", counts->errors[i].code).data,
                     (int64_t)counts->errors[i].replies);
    }
}

static void measure_transactions(struct samples *samples, const struct txn_counts *counts)
{
    samples_add(samples, METRIC_OPEN_TRANSACTIONS, NULL, (double)counts->open);
    add_labelled(samples, METRIC_TRANSACTIONS, NULL, "outcome", "committed", counts->committed);
    add_labelled(samples, METRIC_TRANSACTIONS, NULL, "outcome", "aborted",
                 counts->aborted - counts->timed_out);
    add_labelled(samples, METRIC_TRANSACTIONS, NULL, "outcome", "timed_out", counts->timed_out);
}

static void measure_files(struct samples *samples, const char *files, struct latencies syncs,
                          uint64_t compactions)
{
    const struct labels *labels = samples_label(samples, NULL, "files", bytes_of(files));

    samples_add_histogram(samples, METRIC_SYNC_DURATION, labels, &syncs);
    samples_add(samples, METRIC_COMPACTIONS, labels, (double)compactions);
}

static void measure_storage(struct samples *samples, const struct server *server)
{
    const struct storage_counts counts = data_dir_counts(server->broker->data_dir);

    measure_files(samples, "journal", workers_run_times(server->workers, LANE_JOURNAL_SYNC),
                  counts.journal_compactions);
    measure_files(samples, "records", workers_run_times(server->workers, LANE_LOG_SYNC),
                  counts.log_rewrites);
    samples_add(samples, METRIC_JOURNAL_SIZE, NULL, (double)counts.journal_bytes);
}

void measure_server(struct samples *samples, const struct server *server,
                    struct partition_health health)
{
    const struct broker *broker = server->broker;
    const struct findings *findings = broker->env.findings;

    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        add_labelled(samples, METRIC_REBALANCES, NULL, "cause", rebalance_cause_name(cause),
                     broker->historian->totals.by_cause[cause]);
    add_labelled(samples, METRIC_FINDINGS, NULL, "severity", "violation",
                 findings->violation_count);
    add_labelled(samples, METRIC_FINDINGS, NULL, "severity", "advice", findings->advice_count);
    for (size_t i = 0; i < broker->apis->count; i++)
        measure_api(samples, &broker->apis->rows[i]);
    samples_add(samples, METRIC_CONNECTIONS, NULL, (double)sessions_count(broker->sessions));
    samples_add(samples, METRIC_NODES, NULL, cluster_nodes_up(broker->cluster));
    samples_add(samples, METRIC_UNDER_REPLICATED, NULL, health.under_replicated);
    samples_add(samples, METRIC_OFFLINE, NULL, health.offline);
    samples_add(samples, METRIC_SHRINKS, NULL, (double)broker->cluster->in_sync_shrinks);
    measure_transactions(samples, &broker->txns->counts);
    if (broker->data_dir != NULL)
        measure_storage(samples, server);
}
