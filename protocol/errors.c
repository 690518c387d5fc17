#include "protocol/errors.h"

#include "protocol/support/memory.h"
#include "protocol/support/nearest.h"

constexpr int LOWEST_CODE = KAFKA_UNKNOWN_SERVER_ERROR;

static const char *const names[] = {
#define KAFKA_ERROR(name, code) [(code) - LOWEST_CODE] = #name,
#include "protocol/errors.def"
#undef KAFKA_ERROR
};

const char *kafka_error_name(int code)
{
    size_t index = (size_t)code - LOWEST_CODE;
    return index < COUNT_OF(names) ? names[index] : NULL;
}

bool kafka_error_parse(struct bytes name, enum kafka_error *error)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (bytes_equal(name, bytes_of(names[i]))) {
            *error = (enum kafka_error)((int)i + LOWEST_CODE);
            return true;
        }
    }
    return false;
}

const char *kafka_error_nearest_name(struct bytes name)
{
    struct nearest nearest = {.wanted = name};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        nearest_offer(&nearest, names[i]);
    return nearest.name;
}
