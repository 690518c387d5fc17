#include "protocol/records/crc32c.h"
#include "tests/unit/support/suite.h"

/* From RFC 3720, appendix B.4, and the usual check string. */
START_TEST(known_sums)
{
    char bytes[32] = {0};
    ck_assert_uint_eq(crc32c(0, bytes, sizeof bytes), 0x8a9136aa);
    memset(bytes, 0xff, sizeof bytes);
    ck_assert_uint_eq(crc32c(0, bytes, sizeof bytes), 0x62a8ab43);
    ck_assert_uint_eq(crc32c(0, "123456789", 9), 0xe3069283);
    ck_assert_uint_eq(crc32c_by_table(0, "123456789", 9), 0xe3069283);
    ck_assert_uint_eq(crc32c(0, NULL, 0), 0);
}
END_TEST

START_TEST(instruction_agrees_with_table_at_any_size_alignment_and_split)
{
    static char bytes[8000];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (char)(state >> 24);
    }
    for (size_t size = 0; size < sizeof bytes - 8; size += size < 800 ? 1 : 37) {
        const char *start = bytes + size % 8;
        uint32_t expected = crc32c_by_table(0, start, size);
        size_t half = size / 2;
        ck_assert_uint_eq(crc32c(0, start, size), expected);
        ck_assert_uint_eq(crc32c(crc32c(0, start, half), start + half, size - half), expected);
    }
}
END_TEST

RUN_TESTS(NULL, NULL, known_sums, instruction_agrees_with_table_at_any_size_alignment_and_split)
