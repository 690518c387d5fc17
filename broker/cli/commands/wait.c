#include "broker/cli/command.h"
#include "broker/cli/group_print.h"

static int act(struct remote *remote)
{
    json_t *timeout = json_object_get(remote->parameters, "timeout");

    if (remote->word_count != 1)
        return remote_usage(remote, "name the group, as in: muster wait billing --members 3");
    if (timeout != NULL) {
        json_object_set(remote->parameters, "timeout_ms", timeout);
        json_object_del(remote->parameters, "timeout");
    }
    return remote_call(remote, print_status, "GET", "/v1/groups/%s/wait", remote->words[0]);
}

const struct command wait_command = {
    .name = "wait",
    .summary = "wait until a group has a state, a member count or a lag",
    .help = "Example: muster wait billing --state Settled --members 3\n"
            "\n"
            "muster wait GROUP [options]    with no condition, waits for --state Settled\n"
            "  --state STATE     one of Kafka's, such as Stable or Empty; or Settled, which is\n"
            "                    Stable with every partition in its member's hands\n"
            "  --members N       exactly N members\n"
            "  --lag N           at most N records not committed\n"
            "  --timeout TIME    30s unless given\n"
            "\n"
            "On a timeout it fails, and says what the group waits for, and for whom.\n" REMOTE_HELP,
    .act = act,
};
