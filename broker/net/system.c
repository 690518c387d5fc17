#include "broker/net/system.h"

#include <sys/socket.h>
#include <unistd.h>

#include "protocol/support/memory.h"

#ifdef __linux__

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

enum {
    SEND_MORE = MSG_MORE
};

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

#else

#include <fcntl.h>
#include <stdlib.h>

enum {
    SEND_MORE = 0
};

static int with_flags(int socket)
{
    if (socket >= 0) {
        fcntl(socket, F_SETFL, O_NONBLOCK);
        fcntl(socket, F_SETFD, FD_CLOEXEC);
    }
    return socket;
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

int system_passing_file(char **path)
{
    *path = xstrdup("/tmp/muster-XXXXXX");
    return with_flags(mkstemp(*path));
}

void system_die_with_parent(void)
{
}

#endif

ssize_t system_send(int socket, struct iovec *parts, int count, bool more)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    int flags = more ? SEND_MORE : 0;

    return count == 1 ? send(socket, parts->iov_base, parts->iov_len, flags)
                      : sendmsg(socket, &message, flags);
}
