#include <stdlib.h>

#include "protocol/codec/catalog.h"
#include "protocol/codec/json.h"
#include "protocol/errors.h"
#include "protocol/messages.h"
#include "tests/unit/support/suite.h"

static struct arena arena;
static struct problem problem;

static void tear_down(void)
{
    arena_free(&arena);
}

/* Takes single quotes for double ones. */
static json_t *parse(const char *text)
{
    char *copy = xstrdup(text);

    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    ck_assert_msg(json != NULL, "bad JSON in the test: %s", copy);
    free(copy);
    return json;
}

static void *import(const struct schema *schema, const char *text)
{
    json_t *json = parse(text);
    void *message = message_from_json(schema, json, &arena, &problem);

    json_decref(json);
    return message;
}

/* Takes over `actual`. */
static void assert_json(json_t *actual, const char *expected_text)
{
    json_t *expected = parse(expected_text);
    char *shown = json_dumps(actual, JSON_ENCODE_ANY);

    ck_assert_msg(json_equal(actual, expected), "got %s", shown);
    free(shown);
    json_decref(expected);
    json_decref(actual);
}

static struct bytes build_batches(const char *batches)
{
    const char *text =
        arena_printf(&arena, "{'topic_data':[{'partition_data':[{'records':%s}]}]}", batches).data;
    const struct produce_request *request = import(&produce_request_schema, text);

    ck_assert_msg(request != NULL, "%s", problem.text);
    return request->topic_data.items[0].partition_data.items[0].records.bytes;
}

START_TEST(a_version_shows_its_own_fields_and_errors_by_name)
{
    struct heartbeat_response response = {.error_code = KAFKA_NOT_COORDINATOR};

    assert_json(message_to_json(&heartbeat_response_schema, 0, &response),
                "{'error_code':'NOT_COORDINATOR'}");
    response.error_code = 30000;
    assert_json(message_to_json(&heartbeat_response_schema, 1, &response),
                "{'throttle_time_ms':0,'error_code':30000}");
}
END_TEST

START_TEST(secrets_are_hidden)
{
    struct sasl_authenticate_request request = {.auth_bytes = BYTES("\0alice\0password")};

    assert_json(message_to_json(&sasl_authenticate_request_schema, 2, &request),
                "{'auth_bytes':'(hidden)'}");
}
END_TEST

START_TEST(any_bytes_come_back_exactly)
{
    const struct bytes samples[] = {
        NULL_BYTES,       BYTES(""), BYTES("a\0\xC3\xA9"), BYTES("\xFF\0a"), BYTES("\xED\xA0\x80"),
        BYTES("\xC0\x80")};

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        json_t *json = bytes_to_json(samples[i]);
        char *text = json_dumps(json, JSON_ENCODE_ANY);
        json_t *reread = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        struct bytes back;
        ck_assert(bytes_from_json(reread, &arena, &back));
        ck_assert(bytes_equal(back, samples[i]));
        ck_assert(bytes_is_null(back) == bytes_is_null(samples[i]));
        json_decref(reread);
        json_decref(json);
        free(text);
    }
    assert_json(bytes_to_json(BYTES("\xFF\0a")), "{'hex':'ff0061'}");
}
END_TEST

static void assert_round_trip(const struct schema *schema, int version)
{
    json_t *json = message_to_json(schema, version, schema->defaults);
    const void *message = message_from_json(schema, json, &arena, &problem);

    ck_assert_msg(message != NULL, "%s", problem.text);
    json_t *again = message_to_json(schema, version, message);
    ck_assert_msg(json_equal(json, again), "%s v%d", schema->name, version);
    json_decref(again);
    json_decref(json);
    for (int i = 0; i < schema->field_count; i++)
        if (schema->fields[i].schema != NULL)
            assert_round_trip(schema->fields[i].schema, version);
}

START_TEST(every_struct_of_every_version_goes_there_and_back)
{
    for (const struct api_spec *const *api = api_catalog; *api != NULL; api++) {
        for (int version = (*api)->versions.first; version <= (*api)->versions.last; version++) {
            assert_round_trip((*api)->request, version);
            assert_round_trip((*api)->response, version);
        }
    }
}
END_TEST

START_TEST(a_value_that_does_not_fit_names_its_field)
{
    static const char *const cases[][2] = {
        {"{'acks':32768}", "acks must be a whole number from -32768 to 32767"},
        {"{'acks':'all'}", "acks must be a whole number from -32768 to 32767"},
        {"{'ack':1}", "produce_request has no field ack"},
        {"{'topic_data':{}}", "topic_data must be a list"},
        {"{'topic_data':[1]}", "topic_data must be an object"},
        {"{'topic_data':[{'topic_id':'x'}]}", "topic_id must be a 22-character id"},
        {"{'transactional_id':{'hex':'abc'}}", "transactional_id must be text"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_ptr_null(import(&produce_request_schema, cases[i][0]));
        ck_assert_str_eq(problem.text, cases[i][1]);
    }
}
END_TEST

START_TEST(a_compressed_batch_shows_its_records)
{
    json_t *batches = batches_to_json(build_batches(
        "[{'codec':'snappy','base_offset':9007199254740993,'records':[{'timestamp':5,'key':'k'},"
        "{'timestamp':4,'value':{'hex':'ff'},'headers':[{'key':'h'}]}]}]"));

    assert_json(json_incref(json_object_get(json_array_get(batches, 0), "records")),
                "[{'offset':9007199254740993,'timestamp':5,'key':'k','value':null,'headers':[]},"
                "{'offset':9007199254740994,'timestamp':4,'key':null,'value':{'hex':'ff'},"
                "'headers':[{'key':'h','value':null}]}]");
    json_decref(batches);
}
END_TEST

START_TEST(damage_is_shown_and_a_cut_batch_is_left_out)
{
    struct bytes stream = build_batches(
        "[{'codec':'gzip','payload':'junk','bad_crc':true,'records':[{}]},{'records':[{}]}]");

    stream.size--;
    json_t *batches = batches_to_json(stream);
    ck_assert_uint_eq(json_array_size(batches), 1);
    assert_json(json_incref(json_object_get(json_array_get(batches, 0), "bad_crc")), "true");
    assert_json(json_incref(json_object_get(json_array_get(batches, 0), "payload")), "'junk'");
    json_decref(batches);
}
END_TEST

RUN_TESTS(NULL, tear_down, a_version_shows_its_own_fields_and_errors_by_name, secrets_are_hidden,
          any_bytes_come_back_exactly, every_struct_of_every_version_goes_there_and_back,
          a_value_that_does_not_fit_names_its_field, a_compressed_batch_shows_its_records,
          damage_is_shown_and_a_cut_batch_is_left_out)
