#include <jansson.h>
#include <signal.h>
#include <unistd.h>

#include "broker/cli/command.h"
#include "broker/cli/launch.h"

static void on_stop_signal(uv_signal_t *handle, int number)
{
    server_stop(handle->data);
}

static void print_ready_line(const struct launch *launch)
{
    json_t *line =
        json_pack("{ss ss si ss* ss*}", "bootstrap", launch->bootstrap, "control",
                  launch->control_url, "pid", (int)getpid(), "token", launch->control.token,
                  "certificate", launch->server.connections.guards.certificate_path);

    json_dumpf(line, stdout, JSON_COMPACT);
    json_decref(line);
    putchar('\n');
    fflush(stdout);
}

static int serve(int argc, char **argv)
{
    static const int stop_signals[] = {SIGINT, SIGTERM};
    uv_signal_t handles[COUNT_OF(stop_signals)];
    struct launch launch;
    int status = launch_read_options(&launch, OPTIONS_TO_SERVE, argc, argv);

    if (status == EXIT_SUCCESS)
        status = launch_start(&launch);
    if (status == EXIT_SUCCESS) {
        for (size_t i = 0; i < COUNT_OF(handles); i++) {
            uv_signal_init(&launch.server.loop, &handles[i]);
            handles[i].data = &launch.server;
            uv_signal_start(&handles[i], on_stop_signal, stop_signals[i]);
        }
        print_ready_line(&launch);
        server_run(&launch.server);
        status = launch.server.is_serving ? EXIT_SUCCESS : EXIT_FAILURE;
        for (size_t i = 0; i < COUNT_OF(handles); i++)
            uv_close((uv_handle_t *)&handles[i], NULL);
    }
    launch_end(&launch);
    return status;
}

static void describe_options(struct buffer *out)
{
    options_describe(OPTIONS_TO_SERVE, out);
}

const struct command serve_command = {
    .name = "serve",
    .summary = "run a broker; the word serve may be left out",
    .help =
        "Example: muster --memory --topic orders:3\n"
        "\n"
        "Usage: muster [FILE.properties] [options]\n"
        "\n"
        "Runs a Kafka-compatible broker for tests. When it is ready it prints one line of JSON.\n"
        "Options win over KAFKA_* variables, and those over the file.\n",
    .run = serve,
    .describe_options = describe_options,
};
