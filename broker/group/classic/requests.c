#include "broker/group/classic/requests.h"

#include <assert.h>

#include "broker/group/classic/consumers.h"
#include "broker/group/classic/holds.h"
#include "broker/group/classic/members.h"
#include "broker/group/classic/pending_ids.h"
#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/records.h"
#include "broker/group/classic/replies.h"

static enum kafka_error store_assignment(struct classic_group *classic,
                                         const struct sync_group_request *request)
{
    struct groups *groups = classic->group->groups;
    int64_t growth = 0;

    if (!groups_can_write(groups, classic->group->id))
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    FOR_EACH (given, request->assignments)
        growth += (int64_t)given->assignment.size;
    FOR_EACH_MEMBER (member, classic->group)
        growth -= (int64_t)as_classic(member)->assignment.size;
    if (!groups_admit_metadata(groups, growth))
        return KAFKA_UNKNOWN_SERVER_ERROR; /* Kafka's answer when the record is too large. */
    return classic_store_assignment(classic, request->assignments)
               ? KAFKA_NONE
               : KAFKA_COORDINATOR_NOT_AVAILABLE;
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
    consumers_note_assignments(classic);
    GROUP_EMIT(classic->group, EVENT_GROUP_SETTLED);
    classic_answer_syncs(classic, KAFKA_NONE);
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
    assert(classic->owed_syncs >= 0);
    if (classic->owed_syncs == 0)
        timer_stop(classic->env->clock, &classic->phase.timer);
    if (classic->state == CLASSIC_STABLE) {
        if (hold_sync(member, exchange))
            return REPLY_PARKED;
        classic_fill_sync(member, response, KAFKA_NONE);
        GROUP_EMIT(group, EVENT_GROUP_CHANGED);
        return REPLY_NOW;
    }
    classic_answer_sync(member, KAFKA_NOT_COORDINATOR);
    member->parked_sync = exchange;
    if (classic->leader == member)
        take_assignment(classic, request);
    return REPLY_PARKED;
}

enum reply classic_heartbeat(struct group *group, struct exchange *exchange,
                             const struct heartbeat_request *request)
{
    struct classic_group *classic = group->body;
    struct heartbeat_response *response = exchange->response;
    struct classic_member *member;
    enum kafka_error error = classic_identify_current(
        classic, request->member_id, request->group_instance_id, request->generation_id, &member);

    response->error_code = error;
    if (error != KAFKA_NONE)
        return REPLY_NOW;
    member_heartbeat(&member->member, exchange->peer);
    member_renew_session(&member->member);
    if (classic->state == CLASSIC_PREPARING) {
        response->error_code = KAFKA_REBALANCE_IN_PROGRESS;
        return REPLY_NOW;
    }
    return classic->env->settings->fast && hold_heartbeat(member, exchange) ? REPLY_PARKED
                                                                            : REPLY_NOW;
}

static enum kafka_error leave_one(struct classic_group *classic,
                                  const struct leave_group_response_member *leaver,
                                  struct bytes reason)
{
    struct classic_member *member = NULL;
    enum kafka_error error = KAFKA_UNKNOWN_MEMBER_ID;

    if (pending_ids_remove(classic, leaver->member_id)) {
        /* Kafka rebalances for this too, though the id never joined. */
        const struct member_identity who = {.id = leaver->member_id};
        if (classic->state != CLASSIC_EMPTY)
            classic_trigger(classic, &(struct trigger){CAUSE_LEAVE, &who, reason});
        return KAFKA_NONE;
    }
    if (leaver->member_id.size > 0)
        error = classic_identify(classic, leaver->member_id, leaver->group_instance_id, &member);
    else if (!bytes_is_null(leaver->group_instance_id))
        member = as_classic(group_find_static_member(classic->group, leaver->group_instance_id));
    if (member == NULL)
        return error;
    classic_evict(member, CAUSE_LEAVE, reason);
    return KAFKA_NONE;
}

void classic_leave(struct group *group, const struct leave_group_request *request,
                   struct leave_group_response *response)
{
    bool any_left = false;

    for (int32_t i = 0; i < response->members.count; i++) {
        struct leave_group_response_member *leaver = &response->members.items[i];
        struct bytes reason =
            i < request->members.count ? request->members.items[i].reason : NULL_BYTES;
        leaver->error_code = leave_one(group->body, leaver, reason);
        any_left |= leaver->error_code == KAFKA_NONE;
    }
    if (any_left)
        classic_advance(group->body);
}
