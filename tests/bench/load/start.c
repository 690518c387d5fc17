/* From exec to the first reply, and the memory held then. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/load/load.h"

enum {
    LONGEST_START_S = 120
};

[[noreturn]] static void become_server(const struct load *load, char **command, int output)
{
    cpu_set_t cores;

    CPU_ZERO(&cores);
    CPU_SET(argument(load, "core", 0), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    dup2(output, STDOUT_FILENO);
    raise(SIGSTOP);
    execvp(command[0], command);
    _exit(EXIT_FAILURE);
}

/* For a server that picks its own port and prints HOST:PORT. */
static void read_port(struct load *load, int output)
{
    char line[128] = "";
    const char *colon = read(output, line, sizeof line - 1) > 0 ? strchr(line, ':') : NULL;

    if (colon == NULL)
        fail("the server printed no address");
    load->address.sin_port = htons((uint16_t)strtol(colon + 1, NULL, 10));
}

void work_start(struct load *load)
{
    char **command = load->arguments;
    int output[2] = {-1, open("/dev/null", O_WRONLY)};

    while (*command != NULL && strcmp(*command++, "--") != 0)
        ;
    if (*command == NULL || (load->address.sin_port == 0 && pipe(output) != 0))
        fail("start needs a command after --");
    pid_t server = fork();
    if (server == 0)
        become_server(load, command, output[1]);
    waitpid(server, NULL, WUNTRACED);

    int64_t begun_ns = now_ns();
    kill(server, SIGCONT);
    if (load->address.sin_port == 0)
        read_port(load, output[0]);
    while ((load->main = link_try_open(load, NULL)) == NULL) {
        if (waitpid(server, NULL, WNOHANG) != 0)
            fail("the server exited");
        if (now_ns() - begun_ns > LONGEST_START_S * INT64_C(1000000000) &&
            kill(server, SIGKILL) == 0)
            fail("the server did not start");
    }
    expect_success(&api_versions_api,
                   link_call(load->main, &api_versions_api, &api_versions_request_defaults));
    printf("{\"ms\":%g,\"mb\":%g}\n", (double)(now_ns() - begun_ns) / 1e6, resident_mb(server));
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}
