#include "tests/kafka/compare/parting.h"

#include "broker/check/shape.h"
#include "tests/kafka/compare/normal_form.h"

enum {
    CLASSIC_MEMBER_TYPE = 0
};

static bool is_consumer_group(json_t *description)
{
    return json_string_length(shape_first(description, "group_state")) > 0;
}

/* Gives the members' targets, and sets *sizes to how many partitions each has, in order. */
static json_t *gather_targets(json_t *description, json_t **sizes)
{
    json_t *members = shape_first(description, "members");
    json_t *targets = json_object();
    json_t *counts = json_array();

    for (size_t i = 0; i < json_array_size(members); i++) {
        json_t *member = json_array_get(members, i);
        json_t *target = json_object_get(member, "target_assignment");
        json_t *lists = shape_gather(target, "partitions");
        size_t count = 0;
        for (size_t topic = 0; topic < json_array_size(lists); topic++)
            count += json_array_size(json_array_get(lists, topic));
        json_array_append_new(counts, json_integer((json_int_t)count));
        json_object_set(targets, json_string_value(json_object_get(member, "member_id")), target);
        json_decref(lists);
    }
    *sizes = sorted_list(counts);
    json_decref(counts);
    return targets;
}

/* The range assignor deals in the order of member ids, and a label stands for a random one. */
static bool deals_in_random_order(json_t *description, json_t *targets)
{
    const char *assignor = json_string_value(shape_first(description, "assignor_name"));
    bool has_random_id = false;
    const char *member_id;
    json_t *target;

    json_object_foreach (targets, member_id, target)
        has_random_id |= strchr(member_id, '#') != NULL;
    return has_random_id && strcmp(assignor, "range") == 0;
}

bool parts_by_chance(json_t *ours, json_t *theirs)
{
    json_t *our_sizes, *their_sizes;
    json_t *our_targets = gather_targets(ours, &our_sizes);
    json_t *their_targets = gather_targets(theirs, &their_sizes);
    bool parts =
        !json_equal(our_targets, their_targets) &&
        (json_equal(our_sizes, their_sizes) || deals_in_random_order(theirs, their_targets));

    json_decref(our_targets);
    json_decref(their_targets);
    json_decref(our_sizes);
    json_decref(their_sizes);
    return parts;
}

bool downgraded_midway(json_t *before, json_t *after)
{
    if (before == NULL || is_consumer_group(after))
        return false;

    json_t *members = shape_first(before, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        json_t *member = json_array_get(members, i);
        bool may_stay =
            json_integer_value(json_object_get(member, "member_type")) == CLASSIC_MEMBER_TYPE ||
            json_is_string(json_object_get(member, "instance_id"));
        if (may_stay && !json_equal(json_object_get(member, "assignment"),
                                    json_object_get(member, "target_assignment")))
            return true;
    }
    return false;
}

bool is_empty_consumer_group(json_t *description)
{
    return is_consumer_group(description) &&
           json_array_size(shape_first(description, "members")) == 0;
}
