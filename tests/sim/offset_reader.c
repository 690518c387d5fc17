/* A reader of one group's committed offsets. */
#include <inttypes.h>

#include "tests/sim/actor.h"

struct offset_reader {
    struct actor actor;
    int64_t least[PARTITION_COUNT]; /* As known when it asked. */
    bool has_audited;
};

static struct offset_reader *reader_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct offset_reader, actor);
}

static void see_offset(struct actor *actor, int32_t partition, int64_t offset)
{
    struct offset_range *range = &actor->sim->ledger.offsets[actor->index][partition];
    int64_t least = reader_of(actor)->least[partition];

    if (MAX(offset, 0) < least)
        sim_fail(actor->sim, "lost: group %s has offset %" PRId64 " for t-%d, not %" PRId64,
                 group_name(actor->index).data, offset, partition, least);
    if (offset > range->most || offset == range->refused)
        sim_fail(actor->sim, "group %s has offset %" PRId64 " for t-%d, which nobody committed",
                 group_name(actor->index).data, offset, partition);
    if (actor->index == TRANSACTIONAL_GROUP && offset > 0)
        ledger_note_commit(actor->sim, offset);
    range->least = MAX(range->least, offset);
}

static void hear(struct actor *actor, const void *reply)
{
    const struct offset_fetch_response *response = reply;
    int16_t error = response->error_code;

    FOR_EACH (topic, response->topics) {
        FOR_EACH (partition, topic->partitions) {
            if (partition->error_code == KAFKA_NONE && response->error_code == KAFKA_NONE)
                see_offset(actor, partition->partition_index, partition->committed_offset);
            else
                error = MAX(error, partition->error_code);
        }
    }
    if (error != KAFKA_NONE && !actor_retries(actor, error))
        actor_fail(actor, error);
    reader_of(actor)->has_audited = error == KAFKA_NONE && actor->sent_phase == PHASE_AUDIT;
    actor_rest(actor, sim_below(actor->sim, 2 * HEARTBEAT_MS));
}

static void act(struct actor *actor)
{
    int32_t partitions[PARTITION_COUNT];
    struct offset_fetch_request_topic topic = {.name = TOPIC,
                                               .partition_indexes = {partitions, PARTITION_COUNT}};
    struct offset_fetch_request request = {
        .group_id = group_name(actor->index), .topics = {&topic, 1}, .require_stable = true};

    for (int32_t i = 0; i < PARTITION_COUNT; i++) {
        partitions[i] = i;
        reader_of(actor)->least[i] = actor->sim->ledger.offsets[actor->index][i].least;
    }
    actor_ask(actor, actor_coordinator(actor, GROUP_COORDINATOR, request.group_id),
              &offset_fetch_api, 7, &request, hear);
}

static bool is_content(const struct actor *actor)
{
    return reader_of(actor)->has_audited || actor->sim->phase != PHASE_AUDIT;
}

const struct role offset_reader_role = {"offset-reader", GROUP_COUNT, sizeof(struct offset_reader),
                                        act, is_content};
