#include "storage/data_dir.h"

#include <errno.h>
#include <stdlib.h>

#include "storage/directory.h"
#include "storage/journal/lifecycle.h"

#define REMEDY "choose another --data-dir, or use --memory"

struct contents {
    bool has_journal;
    bool has_logs;
    char *stranger; /* The name of something that is not ours. */
};

/* What file systems, file browsers and version control leave in a directory that looks empty. */
static bool is_ignorable(const char *name)
{
    static const char *const ignorable[] = {"lost+found", ".DS_Store", ".gitignore", ".gitkeep",
                                            ".keep"};

    for (size_t i = 0; i < COUNT_OF(ignorable); i++) {
        if (strcmp(name, ignorable[i]) == 0)
            return true;
    }
    return false;
}

static void note_name(void *context, const char *name)
{
    struct contents *contents = context;

    /* Under --no-fsync a power cut can keep a side file of the journal, and lose the journal. */
    contents->has_journal |= strncmp(name, JOURNAL_NAME, strlen(JOURNAL_NAME)) == 0;
    contents->has_logs |= strcmp(name, LOGS_NAME) == 0;
    if (contents->stranger == NULL && !is_ignorable(name))
        contents->stranger = xstrdup(name);
}

static bool check_contents(struct data_dir *dir, struct problem *problem)
{
    const char *path = dir->options.path;
    struct contents contents = {0};
    int error = dir->options.disk->list(dir->options.disk, path, note_name, &contents);
    bool is_ours = contents.has_journal || contents.stranger == NULL;

    if (!is_ours)
        problem_set(problem,
                    "%s holds \"%s\" but no " JOURNAL_NAME
                    ", so it is not muster's data directory; " REMEDY,
                    path, contents.stranger);
    free(contents.stranger);
    dir->has_logs = contents.has_logs;
    return error == 0 ? is_ours : directory_problem(problem, "list", path, error);
}

/* Adds the parent of each directory that it makes on the way. */
static int make_with_parents(struct disk *disk, char *path, struct paths *changed)
{
    int error = disk->make_directory(disk, path);

    if (error != -ENOENT || path[0] == '\0')
        return error;
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (disk->make_directory(disk, path) == 0)
            paths_add(changed, xasprintf("%s/..", path));
        *slash = '/';
    }
    return disk->make_directory(disk, path);
}

/* The directory's own name is synced later, with the journal's first write. */
static bool make_and_lock(struct data_dir *dir, char *path, struct problem *problem)
{
    struct disk *disk = dir->options.disk;
    struct paths changed = {0};
    int error = make_with_parents(disk, path, &changed);

    if (error == 0 || error == -EEXIST) {
        dir->lock = disk->lock_directory(disk, path);
        error = dir->lock < 0 ? dir->lock : directory_sync(dir, &changed);
    }
    paths_free(&changed);
    if (error == -EWOULDBLOCK)
        return problem_set(problem, "%s is in use by another muster; stop that one, " REMEDY, path);
    return error == 0 ||
           problem_set(problem, "cannot use \"%s\" as the data directory: %s; " REMEDY, path,
                       strerror(-error));
}

struct data_dir *data_dir_open(const struct data_dir_options *options, struct problem *problem)
{
    struct data_dir *dir = xmalloc(sizeof *dir);
    char *path = xstrdup(options->path);

    *dir = (struct data_dir){.options = *options, .lock = -1};
    dir->options.path = path;
    if (make_and_lock(dir, path, problem) && check_contents(dir, problem))
        dir->journal = journal_open(dir, problem);
    if (dir->journal == NULL) {
        data_dir_close(dir);
        return NULL;
    }
    return dir;
}

struct journal *data_dir_journal(const struct data_dir *dir)
{
    return dir->journal;
}

struct storage_counts data_dir_counts(const struct data_dir *dir)
{
    struct storage_counts counts = dir->counts;

    counts.journal_bytes = journal_size(dir->journal);
    return counts;
}

/* The record logs' files go when the logs next recover, since the journal no longer lists them. */
bool data_dir_empty(struct data_dir *dir, struct problem *problem)
{
    dir->was_emptied = true;
    return journal_clear(dir->journal, problem);
}

void data_dir_close(struct data_dir *dir)
{
    if (dir == NULL)
        return;
    if (dir->journal != NULL)
        journal_close(dir->journal);
    if (dir->lock >= 0)
        dir->options.disk->close(dir->options.disk, dir->lock);
    free((char *)dir->options.path);
    free(dir);
}
