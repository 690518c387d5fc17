#include "broker/cli/command.h"
#include "broker/cli/print.h"

static void print_requests(const json_t *requests)
{
    if (json_array_size(requests) > 0)
        print_table(requests, "number client api version fault request response");
    else
        print_line("No such request yet. The log is on: make requests, then ask again.");
}

static void print_state(const json_t *reply)
{
    print_line("The request log is %s.",
               json_is_true(json_object_get(reply, "recording")) ? "on" : "off");
}

static int act(struct remote *remote)
{
    if (remote->word_count == 0)
        return remote_call(remote, print_requests, "GET", "/v1/requests");
    if (remote->word_count == 1 && strcmp(remote->words[0], "start") == 0)
        return remote_call(remote, print_state, "POST", "/v1/requests");
    if (remote->word_count == 1 && strcmp(remote->words[0], "stop") == 0)
        return remote_call(remote, print_state, "DELETE", "/v1/requests");
    return remote_usage(remote, "say \"start\", \"stop\" or nothing");
}

const struct command requests_command = {
    .name = "requests",
    .summary = "show recent requests and their replies",
    .help = "Example: muster requests --api JoinGroup --json\n"
            "\n"
            "muster requests [FILTER...]         show them, oldest first, and turn the log on\n"
            "  --limit N                         only the latest N (1000)\n"
            "muster requests start [FILTER...]   record only these from now on\n"
            "muster requests stop                turn the log off, and empty it\n"
            "\n"
            "Filters: --api NAME, --client ID, --group ID\n" REMOTE_HELP,
    .act = act,
};
