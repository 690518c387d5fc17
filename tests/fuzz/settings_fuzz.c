/* Settings files. A refusal must give a reason. */
#include "broker/cli/setting_sources.h"
#include "tests/fuzz/input.h"

static void discard(struct logger *logger, enum log_level level, struct bytes line)
{
}

static void read_file(struct bytes contents)
{
    struct settings settings;
    struct problem problem = {0};
    struct sources sources = {&settings, &(struct logger){discard}, &problem};
    settings_init(&settings);
    if (!sources_finish(&sources, sources_read_file(&sources, as_file(contents))) &&
        problem.text[0] == '\0')
        found("a file was refused without a reason");
    settings_free(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {
#define SETTING(field, name, ...) name,
#include "broker/base/settings/all.def"
#undef SETTING
    };
    struct bytes input = {(const char *)data, size};
    read_file(input);

    /* Again as the value of a real setting, whose name a fuzzer would be slow to guess. */
    struct buffer file = {0};
    buffer_printf(&file, "%s=", names[take_below(&input, COUNT_OF(names))]);
    buffer_append(&file, input.data, input.size);
    read_file(buffer_bytes(&file));
    buffer_free(&file);
    return 0;
}
