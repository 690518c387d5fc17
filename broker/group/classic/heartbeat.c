/* Heartbeat. */
#include "broker/group/classic/state.h"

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
    history_member_heartbeat(&member->member);
    member_heard(&member->member, exchange->peer);
    member_renew_session(&member->member);
    if (classic->state == CLASSIC_PREPARING) {
        response->error_code = KAFKA_REBALANCE_IN_PROGRESS;
        return REPLY_NOW;
    }
    return classic->env->settings->fast && hold_heartbeat(member, exchange) ? REPLY_PARKED
                                                                            : REPLY_NOW;
}
