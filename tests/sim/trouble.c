/* What goes wrong with the disk, the process and the nodes. */
#include <errno.h>

#include "broker/cluster/contents.h"
#include "broker/cluster/nodes.h"
#include "tests/sim/actor.h"

static void change_node(struct sim *sim, struct node *node, const char *what,
                        bool (*change)(struct node *node, struct election *election))
{
    struct election election = {sim->broker->cluster, &sim->arena};

    sim_trace(sim, "node %d: %s", node->id, what);
    if (!change(node, &election))
        return;
    sim->tallies->node_failures += change != node_start;
    FOR_EACH (each, election.changes) {
        if (each->discarded_from == each->discarded_end || each->partition->topic != sim->topic)
            continue;
        if (change == node_stop)
            sim_fail(sim, "lost: stopping node %d discarded records", node->id);
        ledger_note_truncation(sim, each->partition->index, each->discarded_from);
    }
}

static void disturb_node(struct sim *sim)
{
    struct node *node = &sim->broker->cluster->nodes[sim_below(sim, sim->settings.nodes)];
    int64_t choice = sim_below(sim, 6);

    if (!node->is_up) {
        change_node(sim, node, "start", node_start);
    } else if (choice < 2) {
        change_node(sim, node, "crash", node_crash);
    } else if (choice < 3) {
        change_node(sim, node, "stop", node_stop);
    } else {
        sim_trace(sim, "node %d: %s", node->id, node->is_lagging ? "catch up" : "lag");
        (node->is_lagging ? node_catch_up : node_lag)(node);
    }
}

static void start_nodes(struct sim *sim)
{
    for (int32_t i = 0; i < sim->settings.nodes; i++) {
        if (!sim->broker->cluster->nodes[i].is_up)
            change_node(sim, &sim->broker->cluster->nodes[i], "start", node_start);
    }
}

static void disturb_disk(struct sim *sim)
{
    int64_t choice = sim_below(sim, 11);

    if (choice < 2) {
        sim_trace(sim, "the disk fills up");
        sim->disk.is_full = true;
    } else if (choice < 4) {
        sim_trace(sim, "writes fail");
        sim->disk.failing_writes = 1 + (int)sim_below(sim, 3);
    } else if (choice < 5) {
        sim->disk.failing_syncs = 1;
    } else if (choice < 8) {
        sim->disk.changes_until_end = 1 + (int)sim_below(sim, 20);
    } else if (choice < 9) {
        sim->disk.has_ended = true;
    } else {
        machine_restart(sim, END_CLEANLY);
    }
}

/* As DeleteRecords does. */
static void trim(struct sim *sim)
{
    struct partition *partition = machine_partition(sim, (int32_t)sim_below(sim, PARTITION_COUNT));
    int64_t offset = partition->high_watermark - (sim_one_in(sim, 2) ? 0 : sim_below(sim, 8));

    if (offset <= partition->log_start_offset)
        return;
    sim_trace(sim, "trim t-%d to offset %d", partition->index, (int)offset);
    if (partition_delete_before(partition, offset) == -ENOSPC)
        sim_fail(sim, "wedged: a full disk keeps t-%d from being trimmed", partition->index);
    sim->tallies->trims++;
    sim->tallies->trims_on_a_full_disk += sim->disk.is_full;
}

static void skip_time(struct sim *sim)
{
    struct skip_report report;
    int64_t ms = sim_one_in(sim, 8) ? sim->settings.producer_id_expiration_ms
                                    : 1 + sim_below(sim, 2 * TRANSACTION_MS);

    sim_trace(sim, "skip %d ms", (int)ms);
    if (broker_skip(sim->broker, ms, false, &report))
        arena_free(&report.arena);
}

void trouble_strike(struct sim *sim)
{
    int64_t choice = sim_below(sim, 400);

    if (choice < 2 && !sim->settings.memory)
        disturb_disk(sim);
    else if (choice >= 2 && choice < (sim->settings.nodes > 1 ? 6 : 3))
        disturb_node(sim);
    else if (choice >= 10 && choice < (sim->settings.nodes > 1 ? 12 : 30))
        start_nodes(sim);
    else if (choice >= 30 && choice < 38)
        sim->disk.is_full = false;
    else if (choice >= 40 && choice < 46)
        links_deliver_strays(sim);
    else if (choice == 50 && sim_one_in(sim, 3))
        skip_time(sim);
    else if (choice >= 60 && choice < 66 && sim->is_trimmed)
        trim(sim);
}

void trouble_end(struct sim *sim)
{
    sim->disk.is_full = false;
    sim->disk.failing_writes = sim->disk.failing_syncs = sim->disk.changes_until_end = 0;
    machine_settle(sim);
    start_nodes(sim);
    for (int32_t i = 0; i < sim->settings.nodes; i++)
        node_catch_up(&sim->broker->cluster->nodes[i]);
    links_deliver_strays(sim);
}
