/* For LD_PRELOAD: syncs fail for as long as the file named by SYNCS_FAIL_WHILE exists. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int fdatasync(int fd)
{
    const char *path = getenv("SYNCS_FAIL_WHILE");

    if (path == NULL || access(path, F_OK) != 0)
        return fsync(fd);
    errno = EIO;
    return -1;
}
