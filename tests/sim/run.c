/* One seed: faults, then calm in which everything must settle, then an audit. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/actor.h"

enum {
    FAULTY_STEPS = 2500,
    TICK_MS = 50,
    LONGEST_SETTLING_MS = 30000,
};

static void add_actors(struct sim *sim, const struct role *role)
{
    for (int index = 0; index < role->count; index++) {
        struct actor *actor = xcalloc(1, role->size);
        *actor = (struct actor){.sim = sim, .role = role, .index = index};
        snprintf(actor->name, sizeof actor->name, "%s-%d", role->name, index);
        sim->actors[sim->actor_count++] = actor;
    }
}

static enum ending sudden_ending(struct sim *sim)
{
    return sim->settings.fsync && !sim_one_in(sim, 3) ? END_BY_POWER_CUT : END_BY_KILL;
}

static void end_step(struct sim *sim)
{
    if (machine_has_died(sim))
        machine_restart(sim, sudden_ending(sim));
    ledger_check_ends(sim);
    links_sweep(sim);
    arena_free(&sim->arena);
    sim->arena = arena_over(sim->arena_space, sizeof sim->arena_space);
}

/* Each seed has its own speeds, so that some have a slow journal and others slow record logs. */
static void run_with_faults(struct sim *sim)
{
    int64_t slowness[LANE_COUNT];

    for (int lane = 0; lane < LANE_COUNT; lane++)
        slowness[lane] = 1 << sim_below(sim, 4);
    for (int step = 0; step < FAULTY_STEPS; step++) {
        enum lane lane = sim_below(sim, LANE_COUNT);
        actor_step(sim->actors[sim_below(sim, sim->actor_count)]);
        if (sim_one_in(sim, slowness[lane]))
            job_queue_step(&sim->jobs, lane);
        if (sim_one_in(sim, 8))
            machine_advance(sim, sim_below(sim, TICK_MS));
        if (!sim_one_in(sim, 3))
            broker_end_turn(sim->broker);
        if (!machine_has_died(sim))
            trouble_strike(sim);
        end_step(sim);
    }
}

static const struct actor *first_discontent(const struct sim *sim)
{
    for (int i = 0; i < sim->actor_count; i++) {
        if (!sim->actors[i]->role->is_content(sim->actors[i]))
            return sim->actors[i];
    }
    return NULL;
}

static void run_until_content(struct sim *sim, enum phase phase)
{
    sim_trace(sim, "%s", phase == PHASE_CALM ? "calm" : "audit");
    sim->phase = phase;
    sim->calm_since_ms = sim->clock.real_ms;
    for (const struct actor *actor; (actor = first_discontent(sim)) != NULL;) {
        if (sim->clock.real_ms - sim->calm_since_ms > LONGEST_SETTLING_MS)
            sim_fail(sim, "never settled: %s gets nowhere", actor->name);
        for (int i = 0; i < sim->actor_count; i++)
            actor_step(sim->actors[i]);
        machine_settle(sim);
        machine_advance(sim, TICK_MS);
        end_step(sim);
    }
}

void sim_run(uint64_t seed, bool is_traced, struct tallies *tallies)
{
    static const struct role *const roles[] = {&classic_member_role, &consumer_member_role,
                                               &producer_role,       &transactor_role,
                                               &reader_role,         &offset_reader_role};
    struct sim sim = {.seed = seed, .is_traced = is_traced, .tallies = tallies, .random = {seed}};

    machine_init(&sim);
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        add_actors(&sim, roles[i]);
    run_with_faults(&sim);
    trouble_end(&sim);
    run_until_content(&sim, PHASE_CALM);
    if (!sim.settings.memory && sim_one_in(&sim, 2))
        machine_restart(&sim, sudden_ending(&sim));
    run_until_content(&sim, PHASE_AUDIT);
    ledger_check_audit(&sim);

    machine_free(&sim);
    for (int i = 0; i < sim.actor_count; i++)
        free(sim.actors[i]);
    ledger_free(&sim.ledger);
    arena_free(&sim.arena);
}
