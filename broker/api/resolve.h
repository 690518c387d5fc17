/* The only way from a request's names to topics, groups and transactional ids. Each resolver is
 * told the operation, and passes through resolve_name(), which is the place for an authorizer. */
#pragma once

#include "broker/api/faults.h"
#include "broker/cluster/coordinators.h"
#include "broker/group/groups.h"
#include "broker/txn/coordinator.h"

/* Kafka's numbers. */
enum acl_operation {
    ACL_READ = 3,
    ACL_WRITE = 4,
    ACL_CREATE = 5,
    ACL_DELETE = 6,
    ACL_ALTER = 7,
    ACL_DESCRIBE = 8,
    ACL_DESCRIBE_CONFIGS = 10,
    ACL_ALTER_CONFIGS = 11,
    /* For these, Kafka asks about the cluster, and not about the thing that is named. */
    ACL_ON_CLUSTER = 1 << 8,
    ACL_CLUSTER_ALTER = ACL_ON_CLUSTER | ACL_ALTER,
    ACL_CLUSTER_DESCRIBE = ACL_ON_CLUSTER | ACL_DESCRIBE,
    ACL_CLUSTER_ACTION = ACL_ON_CLUSTER | 9,
    ACL_CLUSTER_DESCRIBE_CONFIGS = ACL_ON_CLUSTER | ACL_DESCRIBE_CONFIGS,
    ACL_CLUSTER_IDEMPOTENT_WRITE = ACL_ON_CLUSTER | 12,
};

/* What a principal may do, as replies list it: a bit for each operation. */
constexpr int32_t ALL_TOPIC_OPERATIONS = 0x0df8;
constexpr int32_t ALL_GROUP_OPERATIONS = 0x0d48;
constexpr int32_t ALL_CLUSTER_OPERATIONS = 0x1fa0;

enum acl_resource {
    ACL_TOPIC = 2,
    ACL_GROUP = 3,
    ACL_TRANSACTIONAL_ID = 5,
};

/* Whether the call may go on with this name, which need not exist. Who asks is in call->exchange's
 * peer. Every principal may do everything, so only a fault rule says no. */
[[nodiscard]] static inline enum kafka_error resolve_name(struct call *call,
                                                          enum acl_operation operation,
                                                          enum acl_resource resource,
                                                          struct bytes name)
{
    if (call->faults == NULL || resource == ACL_TRANSACTIONAL_ID)
        return KAFKA_NONE;
    return resource == ACL_GROUP ? faults_error_for_group(call->faults, name)
                                 : faults_error_for(call->faults, name, ANY_PARTITION);
}

/* Topics */

/* In both, the thing is NULL exactly if there is an error. */
struct resolved_topic {
    struct topic *topic;
    enum kafka_error error;
    bool is_missing; /* Whether the error says only that. */
    struct bytes name;
};

struct resolved_partition {
    struct partition *partition;
    enum kafka_error error;
    bool is_missing;
};

/* For an API whose later versions replace the name with an id. */
static inline struct resolved_topic resolve_topic_as(struct call *call,
                                                     enum acl_operation operation, bool by_id,
                                                     struct bytes name, struct uuid id)
{
    struct topic *topic = by_id ? cluster_find_topic_by_id(call->broker->cluster, id)
                                : cluster_find_topic(call->broker->cluster, name);
    if (by_id && topic == NULL)
        return (struct resolved_topic){NULL, KAFKA_UNKNOWN_TOPIC_ID, true};
    name = by_id ? topic->name : name;
    enum kafka_error error = resolve_name(call, operation, ACL_TOPIC, name);
    if (error == KAFKA_NONE && topic == NULL)
        return (struct resolved_topic){NULL, KAFKA_UNKNOWN_TOPIC_OR_PARTITION, true, name};
    return (struct resolved_topic){error == KAFKA_NONE ? topic : NULL, error, false, name};
}

static inline struct resolved_topic resolve_topic(struct call *call, enum acl_operation operation,
                                                  struct bytes name)
{
    return resolve_topic_as(call, operation, false, name, (struct uuid){});
}

static inline struct resolved_topic resolve_topic_id(struct call *call,
                                                     enum acl_operation operation, struct uuid id)
{
    return resolve_topic_as(call, operation, true, NULL_BYTES, id);
}

