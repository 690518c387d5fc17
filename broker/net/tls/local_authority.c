#include "broker/net/tls/local_authority.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "broker/net/system.h"

constexpr int LONGEST_PEM = 8192;

static bool write_pem(int file, const struct authority *authority, bool with_key)
{
    struct buffer pem = {0};
    authority_write(authority, with_key, &pem);
    errno = ENOSPC; /* What a short write means. */
    bool written = write(file, pem.data, pem.size) == (ssize_t)pem.size;
    buffer_free(&pem);
    return written;
}

/* Whole or not at all, so that a client never reads half. */
static bool store(int folder, const char *name, const struct authority *authority, bool with_key)
{
    unlinkat(folder, "new", 0);
    int file =
        openat(folder, "new", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, with_key ? 0600 : 0644);
    if (file < 0)
        return false;
    bool written = write_pem(file, authority, with_key) && fsync(file) == 0;
    return close(file) == 0 && written && renameat(folder, "new", folder, name) == 0;
}

static bool load(int folder, const char *name, struct authority *authority)
{
    char pem[LONGEST_PEM];
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, pem, sizeof pem);
    close(file);
    return size > 0 && authority_read(authority, (struct bytes){pem, (size_t)size});
}

static bool load_or_make(const char *path, struct authority *authority, struct problem *problem)
{
    mkdir(path, 0755);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return problem_set(problem, "cannot open %s: %s", path, strerror(errno));

    bool exists = faccessat(folder, "private.pem", F_OK, 0) == 0;
    bool succeeded =
        exists ? load(folder, "private.pem", authority) ||
                     problem_set(
                         problem,
                         "%s/private.pem is unreadable or has expired: remove it to get a new one",
                         path)
               : authority_make(authority, problem);
    if (succeeded && ((!exists && !store(folder, "private.pem", authority, true)) ||
                      !store(folder, "certificate.pem", authority, false)))
        succeeded = problem_set(problem, "cannot write in %s: %s", path, strerror(errno));
    close(folder);
    return succeeded;
}

char *local_authority_in_directory(struct authority *authority, const char *data_dir,
                                   struct problem *problem)
{
    char absolute[PATH_MAX];
    char *folder = xasprintf("%s/tls", realpath(data_dir, absolute) != NULL ? absolute : data_dir);
    char *path =
        load_or_make(folder, authority, problem) ? xasprintf("%s/certificate.pem", folder) : NULL;
    free(folder);
    return path;
}

char *local_authority_in_memory(struct authority *authority, int *file, struct problem *problem)
{
    char *path = NULL;
    if (!authority_make(authority, problem))
        return NULL;
    *file = system_passing_file(&path);
    if (*file >= 0 && write_pem(*file, authority, false))
        return path;
    problem_set(problem, "cannot share the certificate: %s; give --data-dir", strerror(errno));
    free(path);
    return NULL;
}
