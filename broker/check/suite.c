#include "broker/check/suite.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "broker/check/script.h"
#include "protocol/support/map.h"

void suite_rule_out(struct scenario *scenario, enum outcome outcome, const char *reason)
{
    scenario->outcome = outcome;
    buffer_printf(&scenario->details, "  ");
    buffer_append_printable(&scenario->details, bytes_of(reason));
    buffer_printf(&scenario->details, "\n");
}

static bool add_scenario(struct suite *suite, const struct source *source, const struct line *line,
                         const char *name, struct problem *problem)
{
    struct arena *arena = &suite->sources.arena;
    struct scenario *scenario;
    struct problem mistake;

    DL_FOREACH (suite->scenarios, scenario)
        if (strcmp(scenario->name, name) == 0)
            return problem_set(problem, "%s:%d: the name %s is taken, at %s:%d", source->path,
                               line->position.line, name, scenario->position.path,
                               scenario->position.line);
    scenario = arena_calloc(arena, 1, sizeof *scenario);
    scenario->name = name;
    scenario->position = line->position;
    if (!script_compile(&suite->sources, source, line, arena, &scenario->steps, &mistake))
        suite_rule_out(scenario, OUTCOME_FAILED, mistake.text);
    DL_APPEND(suite->scenarios, scenario);
    suite->count++;
    return true;
}

static bool is_wanted(const struct suite *suite, const char *name)
{
    for (char **filter = suite->filters; *filter != NULL; filter++)
        if (strstr(name, *filter) != NULL)
            return true;
    return suite->filters[0] == NULL;
}

/* A statement that lost its indent would otherwise be left out of its scenario unnoticed. */
static bool add_source(struct suite *suite, const struct source *source, struct problem *problem)
{
    const struct line *stray = NULL;
    bool has_scenario = false;

    if (source == NULL)
        return false;
    for (const struct line *line = source->lines; line != NULL; line = line->next) {
        const char *name = source_line_after(line, "scenario");
        if (name != NULL && is_wanted(suite, name) &&
            !add_scenario(suite, source, line, name, problem))
            return false;
        has_scenario |= name != NULL;
        if (name != NULL)
            stray = NULL;
        else if (has_scenario && stray == NULL)
            stray = line;
    }
    return stray == NULL || problem_set(problem, "%s:%d: no scenario follows this line; indent it",
                                        source->path, stray->position.line);
}

bool suite_add_built_in(struct suite *suite, struct problem *problem)
{
    const char *name;

    for (size_t i = 0; (name = sources_built_in_name(&suite->sources, i)) != NULL; i++)
        if (!add_source(suite, sources_built_in(&suite->sources, name, problem), problem))
            return false;
    return true;
}

static bool add_entry(struct suite *suite, const char *folder, const char *name,
                      struct problem *problem)
{
    const char *path = arena_printf(&suite->sources.arena, "%s/%s", folder, name).data;
    struct stat status;
    bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);

    if (*name == '.' || (!is_folder && fnmatch("*.scenario", name, 0) != 0))
        return true;
    return suite_add_path(suite, path, problem);
}

bool suite_add_path(struct suite *suite, const char *path, struct problem *problem)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    bool added = true;

    if (count < 0)
        return add_source(suite, sources_read(&suite->sources, path, problem), problem);
    for (int i = 0; i < count; i++) {
        added = added && add_entry(suite, path, entries[i]->d_name, problem);
        free(entries[i]);
    }
    free(entries);
    return added;
}

int suite_count(const struct suite *suite, enum outcome outcome)
{
    const struct scenario *scenario;
    int count = 0;

    DL_FOREACH (suite->scenarios, scenario)
        count += scenario->outcome == outcome;
    return count;
}

void suite_free(struct suite *suite)
{
    struct scenario *scenario;

    DL_FOREACH (suite->scenarios, scenario)
        buffer_free(&scenario->details);
    arena_free(&suite->sources.arena);
}
