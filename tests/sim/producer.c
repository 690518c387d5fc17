/* Producers: two that are idempotent with acks=all, and a careless one with acks=1. */
#include "protocol/records/batch.h"
#include "tests/sim/actor.h"

enum {
    PRODUCER_COUNT = 3,
    CARELESS = 2,
};

struct writer {
    struct actor actor;
    bool has_id;
    struct production production; /* Its value is 0 between records. */
    int32_t sequences[PARTITION_COUNT];
    bool has_produced_in_calm;
};

static struct writer *producer_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct writer, actor);
}

static void hear_id(struct actor *actor, const void *reply)
{
    const struct init_producer_id_response *response = reply;
    struct writer *producer = producer_of(actor);

    if (actor_retries(actor, response->error_code))
        return;
    if (response->error_code != KAFKA_NONE)
        actor_fail(actor, response->error_code);
    ledger_note_producer_epoch(actor->sim, response->producer_id, response->producer_epoch);
    producer->production = (struct production){.version = 12,
                                               .acks = -1,
                                               .producer_id = response->producer_id,
                                               .epoch = response->producer_epoch};
    memset(producer->sequences, 0, sizeof producer->sequences);
    producer->has_id = true;
}

static void hear_produce(struct actor *actor, const void *reply)
{
    struct writer *producer = producer_of(actor);
    int16_t error = actor_hear_produce(actor, &producer->production, reply);

    if (actor_retries(actor, error))
        return;
    if (error != KAFKA_NONE)
        actor_fail(actor, error);
    producer->sequences[ledger_value(actor->sim, producer->production.value)->partition]++;
    producer->production.value = 0;
    producer->has_produced_in_calm = actor->sent_phase != PHASE_FAULTS;
    producer->has_id = !sim_mishap(actor->sim, 20);
    actor_rest(actor, sim_below(actor->sim, 200));
}

static void begin_record(struct writer *producer)
{
    struct sim *sim = producer->actor.sim;
    struct value value = {.partition = (int32_t)sim_below(sim, PARTITION_COUNT),
                          .transaction = NO_TRANSACTION,
                          .may_repeat = producer->actor.index == CARELESS};

    producer->production.sequence = producer->sequences[value.partition];
    if (value.may_repeat)
        producer->production = (struct production){.version = 7,
                                                   .acks = 1,
                                                   .producer_id = NO_PRODUCER_ID,
                                                   .epoch = NO_PRODUCER_EPOCH,
                                                   .sequence = NO_SEQUENCE};
    producer->production.value = ledger_add_value(&sim->ledger, value);
}

static bool is_content(const struct actor *actor)
{
    return producer_of(actor)->has_produced_in_calm;
}

static void act(struct actor *actor)
{
    struct writer *producer = producer_of(actor);
    struct init_producer_id_request request = {.producer_id = -1, .producer_epoch = -1};

    actor->leaves_strays = true;
    if (is_content(actor)) {
        actor_rest(actor, LONGEST_WAIT_MS);
    } else if (!producer->has_id && actor->index != CARELESS) {
        actor_ask(actor, 1 + (int32_t)sim_below(actor->sim, actor->sim->settings.nodes),
                  &init_producer_id_api, 4, &request, hear_id);
    } else {
        if (producer->production.value == 0)
            begin_record(producer);
        actor_produce(actor, &producer->production, hear_produce);
    }
}

const struct role producer_role = {"producer", PRODUCER_COUNT, sizeof(struct writer), act,
                                   is_content};
