/* Removing the segment files that the journal does not list: left by a crash, or by a reset. */
#include <inttypes.h>
#include <stdlib.h>

#include "storage/log/state.h"

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool ends_with(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');

    return dot != NULL && strcmp(dot, suffix) == 0;
}

bool logs_is_segment_path(const char *path)
{
    return ends_with(path, ".log");
}

/* The paths are lent. */
static struct paths listed_paths(const struct logs *logs)
{
    struct paths listed = {0};

    for (const struct log *log = logs->table; log != NULL; log = log->hh.next) {
        for (size_t i = 0; i < log_segment_count(log); i++) {
            paths_add(&listed, segment_at(log, i)->data.path);
            if (segment_at(log, i)->index.exists)
                paths_add(&listed, segment_at(log, i)->index.path);
        }
    }
    if (paths_count(&listed) > 0)
        qsort(listed.pointers.data, paths_count(&listed), sizeof(char *), by_text);
    return listed;
}

static bool is_orphan(const struct paths *listed, const char *path)
{
    return (logs_is_segment_path(path) || ends_with(path, ".index")) &&
           (paths_count(listed) == 0 ||
            bsearch(&path, paths_items(listed), paths_count(listed), sizeof path, by_text) == NULL);
}

void logs_find_unlisted_files(const struct logs *logs, struct paths *unlisted)
{
    struct paths listed = listed_paths(logs), folders = {0}, files = {0};
    char *root = xasprintf("%s/" LOGS_NAME, logs->directory);

    (void)paths_list(&folders, logs->cache.disk, root);
    for (size_t i = 0; i < paths_count(&folders); i++)
        (void)paths_list(&files, logs->cache.disk, paths_items(&folders)[i]);
    for (size_t i = 0; i < paths_count(&files); i++) {
        if (is_orphan(&listed, paths_items(&files)[i]))
            paths_add(unlisted, xstrdup(paths_items(&files)[i]));
    }
    free(root);
    paths_free(&files);
    paths_free(&folders);
    buffer_free(&listed.pointers);
}

void logs_remove_unlisted_files(struct logs *logs, struct paths *changed_folders)
{
    struct disk *disk = logs->cache.disk;
    struct paths unlisted = {0};
    int64_t bytes = 0;

    logs_find_unlisted_files(logs, &unlisted);
    for (size_t i = 0; i < paths_count(&unlisted); i++) {
        char *path = paths_items(&unlisted)[i];
        int64_t size = logs_is_segment_path(path) ? disk->size(disk, path) : 0;
        bytes += MAX(size, 0);
        disk->remove(disk, path);
        /* The folder goes with its last file. */
        *strrchr(path, '/') = '\0';
        disk->remove(disk, path);
        paths_add(changed_folders, xstrdup(path));
    }
    paths_free(&unlisted);
    if (bytes > 0 && !logs->dir->was_emptied)
        directory_warn(logs->dir,
                       "removed %" PRId64 " bytes of segments that the journal of %s does not "
                       "list: they were being deleted, or were begun after its last sync",
                       bytes, logs->directory);
}
