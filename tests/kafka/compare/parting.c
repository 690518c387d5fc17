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

static bool uses_assignor(json_t *description, const char *name)
{
    const char *assignor = json_string_value(shape_first(description, "assignor_name"));

    return assignor != NULL && strcmp(assignor, name) == 0;
}

static json_t *target_of(json_t *member)
{
    return json_object_get(member, "target_assignment");
}

static size_t load_of(json_t *member)
{
    json_t *topics = json_object_get(target_of(member), "topic_partitions");
    size_t load = 0;

    for (size_t i = 0; i < json_array_size(topics); i++)
        load += json_array_size(json_object_get(json_array_get(topics, i), "partitions"));
    return load;
}

static bool could_take_from(json_t *taker, json_t *giver)
{
    json_t *held = json_object_get(target_of(giver), "topic_partitions");
    json_t *wanted = json_object_get(taker, "subscribed_topic_names");

    for (size_t i = 0; i < json_array_size(held); i++)
        for (size_t j = 0; j < json_array_size(wanted); j++)
            if (json_equal(json_object_get(json_array_get(held, i), "topic_name"),
                           json_array_get(wanted, j)))
                return true;
    return false;
}

struct summary {
    json_t *targets; /* By member id. */
    json_t *loads;   /* In order of size. */
    size_t total_load;
    bool is_level; /* No move of one partition would make it more even. */
    bool has_random_id;
};

static struct summary summarize(json_t *description)
{
    json_t *members = shape_first(description, "members");
    json_t *loads = json_array();
    struct summary summary = {.targets = json_object(), .is_level = true};

    for (size_t i = 0; i < json_array_size(members); i++) {
        json_t *member = json_array_get(members, i);
        const char *id = json_string_value(json_object_get(member, "member_id"));
        json_object_set(summary.targets, id, target_of(member));
        json_array_append_new(loads, json_integer((json_int_t)load_of(member)));
        summary.total_load += load_of(member);
        summary.has_random_id |= strchr(id, '#') != NULL;
        for (size_t j = 0; j < json_array_size(members); j++) {
            json_t *other = json_array_get(members, j);
            if (load_of(other) + 2 <= load_of(member) && could_take_from(other, member))
                summary.is_level = false;
        }
    }
    summary.loads = sorted_list(loads);
    json_decref(loads);
    return summary;
}

bool parts_by_chance(json_t *ours, json_t *theirs)
{
    struct summary our = summarize(ours), their = summarize(theirs);
    /* The range assignor deals in the order of member ids. The uniform one breaks ties by hash. */
    bool is_as_good = uses_assignor(theirs, "range")
                          ? their.has_random_id
                          : json_equal(our.loads, their.loads) || (our.is_level && their.is_level);
    bool parts =
        !json_equal(our.targets, their.targets) && our.total_load == their.total_load && is_as_good;

    json_decref(our.targets);
    json_decref(our.loads);
    json_decref(their.targets);
    json_decref(their.loads);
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
