#include "broker/cluster/waiters.h"

#include <assert.h>

void write_waiter_cancel(struct write_waiter *waiter)
{
    if (waiter->list == NULL)
        return;
    DL_DELETE(*waiter->list, waiter);
    waiter->list = NULL;
}

bool partition_has_settled(const struct partition *partition, int64_t end_offset, bool on_replicas)
{
    return end_offset <= (on_replicas ? partition->high_watermark : partition->durable_offset);
}

/* Keeps the list in offset order. Only a retried batch belongs anywhere but at the end. */
static void insert_waiter(struct write_waiter **list, struct write_waiter *waiter)
{
    struct write_waiter *before = *list != NULL ? (*list)->prev : NULL;
    while (before != NULL && before->end_offset > waiter->end_offset)
        before = before != *list ? before->prev : NULL;
    DL_APPEND_ELEM(*list, before, waiter);
    waiter->list = list;
}

void partition_await(struct partition *partition, struct write_waiter *waiter, int64_t end_offset,
                     bool on_replicas)
{
    assert(waiter->list == NULL);
    waiter->end_offset = end_offset;
    insert_waiter(on_replicas ? &partition->awaiting_replicas : &partition->awaiting_sync, waiter);
    if (partition_has_settled(partition, end_offset, on_replicas))
        partition_note_change(partition);
}

void partition_watch(struct partition *partition, struct partition_watcher *watcher)
{
    if (watcher->partition != NULL)
        return;
    watcher->partition = partition;
    DL_APPEND(partition->watchers, watcher);
}

void partition_unwatch(struct partition_watcher *watcher)
{
    if (watcher->partition == NULL)
        return;
    DL_DELETE(watcher->partition->watchers, watcher);
    watcher->partition = NULL;
}

void partition_note_change(struct partition *partition)
{
    bool is_awaited = partition->watchers != NULL || partition->awaiting_replicas != NULL ||
                      partition->awaiting_sync != NULL;
    if (partition->has_changed || !is_awaited)
        return;
    partition->has_changed = true;
    DL_APPEND2(partition->topic->cluster->changed_partitions, partition, prev_changed,
               next_changed);
}

static void forget_change(struct partition *partition)
{
    partition->has_changed = false;
    DL_DELETE2(partition->topic->cluster->changed_partitions, partition, prev_changed,
               next_changed);
}

static void fail_waiters_past(struct cluster *cluster, struct write_waiter **list, int64_t offset,
                              enum kafka_error error)
{
    struct write_waiter *waiter, *next;
    DL_FOREACH_SAFE (*list, waiter, next) {
        if (waiter->end_offset <= offset)
            continue;
        write_waiter_cancel(waiter);
        waiter->error = error;
        waiter->list = &cluster->failed_writes;
        DL_APPEND(cluster->failed_writes, waiter);
    }
}

void partition_fail_waiters(struct partition *partition, enum kafka_error error)
{
    struct cluster *cluster = partition->topic->cluster;
    fail_waiters_past(cluster, &partition->awaiting_replicas, partition->high_watermark, error);
    fail_waiters_past(cluster, &partition->awaiting_sync, partition->log_end_offset, error);
}

static void alert_watchers(struct partition *partition)
{
    while (partition->watchers != NULL) {
        struct partition_watcher *watcher = partition->watchers;
        partition_unwatch(watcher);
        watcher->changed(watcher);
    }
}

void partition_dismiss_waiters(struct partition *partition)
{
    struct cluster *cluster = partition->topic->cluster;
    fail_waiters_past(cluster, &partition->awaiting_replicas, -1, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    fail_waiters_past(cluster, &partition->awaiting_sync, -1, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    alert_watchers(partition);
    if (partition->has_changed)
        forget_change(partition);
}

static void wake_up_to(struct write_waiter **list, int64_t offset, enum kafka_error error)
{
    while (*list != NULL && (*list)->end_offset <= offset) {
        struct write_waiter *waiter = *list;
        write_waiter_cancel(waiter);
        waiter->wake(waiter, error);
    }
}

static void wake_partition(struct partition *partition)
{
    alert_watchers(partition);
    wake_up_to(&partition->awaiting_sync, partition->durable_offset, KAFKA_NONE);
    wake_up_to(&partition->awaiting_replicas, partition->high_watermark, KAFKA_NONE);
}

bool waiters_wake(struct cluster *cluster)
{
    bool woke = cluster->changed_partitions != NULL || cluster->failed_writes != NULL;
    while (cluster->changed_partitions != NULL) {
        struct partition *partition = cluster->changed_partitions;
        forget_change(partition);
        wake_partition(partition);
    }
    while (cluster->failed_writes != NULL) {
        struct write_waiter *waiter = cluster->failed_writes;
        write_waiter_cancel(waiter);
        waiter->wake(waiter, waiter->error);
    }
    return woke;
}
