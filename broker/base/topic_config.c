#include "broker/base/topic_config.h"

#include <ctype.h>
#include <inttypes.h>

static const struct setting_row rows[] = {
#define TOPIC_SETTING(field, name, type, usual, least, most, ...)                                  \
    SETTING_ROW(struct topic_config, field, name, type, usual, least, most, NULL),
#include "broker/base/topic_config.def"
#undef TOPIC_SETTING
};

const struct setting_table topic_settings = {rows, COUNT_OF(rows)};

#define NOTHING {0, 0}
#define SAME(field) {SETTING_ID_##field, 1}
#define MINUTES(field) {SETTING_ID_##field, 60 * 1000}
#define HOURS(field) {SETTING_ID_##field, 60 * 60 * 1000}

static const struct synonym synonyms[][4] = {
#define TOPIC_SETTING(field, name, type, usual, least, most, ...) {__VA_ARGS__},
#include "broker/base/topic_config.def"
#undef TOPIC_SETTING
};

static const uint8_t sizes[] = {
#define TOPIC_SETTING(field, name, type, ...) sizeof(SETTING_C_TYPE_##type),
#include "broker/base/topic_config.def"
#undef TOPIC_SETTING
};

const struct synonym *topic_setting_synonyms(const struct setting_row *row)
{
    return synonyms[row - rows];
}

int64_t topic_synonym_convert(struct synonym synonym, int64_t value)
{
    return value < 0 ? -1 : value * synonym.factor;
}

void topic_config_init(struct topic_config *config, const struct settings *settings)
{
    /* A setting that follows nothing defaults to zero. */
    *config = (struct topic_config){0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct synonym *synonym = synonyms[i];
        while (synonym->factor != 0 && settings_text(settings, synonym->id) == NULL)
            synonym++;
        const void *from = (const char *)settings + broker_settings.rows[synonym->id].offset;
        void *to = (char *)config + rows[i].offset;
        if (synonym->factor == 1)
            memcpy(to, from, sizes[i]);
        else if (synonym->factor != 0)
            *(int64_t *)to = topic_synonym_convert(*synonym, *(const int32_t *)from);
    }
    config->retention_ms = MAX(config->retention_ms, -1);
}

/* Whether `item` is empty or PARTITION:NODE. */
static bool is_replica(struct bytes item)
{
    size_t colons = 0;
    for (size_t i = 0; i < item.size; i++) {
        if (item.data[i] == ':' && i > 0 && i + 1 < item.size)
            colons++;
        else if (!isdigit((unsigned char)item.data[i]))
            return false;
    }
    return item.size == 0 || colons == 1;
}

static bool check_throttled_replicas(const char *name, struct bytes value, struct problem *problem)
{
    struct bytes list = bytes_trim(value);
    struct bytes item;
    if (bytes_equal(list, BYTES("*")))
        return true;
    while (list_next_item(&list, &item))
        if (!is_replica(item))
            return problem_set(problem,
                               "Invalid value [%.*s] for configuration %s: %s must be the literal "
                               "'*' or a list of replicas in the following format: "
                               "[partitionId]:[brokerId],[partitionId]:[brokerId],...",
                               BYTES_ARGS(value), name, name);
    return true;
}

bool topic_config_set(struct topic_config *config, struct bytes name, struct bytes value,
                      struct problem *problem)
{
    const struct setting_row *row = setting_find(topic_settings, name);
    if (row == NULL)
        return problem_set(problem, "Unknown topic config name: %.*s", BYTES_ARGS(name));
    if (row->type == SETTING_TYPE_LIST)
        return check_throttled_replicas(row->name, value, problem);
    return setting_parse(row, value, config, NULL, problem);
}

void topic_config_apply(struct topic_config *config, struct bytes name, struct bytes value)
{
    struct problem unused;
    (void)topic_config_set(config, name, value, &unused);
}

bool topic_config_check(const struct topic_config *config, struct problem *problem)
{
    int32_t gzip_level = config->compression_gzip_level;
    if (gzip_level != -1 && (gzip_level < 1 || gzip_level > 9))
        return problem_set(problem,
                           "Invalid value %d for configuration compression.gzip.level: Value must "
                           "be between 1 and 9 or equal to -1",
                           gzip_level);
    if (config->min_compaction_lag_ms > config->max_compaction_lag_ms)
        return problem_set(problem,
                           "conflict topic config setting min.compaction.lag.ms (%" PRId64
                           ") > max.compaction.lag.ms (%" PRId64 ")",
                           config->min_compaction_lag_ms, config->max_compaction_lag_ms);
    if (config->remote_storage_enable)
        return problem_set(problem, "Tiered Storage functionality is disabled in the broker. Topic "
                                    "cannot be configured with remote log storage.");
    return true;
}
