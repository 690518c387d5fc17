/* The broker's process and what it runs on: settings, clock, disk and threads. */
#include "broker/api/sessions.h"
#include "storage/data_dir.h"
#include "tests/sim/actor.h"

/* 1 January 2027. */
#define START_MS INT64_C(1798761600000)

static void write_log(struct logger *logger, enum log_level level, struct bytes line)
{
    struct sim *sim = CONTAINER_OF(logger, struct sim, logger);

    if (level == LOG_LEVEL_WARNING && memmem(line.data, line.size, "torn tail", 9) != NULL)
        sim->tallies->torn_tails++;
    sim_trace(sim, "log: %.*s", BYTES_ARGS(line));
}

static struct node_address address_of(struct network *network, const struct endpoint *reached,
                                      int32_t node_id)
{
    return (struct node_address){reached->local_host, 9091 + node_id};
}

static void node_changed(struct cluster_listener *listener, int32_t node_id, enum node_event event)
{
    struct sessions *sessions = CONTAINER_OF(listener, struct sim, node_listener)->broker->sessions;

    if (event == NODE_STOPPED)
        sessions_wind_down(sessions, node_id);
    else if (event == NODE_CRASHED)
        sessions_drop(sessions, node_id);
}

static void choose_settings(struct sim *sim)
{
    struct settings *settings = &sim->settings;

    settings_init(settings);
    settings->data_dir = "/data";
    settings->memory = sim_one_in(sim, 12);
    settings->fsync = !sim_one_in(sim, 6);
    settings->fast = sim_one_in(sim, 4);
    settings->nodes = sim_one_in(sim, 2) ? 1 : 3;
    settings->coordinator_load_ms = sim_one_in(sim, 4) ? 200 : 0;
    settings->replica_lag_time_max_ms = SESSION_MS;
    settings->offsets_topic_num_partitions = settings->transaction_state_log_num_partitions = 3;
    settings->journal_compaction_min_bytes = 2000 + sim_below(sim, 20000);
    settings->log_checkpoint_bytes = 500 + sim_below(sim, 20000);
    settings->log_cleaner_backoff_ms = 500;
    /* Skips pass the first of these, and never reach the second. */
    settings->producer_id_expiration_ms = 600'000;
    settings->offsets_retention_check_interval_ms = 86'400'000;
    settings->group_min_session_timeout_ms = SESSION_MS;
    settings->group_initial_rebalance_delay_ms = sim_one_in(sim, 4) ? 200 : 0;
    settings->group_consumer_session_timeout_ms = SESSION_MS;
    settings->group_consumer_heartbeat_interval_ms = HEARTBEAT_MS;
    settings->group_consumer_assignment_interval_ms = sim_one_in(sim, 2) ? 200 : 0;
    sim->is_compacted = sim_one_in(sim, 3);
    sim->is_trimmed = sim_one_in(sim, 2);
    settings->log_retention_check_interval_ms = 400;
    /* Then only a clean stop or a compaction takes a checkpoint. */
    if (sim_one_in(sim, 3))
        settings->log_checkpoint_bytes = INT32_MAX;
    sim_trace(sim, "%d nodes, memory=%d, fsync=%d, fast=%d, compacted=%d, trimmed=%d",
              settings->nodes, settings->memory, settings->fsync, settings->fast, sim->is_compacted,
              sim->is_trimmed);
}

/* As --topic does at every start. */
static void require_topic(struct sim *sim)
{
    struct cluster *cluster = sim->broker->cluster;
    struct topic_record_override overrides[] = {
        {BYTES("min.insync.replicas"), sim->seed % 3 == 0 ? BYTES("1") : BYTES("2")},
        {BYTES("internal.segment.bytes"), sim->seed % 5 == 0 ? BYTES("100000") : BYTES("20000")},
        {BYTES("segment.ms"), BYTES("1500")},
        {BYTES("cleanup.policy"), sim->is_compacted ? BYTES("compact,delete") : BYTES("delete")},
        {BYTES("retention.ms"),
         sim->is_trimmed ? bytes_of(sim->seed % 2 == 0 ? "300" : "3000") : BYTES("-1")},
        {BYTES("delete.retention.ms"), BYTES("1000")},
        {BYTES("min.cleanable.dirty.ratio"), BYTES("0.1")},
    };

    sim->disk.is_full &= cluster_find_topic(cluster, TOPIC) != NULL;
    if (cluster_find_topic(cluster, TOPIC) == NULL &&
        cluster_create_topic(
            cluster, TOPIC, &(struct placement){PARTITION_COUNT, sim->settings.nodes},
            (struct topic_record_override_array){overrides, COUNT_OF(overrides)}) == NULL)
        sim_fail(sim, "the topic cannot be created");
    sim->topic = cluster_find_topic(cluster, TOPIC);
}

