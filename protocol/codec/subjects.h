/* What a message is about, by the roles of its fields: groups, topics, partitions and errors. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/errors.h"

constexpr int ANY_PARTITION = -1;

/* A null name matches anything. */
struct subjects {
    struct bytes group;
    struct bytes topic;
    struct uuid topic_id; /* Of `topic`, for versions that carry only ids. */
    int32_t partition;
};

/* Whether the message names the group, and somewhere the topic together with the partition. */
bool message_mentions(const struct schema *schema, int version, const void *message,
                      const struct subjects *subjects);

/* Adds each group that the message names. The names borrow from it. */
void message_list_groups(const struct schema *schema, int version, const void *message,
                         struct arena *arena, struct bytes_array *groups);

/* The first error code in a response that is not NONE, or NONE. */
enum kafka_error message_first_error(const struct schema *schema, const void *message);

/* Whether any version of the message has a field with the role. */
bool schema_has_role(const struct schema *schema, enum field_role role);
