#include "broker/cli/command.h"
#include "broker/cli/group_print.h"
#include "broker/cli/print.h"

static void print_explanation(const json_t *explanation)
{
    const json_t *rebalances = json_object_get(explanation, "rebalances");

    for (size_t i = 0; i < json_array_size(rebalances); i++)
        print_field(json_array_get(rebalances, i), "sentence");
    if (json_array_size(rebalances) > 0)
        print_line("%s", "");
    print_status(explanation);
    print_field(explanation, "totals");
}

static int act(struct remote *remote)
{
    if (remote->word_count != 1)
        return remote_usage(remote, "name the group, as in: muster explain billing");
    return remote_call(remote, print_explanation, "GET", "/v1/groups/%s/explanation",
                       remote->words[0]);
}

const struct command explain_command = {
    .name = "explain",
    .summary = "tell why a group rebalanced, and what that cost",
    .help = "Example: muster explain billing\n"
            "\n"
            "Tells each recent rebalance of the group: who caused it, whom the others waited\n"
            "for, how many partitions moved and how much consumption was lost. During a\n"
            "rebalance, it says who is awaited and which deadline comes next.\n" REMOTE_HELP,
    .act = act,
};
