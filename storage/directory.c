#include "storage/directory.h"

#include <inttypes.h>
#include <stdlib.h>

void paths_add(struct paths *paths, char *path)
{
    *(char **)buffer_extend(&paths->pointers, sizeof path) = path;
}

void paths_free(struct paths *paths)
{
    for (size_t i = 0; i < paths_count(paths); i++)
        free(paths_items(paths)[i]);
    buffer_free(&paths->pointers);
}

struct folder_walk {
    struct paths *paths;
    const char *directory;
};

static void add_entry(void *context, const char *name)
{
    struct folder_walk *walk = context;

    paths_add(walk->paths, xasprintf("%s/%s", walk->directory, name));
}

int paths_list(struct paths *paths, struct disk *disk, const char *directory)
{
    return disk->list(disk, directory, add_entry, &(struct folder_walk){paths, directory});
}

int directory_sync(const struct data_dir *dir, const struct paths *paths)
{
    struct disk *disk = dir->options.disk;

    return disk->sync_paths(disk, dir->lock, paths_items(paths), paths_count(paths));
}

void directory_add_own_paths(const struct data_dir *dir, struct paths *paths)
{
    paths_add(paths, xstrdup(dir->options.path));
    paths_add(paths, xasprintf("%s/..", dir->options.path));
}

void directory_warn(const struct data_dir *dir, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    dir->options.warn(dir->options.context, line.data);
    buffer_free(&line);
}

int directory_note_write(struct data_dir *dir, int error)
{
    if (error != 0 && !dir->is_refusing)
        directory_warn(dir, "cannot write to %s: %s; clients are told to retry", dir->options.path,
                       strerror(-error));
    if (error == 0 && dir->is_refusing)
        directory_warn(dir, "writes to %s succeed again", dir->options.path);
    dir->is_refusing = error != 0;
    return error;
}

void directory_halt(struct data_dir *dir, const char *what, int error)
{
    struct problem problem;

    problem_set(&problem, "cannot sync %s in %s: %s; check the disk, then start muster again", what,
                dir->options.path, strerror(-error));
    dir->has_halted = true;
    dir->options.executor->halt(dir->options.executor, problem.text);
}

static char *unused_side_path(struct disk *disk, const char *path)
{
    for (int number = 1;; number++) {
        char *side_path = xasprintf("%s.torn-%d", path, number);
        if (disk->size(disk, side_path) < 0)
            return side_path;
        free(side_path);
    }
}

static int copy_out(struct window *file, int64_t start, const char *path)
{
    struct disk *disk = file->disk;
    int fd = disk->open(disk, path, DISK_REPLACE);
    int error = MIN(fd, 0);

    for (int64_t at = start; at < file->end && error == 0; at += SEQUENTIAL_READ_AHEAD) {
        size_t size = (size_t)MIN(file->end - at, SEQUENTIAL_READ_AHEAD);
        struct bytes block = {window_at(file, at, size), size};
        error = block.data != NULL ? disk_write_bytes(disk, fd, at - start, block) : file->error;
    }
    if (error == 0)
        error = disk->sync(disk, fd);
    if (fd >= 0)
        disk->close(disk, fd);
    if (error != 0)
        disk->remove(disk, path);
    return error;
}

bool directory_set_aside(const struct data_dir *dir, const char *path, struct window *file,
                         int64_t position, struct problem *problem)
{
    struct disk *disk = file->disk;
    char *side_path = unused_side_path(disk, path);
    int error = copy_out(file, position, side_path);
    /* Nothing can be deleted until the start has succeeded. */
    bool is_dropped = disk_lacks_room(error);

    if (error == 0 || is_dropped)
        error = disk->truncate(disk, file->fd, position);
    if (error == 0)
        error = disk->sync(disk, file->fd);
    if (error == 0)
        directory_warn(dir,
                       "%s has a torn tail: %s the %" PRId64 " bytes from position %" PRId64
                       ", which were not known to be synced, %s %s",
                       path, is_dropped ? "dropped" : "moved", file->end - position, position,
                       is_dropped ? "as the disk has no room for" : "to", side_path);
    free(side_path);
    return error == 0 || directory_problem(problem, "set aside the torn tail of", path, error);
}

bool directory_damaged(const struct data_dir *dir, const char *path, int64_t position,
                       struct problem *problem)
{
    return problem_set(problem,
                       "%s is damaged at position %" PRId64 ", in data that was synced; restore "
                       "it, or keep what is intact with `muster dump %s --salvage NEWDIR`",
                       path, position, dir->options.path);
}

bool directory_problem(struct problem *problem, const char *verb, const char *path, int error)
{
    return problem_set(problem, "cannot %s %s: %s", verb, path, strerror(-error));
}
