#include "broker/cli/command.h"
#include "broker/cli/group_print.h"
#include "broker/cli/keeper.h"
#include "broker/cli/launch.h"
#include "broker/cli/print.h"

static void on_command_ended(uv_poll_t *poll, int status, int events)
{
    server_stop(poll->data);
}

static void serve_command_to_its_end(struct launch *launch, struct keeper *keeper, uv_poll_t *end)
{
    keeper_set_variable(keeper, "KAFKA_BOOTSTRAP_SERVERS", launch->bootstrap);
    keeper_set_variable(keeper, "MUSTER_CONTROL", launch->control_url);
    keeper_set_variable(keeper, "MUSTER_TOKEN", launch->control.token);
    keeper_set_variable(keeper, "MUSTER_CERTIFICATE",
                        launch->server.connections.guards.certificate_path);
    uv_poll_init_socket(&launch->server.loop, end, keeper->line);
    end->data = &launch->server;
    uv_poll_start(end, UV_READABLE, on_command_ended);
    keeper_run_command(keeper);
    server_run(&launch->server);
    uv_close((uv_handle_t *)end, NULL);
}

/* `end` must last until launch_end(). */
static int run_beside_broker(struct launch *launch, uv_poll_t *end)
{
    struct keeper keeper;
    struct problem problem;

    if (launch->options.command == NULL) {
        print_error("run needs a command after \"--\", as in: muster run -- pytest");
        return EXIT_USAGE;
    }
    if (!keeper_start(&keeper, launch->options.command, &problem)) {
        print_error("%s", problem.text);
        return EXIT_FAILURE;
    }
    launch->hides_info = !launch->options.settings.trace;
    bool has_started = launch_start(launch) == EXIT_SUCCESS;
    if (has_started)
        serve_command_to_its_end(launch, &keeper, end);
    int status = keeper_finish(&keeper);
    bool has_violations = has_started && launch->options.settings.strict &&
                          !print_strict_verdict(launch->server.broker->env.findings);
    return has_violations && status == EXIT_SUCCESS ? EXIT_FAILURE : status;
}

static int run(int argc, char **argv)
{
    struct launch launch;
    uv_poll_t end;
    int status = launch_read_options(&launch, OPTIONS_TO_RUN, argc, argv);

    if (status == EXIT_SUCCESS)
        status = run_beside_broker(&launch, &end);
    launch_end(&launch);
    return status;
}

static void describe_options(struct buffer *out)
{
    options_describe(OPTIONS_TO_RUN, out);
}

const struct command run_command = {
    .name = "run",
    .summary = "a throwaway broker for one command",
    .help =
        "Example: muster run --topic orders:3 -- pytest\n"
        "\n"
        "Usage: muster run [FILE.properties] [options] -- COMMAND...\n"
        "\n"
        "Starts a broker in memory on free ports, runs the command with KAFKA_BOOTSTRAP_SERVERS\n"
        "and MUSTER_CONTROL set, and exits with the command's status.\n",
    .run = run,
    .describe_options = describe_options,
};
