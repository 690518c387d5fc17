#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "tests/bench/load/load.h"

static const struct {
    const char *name;
    void (*run)(struct load *load);
} works[] = {
    {"start", work_start},
    {"heartbeat", work_heartbeat},
    {"commit", work_commit},
    {"rebalance", work_rebalance},
    {"probe", work_probe},
    {"fill-offsets", work_fill_offsets},
    {"records", work_records},
    {"latency", work_latency},
    {"transactions", work_transactions},
    {"replay", work_replay},
};

int main(int argc, char **argv)
{
    struct load load = {.arguments = argv + 3, .address.sin_family = AF_INET};
    char *port = argc >= 3 ? argv[2] : NULL;
    const char *host = strsep(&port, ":");

    if (port == NULL || inet_pton(AF_INET, host, &load.address.sin_addr) != 1)
        fail("usage: load WORK IPV4:PORT [NAME=NUMBER]... [-- COMMAND]");
    signal(SIGPIPE, SIG_IGN);
    load.address.sin_port = htons((uint16_t)strtol(port, NULL, 10));
    load.server = (pid_t)argument(&load, "pid", 0);
    load.is_floor = argument(&load, "floor", 0) != 0;
    load.poll = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        if (strcmp(argv[1], works[i].name) != 0)
            continue;
        if (works[i].run != work_start)
            load_negotiate(&load);
        works[i].run(&load);
        return EXIT_SUCCESS;
    }
    fail("there is no work named %s", argv[1]);
}
