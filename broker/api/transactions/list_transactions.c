#include "broker/api/handlers.h"
#include "broker/group/consumer/matcher.h"

static const char *const state_names[] = {"Empty",        "Ongoing",          "PrepareCommit",
                                          "PrepareAbort", "CompleteCommit",   "CompleteAbort",
                                          "Dead",         "PrepareEpochFence"};

struct filter {
    const struct list_transactions_request *request;
    int64_t now_ms;
    unsigned states;         /* A bit for each of state_names. */
    int64_t *producer_ids;   /* Sorted. */
    struct matcher *matcher; /* Or NULL. */
};

/* 0 for a name that Kafka does not know. */
static unsigned state_bit(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(state_names); i++) {
        if (bytes_equal(name, bytes_of(state_names[i])))
            return 1U << i;
    }
    return 0;
}

static int compare_ids(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int64_t *sorted_copy(struct int64_array ids, struct arena *arena)
{
    int64_t *copy = arena_calloc(arena, (size_t)ids.count + 1, sizeof *copy);
    for (int32_t i = 0; i < ids.count; i++)
        copy[i] = ids.items[i];
    qsort(copy, (size_t)ids.count, sizeof *copy, compare_ids);
    return copy;
}

static enum match test(const struct filter *filter, const struct txn *txn)
{
    const struct list_transactions_request *request = filter->request;
    size_t id_count = (size_t)request->producer_id_filters.count;
    if (id_count > 0 && bsearch(&txn->record.producer_id, filter->producer_ids, id_count,
                                sizeof(int64_t), compare_ids) == NULL)
        return MATCH_NO;
    if (request->state_filters.count > 0 &&
        (filter->states & state_bit(bytes_of(txn_state_name(txn)))) == 0)
        return MATCH_NO;
    if (request->duration_filter >= 0 &&
        filter->now_ms - txn->record.started_ms <= request->duration_filter)
        return MATCH_NO;
    return filter->matcher != NULL ? matcher_test(filter->matcher, txn->id) : MATCH_YES;
}

static enum kafka_error list(struct call *call, const struct filter *filter,
                             struct list_transactions_response *response)
{
    FOR_EACH_VISIBLE_TXN (txn, call) {
        enum kafka_error error =
            resolve_coordinated(call, ACL_DESCRIBE, ACL_TRANSACTIONAL_ID, txn->id);
        if (error == KAFKA_COORDINATOR_LOAD_IN_PROGRESS)
            return error;
        enum match match = error == KAFKA_NONE ? test(filter, txn) : MATCH_NO;
        if (match == MATCH_TOO_COSTLY)
            return KAFKA_INVALID_REGULAR_EXPRESSION;
        if (match == MATCH_YES) {
            *list_transactions_response_transaction_add(call->exchange.arena,
                                                        &response->transaction_states) =
                (struct list_transactions_response_transaction){txn->id, txn->record.producer_id,
                                                                bytes_of(txn_state_name(txn))};
        }
    }
    return KAFKA_NONE;
}

enum reply handle_list_transactions(struct call *call,
                                    const struct list_transactions_request *request,
                                    struct list_transactions_response *response)
{
    struct arena *arena = call->exchange.arena;
    struct filter filter = {.request = request,
                            .now_ms = call->broker->env.clock->now_ms,
                            .producer_ids = sorted_copy(request->producer_id_filters, arena)};
    FOR_EACH (name, request->state_filters) {
        filter.states |= state_bit(*name);
        if (state_bit(*name) == 0)
            bytes_array_add(arena, &response->unknown_state_filters, *name);
    }

    const char *fault;
    bool has_pattern = request->transactional_id_pattern.size > 0;
    if (has_pattern)
        filter.matcher =
            matcher_new(request->transactional_id_pattern,
                        call->broker->env.settings->group_consumer_regex_max_cost, &fault);
    enum kafka_error error = has_pattern && filter.matcher == NULL
                                 ? KAFKA_INVALID_REGULAR_EXPRESSION
                                 : list(call, &filter, response);
    matcher_free(filter.matcher);
    if (error != KAFKA_NONE)
        *response = (struct list_transactions_response){.error_code = error};
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(list_transactions)
