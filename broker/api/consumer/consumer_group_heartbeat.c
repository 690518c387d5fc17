#include "broker/api/handlers.h"
#include "broker/group/consumer/consumer.h"
#include "broker/group/consumer/target.h"
#include "broker/group/former_members.h"

/* As Java's trim() sees it. Null is not blank. */
static bool is_blank(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)text.data[i] > ' ')
            return false;
    return !bytes_is_null(text);
}

static const char *fault_in_join(const struct consumer_group_heartbeat_request *request)
{
    if (request->rebalance_timeout_ms == -1)
        return "RebalanceTimeoutMs must be provided in first request.";
    if (request->topic_partitions.count != 0)
        return "TopicPartitions must be empty when (re-)joining.";
    if (request->subscribed_topic_names.count == NULL_ARRAY &&
        bytes_is_null(request->subscribed_topic_regex))
        return "Either SubscribedTopicNames or SubscribedTopicRegex must be non-null when "
               "(re-)joining.";
    return NULL;
}

static const char *fault_in(const struct consumer_group_heartbeat_request *request, int version)
{
    int32_t epoch = request->member_epoch;

    if ((version >= 1 || epoch > 0 || epoch == LEAVING_EPOCH) && is_blank(request->member_id))
        return "MemberId can't be empty.";
    if (is_blank(request->group_id))
        return "GroupId can't be empty.";
    if (is_blank(request->instance_id))
        return "InstanceId can't be empty.";
    if (is_blank(request->rack_id))
        return "RackId can't be empty.";
    if (epoch == PAUSED_EPOCH && bytes_is_null(request->instance_id))
        return "InstanceId can't be null.";
    if (epoch < PAUSED_EPOCH)
        return "MemberEpoch is invalid.";
    return epoch == JOINING_EPOCH ? fault_in_join(request) : NULL;
}

static bool check_request(struct call *call, const struct consumer_group_heartbeat_request *request,
                          struct verdict *verdict)
{
    const char *fault = fault_in(request, call->exchange.version);

    if (!call_serves(call, REBALANCE_PROTOCOL_CONSUMER))
        return verdict_fail(verdict, KAFKA_UNSUPPORTED_VERSION);
    if (fault != NULL)
        return verdict_refuse(verdict, KAFKA_INVALID_REQUEST, "%s", fault);
    if (!bytes_is_null(request->server_assignor) &&
        !target_check_assignor(call->broker->env.settings, request->server_assignor, verdict))
        return false;
    verdict->error = resolve_coordinated(call, ACL_READ, ACL_GROUP, request->group_id);
    FOR_EACH (name, request->subscribed_topic_names)
        if (verdict->error == KAFKA_NONE)
            verdict->error = resolve_name(call, ACL_DESCRIBE, ACL_TOPIC, *name);
    return verdict->error == KAFKA_NONE;
}

enum reply handle_consumer_group_heartbeat(struct call *call,
                                           const struct consumer_group_heartbeat_request *request,
                                           struct consumer_group_heartbeat_response *response)
{
    struct verdict verdict = {call->exchange.arena};

    if (!check_request(call, request, &verdict) ||
        !consumer_group_heartbeat(call->broker->groups, &call->exchange, request, response,
                                  &verdict)) {
        if (verdict.error == KAFKA_GROUP_ID_NOT_FOUND && request->member_epoch != JOINING_EPOCH &&
            former_members_include(call->broker->former_members, request->member_id))
            verdict_refuse(&verdict, KAFKA_UNKNOWN_MEMBER_ID, "A reset has removed this member.");
        response->error_code = verdict.error;
        response->error_message = verdict.message;
    }
    return REPLY_NOW;
}

DEFINE_PLAIN_REFUSAL(consumer_group_heartbeat)
