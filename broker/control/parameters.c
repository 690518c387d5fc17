#include "broker/control/parameters.h"

#include <errno.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <strings.h>

#include "protocol/support/arena.h"
#include "protocol/support/nearest.h"

static const json_t *find(const json_t *parameters, const char *name)
{
    const json_t *value = json_object_get(parameters, name);
    return json_is_null(value) ? NULL : value;
}

bool parameter_is_given(const json_t *parameters, const char *name)
{
    return find(parameters, name) != NULL;
}

bool parameter_text(const json_t *parameters, const char *name, struct bytes *value,
                    struct problem *problem)
{
    const json_t *given = find(parameters, name);

    if (json_is_string(given))
        *value = (struct bytes){json_string_value(given), json_string_length(given)};
    else if (given != NULL)
        return problem_set(problem, "\"%s\" must be a string", name);
    return true;
}

bool parameter_flag(const json_t *parameters, const char *name, bool *value,
                    struct problem *problem)
{
    const json_t *given = find(parameters, name);
    const char *text = json_is_string(given) ? json_string_value(given) : "";

    if (json_is_true(given) || strcasecmp(text, "true") == 0)
        *value = true;
    else if (json_is_false(given) || strcasecmp(text, "false") == 0)
        *value = false;
    else if (given != NULL)
        return problem_set(problem, "\"%s\" must be true or false", name);
    return true;
}

static bool is_duration(const char *name)
{
    const char *last_word = strrchr(name, '_');
    return strcmp(last_word != NULL ? last_word + 1 : name, "ms") == 0;
}

static bool parse_integer(const char *text, bool takes_unit, int64_t *number)
{
    static const struct {
        const char *suffix;
        int64_t ms;
    } units[] = {{"", 1}, {"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}, {"d", 86400000}};
    char *rest;

    errno = 0;
    int64_t digits = strtoll(text, &rest, 10);
    for (size_t i = 0; errno == 0 && rest != text && i < (takes_unit ? COUNT_OF(units) : 1); i++)
        if (strcmp(rest, units[i].suffix) == 0)
            return !ckd_mul(number, digits, units[i].ms);
    return false;
}

static bool read_integer(const json_t *given, bool takes_unit, int64_t *number)
{
    /* Doubles hold every whole number below this. */
    const double exact_limit = 9e15;
    double real = json_real_value(given);

    if (json_is_string(given))
        return parse_integer(json_string_value(given), takes_unit, number);
    if (json_is_real(given) && real > -exact_limit && real < exact_limit) {
        *number = (int64_t)real;
        return (double)*number == real;
    }
    *number = json_integer_value(given);
    return json_is_integer(given);
}

bool parameter_integer(const json_t *parameters, const char *name, int64_t least, int64_t most,
                       int64_t *value, struct problem *problem)
{
    const json_t *given = find(parameters, name);
    int64_t number;

    if (given == NULL)
        return true;
    if (!read_integer(given, is_duration(name), &number) || number < least || number > most)
        return problem_set(
            problem, "\"%s\" must be a whole number from %" PRId64 " to %" PRId64 "%s", name, least,
            most, is_duration(name) ? ", or have a unit: 500ms, 45s, 10m, 2h, 7d" : "");
    *value = number;
    return true;
}

bool parameter_api(const json_t *parameters, struct api_table *apis, const struct api_spec **value,
                   struct problem *problem)
{
    struct bytes name = NULL_BYTES;

    if (!parameter_text(parameters, "api", &name, problem))
        return false;
    if (bytes_is_null(name))
        return true;
    const struct served_api *served = api_table_find_name(apis, name, problem);
    if (served != NULL)
        *value = served->api->spec;
    return served != NULL;
}

static bool is_known(const char *key, const char *names, struct problem *problem)
{
    struct arena arena = {0};
    struct nearest nearest = {.wanted = bytes_of(key)};

    for (const char *rest = names; *rest != '\0'; rest += strspn(rest, " ")) {
        struct bytes name = {rest, strcspn(rest, " ")};
        nearest_offer(&nearest, arena_copy(&arena, name).data);
        rest += name.size;
    }
    bool known = nearest.name != NULL && strcmp(nearest.name, key) == 0;
    if (nearest.name == NULL)
        problem_set(problem, "\"%s\" is not a parameter here; there are none", key);
    else if (!known)
        problem_set(problem, "\"%s\" is not a parameter here; did you mean \"%s\"? There are: %s",
                    key, nearest.name, names);
    arena_free(&arena);
    return known;
}

bool parameters_are_known(json_t *parameters, const char *names, struct problem *problem)
{
    const char *key;
    json_t *value;

    json_object_foreach (parameters, key, value)
        if (!is_known(key, names != NULL ? names : "", problem))
            return false;
    return true;
}
