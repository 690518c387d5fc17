#include "broker/cli/command.h"
#include "broker/cli/print.h"
#include "protocol/support/words.h"

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_nodes(const json_t *nodes)
{
    print_table(nodes, "id port state leads replicas in_sync");
}

static void print_move(const json_t *move)
{
    if (json_is_null(json_object_get(move, "to")))
        print_line("%s-%lld is offline.", text_of(move, "topic"), number_of(move, "partition"));
    else
        print_line("%s-%lld is led by node %lld%s.", text_of(move, "topic"),
                   number_of(move, "partition"), number_of(move, "to"),
                   json_is_true(json_object_get(move, "unclean")) ? ", by unclean election" : "");
}

static void print_changes(const json_t *reply)
{
    if (json_object_get(reply, "node") != NULL)
        print_line("Node %lld is %s.", number_of(reply, "node"), text_of(reply, "state"));
    size_t at, internal = 0;
    const json_t *item;
    json_array_foreach (json_object_get(reply, "moved"), at, item) {
        if (json_is_true(json_object_get(item, "internal")))
            internal++;
        else
            print_move(item);
    }
    if (internal > 0)
        print_line("Coordinators moved with %zu partition(s) of the internal topics.", internal);
    json_array_foreach (json_object_get(reply, "discarded"), at, item) {
        print_line("Discarded offsets %lld to %lld of %s-%lld.", number_of(item, "first_offset"),
                   number_of(item, "last_offset"), text_of(item, "topic"),
                   number_of(item, "partition"));
    }
}

static bool is_action(const char *word)
{
    return list_index_of(BYTES("stop,crash,start,lag,catch-up"), bytes_of(word)) >= 0;
}

static bool is_call(const struct remote *remote, const char *action, int argument_count)
{
    return strcmp(remote->words[0], action) == 0 && remote->word_count == 1 + argument_count;
}

static int act(struct remote *remote)
{
    const char *const *words = remote->words;
    if (remote->word_count == 0 || is_call(remote, "list", 0))
        return remote_call(remote, print_nodes, "GET", "/v1/nodes");
    if (remote->word_count == 2 && is_action(words[0]))
        return remote_call(remote, print_changes, "POST", "/v1/nodes/%s/%s", words[1], words[0]);
    if (remote->word_count == 2 && is_action(words[1]))
        return remote_call(remote, print_changes, "POST", "/v1/nodes/%s/%s", words[0], words[1]);
    if (is_call(remote, "roll", 0))
        return remote_call(remote, print_changes, "POST", "/v1/nodes/roll");
    if (is_call(remote, "move-leader", 2))
        return remote_call(remote, print_changes, "POST", "/v1/topics/%s/partitions/%s/move",
                           words[1], words[2]);
    if (is_call(remote, "move-group", 1))
        return remote_call(remote, print_changes, "POST", "/v1/groups/%s/move", words[1]);
    if (is_call(remote, "move-transaction", 1))
        return remote_call(remote, print_changes, "POST", "/v1/transactions/%s/move", words[1]);
    return remote_usage(remote, "\"%s\" with %d argument(s) is not an action", words[0],
                        remote->word_count - 1);
}

const struct command node_command = {
    .name = "node",
    .summary = "stop, crash, start or lag a node; move leaders and coordinators",
    .help =
        "Example: muster node crash 1\n"
        "\n"
        "muster node                  list the nodes\n"
        "muster node stop ID          hand its partitions over, then stop; loses nothing\n"
        "muster node crash ID         drop its connections; loses what no successor has\n"
        "muster node start ID         bring it back, caught up\n"
        "muster node lag ID           stop copying; out of sync after replica.lag.time.max.ms\n"
        "muster node catch-up ID      copy again\n"
        "muster node roll [--pause-ms 1s]    stop and start each node in turn\n"
        "\n"
        "muster node move-leader TOPIC PARTITION [--node ID]\n"
        "muster node move-group GROUP [--node ID]\n"
        "muster node move-transaction TRANSACTIONAL_ID [--node ID]\n"
        "                             to that in-sync replica, or to the next one\n" REMOTE_HELP,
    .act = act,
};
