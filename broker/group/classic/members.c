/* Adding, finding and removing members, and LeaveGroup. */
#include "broker/group/classic/state.h"

struct classic_member *classic_add_member(struct classic_group *classic,
                                          const struct member_identity *identity)
{
    struct classic_member *member = xcalloc(1, sizeof *member);

    member_add(classic->group, &member->member, identity);
    if (classic->leader == NULL)
        classic->leader = member;
    return member;
}

void classic_set_assignment(struct classic_member *member, struct bytes assignment)
{
    struct groups *groups = member->member.group->groups;

    if (bytes_equal(member->assignment, assignment))
        return;
    groups->metadata_bytes += (int64_t)assignment.size - (int64_t)member->assignment.size;
    bytes_replace(&member->assignment, assignment.size > 0 ? assignment : NULL_BYTES);
}

void classic_fail_requests(struct classic_member *member, enum kafka_error error)
{
    classic_answer_join(member, error);
    classic_answer_sync(member, error);
    hold_release(member, error);
}

void classic_free_member(struct classic_member *member, enum kafka_error error)
{
    struct classic_group *classic = group_of(member);

    classic_fail_requests(member, error);
    protocols_set(member, (struct join_group_request_protocol_array){0});
    classic_set_assignment(member, NULL_BYTES);
    classic->owed_syncs -= member->owes_sync;
    member_remove(&member->member);
    if (classic->leader == member)
        classic->leader = as_classic(classic->group->members);
    free(member);
}

void classic_drop_member(struct classic_member *member, enum rebalance_cause cause)
{
    classic_fail_requests(member, KAFKA_UNKNOWN_MEMBER_ID);
    history_member_left(&member->member, cause);
    classic_free_member(member, KAFKA_UNKNOWN_MEMBER_ID);
}

/* The member goes first, so that the rebalance neither counts it nor answers it. */
static void drop_and_trigger(struct classic_member *member, enum rebalance_cause cause,
                             struct bytes client_reason)
{
    struct classic_group *classic = group_of(member);
    struct member_identity who = identity_dup(&member->member.identity);

    classic_drop_member(member, cause);
    classic_trigger(classic, &(struct trigger){cause, &who, client_reason});
    identity_free(&who);
}

void classic_evict(struct classic_member *member, enum rebalance_cause cause)
{
    struct classic_group *classic = group_of(member);

    drop_and_trigger(member, cause, NULL_BYTES);
    classic_advance_now(classic);
}

enum kafka_error classic_identify(struct classic_group *classic, struct bytes member_id,
                                  struct bytes instance_id, struct classic_member **member)
{
    struct group *group = classic->group;
    struct member *found = bytes_is_null(instance_id)
                               ? group_find_member(group, member_id)
                               : group_find_static_member(group, instance_id);

    if (found == NULL)
        return KAFKA_UNKNOWN_MEMBER_ID;
    if (!bytes_is_null(instance_id) && !bytes_equal(found->identity.id, member_id)) {
        history_instance_fenced(group, instance_id, found->identity.client_id);
        return KAFKA_FENCED_INSTANCE_ID;
    }
    *member = as_classic(found);
    return KAFKA_NONE;
}

enum kafka_error classic_identify_current(struct classic_group *classic, struct bytes member_id,
                                          struct bytes instance_id, int32_t generation,
                                          struct classic_member **member)
{
    enum kafka_error error = classic_identify(classic, member_id, instance_id, member);
    return error == KAFKA_NONE && generation != classic->generation ? KAFKA_ILLEGAL_GENERATION
                                                                    : error;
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
    drop_and_trigger(member, CAUSE_LEAVE, reason);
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
