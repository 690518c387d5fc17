#include "broker/group/classic/protocols.h"

static struct protocol *find(const struct classic_group *classic, struct bytes name)
{
    struct protocol *protocol;
    MAP_FIND(by_name, classic->protocols, name, protocol);
    return protocol;
}

static struct protocol *find_or_add(struct classic_group *classic, struct bytes name)
{
    struct protocol *protocol = find(classic, name);

    if (protocol == NULL) {
        protocol = xcalloc(1, sizeof *protocol);
        protocol->name = bytes_dup(name);
        MAP_ADD(by_name, classic->protocols, protocol->name, protocol);
    }
    return protocol;
}

static void release(struct classic_group *classic, struct protocol *protocol)
{
    if (--protocol->supporters > 0)
        return;
    HASH_DELETE(by_name, classic->protocols, protocol);
    bytes_free(protocol->name);
    free(protocol);
}

bool protocols_fit(const struct classic_group *classic, const struct join_group_request *request)
{
    if (classic->state == CLASSIC_EMPTY)
        return request->protocol_type.size > 0 && request->protocols.count > 0;
    if (!bytes_equal(classic->protocol_type, request->protocol_type))
        return false;
    FOR_EACH (offered, request->protocols) {
        const struct protocol *protocol = find(classic, offered->name);
        if ((protocol != NULL ? protocol->supporters : 0) == group_member_count(classic->group))
            return true;
    }
    return false;
}

/* What one offer counts for against the limit. */
static int64_t cost(struct bytes name, struct bytes metadata)
{
    return (int64_t)(sizeof(struct protocol) + name.size + metadata.size);
}

static int64_t cost_of_member(const struct classic_member *member)
{
    int64_t total = 0;

    for (int32_t i = 0; member != NULL && i < member->offer_count; i++)
        total += cost(member->offers[i].protocol->name, member->offers[i].metadata);
    return total;
}

int64_t protocols_growth(const struct classic_member *member,
                         struct join_group_request_protocol_array offered)
{
    int64_t total = 0;

    FOR_EACH (each, offered)
        total += cost(each->name, each->metadata);
    return total - cost_of_member(member);
}

static void add_offers(struct classic_member *member,
                       struct join_group_request_protocol_array offered)
{
    size_t size = offered.count * sizeof *member->offers;

    FOR_EACH (each, offered)
        size += each->metadata.size;
    member->offers = xmalloc(size);
    char *next = (char *)(member->offers + offered.count);
    FOR_EACH (each, offered) {
        struct protocol *protocol = find_or_add(group_of(member), each->name);
        if (protocol->is_marked)
            continue;
        protocol->is_marked = true;
        protocol->supporters++;
        member->offers[member->offer_count++] =
            (struct offer){protocol, {next, each->metadata.size}};
        if (each->metadata.size > 0)
            next = mempcpy(next, each->metadata.data, each->metadata.size);
    }
    for (int32_t i = 0; i < member->offer_count; i++)
        member->offers[i].protocol->is_marked = false;
}

void protocols_set(struct classic_member *member, struct join_group_request_protocol_array offered)
{
    struct groups *groups = member->member.group->groups;
    struct offer *old = member->offers;
    int32_t old_count = member->offer_count;

    if (protocols_match(member, offered))
        return;
    groups->metadata_bytes -= cost_of_member(member);
    member->offers = NULL;
    member->offer_count = 0;
    if (offered.count > 0)
        add_offers(member, offered);
    groups->metadata_bytes += cost_of_member(member);
    for (int32_t i = 0; i < old_count; i++)
        release(group_of(member), old[i].protocol);
    free(old);
}

static bool match_names(const struct classic_member *member,
                        struct join_group_request_protocol_array offered)
{
    bool matches = member->offer_count == offered.count;

    for (int32_t i = 0; matches && i < offered.count; i++)
        matches = bytes_equal(member->offers[i].protocol->name, offered.items[i].name);
    return matches;
}

bool protocols_match(const struct classic_member *member,
                     struct join_group_request_protocol_array offered)
{
    bool matches = match_names(member, offered);

    for (int32_t i = 0; matches && i < offered.count; i++)
        matches = bytes_equal(member->offers[i].metadata, offered.items[i].metadata);
    return matches;
}

struct bytes protocols_metadata(const struct classic_member *member)
{
    for (int32_t i = 0; i < member->offer_count; i++) {
        if (bytes_equal(member->offers[i].protocol->name, group_of(member)->protocol_name))
            return member->offers[i].metadata;
    }
    return NULL_BYTES;
}

struct bytes protocols_offered_metadata(const struct classic_group *classic,
                                        struct join_group_request_protocol_array offered)
{
    FOR_EACH (each, offered) {
        if (bytes_equal(each->name, classic->protocol_name))
            return each->metadata;
    }
    return NULL_BYTES;
}

/* Kafka counts the votes in a small Java hash map, and the first in it wins a tie. */
static uint32_t tie_rank(const struct protocol *protocol)
{
    uint32_t hash = (uint32_t)bytes_java_hash(protocol->name);
    return (hash ^ hash >> 16) % 16;
}

static void cast_vote(const struct classic_member *member, int32_t member_count)
{
    for (int32_t i = 0; i < member->offer_count; i++) {
        if (member->offers[i].protocol->supporters == member_count) {
            member->offers[i].protocol->votes++;
            return;
        }
    }
}

/* Clears the votes. */
static struct bytes count_votes(struct classic_group *classic)
{
    const struct protocol *winner = NULL;
    int32_t most_votes = 0;

    for (struct protocol *each = classic->protocols; each != NULL; each = each->by_name.next) {
        if (winner == NULL || each->votes > most_votes ||
            (each->votes == most_votes && tie_rank(each) < tie_rank(winner))) {
            winner = each;
            most_votes = each->votes;
        }
        each->votes = 0;
    }
    return winner != NULL ? winner->name : NULL_BYTES;
}

struct bytes protocols_select(struct classic_group *classic)
{
    FOR_EACH_MEMBER (member, classic->group)
        cast_vote(as_classic(member), group_member_count(classic->group));
    return count_votes(classic);
}

/* With a step of 1, counts `offered` as the member's support in place of its own; -1 undoes that.
 */
static void swap_support(struct classic_member *member,
                         struct join_group_request_protocol_array offered, int step)
{
    struct protocol *protocol;

    for (int32_t i = 0; i < member->offer_count; i++)
        member->offers[i].protocol->supporters -= step;
    FOR_EACH (each, offered) {
        if ((protocol = find(group_of(member), each->name)) != NULL &&
            protocol->is_marked != (step > 0)) {
            protocol->is_marked = step > 0;
            protocol->supporters += step;
        }
    }
}

bool protocols_keep_vote(struct classic_member *member,
                         struct join_group_request_protocol_array offered)
{
    struct classic_group *classic = group_of(member);
    int32_t member_count = group_member_count(classic->group);

    if (match_names(member, offered))
        return true;
    if (member_count == 1)
        return bytes_equal(offered.items[0].name, classic->protocol_name);
    swap_support(member, offered, 1);
    FOR_EACH_MEMBER (other, classic->group) {
        if (other != &member->member)
            cast_vote(as_classic(other), member_count);
    }
    FOR_EACH (each, offered) {
        struct protocol *protocol = find(classic, each->name);
        if (protocol != NULL && protocol->supporters == member_count) {
            protocol->votes++;
            break;
        }
    }
    swap_support(member, offered, -1);
    return bytes_equal(count_votes(classic), classic->protocol_name);
}
