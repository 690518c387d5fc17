#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "broker/cli/command.h"
#include "broker/cli/group_print.h"
#include "broker/cli/launch.h"
#include "broker/cli/print.h"
#include "broker/net/system.h"

/* As shells report them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/* A signal handler can reach nothing else. */
static volatile sig_atomic_t child_pid;

/* What the server changes about the process, and the command should not inherit. */
struct inheritance {
    struct rlimit files;
    struct sigaction broken_pipe;
    struct sigaction file_too_large;
    sigset_t mask;
};

struct child_watch {
    uv_signal_t handle;
    struct server *server;
    int status;
};

static void pass_signal(int number, siginfo_t *origin, void *context)
{
    /* What the terminal sends reaches the command without us. */
    if (origin->si_pid != 0 && child_pid != 0)
        kill(child_pid, number);
}

[[noreturn]] static void become_command(const struct launch *launch,
                                        const struct inheritance *before)
{
    setrlimit(RLIMIT_NOFILE, &before->files);
    sigaction(SIGPIPE, &before->broken_pipe, NULL);
    sigaction(SIGXFSZ, &before->file_too_large, NULL);
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
    execvp(launch->options.command[0], launch->options.command);

    int error = errno;
    print_error("cannot run %s: %s", launch->options.command[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static bool start_command(const struct launch *launch, struct inheritance *before)
{
    const struct sigaction pass = {.sa_sigaction = pass_signal,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t all;

    setenv("KAFKA_BOOTSTRAP_SERVERS", launch->bootstrap, 1);
    setenv("MUSTER_CONTROL", launch->control_url, 1);
    if (launch->control.token != NULL)
        setenv("MUSTER_TOKEN", launch->control.token, 1);
    if (launch->server.connections.guards.certificate_path != NULL)
        setenv("MUSTER_CERTIFICATE", launch->server.connections.guards.certificate_path, 1);

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before->mask);
    pid_t pid = system_fork_dependent();
    if (pid == 0)
        become_command(launch, before);
    if (pid < 0)
        print_error("cannot start %s: %s", launch->options.command[0], strerror(errno));
    child_pid = MAX(pid, 0);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++)
        sigaction(passed_signals[i], &pass, NULL);
    pthread_sigmask(SIG_SETMASK, &before->mask, NULL);
    return pid > 0;
}

static void on_child_signal(uv_signal_t *handle, int number)
{
    struct child_watch *watch = CONTAINER_OF(handle, struct child_watch, handle);
    int status;

    if (child_pid == 0 || waitpid(child_pid, &status, WNOHANG) <= 0)
        return;
    child_pid = 0;
    watch->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
    server_stop(watch->server);
}

static int run(int argc, char **argv)
{
    struct launch launch;
    struct child_watch watch = {.server = &launch.server, .status = EXIT_FAILURE};
    struct inheritance before;
    int status = launch_read_options(&launch, OPTIONS_TO_RUN, argc, argv);

    if (status == EXIT_SUCCESS &&
        (launch.options.command == NULL || *launch.options.command == NULL)) {
        print_error("run needs a command after \"--\", as in: muster run -- pytest");
        status = EXIT_USAGE;
    }
    getrlimit(RLIMIT_NOFILE, &before.files);
    sigaction(SIGPIPE, NULL, &before.broken_pipe);
    sigaction(SIGXFSZ, NULL, &before.file_too_large);
    launch.log.hides_info = !launch.options.settings.trace;
    if (status == EXIT_SUCCESS)
        status = launch_start(&launch);
    if (status == EXIT_SUCCESS) {
        uv_signal_init(&launch.server.loop, &watch.handle);
        uv_signal_start(&watch.handle, on_child_signal, SIGCHLD);
        if (start_command(&launch, &before))
            server_run(&launch.server);
        uv_close((uv_handle_t *)&watch.handle, NULL);
        status = watch.status;
        if (launch.options.settings.strict &&
            !print_strict_verdict(launch.server.broker->env.findings) && status == EXIT_SUCCESS)
            status = EXIT_FAILURE;
    }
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
