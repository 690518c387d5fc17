#include "broker/api/table.h"

#include <stdlib.h>

#include "broker/api/handlers.h"
#include "protocol/codec/subjects.h"
#include "protocol/support/nearest.h"

constexpr int PRODUCE_KEY = 0;

#define API(name, flags)                                                                           \
    static enum reply handle_any_##name(struct call *call, const void *request, void *response)    \
    {                                                                                              \
        return handle_##name(call, request, response);                                             \
    }                                                                                              \
    static void refuse_any_##name(struct call *call, const void *request, void *response,          \
                                  enum kafka_error error)                                          \
    {                                                                                              \
        refuse_##name(call, request, response, error);                                             \
    }
#include "broker/api/all.def"
#undef API

static const struct api apis[] = {
#define API(name, flags) {&name##_api, flags, handle_any_##name, refuse_any_##name},
#include "broker/api/all.def"
#undef API
};

static int compare_keys(const void *a, const void *b)
{
    return ((const struct served_api *)a)->api->spec->key -
           ((const struct served_api *)b)->api->spec->key;
}

static const struct field *sole_error_field(const struct schema *response)
{
    const struct field *found = NULL;

    for (int i = 0; i < response->field_count; i++) {
        const struct field *field = &response->fields[i];
        if (field->type == FIELD_STRUCT && schema_has_role(field->schema, ROLE_ERROR))
            return NULL;
        if (field->role == ROLE_ERROR)
            found = field;
    }
    return found;
}

struct api_table *api_table_new(void)
{
    struct api_table *table = xcalloc(1, sizeof *table + COUNT_OF(apis) * sizeof *table->rows);

    table->count = COUNT_OF(apis);
    for (size_t i = 0; i < table->count; i++)
        table->rows[i] = (struct served_api){
            .api = &apis[i],
            .versions = apis[i].spec->versions,
            .is_about_groups = schema_has_role(apis[i].spec->request, ROLE_GROUP)};
    qsort(table->rows, table->count, sizeof *table->rows, compare_keys);
    for (struct served_api *row = table->rows; row < table->rows + table->count; row++) {
        table->by_key[row->api->spec->key] = row;
        if (row->is_about_groups)
            row->sole_error = sole_error_field(row->api->spec->response);
    }
    return table;
}

struct served_api *api_table_find_name(struct api_table *table, struct bytes name,
                                       struct problem *problem)
{
    struct nearest nearest = {.wanted = name};

    for (size_t i = 0; i < table->count; i++) {
        nearest_offer(&nearest, table->rows[i].api->spec->name);
        if (nearest.distance == 0)
            return &table->rows[i];
    }
    problem_set(problem, "muster serves no API named \"%.*s\"; did you mean %s?", BYTES_ARGS(name),
                nearest.name);
    return NULL;
}

bool api_table_lower(struct api_table *table, const char *limit, struct problem *problem)
{
    const char *equals = strchr(limit, '=');

    if (equals == NULL)
        return problem_set(problem, "write API=VERSION or API=none, such as Fetch=11");
    struct served_api *served =
        api_table_find_name(table, (struct bytes){limit, (size_t)(equals - limit)}, problem);
    if (served == NULL)
        return false;

    const struct api_spec *spec = served->api->spec;
    char *rest;
    long version = strtol(equals + 1, &rest, 10);
    if (strcmp(equals + 1, "none") == 0)
        version = -1;
    else if (rest == equals + 1 || *rest != '\0' || version < spec->versions.first ||
             version > spec->versions.last)
        return problem_set(problem,
                           "%s has versions %d to %d; give one of those, or none to hide it",
                           spec->name, spec->versions.first, spec->versions.last);
    served->versions.last = (int16_t)version;
    return true;
}

struct versions api_advertised_versions(const struct served_api *served)
{
    /* Older librdkafka compresses only if it sees Produce v0, so Kafka lists what it refuses. */
    bool lists_from_zero = served->api->spec->key == PRODUCE_KEY;
    return (struct versions){lists_from_zero ? 0 : served->versions.first, served->versions.last};
}

void api_count_error(struct served_api *served, const void *response)
{
    enum kafka_error error =
        served->sole_error != NULL
            ? *(const int16_t *)((const char *)response + served->sole_error->offset)
            : message_first_error(served->api->spec->response, response);

    for (int i = 0; error != KAFKA_NONE && i < MOST_COUNTED_ERRORS; i++) {
        if (served->counts.errors[i].replies == 0 || served->counts.errors[i].code == error) {
            served->counts.errors[i].code = (int16_t)error;
            served->counts.errors[i].replies++;
            return;
        }
    }
}
