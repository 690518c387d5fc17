#include "broker/group/classic/consumers.h"

#include "broker/group/classic/protocols.h"
#include "broker/group/consumer_protocol.h"

constexpr int SCRATCH_WORDS = 512;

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

struct topic_array consumers_topics_of(const struct group *group, struct arena *arena)
{
    const struct classic_group *classic = group->body;
    struct topic_array topics = {0};

    for (const struct subscribed_topic *each = classic->topics; each; each = each->by_name.next) {
        const struct topic *topic = cluster_find_topic(group->groups->cluster, each->name);
        if (topic != NULL)
            topic_array_add(arena, &topics, topic);
    }
    return topics;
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
    struct bytes metadata = protocols_offered_metadata(classic, request->protocols);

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
        const struct partition *partition = topic_partition(topic, *index);
        if (partition != NULL)
            partition_array_add(arena, partitions, partition);
    }
}

/* What it said, as it last joined, that it still consumes. */
static struct partition_array read_claim(const struct classic_member *member, struct arena *arena)
{
    const struct classic_group *classic = group_of(member);
    struct partition_array claimed = {0};
    const struct consumer_protocol_subscription *subscription =
        is_eager(classic) ? NULL : read_subscription(protocols_metadata(member), 1, arena);

    if (subscription != NULL) {
        FOR_EACH (owned, subscription->owned_partitions)
            add_partitions(classic, arena, &claimed, owned->topic, owned->partitions);
    }
    return claimed;
}

/* No bytes mean no partitions. */
static struct partition_array read_assignment(const struct classic_member *member,
                                              struct arena *arena)
{
    const struct classic_group *classic = group_of(member);
    struct partition_array assigned = {0};
    const struct consumer_protocol_assignment *assignment = NULL;

    if (classic_has_consumers(classic))
        assignment = member->assignment.size == 0
                         ? &consumer_protocol_assignment_defaults
                         : consumer_protocol_decode(&consumer_protocol_assignment_schema,
                                                    member->assignment, 0, arena);
    if (assignment == NULL)
        return (struct partition_array){.count = NULL_ARRAY};
    FOR_EACH (topic, assignment->assigned_partitions)
        add_partitions(classic, arena, &assigned, topic->topic, topic->partitions);
    return assigned;
}

struct partition_array consumers_partitions_of(const struct member *any, struct arena *arena)
{
    const struct classic_member *member = as_classic(any);

    return member->has_rejoined && classic_has_consumers(group_of(member))
               ? read_claim(member, arena)
               : read_assignment(member, arena);
}

void consumers_note_join(struct classic_member *member)
{
    uint64_t space[SCRATCH_WORDS];
    struct arena arena = arena_over(space, sizeof space);

    member->has_rejoined = true;
    if (member->assigned_count <= 0 && !member->must_revoke)
        return;
    GROUP_EMIT(member->member.group, EVENT_MEMBER_KEPT, .member = &member->member,
               .partitions = read_claim(member, &arena));
    arena_free(&arena);
}

/* Reorders `assigned`. */
static bool leaves_out_any(struct partition_array assigned, struct partition_array claimed)
{
    if (assigned.count == 0 || claimed.count == 0)
        return claimed.count > 0;
    qsort(assigned.items, assigned.count, sizeof *assigned.items, compare_addresses);
    FOR_EACH (each, claimed) {
        if (bsearch(each, assigned.items, assigned.count, sizeof *each, compare_addresses) == NULL)
            return true;
    }
    return false;
}

void consumers_note_assignment(struct classic_member *member)
{
    uint64_t space[SCRATCH_WORDS];
    struct arena arena = arena_over(space, sizeof space);
    struct partition_array assigned = read_assignment(member, &arena);

    GROUP_EMIT(member->member.group, EVENT_MEMBER_ASSIGNED, .member = &member->member,
               .partitions = assigned);
    member->assigned_count = assigned.count;
    member->must_revoke = member->has_rejoined && assigned.count != NULL_ARRAY &&
                          leaves_out_any(assigned, read_claim(member, &arena));
    member->has_rejoined = false;
    arena_free(&arena);
}

void consumers_note_assignments(struct classic_group *classic)
{
    struct group *group = classic->group;
    struct arena arena = {0};
    struct assignment_terms terms = {
        .are_topics_older = classic->first_topics_version == group->groups->cluster->topics_version,
        .is_eager = is_eager(classic),
    };
    /* Kafka Streams assigns tasks, and may rightly leave any of them for a later round. */
    bool is_whole = classic->knows_topics && !bytes_equal(classic->protocol_name, BYTES("stream"));

    GROUP_EMIT(group, EVENT_LEADER_ASSIGNING);
    classic->expects_second_round = false;
    FOR_EACH_MEMBER (member, group) {
        consumers_note_assignment(as_classic(member));
        classic->expects_second_round |= as_classic(member)->must_revoke;
        is_whole &= as_classic(member)->assigned_count != NULL_ARRAY;
    }
    if (is_whole && !classic->expects_second_round)
        terms.topics = consumers_topics_of(group, &arena);
    GROUP_EMIT(group, EVENT_LEADER_ASSIGNED, .terms = &terms);
    arena_free(&arena);
}