/* Passes on the topic's error, if it has one. */
static inline struct resolved_partition resolve_partition(const struct call *call,
                                                          struct resolved_topic of, int32_t index)
{
    enum kafka_error error =
        call->faults != NULL ? faults_error_for(call->faults, of.name, index) : KAFKA_NONE;
    if (error != KAFKA_NONE)
        return (struct resolved_partition){NULL, error};
    struct partition *partition = topic_partition(of.topic, index);
    if (of.topic != NULL && partition == NULL)
        return (struct resolved_partition){NULL, KAFKA_UNKNOWN_TOPIC_OR_PARTITION, true};
    return (struct resolved_partition){partition, of.error, of.is_missing};
}

/* Groups and transactional ids. Each must also have come to its coordinator. */

[[nodiscard]] static inline enum kafka_error resolve_coordinated(struct call *call,
                                                                 enum acl_operation operation,
                                                                 enum acl_resource resource,
                                                                 struct bytes id)
{
    enum kafka_error error = resolve_name(call, operation, resource, id);
    return error != KAFKA_NONE
               ? error
               : cluster_check_coordinator(call->broker->cluster,
                                           resource == ACL_GROUP ? GROUP_COORDINATOR
                                                                 : TRANSACTION_COORDINATOR,
                                           id, call->endpoint->node_id);
}

/* In both, the thing is NULL after an error. One that does not exist is NULL and no error. */
struct resolved_group {
    struct group *group;
    enum kafka_error error;
};

struct resolved_txn {
    struct txn *txn;
    enum kafka_error error;
};

static inline struct resolved_group resolve_group(struct call *call, enum acl_operation operation,
                                                  struct bytes id)
{
    enum kafka_error error = resolve_coordinated(call, operation, ACL_GROUP, id);
    return (struct resolved_group){
        error == KAFKA_NONE ? groups_find(call->broker->groups, id) : NULL, error};
}

/* For the APIs in which "" is no group id. */
static inline struct resolved_group
resolve_named_group(struct call *call, enum acl_operation operation, struct bytes id)
{
    return id.size == 0 ? (struct resolved_group){NULL, KAFKA_INVALID_GROUP_ID}
                        : resolve_group(call, operation, id);
}

static inline struct resolved_txn resolve_txn(struct call *call, enum acl_operation operation,
                                              struct bytes id)
{
    enum kafka_error error = resolve_coordinated(call, operation, ACL_TRANSACTIONAL_ID, id);
    return (struct resolved_txn){error == KAFKA_NONE ? txns_find(call->broker->txns, id) : NULL,
                                 error};
}

/* What a step of a transaction must be given. The step checks the coordinator, in Kafka's order. */
struct resolved_producer {
    struct txn_caller caller;
    enum kafka_error error;
};

static inline struct resolved_producer resolve_producer(struct call *call,
                                                        enum acl_operation operation,
                                                        struct bytes transactional_id,
                                                        int64_t producer_id, int16_t epoch)
{
    return (struct resolved_producer){
        {transactional_id, {producer_id, epoch}, call->endpoint->node_id},
        resolve_name(call, operation, ACL_TRANSACTIONAL_ID, transactional_id)};
}

/* Listings leave out what the call may not describe. */

#define FOR_EACH_VISIBLE(each, call, resource, first, handle, key)                                 \
    for (typeof(first) each = (first); each != NULL; each = each->handle.next)                     \
        if (resolve_name(call, ACL_DESCRIBE, resource, each->key) == KAFKA_NONE)
#define FOR_EACH_VISIBLE_TOPIC(each, call)                                                         \
    FOR_EACH_VISIBLE (each, call, ACL_TOPIC, (call)->broker->cluster->topics, by_name, name)
#define FOR_EACH_VISIBLE_GROUP(each, call)                                                         \
    FOR_EACH_VISIBLE (each, call, ACL_GROUP, (call)->broker->groups->by_id, by_id, id)
#define FOR_EACH_VISIBLE_TXN(each, call)                                                           \
    FOR_EACH_VISIBLE (each, call, ACL_TRANSACTIONAL_ID, (call)->broker->txns->by_id, by_id, id)

/* From here on, a way around the resolvers does not compile. */
#undef FOR_EACH_TOPIC
#undef FOR_EACH_GROUP
#undef FOR_EACH_TXN
#pragma GCC poison FOR_EACH_TOPIC FOR_EACH_GROUP FOR_EACH_TXN
#pragma GCC poison cluster_find_topic cluster_find_topic_by_id cluster_find_partition
#pragma GCC poison topic_partition cluster_check_coordinator groups_find txns_find txn_caller