/* A start that the disk's death interrupts gives false. */
static bool try_to_start(struct sim *sim)
{
    struct problem problem;
    const struct broker_host host = {&sim->settings, &sim->clock,         &sim->logger,
                                     &sim->random,   &sim->jobs.executor, &sim->disk.disk,
                                     &sim->network};

    job_queue_init(&sim->jobs);
    sim->clock = (struct clock){0};
    clock_set(&sim->clock, sim->uptime_ms + START_MS, sim->uptime_ms + START_MS);
    sim->broker = broker_open(&host, &problem);
    if (sim->broker == NULL && !sim->disk.has_ended)
        sim_fail(sim, "the broker does not start: %s", problem.text);
    if (sim->broker != NULL) {
        sim->node_listener = (struct cluster_listener){.node_changed = node_changed};
        cluster_listen(sim->broker->cluster, &sim->node_listener);
    }
    sim->disk.changes_until_end = 0;
    return !sim->disk.has_ended;
}

static void stop(struct sim *sim, enum ending ending)
{
    sim->disk.has_ended |= ending != END_CLEANLY;
    links_close_all(sim);
    if (sim->broker != NULL) {
        if (sim->broker->data_dir != NULL) {
            struct storage_counts counts = data_dir_counts(sim->broker->data_dir);
            sim->tallies->journal_compactions += counts.journal_compactions;
            sim->tallies->log_rewrites += counts.log_rewrites;
        }
        cluster_unlisten(sim->broker->cluster, &sim->node_listener);
        broker_close(sim->broker);
    }
    if (clock_next_delay_ms(&sim->clock) >= 0 || !job_queue_is_idle(&sim->jobs))
        sim_fail(sim, "a timer or a job outlived the broker");
    clock_free(&sim->clock);
    if (ending == END_BY_POWER_CUT)
        model_disk_cut_power(&sim->disk);
    else
        model_disk_restart(&sim->disk);
}

void machine_init(struct sim *sim)
{
    sim->logger.write = write_log;
    sim->network.address_of = address_of;
    model_disk_init(&sim->disk, &sim->random);
    choose_settings(sim);
    try_to_start(sim);
    require_topic(sim);
}

void machine_restart(struct sim *sim, enum ending ending)
{
    sim_trace(sim, "restart after %s",
              (const char *[]){"a clean stop", "a kill", "a power cut"}[ending]);
    sim->tallies->failed_syncs += sim->jobs.has_halted && !sim->disk.has_ended;
    sim->tallies->kills += ending == END_BY_KILL;
    sim->tallies->power_cuts += ending == END_BY_POWER_CUT;
    bool is_full = sim->disk.is_full;
    sim->tallies->starts_on_a_full_disk += is_full;
    do {
        stop(sim, ending);
        sim->disk.is_full = is_full;
        sim->uptime_ms += sim_below(sim, 100);
        /* Recovery can be cut short too. */
        if (sim_mishap(sim, 5))
            sim->disk.changes_until_end = 1 + (int)sim_below(sim, 12);
    } while (!try_to_start(sim));
    require_topic(sim);
}

void machine_free(struct sim *sim)
{
    /* Without fsync a power cut may take anything recent, but the broker must still start. */
    if (!sim->settings.memory && !sim->settings.fsync)
        machine_restart(sim, END_BY_POWER_CUT);
    stop(sim, END_CLEANLY);
    model_disk_free(&sim->disk);
    settings_free(&sim->settings);
}

bool machine_has_died(const struct sim *sim)
{
    return sim->disk.has_ended || sim->jobs.has_halted;
}

void machine_advance(struct sim *sim, int64_t ms)
{
    sim->uptime_ms += ms;
    clock_set(&sim->clock, sim->uptime_ms + START_MS, sim->uptime_ms + START_MS);
}

void machine_settle(struct sim *sim)
{
    for (broker_end_turn(sim->broker); !job_queue_is_idle(&sim->jobs); broker_end_turn(sim->broker))
        sim->jobs.executor.drain(&sim->jobs.executor);
}

struct partition *machine_partition(const struct sim *sim, int32_t index)
{
    return sim->topic->partitions[index];
}
