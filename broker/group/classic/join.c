#include "broker/group/classic/join.h"

#include "broker/group/classic/consumers.h"
#include "broker/group/classic/members.h"
#include "broker/group/classic/pending_ids.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/records.h"
#include "broker/group/classic/replies.h"

enum {
    NEW_MEMBER_JOIN_TIMEOUT_MS = 300000,
    ID_SUFFIX_SIZE = 37,
};

/* As Kafka makes them: the instance id or else the client id, a dash and a UUID. */
static struct bytes new_member_id(struct groups *groups, struct exchange *exchange,
                                  struct bytes instance_id)
{
    struct bytes prefix = bytes_is_null(instance_id) ? exchange->client_id : instance_id;
    struct uuid uuid = random_uuid(groups->env->random);

    /* An id too long to send would spoil every reply that lists it. */
    prefix.size = MIN(prefix.size, INT16_MAX - ID_SUFFIX_SIZE);
    char *id = arena_alloc(exchange->arena, prefix.size + ID_SUFFIX_SIZE);
    char *next = prefix.size > 0 ? mempcpy(id, prefix.data, prefix.size) : id;
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10)
            *next++ = '-';
        *next++ = "0123456789abcdef"[uuid.bytes[i] >> 4];
        *next++ = "0123456789abcdef"[uuid.bytes[i] & 15];
    }
    return (struct bytes){id, prefix.size + ID_SUFFIX_SIZE};
}

static void update_member(struct classic_member *member, const struct join_group_request *request)
{
    protocols_set(member, request->protocols);
    member->member.session_timeout_ms = request->session_timeout_ms;
    member->member.rebalance_timeout_ms = request->rebalance_timeout_ms;
}

/* `trigger` is NULL for a member that only answers the rebalance in progress. */
static enum reply park(struct classic_member *member, struct exchange *exchange,
                       const struct trigger *trigger)
{
    struct classic_group *classic = group_of(member);

    if (trigger != NULL)
        classic_trigger(classic, trigger);
    classic_answer_join(member, KAFKA_NOT_COORDINATOR);
    member->parked_join = exchange;
    classic->joined_count++;
    consumers_note_join(member);
    member_change_activity(&member->member, EVENT_MEMBER_WAITING);
    GROUP_EMIT(classic->group, EVENT_MEMBER_READY, .member = &member->member);
    classic_advance(classic);
    return REPLY_PARKED;
}

static enum reply add_member(struct classic_group *classic, struct exchange *exchange,
                             const struct join_group_request *request, struct bytes id)
{
    const struct member_identity identity = {id, request->group_instance_id, exchange->client_id,
                                             exchange->peer->host};

    if (!groups_admit_member(classic->group->groups))
        return classic_refuse_join(exchange, BYTES(""), KAFKA_GROUP_MAX_SIZE_REACHED);
    if (classic->group->members == NULL)
        bytes_replace(&classic->protocol_type, request->protocol_type);
    classic->has_newcomer |= classic->is_first_round;

    struct classic_member *member = classic_add_member(classic, &identity);
    pending_ids_remove(classic, id);
    member->is_new = true;
    update_member(member, request);
    member_heard(&member->member, exchange->peer);
    deadline_start(classic->env->clock, &member->member.session, &member->member.peer,
                   NEW_MEMBER_JOIN_TIMEOUT_MS);
    return park(member, exchange, &(struct trigger){CAUSE_JOIN, &identity, request->reason});
}

static enum reply hand_out_id(struct classic_group *classic, struct exchange *exchange,
                              const struct join_group_request *request, struct bytes id)
{
    struct groups *groups = classic->group->groups;

    if (!env_admits(groups->env, SETTING_ID_max_pending_member_ids, groups->pending_id_count + 1))
        return classic_refuse_join(exchange, BYTES(""), KAFKA_GROUP_MAX_SIZE_REACHED);
    pending_ids_add(classic, id, exchange->peer, request->session_timeout_ms, classic_advance_now);
    return classic_refuse_join(exchange, id, KAFKA_MEMBER_ID_REQUIRED);
}

/* A static member takes over its predecessor's assignment, and the group stays as it is. */
static enum reply resume_in_generation(struct classic_member *member, struct exchange *exchange,
                                       struct bytes old_id)
{
    struct join_group_response *response = exchange->response;
    bool is_leader = group_of(member)->leader == member;

    consumers_note_assignment(member);
    if (exchange->version >= 9) {
        response->skip_assignment = is_leader;
        return classic_accept_join(member, exchange);
    }
    /* An older client cannot be told to skip assigning, so it must not find that it leads. */
    classic_describe_generation(member, exchange);
    if (is_leader)
        response->leader = old_id;
    return REPLY_NOW;
}

