#include "broker/cli/command.h"
#include "broker/cli/print.h"

static double seconds(const json_t *reply, const char *key)
{
    return json_number_value(json_object_get(reply, key)) / 1000;
}

static void print_clock(const json_t *reply)
{
    const json_t *fired = json_object_get(reply, "fired");

    print_line("Skipped so far: %.15g s, and %.15g s for records.", seconds(reply, "skipped_ms"),
               seconds(reply, "retention_skipped_ms"));
    if (json_array_size(fired) > 0)
        print_table(fired, "after_ms kind group subject");
    else if (fired != NULL)
        print_line("No deadline fell due.");
}

static int act(struct remote *remote)
{
    if (remote->word_count == 0)
        return remote_call(remote, print_clock, "GET", "/v1/clock");
    if (remote->word_count != 2 || strcmp(remote->words[0], "advance") != 0)
        return remote_usage(remote, "say how far, as in: muster clock advance 45s");
    json_object_set_new(remote->parameters, "ms", json_string(remote->words[1]));
    return remote_call(remote, print_clock, "POST", "/v1/clock/advance");
}

const struct command clock_command = {
    .name = "clock",
    .summary = "skip time, and fire the timeouts that fall due",
    .help =
        "Example: muster clock advance 45s\n"
        "\n"
        "muster clock                 how much time has been skipped\n"
        "muster clock advance TIME    skip it: 500ms, 45s, 10m, 2h or 7d\n"
        "  --retention                age records too, so that retention deletes them\n"
        "\n"
        "Disconnected and silenced members expire, as do transactions and old offsets.\n"
        "Connected members keep their remaining time. Record timestamps never move.\n" REMOTE_HELP,
    .act = act,
    .flags = "retention",
};
