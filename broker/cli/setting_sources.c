#include "broker/cli/setting_sources.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "broker/base/kafka_settings.h"
#include "broker/base/properties.h"
#include "broker/base/topic_config.h"
#include "broker/net/tls/context.h"

constexpr int LARGEST_FILE = 1024 * 1024;
constexpr int MOST_EDITS_IN_A_TYPO = 2;

struct assignment {
    enum setting_source source;
    const char *place; /* Such as "server.properties, line 3". */
    const char *name;
    const char *value;
};

static void ignore(struct sources *sources, const char *name)
{
    if (list_index_of(buffer_bytes(&sources->ignored), bytes_of(name)) < 0)
        buffer_printf(&sources->ignored, "%s%s", sources->ignored.size > 0 ? ", " : "", name);
}

static struct nearest nearest_setting(const char *name)
{
    struct nearest nearest = {.wanted = bytes_of(name)};
    const struct setting_row *of_topics = setting_find(topic_settings, bytes_of(name));
    if (of_topics != NULL && topic_setting_synonyms(of_topics)->factor != 0) {
        nearest.name = broker_settings.rows[topic_setting_synonyms(of_topics)->id].name;
        return nearest;
    }
    for (size_t i = 0; i < broker_settings.count; i++)
        nearest_offer(&nearest, broker_settings.rows[i].name);
    kafka_offer_settings(&nearest);
    return nearest;
}

static bool assign_unknown(struct sources *sources, struct assignment given)
{
    const char *name = settings_without_listener(given.name);
    struct problem cause;
    if (!kafka_setting_check(given.name, given.value, &cause))
        return problem_set(sources->problem, "%s: %s", given.place, cause.text);
    if (kafka_has_setting(given.name) || settings_find(bytes_of(name)) != NULL) {
        ignore(sources, given.name);
        return true;
    }

    /* Plug-ins have settings of their own, and other programs have variables. */
    struct nearest nearest = nearest_setting(name);
    bool is_typo = nearest.distance <= MOST_EDITS_IN_A_TYPO;
    if (given.source == FROM_OPTIONS || (is_typo && given.source == FROM_FILE))
        return problem_set(sources->problem, "%s: there is no setting %s: did you mean %s?",
                           given.place, given.name, nearest.name);
    /* It may be the rest of a password, so it is not quoted. */
    if (given.source == FROM_FILE &&
        (strchr(name, '.') == NULL ||
         name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")] !=
             '\0'))
        return problem_set(sources->problem,
                           "%s: this is not a setting: write name.with.dots=value, start a comment "
                           "with #, and end a line that goes on with \\",
                           given.place);
    if (nearest.distance * 4 <= strlen(name))
        log_warning(sources->logger, "%s: ignoring %s: did you mean %s?", given.place, given.name,
                    nearest.name);
    else
        ignore(sources, given.name);
    return true;
}

static bool assign(struct sources *sources, struct assignment given)
{
    const struct setting_row *row = settings_find(bytes_of(given.name));
    struct problem cause;
    if (row == NULL)
        return assign_unknown(sources, given);
    if (!settings_set(sources->settings, given.name, given.value, &cause))
        return problem_set(sources->problem, "%s: %s", given.place, cause.text);
    sources->source_of[setting_id_of(row)] = given.source;
    return true;
}

/* Java would take either for a part of the value, which is never what was meant. */
static bool check_plain_value(struct sources *sources, struct assignment given)
{
    const struct setting_row *row = settings_find(bytes_of(given.name));
    if (row == NULL || row->type == SETTING_TYPE_SECRET)
        return true;
    if (strstr(given.value, " #") != NULL || strstr(given.value, "\t#") != NULL)
        return problem_set(sources->problem,
                           "%s: a comment follows the value of %s: give it a line of its own",
                           given.place, given.name);
    if (given.value[0] == '"' || given.value[0] == '\'')
        return problem_set(sources->problem, "%s: the value of %s is in quotes: remove them",
                           given.place, given.name);
    return true;
}

static bool read_text(const char *path, struct buffer *text, struct problem *problem)
{
    FILE *file = fopen(path, "re");
    if (file != NULL)
        text->size = fread(buffer_reserve(text, LARGEST_FILE + 1), 1, LARGEST_FILE + 1, file);
    int error = file == NULL || ferror(file) ? errno : 0;
    if (file != NULL)
        fclose(file);
    if (error != 0)
        return problem_set(problem, "cannot read the settings file %s: %s; see muster --help", path,
                           strerror(error));
    return text->size <= LARGEST_FILE ||
           problem_set(problem, "%s is over 1 MiB, too large to be a settings file", path);
}

