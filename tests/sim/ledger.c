#include <inttypes.h>

#include "tests/sim/sim.h"

void ledger_free(struct ledger *ledger)
{
    for (int i = 0; i < PARTITION_COUNT; i++)
        buffer_free(&ledger->cells[i]);
    buffer_free(&ledger->values);
    buffer_free(&ledger->outcomes);
    buffer_free(&ledger->producer_epochs);
    buffer_free(&ledger->assignments);
}

/* Grows the array with zeroes as far as the index. */
static void *element(struct buffer *array, int64_t index, size_t size)
{
    size_t end = (size_t)(index + 1) * size;

    if (end > array->size) {
        size_t extra = end - array->size;
        memset(buffer_extend(array, extra), 0, extra);
    }
    return array->data + end - size;
}

static int64_t value_count(const struct ledger *ledger)
{
    return (int64_t)(ledger->values.size / sizeof(struct value));
}

static int64_t cell_count(const struct ledger *ledger, int32_t partition)
{
    return (int64_t)(ledger->cells[partition].size / sizeof(struct cell));
}

static struct cell *cell_at(struct ledger *ledger, int32_t partition, int64_t offset)
{
    return element(&ledger->cells[partition], offset, sizeof(struct cell));
}

static char *outcome_of(struct ledger *ledger, int64_t transaction)
{
    return element(&ledger->outcomes, transaction - 1, 1);
}

int64_t ledger_add_value(struct ledger *ledger, struct value value)
{
    value.offset = -1;
    buffer_append(&ledger->values, &value, sizeof value);
    return value_count(ledger);
}

struct value *ledger_value(struct sim *sim, int64_t number)
{
    if (number < 1 || number > value_count(&sim->ledger))
        sim_fail(sim, "nobody produced value %" PRId64, number);
    return element(&sim->ledger.values, number - 1, sizeof(struct value));
}

struct cell *ledger_note_record(struct sim *sim, int32_t partition, int64_t offset, int64_t holds,
                                bool is_firm)
{
    struct cell *cell = cell_at(&sim->ledger, partition, offset);

    if (cell->holds != HOLDS_UNKNOWN && cell->holds != holds)
        sim_fail(sim, "lost: t-%d offset %" PRId64 " held %" PRId64 ", and now %" PRId64, partition,
                 offset, cell->holds, holds);
    cell->holds = holds;
    cell->is_firm |= is_firm;
    if (holds < 0)
        return cell;

    struct value *value = ledger_value(sim, holds);
    if (value->partition != partition ||
        (value->offset >= 0 && value->offset != offset && !value->may_repeat))
        sim_fail(sim, "duplicate: value %" PRId64 " is at offsets %" PRId64 " and %" PRId64, holds,
                 value->offset, offset);
    value->offset = offset;
    return cell;
}

void ledger_note_truncation(struct sim *sim, int32_t partition, int64_t end_offset)
{
    struct ledger *ledger = &sim->ledger;

    ledger->truncated_ms[partition] = sim->clock.real_ms;
    for (int64_t count; (count = cell_count(ledger, partition)) > 0;) {
        const struct cell *last = cell_at(ledger, partition, count - 1);
        if (count <= end_offset && last->holds != HOLDS_UNKNOWN)
            break;
        if (last->is_firm)
            sim_fail(sim, "lost: a node failure took t-%d offset %" PRId64, partition, count - 1);
        sim->tallies->records_lost_by_design += last->holds != HOLDS_UNKNOWN;
        ledger->cells[partition].size -= sizeof *last;
    }
}

int64_t ledger_begin_transaction(struct ledger *ledger)
{
    *buffer_extend(&ledger->outcomes, 1) = OUTCOME_OPEN;
    return (int64_t)ledger->outcomes.size;
}

void ledger_ask_commit(struct ledger *ledger, int64_t transaction)
{
    char *outcome = outcome_of(ledger, transaction);

    *outcome = (char)MAX(*outcome, OUTCOME_COMMIT_ASKED);
}

void ledger_note_commit(struct sim *sim, int64_t transaction)
{
    char *outcome = outcome_of(&sim->ledger, transaction);

    if (*outcome == OUTCOME_OPEN)
        sim_fail(sim, "not atomic: transaction %" PRId64 " shows, but nobody committed it",
                 transaction);
    *outcome = OUTCOME_COMMITTED;
}

void ledger_note_producer_epoch(struct sim *sim, int64_t producer_id, int16_t epoch)
{
    struct buffer *seen = &sim->ledger.producer_epochs;
    const int64_t pair[] = {producer_id, epoch};

    for (size_t at = 0; at < seen->size; at += sizeof pair) {
        if (memcmp(seen->data + at, pair, sizeof pair) == 0)
            sim_fail(sim, "repeated: producer %" PRId64 " got epoch %d twice", producer_id, epoch);
    }
    buffer_append(seen, pair, sizeof pair);
}

void ledger_note_sync(struct sim *sim, int32_t generation, int64_t assignment)
{
    struct ledger *ledger = &sim->ledger;
    int64_t *known = element(&ledger->assignments, generation, sizeof *known);

    if (*known != assignment && (*known != 0 || generation < ledger->synced_generation))
        sim_fail(sim, "repeated: generation %d was synced anew, after generation %d", generation,
                 ledger->synced_generation);
    sim->tallies->generations += *known == 0;
    *known = assignment;
    ledger->synced_generation = MAX(ledger->synced_generation, generation);
}

void ledger_check_ends(struct sim *sim)
{
    for (int32_t index = 0; index < PARTITION_COUNT; index++) {
        int64_t end = machine_partition(sim, index)->log_end_offset;
        if (end < cell_count(&sim->ledger, index))
            sim_fail(sim, "lost: t-%d ends at %" PRId64 ", but clients know of offset %" PRId64,
                     index, end, cell_count(&sim->ledger, index) - 1);
    }
}

static bool must_show(struct sim *sim, const struct value *value)
{
    if (value->offset >= 0 &&
        value->offset < machine_partition(sim, value->partition)->log_start_offset)
        return false;
    return value->transaction == NO_TRANSACTION
               ? value->offset >= 0 && !value->may_repeat
               : *outcome_of(&sim->ledger, value->transaction) == OUTCOME_COMMITTED;
}

/* Each value has its own key, so compaction may take only markers, aborted records and repeats. */
static bool may_be_compacted(struct sim *sim, const struct cell *cell)
{
    const struct value *value = cell->holds > 0 ? ledger_value(sim, cell->holds) : NULL;

    return sim->is_compacted && (value == NULL || value->transaction != NO_TRANSACTION ||
                                 (value->may_repeat && value->is_audited));
}

void ledger_check_audit(struct sim *sim)
{
    struct ledger *ledger = &sim->ledger;

    for (int32_t partition = 0; partition < PARTITION_COUNT; partition++) {
        for (int64_t offset = machine_partition(sim, partition)->log_start_offset;
             offset < cell_count(ledger, partition); offset++) {
            const struct cell *cell = cell_at(ledger, partition, offset);
            if (cell->holds != HOLDS_UNKNOWN && !cell->is_audited && !may_be_compacted(sim, cell))
                sim_fail(sim, "lost: t-%d offset %" PRId64 " is gone", partition, offset);
        }
    }
    for (int64_t number = 1; number <= value_count(ledger); number++) {
        const struct value *value = ledger_value(sim, number);
        if (must_show(sim, value) && !value->is_audited)
            sim_fail(sim, "not atomic: value %" PRId64 " of transaction %" PRId64 " does not show",
                     number, value->transaction);
    }
}
