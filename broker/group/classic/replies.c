#include "broker/group/classic/replies.h"

#include <assert.h>

#include "broker/group/classic/protocols.h"

enum reply classic_refuse_join(struct exchange *exchange, struct bytes member_id,
                               enum kafka_error error)
{
    struct join_group_response *response = exchange->response;

    response->error_code = error;
    response->member_id = member_id;
    response->protocol_name = NULL_BYTES;
    return REPLY_NOW;
}

static void list_members(const struct classic_group *classic, struct exchange *exchange)
{
    struct join_group_response *response = exchange->response;

    ARRAY_RESERVE(exchange->arena, &response->members, group_member_count(classic->group));
    FOR_EACH_MEMBER (member, classic->group) {
        *join_group_response_member_add(exchange->arena, &response->members) =
            (struct join_group_response_member){member->identity.id, member->identity.instance_id,
                                                protocols_metadata(as_classic(member))};
    }
}

void classic_describe_generation(const struct classic_member *member, struct exchange *exchange)
{
    const struct classic_group *classic = group_of(member);
    struct join_group_response *response = exchange->response;

    response->generation_id = classic->generation;
    response->protocol_type = classic->protocol_type;
    response->protocol_name = classic->protocol_name.size > 0 ? classic->protocol_name : NULL_BYTES;
    response->leader = classic->leader->member.identity.id;
    response->member_id = member->member.identity.id;
}

enum reply classic_accept_join(const struct classic_member *member, struct exchange *exchange)
{
    classic_describe_generation(member, exchange);
    if (group_of(member)->leader == member)
        list_members(group_of(member), exchange);
    return REPLY_NOW;
}

void classic_answer_join(struct classic_member *member, enum kafka_error error)
{
    struct exchange *exchange = member->parked_join;

    if (exchange == NULL)
        return;
    member->parked_join = NULL;
    assert(group_of(member)->joined_count > 0);
    group_of(member)->joined_count--;
    if (error == KAFKA_NONE)
        classic_accept_join(member, exchange);
    else
        classic_refuse_join(
            exchange, error == KAFKA_UNKNOWN_MEMBER_ID ? BYTES("") : member->member.identity.id,
            error);
    exchange_finish(exchange);
}

void classic_fill_sync(struct classic_member *member, struct sync_group_response *response,
                       enum kafka_error error)
{
    response->error_code = error;
    if (error != KAFKA_NONE)
        return;
    response->protocol_type = group_of(member)->protocol_type;
    response->protocol_name = group_of(member)->protocol_name;
    response->assignment = member->assignment;
    member_change_activity(&member->member, EVENT_MEMBER_RESUMED);
}
