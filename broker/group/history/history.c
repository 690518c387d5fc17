#include "broker/group/history/history.h"

#include <stdio.h>

enum {
    MOST_DEPARTURES = 100,
    LONGEST_NAME = 64,
    DASH_AND_UUID_SIZE = 37,
};

/* A name without a number, which a member has now. */
struct plain_name {
    UT_hash_handle by_name;
};

static bool is_default_client_id(struct bytes id)
{
    static const char *const defaults[] = {"", "rdkafka", "sarama", "kgo", "kafkajs"};
    static const char *const versioned[] = {"kafka-python-", "aiokafka-"};

    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (bytes_equal(id, bytes_of(defaults[i])))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(versioned); i++) {
        size_t size = strlen(versioned[i]);
        if (id.size > size && memcmp(id.data, versioned[i], size) == 0 && id.data[size] >= '0' &&
            id.data[size] <= '9')
            return true;
    }
    return false;
}

static struct plain_name *find_plain_name(const struct history *history, struct bytes name)
{
    struct plain_name *plain;
    MAP_FIND(by_name, history->plain_names, name, plain);
    return plain;
}

static bool can_be_plain(const struct history *history, struct bytes name)
{
    return name.size <= LONGEST_NAME && !is_default_client_id(name) &&
           memchr(name.data, '#', name.size) == NULL && find_plain_name(history, name) == NULL;
}

/* Kafka Streams puts one in each client id, before the part that tells its threads apart. Gives the
 * size of the text if it has none. */
static size_t find_uuid(struct bytes text)
{
    for (size_t i = 0; i < LONGEST_NAME && i + DASH_AND_UUID_SIZE <= text.size; i++) {
        const char *at = text.data + i;
        if (at[0] == '-' && at[9] == '-' && at[14] == '-' && at[19] == '-' && at[24] == '-')
            return i;
    }
    return text.size;
}

/* The name is in the same block as the lane. */
static struct member_lane *new_named_lane(struct history *history,
                                          const struct member_identity *identity)
{
    char numbered[LONGEST_NAME + 16];
    struct bytes name =
        can_be_plain(history, identity->client_id) ? identity->client_id : identity->instance_id;
    bool is_plain = can_be_plain(history, name);

    if (!is_plain) {
        struct bytes stem = identity->client_id.size > 0 ? identity->client_id : BYTES("member");
        size_t head = find_uuid(stem), tail = MIN(head + DASH_AND_UUID_SIZE, stem.size);
        head = MIN(head, LONGEST_NAME);
        snprintf(numbered, sizeof numbered, "%.*s%.*s#%d", (int)head, stem.data,
                 (int)MIN(stem.size - tail, LONGEST_NAME - head), stem.data + tail,
                 ++history->numbered_count);
        name = bytes_of(numbered);
    }
    struct member_lane *lane = xcalloc(1, sizeof *lane + name.size);
    lane->name = (struct bytes){memcpy(lane + 1, name.data, name.size), name.size};
    if (is_plain) {
        struct plain_name *plain = xcalloc(1, sizeof *plain);
        MAP_ADD(by_name, history->plain_names, lane->name, plain);
    }
    return lane;
}

struct member_lane *history_lane(struct history *history, struct member *member)
{
    if (member->lane == NULL) {
        struct member_lane *lane = new_named_lane(history, &member->identity);
        lane->history = history;
        lane->clock = history->env->clock;
        lane->member = member;
        lane->joined_ms = lane->clock->real_ms;
        lane_refer(&member->lane, lane);
        lane_refresh(lane);
    }
    return member->lane;
}

struct departure *history_depart(struct history *history, struct member *member)
{
    struct member_lane *lane = member->lane;
    struct plain_name *plain = find_plain_name(history, lane->name);
    struct departure *departure = xmalloc(sizeof *departure);

    if (plain != NULL)
        HASH_DELETE(by_name, history->plain_names, plain);
    free(plain);
    *departure =
        (struct departure){lane, member_identity_dup(&member->identity), lane->clock->now_ms};
    lane->departure = departure;
    lane->member = NULL;
    member->lane = NULL; /* Its reference passes to the list. */
    history->unknown_holders -= lane->holds_unknown;
    DL_APPEND(history->departures, departure);
    if (++history->departure_count > MOST_DEPARTURES) {
        struct departure *oldest = history->departures;
        DL_DELETE(history->departures, oldest);
        history->departure_count--;
        lane_refer(&oldest->lane, NULL);
    }
    return departure;
}

struct member_lane *history_find_lane(struct history *history, struct bytes member_id)
{
    struct member *member = group_find_member(history->group, member_id);
    const struct departure *each = history->departures;

    if (member != NULL)
        return history_lane(history, member);
    for (int32_t i = 0; i < history->departure_count; i++) {
        each = each->prev;
        if (bytes_equal(each->identity.id, member_id))
            return each->lane;
    }
    return NULL;
}

struct bytes history_member_name(const struct member *member)
{
    return member->lane != NULL ? member->lane->name : member->identity.client_id;
}

struct rebalance_totals history_totals(const struct group *group)
{
    return group->history != NULL ? group->history->totals : (struct rebalance_totals){0};
}

void history_add_loss(struct history *history, double share, int64_t since_ms)
{
    struct rebalance *latest = history_latest(history);

    if (latest == NULL || share == 0)
        return;
    double lost = share * (double)(history->env->clock->now_ms - since_ms) / 1000;
    latest->member_seconds_lost += lost;
    history->totals.member_seconds_lost += lost;
    history->all_totals->member_seconds_lost += lost;
}

void history_add_move(struct history *history)
{
    struct rebalance *latest = history_latest(history);

    if (latest == NULL)
        return;
    latest->partitions_moved++;
    history->totals.partitions_moved++;
    history->all_totals->partitions_moved++;
}
