#include <stdlib.h>

#include "broker/api/output.h"
#include "protocol/codec/frame.h"
#include "protocol/messages.h"
#include "tests/unit/support/suite.h"

static const char stored[] = "bytes that lie in a log";
static int extents_held;

static int read_extent(const struct extent *extent, size_t skip, void *into, size_t size)
{
    memcpy(into, stored + skip, size);
    return 0;
}

static void release_extent(struct extent *extent)
{
    extents_held--;
    free(extent);
}

/* The extent is in memory or in a file, by turns. */
static struct records stored_records(bool as_extent)
{
    if (!as_extent)
        return (struct records){.bytes = bytes_of(stored)};
    struct extent *extent = xmalloc(sizeof *extent);
    *extent = (struct extent){.data = extents_held++ % 2 ? stored : NULL,
                              .size = strlen(stored),
                              .read = read_extent,
                              .release = release_extent};
    return (struct records){.extent = extent};
}

static void add_reply(struct output *output, bool with_extents)
{
    struct fetch_response_partition partitions[3] = {0};
    struct fetch_response_topic topic = {.partitions = {partitions, 3}};

    FOR_EACH (partition, topic.partitions)
        partition->records = stored_records(with_extents);
    ck_assert(output_add_response(output, &fetch_api, 11, 1,
                                  &(struct fetch_response){.responses = {&topic, 1}}));
}

static void send_part(struct output *output, size_t size, struct buffer *wire)
{
    size_t copied = (size_t)output_copy(output, buffer_reserve(wire, size), size);

    wire->size += copied;
    output_consume(output, copied);
}

START_TEST(extents_give_the_same_bytes_as_copies_at_any_step)
{
    for (size_t step = 1; step < 300; step++) {
        struct output *plain = output_new();
        struct output *spliced = output_new();
        struct buffer wire = {0};
        for (int reply = 0; reply < 4; reply++) {
            struct output *held = output_new();
            add_reply(plain, false);
            add_reply(held, true);
            output_move(spliced, held);
            send_part(spliced, step, &wire);
        }
        while (output_size(spliced) > 0)
            send_part(spliced, step, &wire);
        ck_assert(bytes_equal(buffer_bytes(&wire), buffer_bytes(&plain->bytes)));
        ck_assert_int_eq(extents_held, 0);
        output_free(plain);
        output_free(spliced);
        buffer_free(&wire);
    }
}
END_TEST

START_TEST(unsent_extents_are_released)
{
    struct output *output = output_new();

    add_reply(output, true);
    output_consume(output, 100);
    ck_assert_int_gt(extents_held, 0);
    output_free(output);
    ck_assert_int_eq(extents_held, 0);
}
END_TEST

RUN_TESTS(NULL, NULL, extents_give_the_same_bytes_as_copies_at_any_step,
          unsent_extents_are_released)
