/* SyncGroup. */
#include "broker/group/classic/state.h"

void classic_fill_sync(struct classic_member *member, struct sync_group_response *response,
                       enum kafka_error error)
{
    response->error_code = error;
    if (error != KAFKA_NONE)
        return;
    response->protocol_type = group_of(member)->protocol_type;
    response->protocol_name = group_of(member)->protocol_name;
    response->assignment = member->assignment;
    history_member_waits(&member->member, false);
}

bool classic_answer_sync(struct classic_member *member, enum kafka_error error)
{
    struct exchange *exchange = member->parked_sync;

    if (exchange == NULL)
        return false;
    member->parked_sync = NULL;
    if (error == KAFKA_NONE && hold_sync(member, exchange))
        return true;
    classic_fill_sync(member, exchange->response, error);
    exchange_finish(exchange);
    return true;
}

static void answer_all(struct classic_group *classic, enum kafka_error error)
{
    FOR_EACH_MEMBER (member, classic->group) {
        if (classic_answer_sync(as_classic(member), error))
            member_renew_session(member);
    }
}

static void clear_assignments(struct classic_group *classic)
{
    FOR_EACH_MEMBER (member, classic->group)
        classic_set_assignment(as_classic(member), NULL_BYTES);
}

void classic_abandon_assignment(struct classic_group *classic, enum kafka_error error)
{
    clear_assignments(classic);
    answer_all(classic, error);
}

/* Members that the leader leaves out get no bytes. */
static enum kafka_error store_assignment(struct classic_group *classic,
                                         const struct sync_group_request *request)
{
    int64_t size = 0;

    if (!group_can_write(classic->group))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    clear_assignments(classic);
    FOR_EACH (given, request->assignments)
        size += (int64_t)given->assignment.size;
    if (!groups_admit_metadata(classic->group->groups, size))
        return KAFKA_UNKNOWN_SERVER_ERROR; /* Kafka's answer when the record is too large. */
    FOR_EACH (given, request->assignments) {
        struct classic_member *member = classic_find(classic, given->member_id);
        if (member != NULL)
            classic_set_assignment(member, given->assignment);
    }
    return classic_store(classic) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

static void take_assignment(struct classic_group *classic, const struct sync_group_request *request)
{
    enum kafka_error error = store_assignment(classic, request);

    if (error != KAFKA_NONE) {
        classic_abandon_assignment(classic, error);
        classic_trigger(classic, &(struct trigger){CAUSE_STORAGE_FAILURE});
        classic_advance(classic);
        return;
    }
    classic_enter(classic, CLASSIC_STABLE);
    consumers_review_assignment(classic);
    history_end(classic->group);
    answer_all(classic, KAFKA_NONE);
}

static bool contradicts(struct bytes given, struct bytes actual)
{
    return !bytes_is_null(given) && !bytes_is_null(actual) && !bytes_equal(given, actual);
}

static enum kafka_error check_sync(struct classic_group *classic,
                                   const struct sync_group_request *request,
                                   struct classic_member **member)
{
    enum kafka_error error = classic_identify_current(
        classic, request->member_id, request->group_instance_id, request->generation_id, member);

    if (error != KAFKA_NONE)
        return error;
    if (contradicts(request->protocol_type, classic->protocol_type) ||
        contradicts(request->protocol_name, classic->protocol_name))
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    return classic->state == CLASSIC_PREPARING ? KAFKA_REBALANCE_IN_PROGRESS : KAFKA_NONE;
}

enum reply classic_sync(struct group *group, struct exchange *exchange,
                        const struct sync_group_request *request)
{
    struct classic_group *classic = group->body;
    struct sync_group_response *response = exchange->response;
    struct classic_member *member;
    enum kafka_error error = check_sync(classic, request, &member);

    response->error_code = error;
    if (error != KAFKA_NONE)
        return REPLY_NOW;
    member_heard(&member->member, exchange->peer);
    classic->owed_syncs -= member->owes_sync;
    member->owes_sync = false;
    if (classic->owed_syncs == 0)
        timer_stop(classic->env->clock, &classic->phase_timer);
    if (classic->state == CLASSIC_STABLE) {
        if (hold_sync(member, exchange))
            return REPLY_PARKED;
        classic_fill_sync(member, response, KAFKA_NONE);
        group_notify_watchers(group);
        return REPLY_NOW;
    }
    classic_answer_sync(member, KAFKA_NOT_COORDINATOR);
    member->parked_sync = exchange;
    if (classic->leader == member)
        take_assignment(classic, request);
    return REPLY_PARKED;
}
