/* The one seam for socket and process calls that differ between Linux and other systems. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* All give -1 and set errno on failure. Sockets are non-blocking and closed on exec. */

int system_tcp_socket(int family);
int system_accept(int listener);
/* `more` says that further bytes follow at once, so these need no packet of their own. */
ssize_t system_send(int socket, struct iovec *parts, int count, bool more);
ssize_t system_send_file(int socket, int file, int64_t position, size_t size);

/* An empty file that this user's other processes can open at *path, which is for free(). Where the
 * system allows, it is on no disk and ends with its descriptor. */
int system_passing_file(char **path);

/* Called in a child: has it killed when its parent dies, where the system can. */
void system_die_with_parent(void);
