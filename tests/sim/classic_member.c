/* Members of the classic group. The last two are static, and can be restarted. */
#include <stdio.h>

#include "protocol/support/byte_order.h"
#include "tests/sim/actor.h"

enum {
    MEMBER_COUNT = 4,
    FIRST_STATIC = 2,
};

enum stage {
    JOINING,
    SYNCING,
    STABLE,
};

struct member {
    struct actor actor;
    enum stage stage;
    char id[96];
    int32_t generation;
    /* A leader's. Each member is assigned one number, which no other rebalance shares. */
    char followers[4 * MEMBER_COUNT][96];
    size_t follower_count;
    int64_t assignment;
    bool is_commit_stale;
    bool is_confirmed; /* By a heartbeat in this generation, with no faults about. */
};

static struct member *member_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct member, actor);
}

static struct bytes instance_id(const struct actor *actor)
{
    return actor->index >= FIRST_STATIC ? bytes_of(actor->name) : NULL_BYTES;
}

static void ask(struct actor *actor, const struct api_spec *api, int version, const void *request,
                reply_handler *hear)
{
    actor_ask(actor, actor_coordinator(actor, GROUP_COORDINATOR, group_name(CLASSIC_GROUP)), api,
              version, request, hear);
}

static void rejoin(struct member *member, bool forgets_id)
{
    member->stage = JOINING;
    member->is_confirmed = false;
    if (forgets_id)
        member->id[0] = '\0';
}

static bool succeeded(struct member *member, int16_t error)
{
    if (error == KAFKA_REBALANCE_IN_PROGRESS || error == KAFKA_ILLEGAL_GENERATION)
        rejoin(member, false);
    else if (error == KAFKA_UNKNOWN_MEMBER_ID || error == KAFKA_FENCED_INSTANCE_ID)
        rejoin(member, true);
    else if (error != KAFKA_NONE && !actor_retries(&member->actor, error))
        actor_fail(&member->actor, error);
    return error == KAFKA_NONE;
}

static void hear_join(struct actor *actor, const void *reply)
{
    const struct join_group_response *response = reply;
    struct member *member = member_of(actor);

    if (response->error_code != KAFKA_MEMBER_ID_REQUIRED &&
        !succeeded(member, response->error_code))
        return;
    snprintf(member->id, sizeof member->id, "%.*s", BYTES_ARGS(response->member_id));
    if (response->error_code != KAFKA_NONE)
        return;
    if ((size_t)response->members.count > COUNT_OF(member->followers))
        sim_fail(actor->sim, "the classic group has far more members than clients");
    member->stage = SYNCING;
    member->generation = response->generation_id;
    member->assignment = ++actor->sim->ledger.last_assignment;
    member->follower_count = response->skip_assignment ? 0 : (size_t)response->members.count;
    for (size_t i = 0; i < member->follower_count; i++)
        snprintf(member->followers[i], sizeof member->followers[i], "%.*s",
                 BYTES_ARGS(response->members.items[i].member_id));
}

static void join(struct actor *actor)
{
    struct join_group_request_protocol protocol = {BYTES("any"), BYTES("metadata")};
    struct join_group_request request = {
        .group_id = group_name(CLASSIC_GROUP),
        .session_timeout_ms = SESSION_MS,
        .rebalance_timeout_ms = REBALANCE_MS,
        .member_id = bytes_of(member_of(actor)->id),
        .group_instance_id = instance_id(actor),
        .protocol_type = BYTES("simulated"),
        .protocols = {&protocol, 1},
    };

    ask(actor, &join_group_api, actor->index % 2 == 0 ? 5 : 9, &request, hear_join);
}

static void hear_sync(struct actor *actor, const void *reply)
{
    const struct sync_group_response *response = reply;
    struct member *member = member_of(actor);

    if (!succeeded(member, response->error_code)) {
        member->stage = JOINING;
        return;
    }
    if (response->assignment.size != sizeof(int64_t))
        sim_fail(actor->sim, "lost: %s got no assignment", actor->name);
    ledger_note_sync(actor->sim, member->generation, load_be64(response->assignment.data));
    member->stage = STABLE;
}

static void sync_group(struct actor *actor)
{
    struct member *member = member_of(actor);
    char number[8];
    struct sync_group_request request = {group_name(CLASSIC_GROUP), member->generation,
                                         bytes_of(member->id), instance_id(actor)};

    store_be64(number, member->assignment);
    for (size_t i = 0; i < member->follower_count; i++)
        *sync_group_request_assignment_add(&actor->sim->arena, &request.assignments) =
            (struct sync_group_request_assignment){bytes_of(member->followers[i]), {number, 8}};
    ask(actor, &sync_group_api, 4, &request, hear_sync);
    /* As real clients do, it joins again if no reply comes. */
    member->stage = JOINING;
}

static void hear_heartbeat(struct actor *actor, const void *reply)
{
    const struct heartbeat_response *response = reply;

    if (succeeded(member_of(actor), response->error_code)) {
        member_of(actor)->is_confirmed = actor->sent_phase != PHASE_FAULTS;
        actor_rest(actor, HEARTBEAT_MS);
    }
}

static void hear_commit(struct actor *actor, const void *reply)
{
    int16_t error = actor_hear_commit(actor, CLASSIC_GROUP, reply);

    if (!member_of(actor)->is_commit_stale)
        succeeded(member_of(actor), error);
    else if (error == KAFKA_NONE)
        sim_fail(actor->sim, "not fenced: %s committed in an old generation", actor->name);
    else
        actor->sim->tallies->stale_commits_refused++;
}

/* Now and then it commits for the generation before, like a worker thread that lags. */
static void commit(struct actor *actor)
{
    struct member *member = member_of(actor);
    int32_t generation = member->generation - (member->generation > 1 && sim_mishap(actor->sim, 4));

    member->is_commit_stale = generation < actor->sim->ledger.synced_generation;
    actor_commit(actor, CLASSIC_GROUP,
                 (struct offset_commit_request){.generation_id_or_member_epoch = generation,
                                                .member_id = bytes_of(member->id),
                                                .group_instance_id = instance_id(actor)},
                 hear_commit);
}

static void hear_leave(struct actor *actor, const void *reply)
{
    actor_rest(actor, sim_below(actor->sim, SESSION_MS));
}

static void leave_or_restart(struct actor *actor)
{
    struct member *member = member_of(actor);
    struct leave_group_request request = {group_name(CLASSIC_GROUP), bytes_of(member->id)};

    if (actor->index < FIRST_STATIC)
        ask(actor, &leave_group_api, 2, &request, hear_leave);
    rejoin(member, true);
}

static void act(struct actor *actor)
{
    struct member *member = member_of(actor);
    struct heartbeat_request heartbeat = {group_name(CLASSIC_GROUP), member->generation,
                                          bytes_of(member->id), instance_id(actor)};

    if (sim_mishap(actor->sim, 40))
        leave_or_restart(actor);
    else if (member->stage == JOINING)
        join(actor);
    else if (member->stage == SYNCING)
        sync_group(actor);
    else if (actor->sim->phase != PHASE_AUDIT && sim_one_in(actor->sim, 2))
        commit(actor);
    else
        ask(actor, &heartbeat_api, 4, &heartbeat, hear_heartbeat);
}

static bool is_content(const struct actor *actor)
{
    const struct member *member = member_of(actor);

    return member->stage == STABLE && member->is_confirmed &&
           member->generation == actor->sim->ledger.synced_generation;
}

const struct role classic_member_role = {"classic", MEMBER_COUNT, sizeof(struct member), act,
                                         is_content};
