#include <jansson.h>
#include <signal.h>
#include <unistd.h>

#include "broker/cli/command.h"
#include "broker/cli/launch.h"

static void on_stop_signal(uv_signal_t *handle, int number)
{
    server_stop(handle->data);
}

static void lend_scrap(uv_handle_t *input, size_t wanted, uv_buf_t *buffer)
{
    static char scrap[4096];

    *buffer = uv_buf_init(scrap, sizeof scrap);
}

static void on_input(uv_stream_t *input, ssize_t size, const uv_buf_t *buffer)
{
    struct server *server = input->data;

    if (size >= 0)
        return;
    log_info(server->broker->env.logger, "stopping, since standard input has ended");
    server_stop(server);
}

static void stop_with_stdin(struct server *server, union uv_any_handle *input)
{
    uv_handle_type kind = uv_guess_handle(STDIN_FILENO);
    int error = UV_EOF; /* A file or /dev/null has no writer to wait for. */

    input->handle.data = server;
    if (kind == UV_TTY)
        error = uv_tty_init(&server->loop, &input->tty, STDIN_FILENO, true);
    else if (kind != UV_FILE && uv_pipe_init(&server->loop, &input->pipe, false) == 0)
        error = uv_pipe_open(&input->pipe, STDIN_FILENO);
    if (error != 0 || uv_read_start(&input->stream, lend_scrap, on_input) != 0)
        on_input(&input->stream, UV_EOF, NULL);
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
    union uv_any_handle input = {};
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
        if (launch.options.exits_with_stdin)
            stop_with_stdin(&launch.server, &input);
        server_run(&launch.server);
        status = launch.server.is_serving ? EXIT_SUCCESS : EXIT_FAILURE;
        for (size_t i = 0; i < COUNT_OF(handles); i++)
            uv_close((uv_handle_t *)&handles[i], NULL);
        if (input.handle.type != UV_UNKNOWN_HANDLE)
            uv_close(&input.handle, NULL);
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
