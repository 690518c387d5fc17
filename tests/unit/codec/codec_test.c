#include <sys/mman.h>

#include "protocol/codec/catalog.h"
#include "protocol/codec/frame.h"
#include "protocol/codec/subjects.h"
#include "protocol/messages.h"
#include "tests/unit/support/suite.h"

static struct arena arena;
static struct buffer out;

static void tear_down(void)
{
    arena_free(&arena);
    buffer_free(&out);
}

static void assert_encoded(struct bytes expected)
{
    ck_assert_uint_eq(out.size, expected.size);
    ck_assert_mem_eq(out.data, expected.data, expected.size);
    out.size = 0;
}

/* Gives every field a value that is not its default. */
static void fill(const struct schema *schema, char *message)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        size_t size = field_element_size(field);
        if (field->is_array)
            *(struct any_array *)(message + field->offset) =
                (struct any_array){arena_calloc(&arena, 2, size), 2};
        else if (field_is_pointer(field))
            *(void **)(message + field->offset) = arena_calloc(&arena, 1, size);
        struct any_array values = field_values(field, message);
        for (int32_t i = 0; i < values.count; i++) {
            void *value = field_value_at(field, values, i);
            if (field->type == FIELD_STRUCT)
                fill(field->schema, value);
            else if (field->type >= FIELD_STRING)
                *(struct bytes *)value = bytes_of(field->name);
            else
                memset(value, field->type == FIELD_BOOL ? 1 : 0x11 + i, size);
        }
    }
}

static void check_round_trip(const struct schema *schema, int version)
{
    char *message = arena_calloc(&arena, 1, schema->size);

    fill(schema, message);
    ck_assert(message_encode(schema, version, message, &out, NULL));
    struct bytes wire = arena_copy(&arena, buffer_bytes(&out));
    out.size = 0;

    const void *decoded = message_decode(schema, version, wire, &arena);
    ck_assert_msg(decoded != NULL, "%s v%d", schema->name, version);
    ck_assert(message_encode(schema, version, decoded, &out, NULL));
    ck_assert_msg(bytes_equal(buffer_bytes(&out), wire), "%s v%d", schema->name, version);
    out.size = 0;

    bool takes_a_prefix = false;
    for (struct bytes cut = wire; cut.size-- > 0;)
        takes_a_prefix |= message_decode(schema, version, cut, &arena) != NULL;
    ck_assert_msg(!takes_a_prefix, "%s v%d decodes when cut short", schema->name, version);
    arena_free(&arena);
}

START_TEST(every_message_survives_a_round_trip_and_no_prefix_decodes)
{
    for (const struct api_spec *const *api = api_catalog; *api != NULL; api++) {
        for (int version = (*api)->versions.first; version <= (*api)->versions.last; version++) {
            check_round_trip((*api)->request, version);
            check_round_trip((*api)->response, version);
        }
    }
}
END_TEST

START_TEST(versions_choose_the_layout)
{
    const struct heartbeat_request request = {BYTES("g"), 7, BYTES("m"), NULL_BYTES};
    struct request_header header = {12, 0, 5, BYTES("c")};

    frame_encode_request(&heartbeat_api, &header, &request, &out);
    assert_encoded(BYTES("\0\0\0\25"
                         "\0\14\0\0\0\0\0\5\0\1c"
                         "\0\1g\0\0\0\7\0\1m"));
    header.version = 3;
    frame_encode_request(&heartbeat_api, &header, &request, &out);
    assert_encoded(BYTES("\0\0\0\27"
                         "\0\14\0\3\0\0\0\5\0\1c"
                         "\0\1g\0\0\0\7\0\1m\377\377"));
    header.version = 4;
    frame_encode_request(&heartbeat_api, &header, &request, &out);
    assert_encoded(BYTES("\0\0\0\26"
                         "\0\14\0\4\0\0\0\5\0\1c\0"
                         "\2g\0\0\0\7\2m\0\0"));
}
END_TEST

START_TEST(only_tags_that_are_set_are_sent_and_api_versions_has_none_in_its_header)
{
    struct api_versions_response response = api_versions_response_defaults;

    ck_assert(frame_encode_response(&api_versions_api, 3, 9, &response, &out, NULL));
    assert_encoded(BYTES("\0\0\0\14"
                         "\0\0\0\11"
                         "\0\0\1\0\0\0\0"
                         "\0"));
    response.finalized_features_epoch = 2;
    response.zk_migration_ready = true;
    message_encode(&api_versions_response_schema, 3, &response, &out, NULL);
    assert_encoded(BYTES("\0\0\1\0\0\0\0"
                         "\2"
                         "\1\10\0\0\0\0\0\0\0\2"
                         "\3\1\1"));
}
END_TEST

