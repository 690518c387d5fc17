#include "broker/net/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/support/buffer.h"

static char *read_all(FILE *stream, int (*end)(FILE *stream))
{
    struct buffer text = {0};

    for (int byte; stream != NULL && (byte = getc(stream)) != EOF;)
        buffer_append(&text, &(char){(char)byte}, 1);
    buffer_append(&text, "", 1);
    if (stream != NULL)
        end(stream);
    return text.data;
}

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

void system_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void system_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

char *system_list_children(pid_t parent)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task/%d/children", parent, parent);
    return read_all(fopen(path, "re"), fclose);
}

#else

#include <fcntl.h>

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

void system_die_with_parent(void)
{
}

void system_adopt_orphans(void)
{
}

char *system_list_children(pid_t parent)
{
    char command[64];

    snprintf(command, sizeof command, "exec pgrep -P %d", parent);
    return read_all(popen(command, "r"), pclose);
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
