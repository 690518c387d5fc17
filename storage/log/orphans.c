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
    return (ends_with(path, ".log") || ends_with(path, ".index")) &&
           (paths_count(listed) == 0 ||
            bsearch(&path, paths_items(listed), paths_count(listed), sizeof path, by_text) == NULL);
}

/* Returns the bytes of batches that it removed, or -1 if it removed no file. */
static int64_t clean_folder(struct disk *disk, const struct paths *listed, const char *folder)
{
    struct paths files = {0};
    int64_t bytes = 0;
    size_t removed = 0;

    if (paths_list(&files, disk, folder) != 0)
        return -1;
    for (size_t i = 0; i < paths_count(&files); i++) {
        const char *path = paths_items(&files)[i];
        if (!is_orphan(listed, path))
            continue;
        int64_t size = ends_with(path, ".log") ? disk->size(disk, path) : 0;
        bytes += MAX(size, 0);
        removed += disk->remove(disk, path) == 0;
    }
    if (removed == paths_count(&files))
        disk->remove(disk, folder);
    paths_free(&files);
    return removed > 0 ? bytes : -1;
}

void logs_remove_unlisted_files(struct logs *logs, struct paths *changed_folders)
{
    struct paths listed = listed_paths(logs), folders = {0};
    char *root = xasprintf("%s/" LOGS_NAME, logs->directory);
    int64_t total = 0;

    paths_list(&folders, logs->cache.disk, root);
    for (size_t i = 0; i < paths_count(&folders); i++) {
        int64_t bytes = clean_folder(logs->cache.disk, &listed, paths_items(&folders)[i]);
        if (bytes >= 0)
            paths_add(changed_folders, xstrdup(paths_items(&folders)[i]));
        total += MAX(bytes, 0);
    }
    if (total > 0 && !logs->dir->was_emptied)
        directory_warn(logs->dir,
                       "removed %" PRId64 " bytes of segments from %s that the journal does not "
                       "list: they were being deleted, or were begun after its last sync",
                       total, root);
    free(root);
    paths_free(&folders);
    buffer_free(&listed.pointers);
}
