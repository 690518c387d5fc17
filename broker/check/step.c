#include "broker/check/step.h"

#include <ctype.h>
#include <stdlib.h>

#include "protocol/codec/catalog.h"
#include "protocol/support/nearest.h"

struct keyword {
    const char *word;
    enum step_kind kind;
};

static const struct keyword statements[] = {
    {"topic", STEP_TOPIC},     {"sleep", STEP_SLEEP}, {"set", STEP_SET},
    {"check", STEP_CHECK},     {"keep", STEP_KEEP},   {"versions", STEP_VERSIONS},
    {"default", STEP_DEFAULT}, {"needs", STEP_NEEDS}, {NULL},
};

static const struct keyword actions[] = {
    {"waiting", STEP_WAITING}, {"disconnect", STEP_DISCONNECT}, {"raw", STEP_RAW}, {NULL}};

struct bytes step_take_word(const char **text)
{
    const char *start = *text + strspn(*text, " ");
    const char *end = term_skip(start);

    *text = end + strspn(end, " ");
    return (struct bytes){start, (size_t)(end - start)};
}

static const struct keyword *find_keyword(const struct keyword *keywords, struct bytes word)
{
    while (keywords->word != NULL && !bytes_equal(word, bytes_of(keywords->word)))
        keywords++;
    return keywords->word != NULL ? keywords : NULL;
}

bool step_is_keyword(struct bytes word)
{
    return find_keyword(statements, word) != NULL;
}

static const struct api_spec *find_api(struct bytes name, struct problem *problem)
{
    const struct api_spec *api = catalog_find_name(name);
    struct nearest nearest = {.wanted = name};

    if (api != NULL)
        return api;
    for (const struct api_spec *const *each = api_catalog; *each != NULL; each++)
        nearest_offer(&nearest, (*each)->name);
    problem_set(problem, "\"%.*s\" is not an API; the nearest is %s", BYTES_ARGS(name),
                nearest.name);
    return NULL;
}

static bool parse_versions(struct bytes word, struct versions *versions, struct problem *problem)
{
    char *end;
    long first = strtol(word.data, &end, 10);
    long last = first;
    bool has_digits = end != word.data;

    if (*end == '+') {
        last = INT16_MAX;
        end++;
    } else if (*end == '-' && isdigit((unsigned char)end[1])) {
        last = strtol(end + 1, &end, 10);
    }
    if (!has_digits || end != word.data + word.size || first < INT16_MIN || last > INT16_MAX ||
        first > last)
        return problem_set(problem, "expected versions such as 3, 3+ or 3-7, not \"%.*s\"",
                           BYTES_ARGS(word));
    *versions = (struct versions){(int16_t)first, (int16_t)last};
    return true;
}

bool step_parse_condition(const char **text, struct condition *condition, struct problem *problem)
{
    condition->api = find_api(step_take_word(text), problem);
    return condition->api != NULL &&
           parse_versions(step_take_word(text), &condition->versions, problem);
}

static bool at_end(const char *text, struct problem *problem)
{
    return *text == '\0' || problem_set(problem, "expected the end of the line at: %.40s", text);
}

static bool parse_ending(struct step *step, const char *text, struct arena *arena,
                         struct problem *problem)
{
    if (*text == '&') {
        step->ending = ENDING_LATER;
        return at_end(text + 1, problem);
    }
    if (strncmp(text, "->", 2) != 0 && !at_end(text, problem))
        return false;
    text += *text != '\0' ? 2 + strspn(text + 2, " ") : 0;
    if (strcmp(text, "closed") == 0 || strcmp(text, "nothing") == 0) {
        step->ending = *text == 'c' ? ENDING_CLOSED : ENDING_NOTHING;
        return true;
    }
    step->expected = term_parse_fields(&text, arena, problem);
    return step->expected != NULL && at_end(text, problem);
}

static bool parse_request(struct step *step, const char *text, struct arena *arena,
                          struct problem *problem)
{
    struct bytes word = step_take_word(&text);
    struct bytes name = {word.data, strcspn(word.data, "@ ")};

    step->kind = STEP_REQUEST;
    step->api = find_api(name, problem);
    step->is_pinned = name.size < word.size;
    if (step->api == NULL ||
        (step->is_pinned &&
         !parse_versions((struct bytes){name.data + name.size + 1, word.size - name.size - 1},
                         &step->versions, problem)))
        return false;
    step->fields = term_parse_fields(&text, arena, problem);
    return step->fields != NULL && parse_ending(step, text, arena, problem);
}

static bool parse_arguments(struct step *step, const char *text, struct arena *arena,
                            struct problem *problem)
{
    step->fields = term_parse_fields(&text, arena, problem);
    return step->fields != NULL && at_end(text, problem);
}

static bool parse_action(struct step *step, const char *text, struct arena *arena,
                         struct problem *problem)
{
    const char *rest = text;
    const struct keyword *action = find_keyword(actions, step_take_word(&rest));

    if (action != NULL) {
        step->kind = action->kind;
        return parse_arguments(step, rest, arena, problem);
    }
    if (strncmp(text, "->", 2) != 0)
        return parse_request(step, text, arena, problem);
    step->kind = STEP_RECEIVE;
    return parse_ending(step, text, arena, problem) &&
           (step->ending != ENDING_NOTHING ||
            problem_set(problem, "to say that no reply has come, write %s: waiting", step->actor));
}

static bool parse_statement(struct step *step, const char *text, struct arena *arena,
                            struct problem *problem)
{
    struct condition range;

    if (step->kind == STEP_VERSIONS) {
        if (!step_parse_condition(&text, &range, problem))
            return false;
        step->api = range.api;
        step->versions = range.versions;
        return at_end(text, problem);
    }
    if (step->kind == STEP_DEFAULT || step->kind == STEP_KEEP) {
        step->api = find_api(step_take_word(&text), problem);
        if (step->api == NULL)
            return false;
    }
    return parse_arguments(step, text, arena, problem);
}

bool step_parse(struct step *step, struct arena *arena, struct problem *problem)
{
    const char *text = step->text;
    struct bytes word = step_take_word(&text);
    const struct keyword *statement = find_keyword(statements, word);
    size_t name_size = term_name_length(word.data);

    if (statement != NULL) {
        step->kind = statement->kind;
        return parse_statement(step, text, arena, problem);
    }
    if (name_size == 0 || name_size + 1 != word.size || word.data[name_size] != ':')
        return problem_set(problem,
                           "\"%.*s\" is not a statement, a macro, or a client's name and a colon",
                           BYTES_ARGS(word));
    step->actor = arena_copy(arena, (struct bytes){word.data, name_size}).data;
    return parse_action(step, text, arena, problem);
}
