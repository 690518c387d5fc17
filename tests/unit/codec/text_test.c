#include "protocol/errors.h"
#include "protocol/support/buffer.h"
#include "protocol/uuid.h"
#include "tests/unit/support/suite.h"

START_TEST(text_is_measured_and_hashed_as_in_java)
{
    ck_assert_int_eq(bytes_java_hash(BYTES("hello")), 99162322);
    ck_assert_int_eq(bytes_java_hash(BYTES("polygenelubricants")), INT32_MIN);
    ck_assert_int_eq(bytes_java_hash(BYTES("\U0001F600")), 0xD83D * 31 + 0xDE00);
    ck_assert_uint_eq(bytes_java_length(BYTES("a\u00e9\u20ac\U0001F600")), 5);
}
END_TEST

START_TEST(only_well_formed_utf8_counts)
{
    ck_assert(bytes_is_utf8(BYTES("\u00e9\0\U0010FFFF")));
    ck_assert(!bytes_is_utf8(BYTES("\xC0\x80")));
    ck_assert(!bytes_is_utf8(BYTES("\xED\xA0\x80")));
    ck_assert(!bytes_is_utf8(BYTES("\xE2\x82")));
}
END_TEST

START_TEST(printable_text_holds_no_controls)
{
    struct buffer out = {0};

    buffer_append_printable(&out, BYTES("\u00e9\n\033[2J\xC2\x9B\xFF"));
    assert_bytes(buffer_bytes(&out), "\u00e9\\x0a\\x1b[2J\\xc2\\x9b\\xff");
    buffer_free(&out);
}
END_TEST

START_TEST(ids_are_spelt_as_kafka_spells_them)
{
    const struct uuid one = {{[15] = 1}};
    struct uuid parsed;

    ck_assert(strcmp(uuid_format(one).text, "AAAAAAAAAAAAAAAAAAAAAQ") == 0);
    ck_assert(uuid_from_text(BYTES("-_8AAAAAAAAAAAAAAAAAAQ"), &parsed));
    ck_assert(uuid_equal(parsed, (struct uuid){{0xFB, 0xFF, [15] = 1}}));
    ck_assert(!uuid_from_text(BYTES("+AAAAAAAAAAAAAAAAAAAAQ"), &parsed));
}
END_TEST

START_TEST(errors_have_names)
{
    ck_assert_str_eq(kafka_error_name(-1), "UNKNOWN_SERVER_ERROR");
    ck_assert_ptr_null(kafka_error_name(-2));
    ck_assert_ptr_null(kafka_error_name(1000));
    ck_assert_str_eq(kafka_error_nearest_name(BYTES("not_cordinator")), "NOT_COORDINATOR");
}
END_TEST

RUN_TESTS(NULL, NULL, text_is_measured_and_hashed_as_in_java, only_well_formed_utf8_counts,
          printable_text_holds_no_controls, ids_are_spelt_as_kafka_spells_them, errors_have_names)
