#include "broker/base/topic_name.h"

#include <ctype.h>

#include "protocol/support/words.h"

constexpr int LONGEST_TOPIC_NAME = 249;

bool topic_name_check(struct bytes name, struct problem *problem)
{
    if (name.size == 0)
        return problem_set(problem, "Topic name is invalid: the empty string is not allowed");
    if (bytes_equal(name, BYTES(".")) || bytes_equal(name, BYTES("..")))
        return problem_set(problem, "Topic name is invalid: '%.*s' is not allowed",
                           BYTES_ARGS(name));
    if (name.size > LONGEST_TOPIC_NAME && bytes_java_length(name) > LONGEST_TOPIC_NAME)
        return problem_set(problem,
                           "Topic name is invalid: the length of '%.*s' is longer than the max "
                           "allowed length %d",
                           BYTES_ARGS(name), LONGEST_TOPIC_NAME);
    for (size_t i = 0; i < name.size; i++) {
        unsigned char letter = (unsigned char)name.data[i];
        if (!isalnum(letter) && letter != '.' && letter != '_' && letter != '-')
            return problem_set(problem,
                               "Topic name is invalid: '%.*s' contains one or more characters "
                               "other than ASCII alphanumerics, '.', '_' and '-'",
                               BYTES_ARGS(name));
    }
    return true;
}

static bool take_count(struct bytes *rest, int32_t *count)
{
    int64_t number = -1;
    if (!bytes_is_null(*rest) && (!bytes_to_integer(bytes_take_until(rest, ':'), &number) ||
                                  number < 1 || number > INT32_MAX))
        return false;
    *count = (int32_t)number;
    return true;
}

bool topic_options_parse(const char *list, struct arena *arena, struct topic_option_array *topics,
                         struct problem *problem)
{
    struct bytes items = bytes_of(list);
    struct bytes item;
    while (list_next_item(&items, &item)) {
        struct bytes rest = item;
        struct topic_option topic = {.name = arena_copy(arena, bytes_take_until(&rest, ':'))};
        if (!topic_name_check(topic.name, problem))
            return false;
        if (!take_count(&rest, &topic.partitions) || !take_count(&rest, &topic.replicas) ||
            !bytes_is_null(rest))
            return problem_set(problem,
                               "cannot make the topic %.*s: write NAME[:PARTITIONS[:REPLICAS]], "
                               "with counts of 1 or more, as in orders:3",
                               BYTES_ARGS(item));
        topic_option_array_add(arena, topics, topic);
    }
    return true;
}
