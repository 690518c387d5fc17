#include "broker/cli/command.h"
#include "broker/cli/group_print.h"
#include "broker/cli/print.h"

static void print_groups(const json_t *groups)
{
    if (json_array_size(groups) > 0)
        print_table(groups, "group type state generation protocol members lag rebalances");
    else
        print_line("There are no groups.");
}

/* Such as "0-3,7". */
static void append_ranges(struct buffer *text, const json_t *indexes)
{
    for (size_t first = 0, last; first < json_array_size(indexes); first = last + 1) {
        json_int_t from = json_integer_value(json_array_get(indexes, first));
        json_int_t to = from;
        for (last = first; json_integer_value(json_array_get(indexes, last + 1)) == to + 1; last++)
            to++;
        buffer_printf(text, "%s%lld", first > 0 ? "," : "", from);
        if (to > from)
            buffer_printf(text, "-%lld", to);
    }
}

static json_t *assignment_cell(json_t *assignment)
{
    struct buffer text = {0};
    const char *topic;
    json_t *indexes;

    if (json_object_size(assignment) == 0)
        return json_string(json_is_null(assignment) ? "unknown" : "-");
    json_object_foreach (assignment, topic, indexes) {
        buffer_printf(&text, "%s%s:", text.size > 0 ? " " : "", topic);
        append_ranges(&text, indexes);
    }
    json_t *cell = json_stringn(text.data, text.size);
    buffer_free(&text);
    return cell;
}

static void print_section(const json_t *rows, const char *columns)
{
    if (json_array_size(rows) == 0)
        return;
    print_line("%s", "");
    print_table(rows, columns);
}

static void print_group(const json_t *group)
{
    json_t *members = json_object_get(group, "members");

    for (size_t i = 0; i < json_array_size(members); i++) {
        json_t *member = json_array_get(members, i);
        json_object_set_new(member, "assignment",
                            assignment_cell(json_object_get(member, "assignment")));
    }
    print_status(group);
    print_section(members, "name member_id instance_id activity assignment");
    print_section(json_object_get(group, "offsets"),
                  "topic partition committed end_offset lag name");
}

static int act(struct remote *remote)
{
    if (remote->word_count == 0)
        return remote_call(remote, print_groups, "GET", "/v1/groups");
    if (remote->word_count == 1)
        return remote_call(remote, print_group, "GET", "/v1/groups/%s", remote->words[0]);
    if (remote->word_count == 2 && strcmp(remote->words[0], "rebalance") == 0)
        return remote_call(remote, print_status, "POST", "/v1/groups/%s/rebalance",
                           remote->words[1]);
    return remote_usage(remote, "name one group, or none");
}

const struct command groups_command = {
    .name = "groups",
    .summary = "show groups, their members, offsets and lag",
    .help = "Example: muster groups billing\n"
            "\n"
            "muster groups                    every group, with its state and lag\n"
            "muster groups GROUP              its members, assignments, offsets and lag\n"
            "muster groups rebalance GROUP    force a rebalance now\n" REMOTE_HELP,
    .act = act,
};
