#include "broker/api/broker.h"

#include "broker/api/faults.h"
#include "broker/api/records/fetches.h"
#include "broker/api/request_log.h"
#include "broker/api/sessions.h"
#include "broker/base/configs.h"
#include "broker/base/findings.h"
#include "broker/cluster/cluster.h"
#include "broker/cluster/upkeep.h"
#include "broker/group/coordinator.h"
#include "broker/group/former_members.h"
#include "broker/group/history/listener.h"
#include "broker/group/lag.h"
#include "broker/txn/lifecycle.h"
#include "storage/data_dir.h"

static void warn(void *logger, const char *line)
{
    log_warning(logger, "%s", line);
}

static bool open_data_dir(struct broker *broker, struct problem *problem)
{
    const struct broker_host *host = &broker->host;
    const struct data_dir_options options = {
        .path = host->settings->data_dir,
        .disk = host->disk,
        .executor = host->executor,
        .fsync = host->settings->fsync,
        .compaction_bytes = host->settings->journal_compaction_min_bytes,
        .warn = warn,
        .context = host->logger,
    };

    broker->data_dir = data_dir_open(&options, problem);
    return broker->data_dir != NULL;
}

/* A directory that is not new has a cluster id of its own. */
static bool load_state(struct broker *broker, struct uuid cluster_id, struct problem *problem)
{
    struct env *env = &broker->env;

    env->store = store_new(broker->data_dir != NULL ? data_dir_journal(broker->data_dir) : NULL);
    env->configs = configs_new(broker->host.settings, env->store);
    env->settings = configs_settings(env->configs);
    broker->time_skips = time_skips_new(env);
    broker->cluster = cluster_new(env, broker->data_dir, broker->host.executor);
    broker->cluster->id = cluster_id;
    broker->groups = groups_new(env, broker->cluster);
    broker->historian = historian_new(broker->groups);
    broker->lag_tracker = lag_tracker_new(broker->groups);
    broker->txns = txns_new(env, broker->cluster, broker->groups);
    if (!store_recover(env->store, problem))
        return false;
    time_skips_start(broker->time_skips);
    if (!cluster_start(broker->cluster, problem))
        return false;
    groups_start(broker->groups);
    txns_start(broker->txns);
    broker->fetches = fetches_new(broker->cluster);
    return true;
}

static void unload_state(struct broker *broker)
{
    faults_clear(broker->faults);
    if (broker->env.store == NULL)
        return;
    fetches_free(broker->fetches);
    broker->fetches = NULL;
    txns_free(broker->txns);
    groups_free(broker->groups);
    free(broker->historian);
    free(broker->lag_tracker);
    cluster_free(broker->cluster);
    time_skips_free(broker->time_skips);
    configs_free(broker->env.configs);
    broker->env.settings = broker->host.settings;
    store_free(broker->env.store);
    broker->env.store = NULL;
}

struct broker *broker_open(const struct broker_host *host, struct problem *problem)
{
    struct broker *broker = xcalloc(1, sizeof *broker);

    broker->host = *host;
    broker->env = (struct env){.settings = host->settings,
                               .clock = host->clock,
                               .logger = host->logger,
                               .random = host->random,
                               .next_warnings_ms = broker->next_warnings_ms};
    broker->env.findings = findings_new(host->clock);
    broker->apis = api_table_new();
    broker->faults = xcalloc(1, sizeof *broker->faults);
    broker->request_log = xcalloc(1, sizeof *broker->request_log);
    broker->request_log->env = &broker->env;
    broker_clear_findings_and_log(broker);
    broker->sessions = sessions_new(broker);
    if ((host->settings->memory || open_data_dir(broker, problem)) &&
        load_state(broker, (struct uuid){{0}}, problem))
        return broker;
    broker_close(broker);
    return NULL;
}

void broker_end_turn(struct broker *broker)
{
    bool is_busy;

    clock_fire_due(broker->env.clock);
    do {
        is_busy = store_flush(broker->env.store);
        is_busy |= cluster_flush(broker->cluster);
        is_busy |= fetches_flush(broker->fetches);
        is_busy |= sessions_resume(broker->sessions);
    } while (is_busy);
}

bool broker_skip(struct broker *broker, int64_t ms, bool ages_records, struct skip_report *report)
{
    *report = (struct skip_report){broker->env.clock->now_ms};
    if (!time_skips_record(broker->time_skips, ms, ages_records))
        return false;
    broker->env.skip_report = report;
    time_skips_catch_up(broker->time_skips);
    cluster_end_skip(broker->cluster, ages_records);
    groups_end_skip(broker->groups, ms);
    broker->env.skip_report = NULL;
    return true;
}

void broker_clear_findings_and_log(struct broker *broker)
{
    request_log_stop(broker->request_log);
    if (broker->env.settings->trace)
        request_log_start(broker->request_log, &(struct request_filter){0});
    /* The verdict on a strict run covers all of it. */
    if (!broker->env.settings->strict) {
        findings_free(broker->env.findings);
        broker->env.findings = findings_new(broker->env.clock);
    }
}

bool broker_reset(struct broker *broker, struct problem *problem)
{
    struct uuid cluster_id = broker->cluster->id;

    sessions_drop(broker->sessions, EVERY_NODE);
    sessions_resume(broker->sessions);
    former_members_add_all(&broker->former_members, broker->groups);
    unload_state(broker);
    broker_clear_findings_and_log(broker);
    for (size_t i = 0; i < broker->apis->count; i++)
        broker->apis->rows[i].counts = (struct api_counts){0};
    return (broker->data_dir == NULL || data_dir_empty(broker->data_dir, problem)) &&
           load_state(broker, cluster_id, problem);
}

void broker_close(struct broker *broker)
{
    unload_state(broker);
    former_members_free(&broker->former_members);
    sessions_free(broker->sessions);
    data_dir_close(broker->data_dir);
    findings_free(broker->env.findings);
    request_log_stop(broker->request_log);
    free(broker->request_log);
    free(broker->faults);
    free(broker->apis);
    free(broker);
}
