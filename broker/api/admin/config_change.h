/* Changes one resource's settings, for AlterConfigs and IncrementalAlterConfigs alike. */
#pragma once

#include "broker/api/admin/config_entries.h"
#include "broker/base/verdict.h"
#include "protocol/messages.h"

enum config_operation {
    CONFIG_SET,
    CONFIG_DELETE,
    CONFIG_APPEND,
    CONFIG_SUBTRACT,
};

struct config_change {
    const struct incremental_alter_configs_request_resource *resource;
    bool replaces_all;
    bool validate_only;
};

[[nodiscard]] bool config_change_apply(struct call *call, struct config_change change,
                                       struct verdict *verdict);

[[nodiscard]] bool config_change_check_topic(const struct settings *settings,
                                             struct config_value_entry_array entries,
                                             struct verdict *verdict);
