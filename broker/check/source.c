#include "broker/check/source.h"

#include <errno.h>
#include <stdio.h>

#include "protocol/support/buffer.h"
#include "protocol/support/embedded.h"
#include "protocol/support/map.h"

#define BUILT_IN_FOLDER "protocol/scenarios/"
#define EXTENSION ".scenario"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

constexpr int TAB_WIDTH = 8;
constexpr int LARGEST_FILE = 64 << 20;

extern const struct embedded_file built_in_scenarios[];

struct splitter {
    struct arena *arena;
    struct line **next_top;
    struct line **next_in_body; /* NULL outside a block. */
    struct line *last;
    size_t last_indent;
};

const char *source_line_after(const struct line *line, const char *keyword)
{
    const char *rest = line->text;

    return bytes_equal(step_take_word(&rest), bytes_of(keyword)) ? rest : NULL;
}

/* A copy without the comment and the spaces around it, with spaces in place of tabs. */
static const char *clean_copy(struct bytes raw, struct arena *arena)
{
    char *text = arena_calloc(arena, raw.size + 1, 1);
    size_t size = 0;
    bool quoted = false;

    for (size_t i = 0; i < raw.size; i++) {
        char letter = raw.data[i];
        if (!quoted && letter == '#' && (size == 0 || text[size - 1] == ' '))
            break;
        if (letter == '\\' && i + 1 < raw.size)
            text[size++] = raw.data[i++];
        else if (letter == '"')
            quoted = !quoted;
        text[size++] = (char)(letter == '\r' || (letter == '\t' && !quoted) ? ' ' : raw.data[i]);
    }
    while (size > 0 && text[size - 1] == ' ')
        text[--size] = '\0';
    return text + strspn(text, " ");
}

static size_t indent_of(const char *text)
{
    size_t indent = 0;

    for (; *text == ' ' || *text == '\t'; text++)
        indent += *text == '\t' ? TAB_WIDTH - indent % TAB_WIDTH : 1;
    return indent;
}

static void add_line(struct splitter *splitter, struct position position, size_t indent,
                     const char *text)
{
    bool opens_body = splitter->next_in_body != NULL && splitter->last_indent == 0;

    if (splitter->last != NULL && indent > splitter->last_indent && !opens_body) {
        splitter->last->text =
            arena_printf(splitter->arena, "%s %s", splitter->last->text, text).data;
        return;
    }
    struct line *line = arena_alloc(splitter->arena, sizeof *line);
    *line = (struct line){.position = position, .text = text};
    splitter->last = line;
    splitter->last_indent = indent;
    if (indent > 0 && splitter->next_in_body != NULL) {
        *splitter->next_in_body = line;
        splitter->next_in_body = &line->next;
        return;
    }
    *splitter->next_top = line;
    splitter->next_top = &line->next;
    splitter->last_indent = 0;
    bool is_block =
        source_line_after(line, "scenario") != NULL || source_line_after(line, "define") != NULL;
    splitter->next_in_body = is_block ? &line->body : NULL;
}

/* `text` has a NUL after its end. */
static const struct source *add_source(struct sources *sources, const char *path, const char *text)
{
    struct source *source = arena_calloc(&sources->arena, 1, sizeof *source);
    struct splitter splitter = {.arena = &sources->arena, .next_top = &source->lines};

    source->path = arena_copy(&sources->arena, bytes_of(path)).data;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (int number = 1; *text != '\0'; number++) {
        struct bytes raw = {text, strcspn(text, "\n")};
        const char *clean = clean_copy(raw, &sources->arena);
        if (*clean != '\0')
            add_line(&splitter, (struct position){source->path, number}, indent_of(text), clean);
        text += raw.size + (text[raw.size] == '\n');
    }
    LL_PREPEND(sources->loaded, source);
    return source;
}

static const struct source *find_loaded(const struct sources *sources, const char *path)
{
    const struct source *source = sources->loaded;

    while (source != NULL && strcmp(source->path, path) != 0)
        source = source->next;
    return source;
}

const char *sources_built_in_name(struct sources *sources, size_t index)
{
    const char *path = built_in_scenarios[index].path;

    if (path == NULL)
        return NULL;
    path += strlen(BUILT_IN_FOLDER);
    return arena_copy(&sources->arena, (struct bytes){path, strlen(path) - strlen(EXTENSION)}).data;
}

const struct source *sources_built_in(struct sources *sources, const char *name,
                                      struct problem *problem)
{
    const char *path = arena_printf(&sources->arena, BUILT_IN_FOLDER "%s" EXTENSION, name).data;
    const struct source *loaded = find_loaded(sources, path);

    if (loaded != NULL)
        return loaded;
    for (const struct embedded_file *file = built_in_scenarios; file->path != NULL; file++)
        if (strcmp(file->path, path) == 0)
            return add_source(sources, path, file->contents.data);
    problem_set(problem, "no built-in file is called %s; a file of yours ends in " EXTENSION, name);
    return NULL;
}

static bool read_whole(const char *path, struct buffer *text, struct problem *problem)
{
    FILE *file = fopen(path, "re");

    while (file != NULL && !feof(file) && !ferror(file) && text->size <= LARGEST_FILE)
        text->size += fread(buffer_reserve(text, BUFSIZ), 1, BUFSIZ, file);
    int error = file == NULL || ferror(file) ? errno : text->size > LARGEST_FILE ? EFBIG : 0;
    if (file != NULL)
        fclose(file);
    if (error != 0)
        return problem_set(problem, "cannot read %s: %s", path, strerror(error));
    if (memchr(buffer_bytes(text).data, '\0', text->size) != NULL)
        return problem_set(problem, "%s is not UTF-8 text; save it as that", path);
    buffer_append(text, "", 1);
    return true;
}

const struct source *sources_read(struct sources *sources, const char *path,
                                  struct problem *problem)
{
    const struct source *source = find_loaded(sources, path);
    struct buffer text = {0};

    if (source == NULL && read_whole(path, &text, problem))
        source = add_source(sources, path, text.data);
    buffer_free(&text);
    return source;
}

const struct source *sources_include(struct sources *sources, const char *from, const char *name,
                                     struct problem *problem)
{
    const char *extension = strrchr(name, '.');
    const char *slash = strrchr(from, '/');
    int folder_size = slash != NULL && *name != '/' ? (int)(slash + 1 - from) : 0;

    if (extension == NULL || strcmp(extension, EXTENSION) != 0)
        return sources_built_in(sources, name, problem);
    return sources_read(
        sources, arena_printf(&sources->arena, "%.*s%s", folder_size, from, name).data, problem);
}
