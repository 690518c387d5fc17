/* The one seam for socket and process calls that differ between Linux and other systems. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Whether a socket that is bound but not listening refuses connections. macOS leaves them waiting.
 */
#ifdef MUSTER_PORTABLE
constexpr bool SYSTEM_IDLE_SOCKET_REFUSES = false;
#else
constexpr bool SYSTEM_IDLE_SOCKET_REFUSES = true;
#endif

/* All give -1 and set errno on failure. Sockets are non-blocking and closed on exec. */

[[nodiscard]] int system_tcp_socket(int family);
[[nodiscard]] int system_accept(int listener);
/* `more` says that further bytes follow at once, so these need no packet of their own. */
[[nodiscard]] ssize_t system_send(int socket, struct iovec *parts, int count, bool more);
[[nodiscard]] ssize_t system_send_file(int socket, int file, int64_t position, size_t size);

/* An empty file that this user's other processes can open at *path, which is for free(). A process
 * has at most one. On Linux it is on no disk; elsewhere it is removed at exit. */
[[nodiscard]] int system_passing_file(char **path);

void system_raise_file_limit(void);

/* These two do nothing where the system cannot. */
void system_die_with_parent(void);
/* Makes this process the parent of each descendant that loses its own. */
void system_adopt_orphans(void);
/* Process ids with white space between, for free(). */
char *system_list_children(pid_t parent);
