/* For LD_PRELOAD: syncs fail for as long as the file named by SYNCS_FAIL_WHILE exists. With
 * DIRECTORY_SYNCS_FAIL, those of directories are not supported. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int fdatasync(int fd)
{
    const char *path = getenv("SYNCS_FAIL_WHILE");
    struct stat status;

    if (getenv("DIRECTORY_SYNCS_FAIL") != NULL && fstat(fd, &status) == 0 &&
        S_ISDIR(status.st_mode)) {
        errno = EINVAL;
        return -1;
    }
    if (path == NULL || access(path, F_OK) != 0)
        return fsync(fd);
    errno = EIO;
    return -1;
}
