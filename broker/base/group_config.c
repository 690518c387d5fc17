#include "broker/base/group_config.h"

#include <stdio.h>

static const struct setting_row rows[] = {
#define GROUP_SETTING(...) SETTING_ROW(struct group_config, __VA_ARGS__, NULL),
#include "broker/base/group_config.def"
#undef GROUP_SETTING
};

const struct setting_table group_settings = {rows, COUNT_OF(rows)};

/* The broker's row for consumer.X that is named group.consumer.BOUNDX, or NULL. */
static const struct setting_row *broker_row(const struct setting_row *row, const char *bound)
{
    static const char prefix[] = "consumer.";
    char name[80];
    if (strncmp(row->name, prefix, strlen(prefix)) != 0)
        return NULL;
    snprintf(name, sizeof name, "group.%s%s%s", prefix, bound, row->name + strlen(prefix));
    return setting_find(broker_settings, bytes_of(name));
}

static int32_t broker_number(const struct settings *settings, const struct setting_row *row,
                             const char *bound, int32_t otherwise)
{
    const struct setting_row *found = broker_row(row, bound);
    return found != NULL ? *(const int32_t *)((const char *)settings + found->offset) : otherwise;
}

static int32_t *number_of(struct group_config *config, const struct setting_row *row)
{
    return (int32_t *)((char *)config + row->offset);
}

const struct setting_row *group_setting_synonym(const struct setting_row *row)
{
    return broker_row(row, "");
}

void group_config_init(struct group_config *config, const struct settings *settings)
{
    *config = (struct group_config){0};
    for (const struct setting_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct problem unused;
        (void)setting_parse(row, bytes_of(row->usual), config, NULL, &unused);
        if (row->type == SETTING_TYPE_INT)
            *number_of(config, row) = broker_number(settings, row, "", *number_of(config, row));
    }
}

bool group_config_set(struct group_config *config, const struct settings *settings,
                      struct bytes name, struct bytes value, struct problem *problem)
{
    const struct setting_row *row = setting_find(group_settings, name);
    if (row == NULL)
        return problem_set(problem, "Unknown group config name: %.*s", BYTES_ARGS(name));
    if (!setting_parse(row, value, config, NULL, problem))
        return false;
    if (row->type != SETTING_TYPE_INT)
        return true;

    int32_t *number = number_of(config, row);
    int32_t least = broker_number(settings, row, "min.", INT32_MIN);
    int32_t most = broker_number(settings, row, "max.", INT32_MAX);
    if (*number >= least && *number <= most)
        return true;
    *number = *number < least ? least : most;
    return problem_set(problem, "%s must be in the range %d to %d inclusive.", row->name, least,
                       most);
}

void group_config_apply(struct group_config *config, const struct settings *settings,
                        struct bytes name, struct bytes value)
{
    struct problem unused;
    (void)group_config_set(config, settings, name, value, &unused);
}

bool group_config_check(const struct group_config *config, struct problem *problem)
{
    return config->consumer_session_timeout_ms > config->consumer_heartbeat_interval_ms ||
           problem_set(problem, "consumer.session.timeout.ms must be greater than "
                                "consumer.heartbeat.interval.ms");
}
