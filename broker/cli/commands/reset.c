#include "broker/cli/command.h"
#include "broker/cli/print.h"

static void print_done(const json_t *reply)
{
    print_line("muster has been reset.");
}

static int act(struct remote *remote)
{
    if (remote->word_count > 0)
        return remote_usage(remote, "reset applies to the whole broker, and takes no name");
    return remote_call(remote, print_done, "POST", "/v1/reset");
}

const struct command reset_command = {
    .name = "reset",
    .summary = "delete everything, and keep the ports",
    .help = "Example: muster reset\n"
            "\n"
            "Deletes every topic, group, transaction and fault rule, closes all connections,\n"
            "and sets up again what the broker's own --topic and --fault options asked for.\n"
            "\n"
            "  --keep-clients   keep connections, topics, groups and producers; delete records,\n"
            "                   abort transactions, and move committed offsets to the end\n"
            "  --erase          go ahead even if the data directory held data before this "
            "start\n" REMOTE_HELP,
    .act = act,
    .flags = "erase,keep-clients",
};
