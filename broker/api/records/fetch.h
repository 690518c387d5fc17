/* What the parts of Fetch share. A fetch reads a set of slots, one for each partition. A session is
 * a set that outlives its request; only its active slots are looked at, and the others wait for
 * their partitions to change. */
#pragma once

#include "broker/api/handlers.h"
#include "broker/api/records/fetches.h"
#include "broker/api/records/leader_hints.h"

constexpr int FETCH_VERSION_WITH_TOPIC_IDS = 13;

/* What one look at a partition found. Lent until the cluster next changes. */
struct fetch_reading {
    struct partition *partition; /* NULL if there is none. */
    enum kafka_error error;
    int64_t high_watermark;
    int64_t last_stable_offset;
    struct fetch_response_epoch_end diverging;
    struct extent *extent;
    int64_t next_offset;
    bool is_caught_up;
    bool had_room; /* For a byte, if not for a batch. */
};

struct fetch_slot {
    struct fetch_set *set;
    struct bytes topic;
    struct uuid topic_id;
    struct fetch_request_partition wanted;
    struct fetch_reading reading;
    bool was_found;

    bool is_active;
    uint64_t turn; /* Lower goes first. */
    int64_t told_high_watermark;
    int64_t told_log_start_offset;

    struct partition_watcher watcher;
    struct fetch_slot *prev, *next; /* Among the active. */
};

struct fetch_set {
    struct fetch_slot *active;
    bool is_out_of_turn;
    uint64_t turns;
    struct fetch *parked;

    /* The rest is for sessions. */
    int32_t id; /* 0 for a set that ends with its request. */
    int32_t epoch;
    int32_t node_id;
    bool uses_topic_ids;
    int64_t used_ms;
    struct session_slot *slots;
    size_t idle_count;
    UT_hash_handle by_id;
    struct fetch_set *prev, *next;
};

/* It lives in its call's arena. */
struct fetch {
    struct call *call;
    struct fetches *fetches;
    struct fetch_set *set;
    struct leader_hints hints;
    int32_t node_id;
    int32_t min_bytes;
    int32_t max_bytes;
    bool is_incremental;
    bool reads_committed;
    bool is_from_replica;

    struct timer deadline;
    struct fetch **list; /* The one it is parked in. */
    struct fetch *prev, *next;
};

/* fetch.c */

/* Answers a parked fetch with what there is. */
void fetch_finish(struct fetch *fetch);
void fetch_wake(struct fetch *fetch);

/* fetch_sets.c */

/* Sets fetch->set and fetch->is_incremental, or gives the error of a session that cannot go on. */
[[nodiscard]] enum kafka_error fetch_choose_set(struct fetch *fetch,
                                                const struct fetch_request *request);
/* After a reply: a slot with nothing left to say waits for its partition. */
void fetch_set_rest(struct fetch_set *set);
void fetch_set_sort(struct fetch_set *set);
void fetch_session_end(struct fetches *fetches, struct fetch_set *session);

/* fetch_read.c */

/* Takes a reading of each active slot. Returns whether that is enough to answer with. */
bool fetch_read(struct fetch *fetch);
/* Gives up the readings, and watches their partitions instead. */
void fetch_wait(struct fetch *fetch);

/* fetch_reply.c */

/* Moves the readings into the call's response. */
void fetch_reply(struct fetch *fetch);