static bool assign_properties(struct sources *sources, const char *path, struct bytes text,
                              struct arena *arena)
{
    struct property_array properties = {0};
    struct problem cause;
    if (!properties_parse(text, arena, &properties, &cause))
        return problem_set(sources->problem, "%s, %s", path, cause.text);
    FOR_EACH (property, properties) {
        struct assignment given = {
            .source = FROM_FILE,
            .place = arena_printf(arena, "%s, line %d", path, property->line).data,
            .name = property->name,
            .value = property->value,
        };
        if (!check_plain_value(sources, given) || !assign(sources, given))
            return false;
    }
    return true;
}

bool sources_read_file(struct sources *sources, const char *path)
{
    struct buffer text = {0};
    struct arena arena = {0};
    bool succeeded = read_text(path, &text, sources->problem) &&
                     assign_properties(sources, path, buffer_bytes(&text), &arena);
    arena_free(&arena);
    buffer_free(&text);
    return succeeded;
}

/* As the apache/kafka image spells names: _ is a dot, __ an underscore and ___ a dash. */
static char *name_of_variable(struct bytes variable, struct bytes prefix, struct arena *arena)
{
    char *name = arena_calloc(arena, variable.size + 1, 1);
    char *out = name;
    for (size_t i = prefix.size; i < variable.size;) {
        size_t underscores = MIN(strspn(variable.data + i, "_"), 3);
        *out++ = underscores > 0 ? "._-"[underscores - 1]
                                 : (char)tolower((unsigned char)variable.data[i]);
        i += MAX(underscores, 1);
    }
    return name;
}

/* Bitnami's image has variables of its own for TLS, and its own spelling of two listeners. */
static const char *name_from_bitnami(char *name, bool is_cfg, struct arena *arena)
{
    if (is_cfg && (fnmatch("listener.name.sasl.ssl.*.*", name, 0) == 0 ||
                   fnmatch("listener.name.sasl.plaintext.*", name, 0) == 0))
        name[strlen("listener.name.sasl")] = '_';
    if (fnmatch("tls.*.client.auth", name, 0) == 0) {
        name[strlen(name) - strlen(".client.auth")] = '\0';
        for (char *dot; (dot = strchr(name + strlen("tls."), '.')) != NULL;)
            *dot = '_';
        return arena_printf(arena, "listener.name.%s.ssl.client.auth", name + strlen("tls.")).data;
    }
    return strcmp(name, "tls.client.auth") == 0        ? "ssl.client.auth"
           : strcmp(name, "tls.truststore.file") == 0  ? "ssl.truststore.location"
           : strcmp(name, "certificate.password") == 0 ? "ssl.key.password"
                                                       : name;
}

/* Applications and Kubernetes set these to say where some other broker is, or what to read. */
static bool is_for_clients(struct bytes variable)
{
    return list_index_of(BYTES("KAFKA_HOST,KAFKA_PORT,KAFKA_TOPIC,KAFKA_TOPICS"), variable) >= 0;
}

static bool assign_variables(struct sources *sources, char **environment, bool are_cfg,
                             struct arena *arena)
{
    const struct bytes cfg = BYTES("KAFKA_CFG_");
    const struct bytes prefix = are_cfg ? cfg : BYTES("KAFKA_");
    for (char **each = environment; *each != NULL; each++) {
        struct bytes value = bytes_of(*each);
        /* muster's image sets this, since KAFKA_HOST is taken. */
        bool is_host = bytes_starts_with(value, BYTES("MUSTER_LISTEN_HOST="));
        if (!(is_host || bytes_starts_with(value, prefix)) ||
            bytes_starts_with(value, cfg) != are_cfg)
            continue;
        struct bytes variable = arena_copy(arena, bytes_take_until(&value, '='));
        const char *name =
            is_host ? "host"
                    : name_from_bitnami(name_of_variable(variable, prefix, arena), are_cfg, arena);
        if (value.size == 0)
            continue;
        if (is_for_clients(variable))
            ignore(sources, variable.data);
        else if (!assign(sources,
                         (struct assignment){FROM_VARIABLES, variable.data, name, value.data}))
            return false;
        /* Unless told otherwise, Bitnami's image lets into an SSL listener only those it trusts. */
        if (are_cfg && strcmp(name, "listeners") == 0 &&
            sources->settings->given[SETTING_ID_ssl_client_auth] == NULL)
            sources->settings->ssl_client_auth = CLIENT_CERTIFICATES_REQUIRED;
    }
    return true;
}

bool sources_read_variables(struct sources *sources, char **environment)
{
    struct arena arena = {0};
    bool succeeded = assign_variables(sources, environment, false, &arena) &&
                     assign_variables(sources, environment, true, &arena);
    arena_free(&arena);
    return succeeded;
}

bool sources_read_option(struct sources *sources, const char *option, const char *name,
                         const char *value)
{
    return assign(sources, (struct assignment){FROM_OPTIONS, option, name, value});
}

bool sources_finish(struct sources *sources, bool succeeded)
{
    if (succeeded && sources->ignored.size > 0)
        log_info(sources->logger, "ignoring settings that do not apply: %s", sources->ignored.data);
    buffer_free(&sources->ignored);
    return succeeded;
}
