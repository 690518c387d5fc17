/* Groups of type "consumer" carry subscriptions and assignments in a known format. The coordinator
 * needs their topics, and the history needs the rest. */
#include "broker/group/classic/state.h"

#include "broker/base/findings.h"
#include "broker/group/consumer_protocol.h"

enum {
    SCRATCH_WORDS = 512,
    LARGE_GROUP = 10,
};

DECLARE_VALUE_ARRAY(partition_array, struct partition *)

static struct consumer_protocol_subscription *read_subscription(struct bytes metadata, int at_most,
                                                                struct arena *arena)
{
    return consumer_protocol_decode(&consumer_protocol_subscription_schema, metadata, at_most,
                                    arena);
}

static int32_t partition_count_of(const struct classic_group *classic, struct bytes name)
{
    const struct topic *topic = cluster_find_topic(classic->group->groups->cluster, name);
    return topic != NULL ? topic->partition_count : 0;
}

static void add_topic(struct classic_group *classic, struct bytes name)
{
    struct subscribed_topic *topic;

    MAP_FIND(by_name, classic->topics, name, topic);
    if (topic != NULL)
        return;
    topic = xcalloc(1, sizeof *topic);
    topic->name = bytes_dup(name);
    topic->partition_count = partition_count_of(classic, name);
    MAP_ADD(by_name, classic->topics, topic->name, topic);
}

void consumers_forget_topics(struct classic_group *classic)
{
    struct subscribed_topic *topic = classic->topics;

    HASH_CLEAR(by_name, classic->topics);
    while (topic != NULL) {
        struct subscribed_topic *next = topic->by_name.next;
        bytes_free(topic->name);
        free(topic);
        topic = next;
    }
    classic->knows_topics = false;
}

static bool add_topics_of(struct classic_group *classic, struct bytes metadata)
{
    uint64_t space[SCRATCH_WORDS];
    struct arena arena = arena_over(space, sizeof space);
    const struct consumer_protocol_subscription *subscription =
        read_subscription(metadata, 0, &arena);

    if (subscription != NULL) {
        FOR_EACH (name, subscription->topics)
            add_topic(classic, *name);
    }
    arena_free(&arena);
    return subscription != NULL;
}

void consumers_read_topics(struct classic_group *classic)
{
    struct bytes previous = NULL_BYTES;

    consumers_forget_topics(classic);
    if (!classic_has_consumers(classic))
        return;
    FOR_EACH_MEMBER (member, classic->group) {
        struct bytes metadata = protocols_metadata(as_classic(member));
        bool is_repeat = previous.size > 0 && bytes_equal(metadata, previous);
        if (!is_repeat && !add_topics_of(classic, metadata))
            return;
        previous = metadata;
    }
    classic->knows_topics = true;
}

/* The same for the same topics in any order, or for the same bytes if they are no subscription. */
static uint32_t digest_topics(const struct classic_group *classic, struct bytes metadata,
                              struct arena *arena)
{
    const struct consumer_protocol_subscription *subscription =
        classic_has_consumers(classic) ? read_subscription(metadata, 0, arena) : NULL;
    uint32_t digest = 0;

    if (subscription == NULL)
        return map_hash(metadata.data != NULL ? metadata.data : "", metadata.size);
    FOR_EACH (name, subscription->topics)
        digest += map_hash(name->data, name->size);
    return digest;
}

/* NULL unless a subscribed topic has been created, grown or deleted in this generation. */
static const char *describe_topic_change(const struct classic_group *classic, struct arena *arena)
{
    for (const struct subscribed_topic *topic = classic->topics; topic != NULL;
         topic = topic->by_name.next) {
        int32_t count = partition_count_of(classic, topic->name);
        if (count != topic->partition_count)
            return arena_printf(arena, "topic %.*s went from %d to %d partitions",
                                BYTES_ARGS(topic->name), topic->partition_count, count)
                .data;
    }
    return NULL;
}

struct trigger consumers_explain_rejoin(struct classic_member *member, struct arena *arena,
                                        const struct join_group_request *request)
{
    const struct classic_group *classic = group_of(member);
    struct trigger trigger = {CAUSE_REJOIN, &member->member.identity, request->reason};
    struct bytes metadata = NULL_BYTES;

    FOR_EACH (offered, request->protocols) {
        if (bytes_equal(offered->name, classic->protocol_name))
            metadata = offered->metadata;
    }
    if (digest_topics(classic, metadata, arena) !=
        digest_topics(classic, protocols_metadata(member), arena)) {
        trigger.cause = CAUSE_SUBSCRIPTION_CHANGE;
    } else if (member->must_revoke) {
        trigger.cause = CAUSE_REVOCATION;
    } else {
        trigger.detail = describe_topic_change(classic, arena);
        trigger.cause = trigger.detail != NULL ? CAUSE_TOPIC_CHANGE : CAUSE_REJOIN;
    }
    return trigger;
}

