#include "tests/kafka/compare/moves.h"

#include <stdlib.h>

#include "broker/check/shape.h"
#include "protocol/support/buffer.h"

#define ACTOR_PLACEHOLDER "%me"
#define SEPARATOR " ; "

/* Where the alternative that starts at `text` ends. */
static const char *end_of_alternative(const char *text)
{
    for (int depth = 0; *text != '\0' && (depth > 0 || strchr("|>", *text) == NULL); text++)
        depth += (*text == '<') - (*text == '>');
    return text;
}

static void expand(const char *text, const char *actor, struct random *random, struct buffer *out);

/* `text` is just after the "<". Returns what follows the ">". */
static const char *expand_choice(const char *text, const char *actor, struct random *random,
                                 struct buffer *out)
{
    char *after;
    long percent = strtol(text, &after, 10);
    bool is_optional = strncmp(after, "% ", 2) == 0;
    const char *chosen = NULL;
    uint64_t seen = 0;

    text = is_optional ? after + 2 : text;
    do {
        chosen = random_below(random, ++seen) == 0 ? text : chosen;
        text = end_of_alternative(text);
    } while (*text != '\0' && *text++ == '|');
    if (!is_optional || (long)random_below(random, 100) < percent)
        expand(chosen, actor, random, out);
    return text;
}

static void expand(const char *text, const char *actor, struct random *random, struct buffer *out)
{
    while (*text != '\0' && strchr("|>", *text) == NULL) {
        if (*text == '<') {
            text = expand_choice(text + 1, actor, random, out);
        } else if (strncmp(text, ACTOR_PLACEHOLDER, strlen(ACTOR_PLACEHOLDER)) == 0) {
            buffer_append(out, actor, strlen(actor));
            text += strlen(ACTOR_PLACEHOLDER);
        } else {
            buffer_append(out, text++, 1);
        }
    }
}

static const struct line *pick_line(const struct line *moves, struct random *random)
{
    const struct line *chosen = moves;
    uint64_t total = 0;

    for (const struct line *line = moves; line != NULL; line = line->next) {
        uint64_t weight = strtoull(line->text, NULL, 10);
        total += weight;
        if (weight > 0 && random_below(random, total) < weight)
            chosen = line;
    }
    return chosen;
}

static bool pin_version(struct step *step, const struct target *target, struct random *random,
                        struct problem *problem)
{
    struct versions served = target_versions(target, step->api);
    struct versions wanted = step->is_pinned ? step->versions : served;
    uint64_t seen = 0;

    for (int16_t version = served.first; version <= served.last; version++)
        if (versions_include(wanted, version) &&
            shape_fits(step->api->request, version, step->fields) &&
            random_below(random, ++seen) == 0)
            step->versions = (struct versions){version, version};
    step->is_pinned = true;
    step->ending = ENDING_LATER;
    return seen > 0 || problem_set(problem, "no version can carry it");
}

struct step *moves_draw(const struct line *moves, const char *actor, const struct target *target,
                        struct random *random, struct arena *arena, struct problem *problem)
{
    const struct line *line = pick_line(moves, random);
    const char *template = line->text;
    struct buffer expanded = {0};
    struct step *steps = NULL;
    struct step **last = &steps;
    struct problem cause;

    step_take_word(&template);
    expand(template, actor, random, &expanded);
    const char *text =
        arena_printf(arena, "%.*s" SEPARATOR, BYTES_ARGS(buffer_bytes(&expanded))).data;
    buffer_free(&expanded);
    for (const char *end; (end = strstr(text, SEPARATOR)) != NULL; text = end + strlen(SEPARATOR)) {
        struct step *step = arena_calloc(arena, 1, sizeof *step);
        step->position = line->position;
        step->text = arena_copy(arena, (struct bytes){text, (size_t)(end - text)}).data;
        if (!step_parse(step, arena, &cause) ||
            (step->kind == STEP_REQUEST && !pin_version(step, target, random, &cause))) {
            problem_set(problem, "%s:%d: %s, in %s", line->position.path, line->position.line,
                        cause.text, step->text);
            return NULL;
        }
        *last = step;
        last = &step->next;
    }
    return steps;
}
