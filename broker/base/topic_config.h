/* The settings in force for one topic: the broker's, with the topic's own on top. */
#pragma once

#include "broker/base/settings.h"

/* The bits of cleanup_policy. */
enum {
    CLEANUP_COMPACT = 1 << 0,
    CLEANUP_DELETE = 1 << 1,
};

enum topic_compression {
    TOPIC_COMPRESSION_UNCOMPRESSED,
    TOPIC_COMPRESSION_ZSTD,
    TOPIC_COMPRESSION_LZ4,
    TOPIC_COMPRESSION_SNAPPY,
    TOPIC_COMPRESSION_GZIP,
    TOPIC_COMPRESSION_PRODUCER,
};

enum topic_timestamps {
    TOPIC_CREATE_TIME,
    TOPIC_LOG_APPEND_TIME,
};

/* It owns nothing, and the fields of lists stay NULL. */
struct topic_config {
#define TOPIC_SETTING(field, name, type, ...) SETTING_C_TYPE_##type field;
#include "broker/base/topic_config.def"
#undef TOPIC_SETTING
};

extern const struct setting_table topic_settings;

/* A topic with no settings of its own. */
void topic_config_init(struct topic_config *config, const struct settings *settings);
/* Both fail in Kafka's words. Check once all of a topic's settings are set. */
[[nodiscard]] bool topic_config_set(struct topic_config *config, struct bytes name,
                                    struct bytes value, struct problem *problem);
[[nodiscard]] bool topic_config_check(const struct topic_config *config, struct problem *problem);
/* For a setting that was checked before it was stored. */
void topic_config_apply(struct topic_config *config, struct bytes name, struct bytes value);

/* A broker setting that a topic's follows. */
struct synonym {
    enum setting_id id;
    int32_t factor; /* To the topic setting's unit. 0 ends a list of synonyms. */
};

const struct synonym *topic_setting_synonyms(const struct setting_row *row);
/* The value of a synonym, in the topic setting's unit. */
int64_t topic_synonym_convert(struct synonym synonym, int64_t value);
