#include "broker/control/cluster_json.h"
#include "broker/control/route.h"

static void get_topics(struct control_call *call)
{
    json_t *topics = json_array();
    FOR_EACH_TOPIC (topic, call->broker->cluster)
        json_array_append_new(topics, topic_to_json(topic));
    control_reply(call, topics);
}

static void get_topic(struct control_call *call)
{
    const struct topic *topic = cluster_find_topic(call->broker->cluster, call->parts[0]);
    if (topic != NULL)
        control_reply(call, topic_to_json(topic));
    else
        control_refuse(call, STATUS_NOT_FOUND, "there is no topic \"%s\"", call->parts[0].data);
}

const struct route topics_routes[] = {
    {"GET", "/v1/topics", "", get_topics},
    {"GET", "/v1/topics/{}", "", get_topic},
    {0},
};
