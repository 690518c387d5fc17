/* Transactional producers. The first and the last share an id, so each makes a zombie of the other.
 * A transaction writes two records, and its own number as a committed offset. */
#include "tests/sim/actor.h"

enum {
    TRANSACTOR_COUNT = 3,
    RIVAL = 2,
};

enum stage {
    INITIALIZING,
    IDLE,
    ADDING_PARTITIONS, /* Only in version 1 of the protocol, */
    ADDING_OFFSETS,    /* like this one. */
    PRODUCING_FIRST,
    PRODUCING_SECOND,
    COMMITTING_OFFSET,
    ENDING,
};

struct transactor {
    struct actor actor;
    enum stage stage;
    int64_t producer_id;
    int16_t epoch;
    int32_t sequences[PARTITION_COUNT];

    int64_t transaction;
    int64_t values[2];
    bool commits;
    bool is_retry;
    bool is_zombie; /* It was known to be fenced when it first sent this request. */
    bool has_committed_in_calm;
};

static struct transactor *transactor_of(const struct actor *actor)
{
    return CONTAINER_OF(actor, struct transactor, actor);
}

static int id_index(const struct actor *actor)
{
    return actor->index % TRANSACTIONAL_ID_COUNT;
}

static struct bytes id_of(const struct actor *actor)
{
    return id_index(actor) == 0 ? BYTES("shared") : BYTES("alone");
}

static bool uses_version_2(const struct actor *actor)
{
    return (actor->sim->seed >> (2 + actor->index)) % 2 == 0;
}

static void ask(struct actor *actor, const struct api_spec *api, int version, const void *request,
                reply_handler *hear)
{
    actor_ask(actor, actor_coordinator(actor, TRANSACTION_COORDINATOR, id_of(actor)), api, version,
              request, hear);
}

static void enter(struct transactor *transactor, enum stage stage)
{
    transactor->stage = stage;
    transactor->is_retry = transactor->is_zombie = false;
}

static void take_epoch(struct transactor *transactor, int64_t producer_id, int16_t epoch)
{
    ledger_note_producer_epoch(transactor->actor.sim, producer_id, epoch);
    transactor->producer_id = producer_id;
    transactor->epoch = epoch;
    memset(transactor->sequences, 0, sizeof transactor->sequences);
}

static bool succeeded(struct transactor *transactor, int16_t error)
{
    struct actor *actor = &transactor->actor;

    if (error == KAFKA_NONE && transactor->is_zombie)
        sim_fail(actor->sim, "not fenced: %s went on with an old epoch", actor->name);
    if (error == KAFKA_NONE || actor_retries(actor, error))
        return error == KAFKA_NONE;
    if (error != KAFKA_PRODUCER_FENCED && error != KAFKA_INVALID_PRODUCER_EPOCH &&
        error != KAFKA_INVALID_TXN_STATE && error != KAFKA_TRANSACTION_ABORTABLE)
        actor_fail(actor, error);
    actor->sim->tallies->zombies_fenced += transactor->is_zombie;
    enter(transactor, INITIALIZING);
    actor_rest(actor, sim_below(actor->sim, actor->index == RIVAL ? 2 * SESSION_MS : 300));
    return false;
}

static void proceed(struct actor *actor, int16_t error)
{
    if (succeeded(transactor_of(actor), error))
        enter(transactor_of(actor), transactor_of(actor)->stage + 1);
}

static void hear_initialization(struct actor *actor, const void *reply)
{
    const struct init_producer_id_response *response = reply;
    struct transactor *transactor = transactor_of(actor);

    if (response->error_code == KAFKA_NONE) {
        take_epoch(transactor, response->producer_id, response->producer_epoch);
        int16_t *highest = &actor->sim->ledger.initialized_epochs[id_index(actor)];
        *highest = MAX(*highest, response->producer_epoch);
    }
    proceed(actor, response->error_code);
}

static void initialize(struct actor *actor)
{
    struct init_producer_id_request request = {id_of(actor), TRANSACTION_MS, -1, -1};

    ask(actor, &init_producer_id_api, 5, &request, hear_initialization);
}

static void begin(struct actor *actor)
{
    struct transactor *transactor = transactor_of(actor);
    struct sim *sim = actor->sim;
    int32_t partition = (int32_t)sim_below(sim, PARTITION_COUNT);

    transactor->transaction = ledger_begin_transaction(&sim->ledger);
    transactor->commits = !sim_mishap(sim, 4);
    for (int i = 0; i < 2; i++)
        transactor->values[i] = ledger_add_value(
            &sim->ledger, (struct value){.partition = (partition + i) % PARTITION_COUNT,
                                         .transaction = transactor->transaction});
    enter(transactor, uses_version_2(actor) ? PRODUCING_FIRST : ADDING_PARTITIONS);
}

static void hear_partitions(struct actor *actor, const void *reply)
{
    const struct add_partitions_to_txn_response *response = reply;

    proceed(actor, response->results_by_topic_v3_and_below.items[0]
                       .results_by_partition.items[0]
                       .partition_error_code);
}

static void add_partitions(struct actor *actor)
{
    const struct transactor *transactor = transactor_of(actor);
    int32_t partitions[] = {ledger_value(actor->sim, transactor->values[0])->partition,
                            ledger_value(actor->sim, transactor->values[1])->partition};
    struct add_partitions_to_txn_request request = {
        .v3_and_below_transactional_id = id_of(actor),
        .v3_and_below_producer_id = transactor->producer_id,
        .v3_and_below_producer_epoch = transactor->epoch,
        .v3_and_below_topics = {&(struct add_partitions_to_txn_request_topic){TOPIC,
                                                                              {partitions, 2}},
                                1},
    };

    ask(actor, &add_partitions_to_txn_api, 3, &request, hear_partitions);
}

