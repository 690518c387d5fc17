#include "tests/kafka/compare/normal_form.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "protocol/messages.h"

/* In pieces, as two question marks and a dash would be a trigraph. */
#define FOUR "????"
#define UUID_SUFFIX "-" FOUR FOUR "-" FOUR "-" FOUR "-" FOUR "-" FOUR FOUR FOUR

#define SHORT_ID_SIZE (sizeof(struct uuid_text) - 1)
/* The rest of such a message is relative to the broker's clock. */
#define TIME_WINDOW "should be within"

struct normalizer {
    const struct api_spec *api;
    json_t *topic_ids;
    json_t *labels;
};

static const char *const clock_readings[] = {"elapsed_ms", "transaction_start_time_ms",
                                             "last_timestamp"};

static json_t *normalize(const struct normalizer *normalizer, const char *key, json_t *value);

static int compare_values(const void *a, const void *b)
{
    char *left = json_dumps(*(json_t *const *)a, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    char *right = json_dumps(*(json_t *const *)b, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    int order = strcmp(left, right);

    free(left);
    free(right);
    return order;
}

json_t *sorted_list(const json_t *list)
{
    size_t count = json_array_size(list);
    json_t **elements = xcalloc(count + 1, sizeof *elements);
    json_t *sorted = json_array();

    for (size_t i = 0; i < count; i++)
        elements[i] = json_array_get(list, i);
    qsort(elements, count, sizeof *elements, compare_values);
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, elements[i]);
    free(elements);
    return sorted;
}

static void label(json_t *labels, const char *id)
{
    if (json_object_get(labels, id) == NULL)
        json_object_set_new(labels, id, json_sprintf("#%zu", json_object_size(labels) + 1));
}

json_t *producer_label(json_t *labels, json_int_t id)
{
    char *key = xasprintf("%" JSON_INTEGER_FORMAT, id);

    label(labels, key);
    json_t *found = json_object_get(labels, key);
    free(key);
    return found;
}

/* The random part of a member id becomes its label, or "#" until a reply has handed it out. */
static json_t *normalize_text(const struct normalizer *normalizer, json_t *value)
{
    const char *text = json_string_value(value);
    const char *end = text + json_string_length(value);
    struct buffer out = {0};
    const char *name;
    json_t *id;

    json_object_foreach (normalizer->topic_ids, name, id)
        if (json_equal(id, value))
            return json_sprintf("id-of-%s", name);
    while (text < end && strncmp(text, TIME_WINDOW, strlen(TIME_WINDOW)) != 0) {
        bool is_suffix = *text == '-' && fnmatch(UUID_SUFFIX "*", text, 0) == 0;
        size_t size = MIN(is_suffix ? strlen(UUID_SUFFIX) : SHORT_ID_SIZE, (size_t)(end - text));
        const char *known =
            size >= SHORT_ID_SIZE
                ? json_string_value(json_object_getn(normalizer->labels, text, size))
                : NULL;
        if (is_suffix || known != NULL) {
            buffer_printf(&out, "%s", known != NULL ? known : "#");
            text += size;
        } else {
            buffer_append(&out, text++, 1);
        }
    }
    json_t *result = bytes_to_json(buffer_bytes(&out));
    buffer_free(&out);
    return result;
}

static json_t *normalize_list(const struct normalizer *normalizer, const char *key, json_t *list)
{
    json_t *result = json_array();

    for (size_t i = 0; i < json_array_size(list); i++)
        json_array_append_new(result, normalize(normalizer, key, json_array_get(list, i)));
    if (strcmp(key, "records") == 0 || strcmp(key, "aborted_transactions") == 0 ||
        normalizer->api == &leave_group_api)
        return result;
    json_t *sorted = sorted_list(result);
    json_decref(result);
    return sorted;
}

/* Kafka may also list aborts that lie beyond anything a reader can be sent. */
static void drop_aborts_out_of_reach(json_t *partition)
{
    json_t *aborts = json_object_get(partition, "aborted_transactions");
    json_int_t stable = json_integer_value(json_object_get(partition, "last_stable_offset"));

    for (size_t i = json_array_size(aborts); i-- > 0;)
        if (json_integer_value(json_object_get(json_array_get(aborts, i), "first_offset")) >=
            stable)
            json_array_remove(aborts, i);
}

static json_t *normalize_object(const struct normalizer *normalizer, json_t *object)
{
    json_t *result = json_object();
    const char *key;
    json_t *value;

    json_object_foreach (object, key, value)
        json_object_set_new(result, key, normalize(normalizer, key, value));
    for (size_t i = 0; i < COUNT_OF(clock_readings); i++)
        json_object_del(result, clock_readings[i]);
    if (json_is_true(json_object_get(result, "control"))) {
        json_object_del(result, "base_timestamp");
        json_object_del(result, "max_timestamp");
        json_object_del(json_array_get(json_object_get(result, "records"), 0), "timestamp");
    }
    drop_aborts_out_of_reach(result);
    /* muster says what went wrong, where Kafka keeps that to its log. */
    const char *error = json_string_value(json_object_get(result, "error_code"));
    if (error != NULL && strcmp(error, "UNKNOWN_SERVER_ERROR") == 0)
        json_object_del(result, "error_message");
    /* Two correct compressors need not give the same number of bytes. */
    if (json_object_get(result, "codec") != NULL)
        json_object_del(result, "length");
    return result;
}

static json_t *normalize(const struct normalizer *normalizer, const char *key, json_t *value)
{
    if (json_is_array(value))
        return normalize_list(normalizer, key, value);
    if (json_is_object(value))
        return normalize_object(normalizer, value);
    if (json_is_string(value))
        return normalize_text(normalizer, value);
    if (strcmp(key, "producer_id") == 0 && json_integer_value(value) >= 0)
        return json_incref(producer_label(normalizer->labels, json_integer_value(value)));
    return json_incref(value);
}

json_t *normal_form(const struct actor_reply *reply, const struct visit *visit, json_t *labels)
{
    struct normalizer normalizer = {reply->api, visit->topic_ids, labels};
    const char *member_id = json_string_value(json_object_get(reply->fields, "member_id"));

    if (member_id != NULL && fnmatch("*" UUID_SUFFIX, member_id, 0) == 0)
        label(labels, member_id + strlen(member_id) - strlen(UUID_SUFFIX));
    else if (member_id != NULL && strlen(member_id) == SHORT_ID_SIZE)
        label(labels, member_id);
    return normalize_object(&normalizer, reply->fields);
}
