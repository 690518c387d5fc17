/* Kafka's error codes and their names. */
#pragma once

#include "protocol/support/bytes.h"

enum kafka_error {
#define KAFKA_ERROR(name, code) KAFKA_##name = (code),
#include "protocol/errors.def"
#undef KAFKA_ERROR
};

/* Such as "NOT_COORDINATOR"; NULL for a code that Kafka does not define. */
const char *kafka_error_name(int code);
[[nodiscard]] bool kafka_error_parse(struct bytes name, enum kafka_error *error);
const char *kafka_error_nearest_name(struct bytes name);
