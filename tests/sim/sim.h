/* The real broker on a simulated clock, network and disk. One seed decides everything. */
#pragma once

#include "broker/api/session.h"
#include "broker/cluster/coordinators.h"
#include "protocol/messages.h"
#include "tests/sim/ledger.h"
#include "tests/unit/support/job_queue.h"
#include "tests/unit/support/model_disk.h"

#define TOPIC BYTES("t")

enum {
    SESSION_MS = 1000,
    HEARTBEAT_MS = 250,
    REBALANCE_MS = 1500,
    TRANSACTION_MS = 2000,
    /* No request has a reason to stay parked this long. */
    LONGEST_WAIT_MS = 10000,
    MOST_ACTORS = 20,
};

enum phase {
    PHASE_FAULTS,
    PHASE_CALM,  /* Everything works again, and each client must get somewhere. */
    PHASE_AUDIT, /* Writers have stopped, and readers read everything from the start. */
};

/* How much happened, over all seeds. A simulation that tries nothing would pass too. */
#define TALLIES(X)                                                                                 \
    X(replies)                                                                                     \
    X(power_cuts)                                                                                  \
    X(kills)                                                                                       \
    X(failed_syncs)                                                                                \
    X(torn_tails)                                                                                  \
    X(node_failures)                                                                               \
    X(journal_compactions)                                                                         \
    X(trims)                                                                                       \
    X(trims_on_a_full_disk)                                                                        \
    X(starts_on_a_full_disk)                                                                       \
    X(log_rewrites)                                                                                \
    X(generations)                                                                                 \
    X(stale_commits_refused)                                                                       \
    X(partitions_handed_over)                                                                      \
    X(records) X(records_lost_by_design) X(commits) X(aborts) X(zombies_fenced)

struct tallies {
#define X(name) uint64_t name;
    TALLIES(X)
#undef X
};

struct sim {
    uint64_t seed;
    bool is_traced;
    struct tallies *tallies;
    struct random random;
    enum phase phase;
    int64_t uptime_ms;
    int64_t calm_since_ms;

    struct settings settings;
    struct clock clock;
    struct logger logger;
    struct network network;
    struct job_queue jobs;
    struct model_disk disk;
    struct cluster_listener node_listener;
    struct broker *broker;
    struct topic *topic;
    bool is_compacted;
    bool is_trimmed; /* By DeleteRecords and by retention. */

    struct link *links;
    struct actor *actors[MOST_ACTORS];
    int actor_count;
    struct ledger ledger;
    struct arena arena; /* Lasts for one step. */
    alignas(8) char arena_space[8192];
};

/* Ends the run. */
[[noreturn]] void sim_fail(const struct sim *sim, const char *format, ...) PRINTF_LIKE(2, 3);
void sim_trace(const struct sim *sim, const char *format, ...) PRINTF_LIKE(2, 3);

void sim_trace_message(const struct sim *sim, const char *who, const char *what,
                       const struct schema *schema, int version, const void *message);

static inline int64_t sim_below(struct sim *sim, int64_t bound)
{
    return (int64_t)random_below(&sim->random, (uint64_t)bound);
}

static inline bool sim_one_in(struct sim *sim, int64_t odds)
{
    return sim_below(sim, odds) == 0;
}

/* Whether a client or the network misbehaves this time. */
static inline bool sim_mishap(struct sim *sim, int64_t odds)
{
    return sim->phase == PHASE_FAULTS && sim_one_in(sim, odds);
}

/* run.c */
void sim_run(uint64_t seed, bool is_traced, struct tallies *tallies);

/* machine.c: the process and what it runs on. */

enum ending {
    END_CLEANLY,
    END_BY_KILL,
    END_BY_POWER_CUT,
};

void machine_init(struct sim *sim);
void machine_free(struct sim *sim);
void machine_restart(struct sim *sim, enum ending ending);
/* Once it has, nothing more leaves it, and it must be restarted. */
bool machine_has_died(const struct sim *sim);
void machine_advance(struct sim *sim, int64_t ms);
/* Ends turns and runs jobs until there is nothing to do. */
void machine_settle(struct sim *sim);
struct partition *machine_partition(const struct sim *sim, int32_t index);

/* trouble.c */
void trouble_strike(struct sim *sim);
void trouble_end(struct sim *sim);