static enum reply replace_static_member(struct classic_member *member, struct exchange *exchange,
                                        const struct join_group_request *request, struct bytes id)
{
    struct classic_group *classic = group_of(member);
    struct bytes old_id = arena_copy(exchange->arena, member->member.identity.id);
    const struct trigger trigger = {CAUSE_STATIC_REPLACEMENT, &member->member.identity,
                                    request->reason};
    int32_t session_ms = member->member.session_timeout_ms;
    bool stays_stable =
        classic->state == CLASSIC_STABLE && protocols_keep_vote(member, request->protocols);

    if (stays_stable && !classic_store_restart(member, id, request))
        return classic_refuse_join(exchange, BYTES(""), KAFKA_COORDINATOR_NOT_AVAILABLE);
    classic_fail_requests(member, KAFKA_FENCED_INSTANCE_ID);
    member_change_activity(&member->member, EVENT_MEMBER_PAUSED);
    member_change_activity(&member->member, EVENT_MEMBER_WAITING);

    struct member_identity identity = member->member.identity;
    identity.id = id;
    member_set_identity(&member->member, &identity);
    member->is_new = false;
    member->owes_sync = false; /* As in Kafka, the group still waits for the old id's sync. */
    member->assigned_count = 0;
    member_heard(&member->member, exchange->peer);
    /* As in Kafka, its first session is as long as its predecessor's. */
    deadline_start(classic->env->clock, &member->member.session, &member->member.peer, session_ms);
    update_member(member, request);
    if (!stays_stable)
        return park(member, exchange, &trigger);
    GROUP_EMIT(classic->group, EVENT_REBALANCE_AVOIDED, .trigger = &trigger);
    return resume_in_generation(member, exchange, old_id);
}

static enum reply join_without_id(struct classic_group *classic, struct exchange *exchange,
                                  const struct join_group_request *request)
{
    struct bytes instance_id = request->group_instance_id;
    struct bytes id = new_member_id(classic->group->groups, exchange, instance_id);

    if (bytes_is_null(instance_id))
        return exchange->version >= 4 ? hand_out_id(classic, exchange, request, id)
                                      : add_member(classic, exchange, request, id);
    struct member *predecessor = group_find_static_member(classic->group, instance_id);
    return predecessor != NULL
               ? replace_static_member(as_classic(predecessor), exchange, request, id)
               : add_member(classic, exchange, request, id);
}

static enum reply rejoin(struct classic_member *member, struct exchange *exchange,
                         const struct join_group_request *request)
{
    struct classic_group *classic = group_of(member);

    member_heard(&member->member, exchange->peer);
    if (classic->state == CLASSIC_PREPARING) {
        update_member(member, request);
        return park(member, exchange, NULL);
    }
    /* The leader of a stable group joins when it has seen a reason to assign again. */
    bool wants_to_assign = classic->state == CLASSIC_STABLE && classic->leader == member;
    if (!wants_to_assign && protocols_match(member, request->protocols))
        return classic_accept_join(member, exchange);

    const struct trigger trigger = consumers_explain_rejoin(member, exchange->arena, request);
    update_member(member, request);
    return park(member, exchange, &trigger);
}

static enum reply join_with_id(struct classic_group *classic, struct exchange *exchange,
                               const struct join_group_request *request)
{
    struct classic_member *member;

    if (pending_ids_contain(classic, request->member_id))
        return bytes_is_null(request->group_instance_id)
                   ? add_member(classic, exchange, request, request->member_id)
                   : classic_refuse_join(exchange, BYTES(""), KAFKA_UNKNOWN_SERVER_ERROR);
    enum kafka_error error =
        classic_identify(classic, request->member_id, request->group_instance_id, &member);
    return error == KAFKA_NONE ? rejoin(member, exchange, request)
                               : classic_refuse_join(exchange, request->member_id, error);
}

/* While members rejoin, the first to come get the places. `member` is NULL for a newcomer. */
static bool has_room(const struct classic_group *classic, const struct classic_member *member)
{
    int32_t limit = classic->env->settings->group_max_size;

    if (classic->state == CLASSIC_PREPARING)
        return (member != NULL && member->parked_join != NULL) || classic->joined_count < limit;
    return member != NULL || group_member_count(classic->group) < limit;
}

enum reply classic_join(struct group *group, struct exchange *exchange,
                        const struct join_group_request *request)
{
    struct classic_group *classic = group->body;
    struct classic_member *member = classic_find(classic, request->member_id);

    if (!has_room(classic, member)) {
        pending_ids_remove(classic, request->member_id);
        if (member != NULL)
            classic_drop_member(member, CAUSE_GROUP_TOO_LARGE);
        return classic_refuse_join(exchange, BYTES(""), KAFKA_GROUP_MAX_SIZE_REACHED);
    }
    if (!protocols_fit(classic, request))
        return classic_refuse_join(exchange, request->member_id, KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    if (!groups_admit_metadata(group->groups, protocols_growth(member, request->protocols)))
        return classic_refuse_join(exchange, request->member_id, KAFKA_GROUP_MAX_SIZE_REACHED);
    return request->member_id.size == 0 ? join_without_id(classic, exchange, request)
                                        : join_with_id(classic, exchange, request);
}

enum reply classic_join_afresh(struct groups *groups, struct group *group,
                               struct exchange *exchange, const struct join_group_request *request)
{
    if (request->member_id.size > 0)
        return classic_refuse_join(exchange, request->member_id, KAFKA_UNKNOWN_MEMBER_ID);
    if (group == NULL && !groups_admit_group(groups))
        return classic_refuse_join(exchange, BYTES(""), KAFKA_GROUP_MAX_SIZE_REACHED);
    if (!classic_create(groups, group, request->group_id))
        return classic_refuse_join(exchange, BYTES(""), KAFKA_COORDINATOR_NOT_AVAILABLE);
    return classic_join(groups_find(groups, request->group_id), exchange, request);
}
