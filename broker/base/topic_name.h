/* Which names a topic may have, and the topics that the `topics` setting lists. */
#pragma once

#include "protocol/codec/schema.h"
#include "protocol/support/problem.h"

/* Fails in Kafka's words. */
[[nodiscard]] bool topic_name_check(struct bytes name, struct problem *problem);

/* A count that was not given is -1. */
struct topic_option {
    struct bytes name;
    int32_t partitions;
    int32_t replicas;
};

DECLARE_VALUE_ARRAY(topic_option_array, struct topic_option)

/* `list` is NAME[:PARTITIONS[:REPLICAS]], with commas between. */
[[nodiscard]] bool topic_options_parse(const char *list, struct arena *arena,
                                       struct topic_option_array *topics, struct problem *problem);
