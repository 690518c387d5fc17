#include "broker/cli/command.h"
#include "broker/cli/print.h"

/* Most rules use few of their parameters, so only the columns in use are shown. */
static void print_rules(const json_t *rules)
{
    static const char *const keys[] = {"api",  "client", "group", "topic",    "partition", "node",
                                       "skip", "count",  "error", "delay_ms", "action"};
    struct buffer columns = {0};

    if (json_array_size(rules) == 0) {
        print_line("There are no fault rules.");
        return;
    }
    buffer_printf(&columns, "id");
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        bool is_used = false;
        for (size_t i = 0; i < json_array_size(rules); i++)
            is_used |= json_object_get(json_array_get(rules, i), keys[key]) != NULL;
        if (is_used)
            buffer_printf(&columns, " %s", keys[key]);
    }
    buffer_printf(&columns, " hits");
    print_table(rules, columns.data);
    buffer_free(&columns);
}

static void print_rule(const json_t *rule)
{
    json_t *rules = json_pack("[O]", rule);

    print_rules(rules);
    json_decref(rules);
}

static int act(struct remote *remote)
{
    if (remote->word_count == 0 && json_object_size(remote->parameters) == 0)
        return remote_call(remote, print_rules, "GET", "/v1/faults");
    if (remote->word_count == 0)
        return remote_call(remote, print_rule, "POST", "/v1/faults");
    if (remote->word_count > 2 || strcmp(remote->words[0], "clear") != 0)
        return remote_usage(remote, "give a rule's options, or \"clear\", or nothing");
    if (remote->word_count == 1)
        return remote_call(remote, print_rules, "DELETE", "/v1/faults");
    return remote_call(remote, print_rule, "DELETE", "/v1/faults/%s", remote->words[1]);
}

const struct command fault_command = {
    .name = "fault",
    .summary = "make requests fail",
    .help = "Example: muster fault --api OffsetCommit --error NOT_COORDINATOR --count 1\n"
            "\n"
            "muster fault [MATCH...] EFFECT   add a rule\n"
            "muster fault                     list the rules and their hits\n"
            "muster fault clear [ID]          remove one rule, or all\n"
            "\n"
            "Match:\n"
            "  --api NAME, --client ID, --group ID, --topic NAME, --partition N, --node N\n"
            "  --skip N               let this many matches through first\n"
            "  --count N              act on this many (all)\n"
            "Effect:\n"
            "  --error NAME           answer with this error, and apply nothing\n"
            "  --delay-ms N           hold the request this long\n"
            "  --action disconnect    close the connection, and apply nothing\n"
            "  --action lose_reply    apply the request, then close without the reply\n"
            "  --action silence       ignore the client, as if it had crashed\n" REMOTE_HELP,
    .act = act,
};
