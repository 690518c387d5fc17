#include "broker/cli/command.h"
#include "broker/cli/group_print.h"

static int act(struct remote *remote)
{
    if (remote->word_count != 3 || strcmp(remote->words[0], "expire") != 0)
        return remote_usage(remote, "name both, as in: muster member expire billing worker-2");
    return remote_call(remote, print_status, "POST", "/v1/groups/%s/members/%s/expire",
                       remote->words[1], remote->words[2]);
}

const struct command member_command = {
    .name = "member",
    .summary = "expire a group member now",
    .help = "Example: muster member expire billing worker-2\n"
            "\n"
            "muster member expire GROUP MEMBER\n"
            "\n"
            "Removes the member as if its session had ended. MEMBER is its name, a member id,\n"
            "an instance id, or a client id that only one member has.\n" REMOTE_HELP,
    .act = act,
};
