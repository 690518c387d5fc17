/* Every group's committed and pending offsets, and their journal records. */
#pragma once

#include "broker/group/groups.h"
#include "broker/group/offsets/table.h"

constexpr int64_t NO_PRODUCER = -1;

/* What one group has for one topic. It exists only while it holds an offset. */
struct topic_offsets {
    struct bytes name; /* Belongs to `committed_topic`. */
    struct group *group;
    struct offset_table committed;
    struct pending_offsets *pending; /* One for each producer. */
    UT_hash_handle by_name;
    struct committed_topic *committed_topic;
    struct topic_offsets *prev, *next; /* Among all groups' for this topic. */
};

struct pending_offsets {
    struct offset_producer *producer;
    struct topic_offsets *topic;
    struct offset_table table;
    struct pending_offsets *prev, *next; /* Of the topic. */
    struct pending_offsets *prev_of_producer, *next_of_producer;
};

struct offset_store {
    struct groups *groups;
    struct offset_producer *producers; /* Those with pending offsets, by id. */
    struct committed_topic *topics;    /* Those that any group has an offset for, by name. */
    struct topic_offsets *latest;      /* Commits come in runs, so this saves most lookups. */
    int64_t sequence;                  /* Of the newest commit. */
    int64_t count;
};

#define FOR_EACH_TOPIC_OFFSETS(each, group)                                                        \
    for (struct topic_offsets *each = (group)->offsets; each != NULL; each = each->by_name.next)

/* The caller frees it, after every group. */
struct offset_store *offset_store_new(struct groups *groups);
/* Frees the group's offsets without recording anything. */
void offsets_forget_group(struct group *group);

/* These three, and offsets_stage_removal(), accept a NULL group or topic. */
struct topic_offsets *offsets_find_topic(const struct group *group, struct bytes name);
const struct stored_offset *offsets_find(const struct topic_offsets *topic, int32_t partition);
bool offsets_are_pending(const struct topic_offsets *topic, int32_t partition);

/* `producer_id` is NO_PRODUCER outside a transaction. A NULL record removes the offset. */
void offsets_stage(struct store *store, struct bytes group_id, int64_t producer_id,
                   struct bytes topic, int32_t partition, const struct offset_record *record);
/* Each removes pending offsets too. */
void offsets_stage_removal(const struct topic_offsets *topic, int32_t partition);
void offsets_stage_group_removal(const struct group *group);
/* From every group. */
void offsets_stage_topic_removal(struct groups *groups, struct bytes name);

/* Stages the commit or abort of all that the producer has pending, in every group, so that it is
 * one change with the caller's own records. Stages nothing if there is none. */
void offsets_stage_transaction_end(struct groups *groups, int64_t producer_id, bool commits);
