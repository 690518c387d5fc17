/* Settings as clients see them: each with its value, where that came from, and what it hides. */
#pragma once

#include "broker/api/admin/config_entries.h"
#include "protocol/messages.h"

/* Each lists all of a resource's settings, with their synonyms and documentation. */
struct describe_configs_response_config_array config_view_topic(struct call *call,
                                                                struct bytes name);
struct describe_configs_response_config_array config_view_group(struct call *call,
                                                                struct bytes group_id);
/* The node that the call reached. */
struct describe_configs_response_config_array config_view_node(struct call *call);
/* Only what has been set for all nodes. */
struct describe_configs_response_config_array config_view_all_nodes(struct call *call);

struct create_topics_response_config_array
config_view_new_topic(struct call *call, struct config_value_entry_array entries);
