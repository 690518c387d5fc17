#include "broker/net/system.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/support/memory.h"

#ifndef MUSTER_PORTABLE

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

constexpr int SEND_MORE = MSG_MORE;

int system_tcp_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int system_accept(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

ssize_t system_send_file(int socket, int file, int64_t position, size_t size)
{
    off_t offset = position;
    return sendfile(socket, file, &offset, size);
}

int system_passing_file(char **path)
{
    int file = memfd_create("muster", MFD_CLOEXEC);

    *path = xasprintf("/proc/%d/fd/%d", getpid(), file);
    return file;
}

pid_t system_fork_dependent(void)
{
    pid_t parent = getpid();
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return child;
}

#else

#include <fcntl.h>
#include <stdio.h>

constexpr int SEND_MORE = 0;

static int with_flags(int fd)
{
    if (fd >= 0) {
        fcntl(fd, F_SETFL, O_NONBLOCK);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return fd;
}

int system_tcp_socket(int family)
{
    return with_flags(socket(family, SOCK_STREAM, 0));
}

int system_accept(int listener)
{
    return with_flags(accept(listener, NULL, NULL));
}

ssize_t system_send_file(int socket, int file, int64_t position, size_t size)
{
    char part[64 * 1024];
    ssize_t got = pread(file, part, size < sizeof part ? size : sizeof part, position);

    return got <= 0 ? got : write(socket, part, (size_t)got);
}

static char passing_path[] = "/tmp/muster-XXXXXX";

static void remove_passing_file(void)
{
    unlink(passing_path);
}

int system_passing_file(char **path)
{
    int file = mkostemp(passing_path, O_CLOEXEC);

    if (file >= 0)
        atexit(remove_passing_file);
    *path = xstrdup(passing_path);
    return file;
}

static int to_guard;

static void dismiss_guard(void)
{
    dprintf(to_guard, "\n");
}

/* A shell stands guard on a pipe, and kills the child if the pipe ends without a line. */
pid_t system_fork_dependent(void)
{
    pid_t child = fork();
    int ends[2];

    if (child <= 0 || pipe(ends) != 0)
        return child;
    char *script = xasprintf("read line || kill -9 %d 2>&-", child);
    to_guard = with_flags(ends[1]);
    if (fork() == 0) {
        setsid(); /* Out of the way of the terminal's signals. */
        dup2(ends[0], STDIN_FILENO);
        execl("/bin/sh", "sh", "-c", script, nullptr);
        _exit(EXIT_FAILURE);
    }
    close(ends[0]);
    free(script);
    atexit(dismiss_guard);
    return child;
}

#endif

void system_raise_file_limit(void)
{
    /* macOS starts at 256, calls its ceiling unlimited, and may refuse more than this. */
    constexpr rlim_t always_allowed = 10240;
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) != 0 &&
        files.rlim_cur < always_allowed)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){always_allowed, files.rlim_max});
}

ssize_t system_send(int socket, struct iovec *parts, int count, bool more)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    int flags = more ? SEND_MORE : 0;

    return count == 1 ? send(socket, parts->iov_base, parts->iov_len, flags)
                      : sendmsg(socket, &message, flags);
}
