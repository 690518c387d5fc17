#include "broker/cli/command.h"
#include "broker/cli/print.h"

static void print_addresses(const json_t *addresses)
{
    print_table(addresses, "listener node bound_port host port");
}

static int act(struct remote *remote)
{
    bool only_asks = json_object_size(remote->parameters) == 0;

    if (remote->word_count > 0)
        return remote_usage(remote, "give the address with --host and --port");
    return remote_call(remote, print_addresses, only_asks ? "GET" : "POST", "/v1/advertised");
}

const struct command advertise_command = {
    .name = "advertise",
    .summary = "change the address that clients are told to dial",
    .help = "Example: muster advertise --host 127.0.0.1 --port 32768\n"
            "\n"
            "For a container whose mapped port is known only after it has started.\n"
            "With no options, shows the addresses; \"-\" is whichever host a client reached.\n"
            "\n"
            "  --host NAME\n"
            "  --port N           node 1's port; the other nodes follow it\n"
            "  --node N           change only this node\n"
            "  --listener NAME    change this listener (the first)\n" REMOTE_HELP,
    .act = act,
};
