#include "broker/cli/process.h"

#include <fcntl.h>
#include <unistd.h>

#include "broker/base/settings.h"

bool process_open_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            return false;
    return true;
}

/* Goes by the name too, since a setting that muster ignores may hold a password all the same. */
static bool is_secret_setting(struct bytes name)
{
    static const char *const words[] = {"password", "secret", "jaas"};
    const struct setting_row *row = settings_find(bytes_trim(name));

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (memmem(name.data, name.size, words[i], strlen(words[i])) != NULL)
            return true;
    return row != NULL && row->type == SETTING_TYPE_SECRET;
}

/* `muster check` takes any start of an option's name for it. */
static bool names_option(struct bytes given, const char *option)
{
    return given.size > strlen("--") && strncmp(given.data, option, given.size) == 0;
}

/* How much of an option's value may be seen. */
static size_t public_size(struct bytes option, const char *value)
{
    size_t name_size = strcspn(value, "=");

    if (names_option(option, "--user"))
        return strcspn(value, ":") + 1;
    if (bytes_equal(option, BYTES("--set")) && is_secret_setting((struct bytes){value, name_size}))
        return name_size + 1;
    return bytes_equal(option, BYTES("--token")) ? 0 : SIZE_MAX;
}

static void blank_from(char *text, size_t start)
{
    if (start < strlen(text))
        memset(text + start, '*', strlen(text) - start);
}

char **process_hide_secrets(int argc, char **argv)
{
    static char **given;
    int at = 1;

    given = xcalloc((size_t)argc + 1, sizeof *given);
    for (int i = 0; i < argc; i++)
        given[i] = xstrdup(argv[i]);
    for (; at < argc && strcmp(given[at], "--") != 0; at++) {
        struct bytes option = {given[at], strcspn(given[at], "=")};
        char *value = given[at][option.size] == '=' ? argv[at] + option.size + 1 : argv[at + 1];
        if (value != NULL)
            blank_from(value, public_size(option, value));
    }
    /* What run's command is given is for the command to show or hide. */
    for (at += 2; at < argc; at++)
        blank_from(argv[at], 0);
    return given;
}
