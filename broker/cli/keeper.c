#include "broker/cli/keeper.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "broker/cli/print.h"
#include "broker/net/system.h"

/* As shells report them. */
constexpr int EXIT_CANNOT_RUN = 126;
constexpr int EXIT_NOT_FOUND = 127;
constexpr int EXIT_SIGNAL_BASE = 128;

/* For what a command that was told to stop has left running, between SIGTERM and SIGKILL. */
constexpr int GRACE_MS = 2000;
constexpr int GRACE_STEP_MS = 5;

static int shell_status(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}

/* The command's process */

[[noreturn]] static void become_command(char **command, int variables, pid_t keeper)
{
    FILE *input = fdopen(variables, "r");
    char *variable = NULL;

    system_die_with_parent();
    /* An empty one says that the broker is ready. */
    while (input != NULL && getdelim(&variable, &(size_t){}, '\0', input) > 1) {
        putenv(variable);
        variable = NULL;
    }
    if (input == NULL || feof(input) || getppid() != keeper)
        _exit(EXIT_FAILURE);
    execvp(command[0], command);

    int error = errno;
    print_error("cannot run %s: %s", command[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* The keeper's process */

static void signal_descendants(pid_t parent, int number)
{
    char *children = system_list_children(parent);
    char *rest = children;

    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
        /* Stopped first, so that a script does not go on to its next step meanwhile. */
        kill(child, SIGSTOP);
        signal_descendants(child, number);
        kill(child, number);
        kill(child, SIGCONT);
    }
    free(children);
}

static bool has_children(void)
{
    pid_t ended;

    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        ;
    return ended == 0;
}

/* Orphans come to the keeper, so each round finds those that the last one missed. */
static void end_descendants(int grace_ms)
{
    if (grace_ms > 0)
        signal_descendants(getpid(), SIGTERM);
    for (int waited_ms = 0; has_children() && waited_ms < 2 * GRACE_MS;
         waited_ms += GRACE_STEP_MS) {
        if (waited_ms >= grace_ms)
            signal_descendants(getpid(), SIGKILL);
        uv_sleep(GRACE_STEP_MS);
    }
}

static void interrupt_wait(int number)
{
}

/* Returns the command's status. Every signal is blocked. */
static int keep(pid_t command, int line)
{
    bool was_told_to_stop = false;
    sigset_t all_but_child;
    fd_set readable;
    int status;

    sigfillset(&all_but_child);
    sigdelset(&all_but_child, SIGCHLD);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != command;) {
        char number;
        FD_ZERO(&readable);
        FD_SET(line, &readable);
        if (ended > 0 || pselect(line + 1, &readable, NULL, NULL, NULL, &all_but_child) < 0)
            continue;
        if (read(line, &number, 1) != 1) {
            signal_descendants(getpid(), SIGKILL);
            kill(command, SIGKILL);
            end_descendants(0);
            return EXIT_FAILURE;
        }
        was_told_to_stop |= number != SIGUSR1 && number != SIGUSR2;
        kill(command, number);
    }
    if (was_told_to_stop)
        end_descendants(GRACE_MS);
    return shell_status(status);
}

[[noreturn]] static void become_keeper(char **command, int line, int variables)
{
    pid_t keeper = getpid();
    sigset_t all;
    sigset_t inherited;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited);
    system_adopt_orphans();
    pid_t pid = fork();
    if (pid == 0) {
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        become_command(command, variables, keeper);
    }
    if (pid < 0)
        print_error("cannot start %s: %s", command[0], strerror(errno));
    /* As standard input, it fits select() however many descriptors were inherited. */
    _exit(pid > 0 && dup2(line, STDIN_FILENO) >= 0 ? keep(pid, STDIN_FILENO) : EXIT_FAILURE);
}

/* The broker's process */

/* A signal handler can reach nothing else. */
static volatile sig_atomic_t signal_line = -1;

static void pass_signal(int number, siginfo_t *origin, void *context)
{
    /* A terminal signals the whole group, but tells only a session's leader that it has hung up.
     * A sender outside this PID namespace has no id either, so the id alone does not tell. */
    bool is_from_terminal = origin->si_pid == 0 && origin->si_code != SI_USER;
    int error = errno;

    if (!is_from_terminal || (number == SIGHUP && getsid(0) == getpid()))
        send(signal_line, &(char){(char)number}, 1, 0);
    errno = error;
}

bool keeper_start(struct keeper *keeper, char **command, struct problem *problem)
{
    int line[2];
    int variables[2];

    /* While it is ignored, the system throws children's statuses away. */
    signal(SIGCHLD, SIG_DFL);
    if (uv_socketpair(SOCK_STREAM, 0, line, 0, 0) != 0 || uv_pipe(variables, 0, 0) != 0 ||
        (keeper->pid = fork()) < 0)
        return problem_set(problem, "cannot start %s: %s", command[0], strerror(errno));
    close(line[keeper->pid != 0]);
    close(variables[keeper->pid == 0]);
    if (keeper->pid == 0)
        become_keeper(command, line[1], variables[0]);
    keeper->line = line[0];
    keeper->variables = variables[1];
    return true;
}

void keeper_set_variable(struct keeper *keeper, const char *name, const char *value)
{
    if (value != NULL)
        dprintf(keeper->variables, "%s=%s%c", name, value, '\0');
}

void keeper_run_command(struct keeper *keeper)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    const struct sigaction pass = {.sa_sigaction = pass_signal,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};

    signal_line = keeper->line;
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i], &pass, NULL);
    dprintf(keeper->variables, "%c", '\0');
}

int keeper_finish(struct keeper *keeper)
{
    int status = 0;

    signal_line = -1;
    close(keeper->variables);
    close(keeper->line);
    waitpid(keeper->pid, &status, 0);
    return shell_status(status);
}
