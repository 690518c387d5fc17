#include "broker/api/handlers.h"
#include "broker/cluster/elections.h"

constexpr int PREFERRED = 0;
constexpr int UNCLEAN = 1;
constexpr int LONGEST_QUOTE = 1000;

static enum kafka_error elect(struct election *election, struct partition *partition, int8_t type)
{
    int32_t leader = partition->replicas.items[0];
    if (type == UNCLEAN ? partition->leader != NO_NODE : partition->leader == leader)
        return KAFKA_ELECTION_NOT_NEEDED;
    if (type == UNCLEAN)
        leader = partition_choose_leader(partition, true);
    if (leader == NO_NODE)
        return KAFKA_ELIGIBLE_LEADERS_NOT_AVAILABLE;
    if (type == PREFERRED && !partition_may_elect(partition, leader))
        return KAFKA_PREFERRED_LEADER_NOT_AVAILABLE;
    election_add(election, partition, leader, AS_IT_STANDS);
    return KAFKA_NONE;
}

static struct bytes describe(enum kafka_error error)
{
    switch (error) {
    case KAFKA_ELECTION_NOT_NEEDED:
        return BYTES("Leader election not needed for topic partition.");
    case KAFKA_ELIGIBLE_LEADERS_NOT_AVAILABLE:
        return BYTES("Eligible topic partition leaders are not available.");
    case KAFKA_PREFERRED_LEADER_NOT_AVAILABLE:
        return BYTES("The preferred leader was not available.");
    default:
        return NULL_BYTES;
    }
}

static struct elect_leaders_response_topic *
add_topic(struct arena *arena, struct elect_leaders_response *response, struct bytes name)
{
    struct elect_leaders_response_topic *results =
        elect_leaders_response_topic_add(arena, &response->replica_election_results);
    results->topic = name;
    return results;
}

static void add_result(struct arena *arena, struct elect_leaders_response_topic *results,
                       int32_t index, enum kafka_error error, struct bytes message)
{
    *elect_leaders_response_partition_add(arena, &results->partition_result) =
        (struct elect_leaders_response_partition){
            .partition_id = index, .error_code = error, .error_message = message};
}

static void elect_everywhere(struct call *call, struct election *election, int8_t type,
                             struct elect_leaders_response *response)
{
    FOR_EACH_VISIBLE_TOPIC (topic, call) {
        struct elect_leaders_response_topic *results =
            add_topic(election->arena, response, topic->name);
        FOR_EACH_PARTITION (partition, topic) {
            enum kafka_error error = elect(election, partition, type);
            if (error != KAFKA_ELECTION_NOT_NEEDED)
                add_result(election->arena, results, partition->index, error, describe(error));
        }
    }
}

static void elect_in_topic(struct call *call, struct election *election, int8_t type,
                           const struct elect_leaders_request_topic *asked,
                           struct elect_leaders_response *response)
{
    struct arena *arena = election->arena;
    struct resolved_topic topic = resolve_topic(call, ACL_CLUSTER_ALTER, asked->topic);
    struct elect_leaders_response_topic *results = add_topic(arena, response, asked->topic);
    FOR_EACH (index, asked->partitions) {
        struct resolved_partition found = resolve_partition(call, topic, *index);
        enum kafka_error error =
            found.partition != NULL ? elect(election, found.partition, type) : found.error;
        struct bytes message = describe(error);
        if (found.is_missing && topic.is_missing)
            message = arena_printf(arena, "No such topic as %.*s",
                                   (int)MIN(asked->topic.size, LONGEST_QUOTE), asked->topic.data);
        else if (found.is_missing)
            message = arena_printf(arena, "No such partition as %.*s-%d", BYTES_ARGS(asked->topic),
                                   *index);
        add_result(arena, results, *index, error, message);
    }
}

enum reply handle_elect_leaders(struct call *call, const struct elect_leaders_request *request,
                                struct elect_leaders_response *response)
{
    if (request->election_type != PREFERRED && request->election_type != UNCLEAN) {
        refuse_elect_leaders(call, request, response, KAFKA_INVALID_REQUEST);
        return REPLY_NOW;
    }
    struct election election = {call->broker->cluster, call->exchange.arena};
    if (request->topic_partitions.count == NULL_ARRAY)
        elect_everywhere(call, &election, request->election_type, response);
    FOR_EACH (asked, request->topic_partitions)
        elect_in_topic(call, &election, request->election_type, asked, response);
    if (!election_hold(&election)) {
        *response = elect_leaders_response_defaults;
        refuse_elect_leaders(call, request, response, KAFKA_KAFKA_STORAGE_ERROR);
    }
    return REPLY_NOW;
}

void refuse_elect_leaders(struct call *call, const struct elect_leaders_request *request,
                          struct elect_leaders_response *response, enum kafka_error error)
{
    struct arena *arena = call->exchange.arena;
    response->error_code = error;
    FOR_EACH (asked, request->topic_partitions) {
        struct elect_leaders_response_topic *results = add_topic(arena, response, asked->topic);
        FOR_EACH (index, asked->partitions)
            add_result(arena, results, *index, error, NULL_BYTES);
    }
}