START_TEST(unknown_tags_are_skipped)
{
    const struct api_versions_response *response = message_decode(&api_versions_response_schema, 3,
                                                                  BYTES("\0\0\1\0\0\0\0"
                                                                        "\2"
                                                                        "\3\1\1"
                                                                        "\77\2xy"),
                                                                  &arena);

    ck_assert(response->zk_migration_ready);
    ck_assert_int_eq(response->finalized_features_epoch, -1);
}
END_TEST

static const char *fault_of(const struct schema *schema, int version, struct bytes input)
{
    struct decoder decoder = {.input = input, .arena = &arena, .element_limit = 2};

    ck_assert_ptr_null(decode_message(&decoder, schema, version));
    return arena_printf(&arena, "%s: %s", decoder.field, decoder.fault).data;
}

START_TEST(a_fault_names_its_field)
{
    ck_assert_str_eq(fault_of(&heartbeat_request_schema, 0, BYTES("\377\377")),
                     "group_id: null is not allowed");
    ck_assert_str_eq(fault_of(&heartbeat_request_schema, 4, BYTES("\200\200\200\200\200\1")),
                     "group_id: a varint is longer than five bytes");
    ck_assert_str_eq(fault_of(&metadata_request_schema, 1, BYTES("\177\377\377\377")),
                     "topics: an array has more elements than the message has bytes");
    ck_assert_str_eq(fault_of(&metadata_request_schema, 1, BYTES("\0\0\0\3\0\0\0\0\0\0")),
                     "topics: there are more array elements than request.max.elements allows");
}
END_TEST

START_TEST(a_string_too_long_to_send_is_reported)
{
    struct heartbeat_request request = {.group_id = {arena_calloc(&arena, 1, 32768), 32767}};

    ck_assert(message_encode(&heartbeat_request_schema, 0, &request, &out, NULL));
    request.group_id.size++;
    ck_assert(!message_encode(&heartbeat_request_schema, 0, &request, &out, NULL));
}
END_TEST

START_TEST(a_partition_counts_only_under_its_own_topic)
{
    struct offset_commit_request_partition zero = {.partition_index = 0};
    struct offset_commit_request_partition one = {.partition_index = 1};
    struct offset_commit_request_topic topics[] = {{BYTES("a"), {{1}}, {&zero, 1}},
                                                   {BYTES("b"), {{2}}, {&one, 1}}};
    const struct offset_commit_request request = {.group_id = BYTES("g"), .topics = {topics, 2}};
    const struct schema *schema = &offset_commit_request_schema;

    ck_assert(message_mentions(schema, 9, &request,
                               &(struct subjects){BYTES("g"), BYTES("b"), {{0}}, 1}));
    ck_assert(!message_mentions(schema, 9, &request,
                                &(struct subjects){BYTES("g"), BYTES("a"), {{0}}, 1}));
    ck_assert(!message_mentions(schema, 9, &request,
                                &(struct subjects){BYTES("h"), BYTES("b"), {{0}}, 1}));
    ck_assert(message_mentions(schema, 10, &request,
                               &(struct subjects){NULL_BYTES, BYTES("x"), {{2}}, 1}));
    ck_assert(!message_mentions(schema, 10, &request,
                                &(struct subjects){NULL_BYTES, BYTES("b"), {{0}}, 1}));
}
END_TEST

START_TEST(a_message_stops_growing_past_the_largest_size)
{
    enum {
        MEMBERS = 100,
        METADATA_SIZE = 1000
    };
    /* Address space only: the message starts just below the limit. */
    struct buffer huge = {.size = MOST_ENCODED_BYTES - METADATA_SIZE,
                          .capacity = MOST_ENCODED_BYTES + MEMBERS * 2 * METADATA_SIZE};
    huge.data = mmap(NULL, huge.capacity, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(huge.data, MAP_FAILED);
    const struct bytes metadata = {arena_calloc(&arena, METADATA_SIZE, 1), METADATA_SIZE};
    struct join_group_response response = join_group_response_defaults;
    for (int i = 0; i < MEMBERS; i++)
        join_group_response_member_add(&arena, &response.members)->metadata = metadata;

    ck_assert(!message_encode(&join_group_response_schema, 9, &response, &huge, NULL));
    ck_assert_uint_lt(huge.size, MOST_ENCODED_BYTES + 2 * METADATA_SIZE);
    munmap(huge.data, huge.capacity);
}
END_TEST

RUN_TESTS(NULL, tear_down, every_message_survives_a_round_trip_and_no_prefix_decodes,
          versions_choose_the_layout,
          only_tags_that_are_set_are_sent_and_api_versions_has_none_in_its_header,
          unknown_tags_are_skipped, a_fault_names_its_field, a_string_too_long_to_send_is_reported,
          a_partition_counts_only_under_its_own_topic,
          a_message_stops_growing_past_the_largest_size)