static void hear_offsets(struct actor *actor, const void *reply)
{
    proceed(actor, ((const struct add_offsets_to_txn_response *)reply)->error_code);
}

static void add_offsets(struct actor *actor)
{
    const struct transactor *transactor = transactor_of(actor);
    struct add_offsets_to_txn_request request = {
        id_of(actor), transactor->producer_id, transactor->epoch, group_name(TRANSACTIONAL_GROUP)};

    ask(actor, &add_offsets_to_txn_api, 3, &request, hear_offsets);
}

static struct production production_of(struct transactor *transactor, int32_t **sequence)
{
    struct actor *actor = &transactor->actor;
    int64_t value = transactor->values[transactor->stage - PRODUCING_FIRST];

    *sequence = &transactor->sequences[ledger_value(actor->sim, value)->partition];
    return (struct production){value,        uses_version_2(actor) ? 12 : 11, -1,
                               id_of(actor), transactor->producer_id,         transactor->epoch,
                               **sequence};
}

static void hear_produce(struct actor *actor, const void *reply)
{
    int32_t *sequence;
    struct production production = production_of(transactor_of(actor), &sequence);
    int16_t error = actor_hear_produce(actor, &production, reply);

    *sequence += error == KAFKA_NONE;
    proceed(actor, error);
}

static void produce(struct actor *actor)
{
    int32_t *sequence;
    struct production production = production_of(transactor_of(actor), &sequence);

    /* Version 2 exists to make these harmless. */
    actor->leaves_strays = uses_version_2(actor);
    actor_produce(actor, &production, hear_produce);
}

static void hear_offset(struct actor *actor, const void *reply)
{
    const struct txn_offset_commit_response *response = reply;

    proceed(actor, response->topics.items[0].partitions.items[0].error_code);
}

static void commit_offset(struct actor *actor)
{
    const struct transactor *transactor = transactor_of(actor);
    struct txn_offset_commit_request_partition partition = {id_index(actor),
                                                            transactor->transaction, -1};
    struct txn_offset_commit_request request = {
        .transactional_id = id_of(actor),
        .group_id = group_name(TRANSACTIONAL_GROUP),
        .producer_id = transactor->producer_id,
        .producer_epoch = transactor->epoch,
        .generation_id_or_member_epoch = -1,
        .member_id = BYTES(""),
        .topics = {&(struct txn_offset_commit_request_topic){.name = TOPIC,
                                                             .partitions = {&partition, 1}},
                   1},
    };

    actor_ask(actor, actor_coordinator(actor, GROUP_COORDINATOR, request.group_id),
              &txn_offset_commit_api, uses_version_2(actor) ? 5 : 3, &request, hear_offset);
}

static void hear_end(struct actor *actor, const void *reply)
{
    const struct end_txn_response *response = reply;
    struct transactor *transactor = transactor_of(actor);
    struct sim *sim = actor->sim;

    if (!succeeded(transactor, response->error_code))
        return;
    if (uses_version_2(actor))
        take_epoch(transactor, response->producer_id, response->producer_epoch);
    if (transactor->commits) {
        ledger_note_commit(sim, transactor->transaction);
        sim->ledger.offsets[TRANSACTIONAL_GROUP][id_index(actor)].least = transactor->transaction;
        transactor->has_committed_in_calm = actor->sent_phase != PHASE_FAULTS;
    }
    sim->tallies->commits += transactor->commits;
    sim->tallies->aborts += !transactor->commits;
    enter(transactor, IDLE);
    actor_rest(actor, sim_below(sim, 200));
}

static void end(struct actor *actor)
{
    const struct transactor *transactor = transactor_of(actor);
    struct ledger *ledger = &actor->sim->ledger;
    struct offset_range *range = &ledger->offsets[TRANSACTIONAL_GROUP][id_index(actor)];
    struct end_txn_request request = {id_of(actor), transactor->producer_id, transactor->epoch,
                                      transactor->commits};

    if (transactor->commits) {
        ledger_ask_commit(ledger, transactor->transaction);
        range->most = MAX(range->most, transactor->transaction);
    }
    ask(actor, &end_txn_api, uses_version_2(actor) ? 5 : 3, &request, hear_end);
}

/* Once the faults are over the rival just vanishes, whatever it was doing. */
static bool is_content(const struct actor *actor)
{
    return actor->index == RIVAL ? actor->sim->phase != PHASE_FAULTS && actor->api == NULL
                                 : transactor_of(actor)->has_committed_in_calm;
}

static void act(struct actor *actor)
{
    static void (*const steps[])(struct actor *) = {
        initialize, begin, add_partitions, add_offsets, produce, produce, commit_offset, end};
    struct transactor *transactor = transactor_of(actor);

    if (is_content(actor)) {
        actor_rest(actor, LONGEST_WAIT_MS);
        return;
    }
    if (sim_mishap(actor->sim, 80))
        enter(transactor, INITIALIZING);
    if (!transactor->is_retry && transactor->stage != INITIALIZING)
        transactor->is_zombie =
            transactor->epoch < actor->sim->ledger.initialized_epochs[id_index(actor)];
    transactor->is_retry = true;
    actor->leaves_strays = false;
    steps[transactor->stage](actor);
}

const struct role transactor_role = {"transactor", TRANSACTOR_COUNT, sizeof(struct transactor), act,
                                     is_content};
