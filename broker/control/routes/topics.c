#include "broker/cluster/latest.h"
#include "broker/control/cluster_json.h"
#include "broker/control/parameters.h"
#include "broker/control/route.h"
#include "protocol/codec/json.h"

constexpr int USUAL_RECORDS = 20;
constexpr int MOST_RECORDS = 100;

static struct control_reply get_topics(struct control_call *call)
{
    json_t *topics = json_array();
    FOR_EACH_TOPIC (topic, call->broker->cluster)
        json_array_append_new(topics, topic_to_json(topic));
    return control_reply(topics);
}

static struct control_reply no_such_topic(const struct control_call *call)
{
    return control_refuse(STATUS_NOT_FOUND, "there is no topic \"%s\"", call->parts[0].data);
}

static struct control_reply get_topic(struct control_call *call)
{
    const struct topic *topic = cluster_find_topic(call->broker->cluster, call->parts[0]);
    return topic != NULL ? control_reply(topic_to_json(topic)) : no_such_topic(call);
}

static json_t *records_to_json(struct latest_record_array records)
{
    json_t *list = json_array();
    FOR_EACH (each, records)
        json_array_append_new(
            list, json_pack("{si sI sI so so sI}", "partition", each->partition, "offset",
                            (json_int_t)each->offset, "timestamp", (json_int_t)each->timestamp,
                            "key", bytes_to_json(each->key), "value", bytes_to_json(each->value),
                            "value_bytes", (json_int_t)each->value_size));
    return list;
}

static struct control_reply get_records(struct control_call *call)
{
    const struct topic *topic = cluster_find_topic(call->broker->cluster, call->parts[0]);
    struct problem problem;
    int64_t limit = USUAL_RECORDS;
    if (topic == NULL)
        return no_such_topic(call);
    if (!parameter_integer(call->parameters, "limit", 1, MOST_RECORDS, &limit, &problem))
        return control_bad_request(&problem);
    struct latest_record_array records = {0};
    int error = topic_latest_records(topic, (int32_t)limit, &call->arena, &records);
    if (error == 0)
        return control_reply(records_to_json(records));
    return control_refuse(STATUS_FAILED, "cannot read the records: %s", strerror(-error));
}

const struct route topics_routes[] = {
    {"GET", "/v1/topics", "", get_topics},
    {"GET", "/v1/topics/{}", "", get_topic},
    {"GET", "/v1/topics/{}/records", "limit", get_records},
    {0},
};