/* These assignors make each member give up everything before it joins, whatever it then claims. */
static bool is_eager(const struct classic_group *classic)
{
    static const char *const names[] = {"range", "roundrobin", "sticky", "RoundRobinAssigner"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (bytes_equal(classic->protocol_name, bytes_of(names[i])))
            return true;
    }
    return false;
}

/* Leaves out partitions that do not exist. */
static void add_partitions(const struct classic_group *classic, struct arena *arena,
                           struct partition_array *partitions, struct bytes name,
                           struct int32_array indexes)
{
    const struct topic *topic = cluster_find_topic(classic->group->groups->cluster, name);

    FOR_EACH (index, indexes) {
        struct partition *partition = topic_partition(topic, *index);
        if (partition != NULL)
            partition_array_add(arena, partitions, partition);
    }
}

void consumers_note_join(struct classic_member *member)
{
    const struct classic_group *classic = group_of(member);
    uint64_t space[SCRATCH_WORDS];
    struct arena arena = arena_over(space, sizeof space);
    struct partition_array kept = {0};

    if (history_held_count(&member->member) == 0 && !member->must_revoke)
        return;
    const struct consumer_protocol_subscription *subscription =
        is_eager(classic) ? NULL : read_subscription(protocols_metadata(member), 1, &arena);
    if (subscription != NULL) {
        FOR_EACH (owned, subscription->owned_partitions)
            add_partitions(classic, &arena, &kept, owned->topic, owned->partitions);
    }
    history_member_keeps(&member->member, kept.items, kept.count);
    arena_free(&arena);
}

/* Gives whether the assignment could be read. No bytes mean no partitions. */
static bool note_assignment(struct classic_member *member)
{
    const struct classic_group *classic = group_of(member);
    uint64_t space[SCRATCH_WORDS];
    struct arena arena = arena_over(space, sizeof space);
    struct partition_array held = {0};
    const struct consumer_protocol_assignment *assignment = NULL;

    if (classic_has_consumers(classic))
        assignment = member->assignment.size == 0
                         ? &consumer_protocol_assignment_defaults
                         : consumer_protocol_decode(&consumer_protocol_assignment_schema,
                                                    member->assignment, 0, &arena);
    if (assignment == NULL) {
        history_member_holds_unknown(&member->member);
    } else {
        FOR_EACH (topic, assignment->assigned_partitions)
            add_partitions(classic, &arena, &held, topic->topic, topic->partitions);
        member->must_revoke = history_member_holds(&member->member, held.items, held.count);
    }
    arena_free(&arena);
    return assignment != NULL;
}

void consumers_note_assignment(struct classic_member *member)
{
    note_assignment(member);
}

/* A leader may not have heard yet of partitions that came after the group formed. Nor of a whole
   topic: kafka-python assigns before its first metadata comes, and then rejoins. */
static int32_t partitions_known_to_leader(const struct classic_group *classic, struct bytes topic)
{
    const struct group *group = classic->group;
    bool is_unchanged = classic->first_topics_version == group->groups->cluster->topics_version;
    int32_t count = partition_count_of(classic, topic), seen = count;

    while (seen > 0 && history_holder(group, topic, seen - 1) == NULL)
        seen--;
    return seen > 0 && is_unchanged ? count : seen;
}

static void check_coverage(const struct classic_group *classic,
                           const struct subscribed_topic *topic)
{
    const struct group *group = classic->group;

    for (int32_t index = partitions_known_to_leader(classic, topic->name) - 1; index >= 0;
         index--) {
        if (history_holder(group, topic->name, index) == NULL) {
            findings_report(classic->env->findings, FINDING_UNASSIGNED_PARTITION, group->id,
                            classic->leader->member.identity.client_id,
                            "In generation %d the leader gave %.*s-%d to no member.",
                            classic->generation, BYTES_ARGS(topic->name), index);
            return;
        }
    }
}

void consumers_review_assignment(struct classic_group *classic)
{
    struct group *group = classic->group;
    /* Kafka Streams assigns tasks, and may rightly leave any of them for a later round. */
    bool is_whole = classic->knows_topics && !bytes_equal(classic->protocol_name, BYTES("stream"));

    history_assignment_begins(group);
    FOR_EACH_MEMBER (member, group) {
        bool is_readable = note_assignment(as_classic(member));
        is_whole = is_whole && is_readable && !as_classic(member)->must_revoke;
    }
    for (const struct subscribed_topic *topic = classic->topics; is_whole && topic != NULL;
         topic = topic->by_name.next)
        check_coverage(classic, topic);
    if (is_eager(classic) && group_member_count(group) >= LARGE_GROUP)
        findings_report(classic->env->findings, FINDING_EAGER_ASSIGNOR, group->id, NULL_BYTES,
                        "With the %.*s assignor, every rebalance stops all %d members.",
                        BYTES_ARGS(classic->protocol_name), group_member_count(group));
}
