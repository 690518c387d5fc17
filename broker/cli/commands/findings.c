#include "broker/cli/command.h"
#include "broker/cli/group_print.h"
#include "broker/cli/print.h"

static void print_all(const json_t *findings)
{
    if (json_array_size(findings) == 0)
        print_line("There are no findings.");
    print_findings(findings, print_line);
}

static int act(struct remote *remote)
{
    if (remote->word_count != 0)
        return remote_usage(remote, "it takes no arguments");
    return remote_call(remote, print_all, "GET", "/v1/findings");
}

const struct command findings_command = {
    .name = "findings",
    .summary = "list what clients did wrong or unwisely",
    .help = "Example: muster findings\n"
            "\n"
            "Lists each finding with its evidence and a remedy. A violation breaks the\n"
            "protocol's rules, and fails `muster run --strict`. The rest is advice.\n" REMOTE_HELP,
    .act = act,
};
