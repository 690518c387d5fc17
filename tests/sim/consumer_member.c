/* Members of the KIP-848 group, which check each partition that they are given against the others.
 */
#include <stdio.h>

#include "tests/sim/actor.h"

enum {
    MEMBER_COUNT = 3,
    EVERY_PARTITION = (1 << PARTITION_COUNT) - 1,
};

struct member {
    struct actor actor;
    int incarnation;
    int32_t epoch;
    struct uuid topic_id;
    unsigned owned;    /* A bit per partition. */
    unsigned assigned; /* It goes on using what it must give up for a while. */
    /* In state time. The broker cannot give up on it before the earlier of the two. */
    int64_t session_lease_ms;
    int64_t revocation_lease_ms;
    bool is_confirmed;
};

static struct member *member_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct member, actor);
}

static struct bytes id_of(const struct member *member)
{
    return arena_printf(&member->actor.sim->arena, "%s-%d", member->actor.name,
                        member->incarnation);
}

static unsigned owned_by_others(const struct actor *actor)
{
    const struct sim *sim = actor->sim;
    unsigned owned = 0;

    for (int i = 0; i < sim->actor_count; i++) {
        if (sim->actors[i]->role != actor->role || sim->actors[i] == actor)
            continue;
        const struct member *other = member_of(sim->actors[i]);
        if (sim->clock.now_ms < MIN(other->session_lease_ms, other->revocation_lease_ms))
            owned |= other->owned;
    }
    return owned;
}

static void drop_everything(struct member *member)
{
    member->epoch = 0;
    member->owned = member->assigned = 0;
    member->is_confirmed = false;
}

static void take_assignment(struct member *member,
                            const struct consumer_group_heartbeat_response_assignment *assignment)
{
    struct sim *sim = member->actor.sim;

    member->assigned = 0;
    FOR_EACH (topic, assignment->topic_partitions) {
        member->topic_id = topic->topic_id;
        FOR_EACH (partition, topic->partitions)
            member->assigned |= 1U << *partition;
    }
    unsigned shared = member->assigned & owned_by_others(&member->actor);
    if (shared != 0)
        sim_fail(sim, "two owners: %s was given t-%d", member->actor.name, __builtin_ctz(shared));
    sim->tallies->partitions_handed_over += __builtin_popcount(member->assigned & ~member->owned);
    member->owned |= member->assigned;
}

static void hear_heartbeat(struct actor *actor, const void *reply)
{
    const struct consumer_group_heartbeat_response *response = reply;
    struct member *member = member_of(actor);
    int16_t error = response->error_code;
    unsigned before = member->assigned;

    if (error == KAFKA_FENCED_MEMBER_EPOCH || error == KAFKA_UNKNOWN_MEMBER_ID ||
        error == KAFKA_GROUP_ID_NOT_FOUND)
        drop_everything(member);
    else if (error != KAFKA_NONE && !actor_retries(actor, error))
        actor_fail(actor, error);
    if (error != KAFKA_NONE)
        return;
    if (response->assignment != NULL)
        take_assignment(member, response->assignment);
    member->is_confirmed = actor->sent_phase != PHASE_FAULTS && before == member->assigned;
    member->epoch = response->member_epoch;
    member->session_lease_ms = actor->sent_state_ms + SESSION_MS;
    if (member->owned == member->assigned)
        member->revocation_lease_ms = actor->sent_state_ms + REBALANCE_MS;
    actor_rest(actor, before == member->assigned ? HEARTBEAT_MS : 0);
}

/* Every heartbeat is a full one, which is what a real client sends after a lost reply. */
static void send_heartbeat(struct member *member, int32_t epoch, reply_handler *hear)
{
    struct actor *actor = &member->actor;
    int32_t partitions[PARTITION_COUNT];
    struct consumer_group_heartbeat_request_topic owned = {member->topic_id, {partitions, 0}};
    struct consumer_group_heartbeat_request request = consumer_group_heartbeat_request_defaults;

    for (int32_t i = 0; i < PARTITION_COUNT; i++) {
        if (member->owned & 1U << i)
            partitions[owned.partitions.count++] = i;
    }
    request.group_id = group_name(CONSUMER_GROUP);
    request.member_id = id_of(member);
    request.member_epoch = epoch;
    request.rebalance_timeout_ms = REBALANCE_MS;
    request.subscribed_topic_names = (struct bytes_array){(struct bytes[]){TOPIC}, 1};
    request.topic_partitions =
        (struct consumer_group_heartbeat_request_topic_array){&owned, member->owned != 0};
    if (actor->sim->seed % 2 == 0)
        request.server_assignor = BYTES("range");
    actor_ask(actor, actor_coordinator(actor, GROUP_COORDINATOR, request.group_id),
              &consumer_group_heartbeat_api, 1, &request, hear);
}

static void hear_leave(struct actor *actor, const void *reply)
{
    actor_rest(actor, sim_below(actor->sim, SESSION_MS));
}

static void hear_commit(struct actor *actor, const void *reply)
{
    int16_t error = actor_hear_commit(actor, CONSUMER_GROUP, reply);

    if (error != KAFKA_NONE && error != KAFKA_STALE_MEMBER_EPOCH &&
        error != KAFKA_UNKNOWN_MEMBER_ID && !actor_retries(actor, error))
        actor_fail(actor, error);
}

static void act(struct actor *actor)
{
    struct member *member = member_of(actor);
    struct sim *sim = actor->sim;

    if (!sim_mishap(sim, 2))
        member->owned = member->assigned;
    if (sim_mishap(sim, 30)) {
        drop_everything(member);
        if (sim_one_in(sim, 2))
            send_heartbeat(member, -1, hear_leave);
        member->incarnation++;
    } else if (member->epoch > 0 && sim->phase != PHASE_AUDIT && sim_one_in(sim, 3)) {
        actor_commit(actor, CONSUMER_GROUP,
                     (struct offset_commit_request){.generation_id_or_member_epoch = member->epoch,
                                                    .member_id = id_of(member)},
                     hear_commit);
    } else {
        send_heartbeat(member, member->epoch, hear_heartbeat);
    }
}

static bool is_content(const struct actor *actor)
{
    const struct member *member = member_of(actor);

    return member->is_confirmed && member->owned == member->assigned && member->owned != 0 &&
           (member->owned | owned_by_others(actor)) == EVERY_PARTITION;
}

const struct role consumer_member_role = {"consumer", MEMBER_COUNT, sizeof(struct member), act,
                                          is_content};
