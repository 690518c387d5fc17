#include "broker/group/classic/members.h"

#include "broker/group/classic/holds.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/replies.h"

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

void classic_answer_syncs(struct classic_group *classic, enum kafka_error error)
{
    FOR_EACH_MEMBER (member, classic->group) {
        if (classic_answer_sync(as_classic(member), error))
            member_renew_session(member);
    }
}

void classic_abandon_assignment(struct classic_group *classic, enum kafka_error error)
{
    FOR_EACH_MEMBER (member, classic->group)
        classic_set_assignment(as_classic(member), NULL_BYTES);
    classic_answer_syncs(classic, error);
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
    member_leave(&member->member, cause);
    classic_free_member(member, KAFKA_UNKNOWN_MEMBER_ID);
}
