#include "broker/base/env.h"

#include <inttypes.h>

constexpr int WARNING_INTERVAL_MS = 10000;

bool env_may_warn(const struct env *env, enum setting_id limit)
{
    if (env->clock->real_ms < env->next_warnings_ms[limit])
        return false;
    env->next_warnings_ms[limit] = env->clock->real_ms + WARNING_INTERVAL_MS;
    return true;
}

bool env_admits(const struct env *env, enum setting_id limit, int64_t wanted)
{
    const struct setting_row *row = &broker_settings.rows[limit];
    const void *field = (const char *)env->settings + row->offset;
    int64_t most =
        row->type == SETTING_TYPE_LONG ? *(const int64_t *)field : *(const int32_t *)field;

    if (wanted > most && env_may_warn(env, limit))
        log_warning(env->logger,
                    "refusing requests that would pass %s=%" PRId64 "; raise it with --set",
                    row->name, most);
    return wanted <= most;
}
