#include "broker/check/script.h"

#include <ctype.h>

#include "protocol/support/buffer.h"
#include "protocol/support/map.h"

constexpr int DEEPEST_EXPANSION = 32;
constexpr int MOST_STEPS = 100000;

#define REST_PARAMETER BYTES("%...")

struct macro {
    struct bytes name;
    const char *parameters;
    const struct line *body;
    struct macro *next;
};

struct binding {
    struct bytes name; /* With its percent sign. */
    struct bytes value;
    struct binding *next;
};

struct included {
    const struct source *source;
    struct included *next;
};

struct compiler {
    struct sources *sources;
    struct arena *arena;
    struct problem *problem;
    struct macro *macros;
    struct included *included;
    struct position position;
    struct step **next_step;
    int step_count;
};

/* What the prefixes and macro uses around a statement pass down to it. */
struct context {
    const struct condition *condition;
    bool retries;
    int depth;
};

static bool compile_statement(struct compiler *compiler, struct context context, const char *text);

static size_t parameter_length(const char *text)
{
    size_t size = 1;

    if (strncmp(text, REST_PARAMETER.data, REST_PARAMETER.size) == 0)
        return REST_PARAMETER.size;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size;
}

static const char *substitute(struct arena *arena, const char *text, const struct binding *bindings)
{
    struct buffer out = {0};

    while (*text != '\0') {
        struct bytes piece = {text, *text == '%' ? parameter_length(text) : strcspn(text, "%")};
        const struct binding *binding = bindings;
        text += piece.size;
        while (binding != NULL && !bytes_equal(binding->name, piece))
            binding = binding->next;
        piece = binding != NULL ? binding->value : piece;
        buffer_append(&out, piece.data, piece.size);
    }
    while (out.size > 0 && out.data[out.size - 1] == ' ')
        out.size--;
    const char *result = arena_copy(arena, buffer_bytes(&out)).data;
    buffer_free(&out);
    return result;
}

static bool starts_argument(const char *text)
{
    return *text != '\0' && *text != '&' && strncmp(text, "->", 2) != 0 && !term_starts_field(text);
}

static bool bind_arguments(struct compiler *compiler, const struct macro *macro,
                           const char *arguments, struct binding **bindings)
{
    for (const char *parameters = macro->parameters; *parameters != '\0';) {
        struct bytes parameter = step_take_word(&parameters);
        struct binding *binding = arena_alloc(compiler->arena, sizeof *binding);
        size_t size = parameter_length(parameter.data);

        binding->name = (struct bytes){parameter.data, size};
        if (bytes_equal(parameter, REST_PARAMETER)) {
            binding->value = bytes_of(arguments);
            arguments += binding->value.size;
        } else if (starts_argument(arguments)) {
            binding->value = step_take_word(&arguments);
        } else if (size < parameter.size) {
            binding->value = (struct bytes){parameter.data + size + 1, parameter.size - size - 1};
        } else {
            return problem_set(compiler->problem, "too little for: %.*s %s",
                               BYTES_ARGS(macro->name), macro->parameters);
        }
        LL_PREPEND(*bindings, binding);
    }
    return *arguments == '\0' || problem_set(compiler->problem, "too much for: %.*s %s",
                                             BYTES_ARGS(macro->name), macro->parameters);
}

static bool expand_macro(struct compiler *compiler, struct context context,
                         const struct macro *macro, const char *arguments)
{
    struct binding *bindings = NULL;

    if (!bind_arguments(compiler, macro, arguments, &bindings))
        return false;
    for (const struct line *line = macro->body; line != NULL; line = line->next)
        if (!compile_statement(compiler, context,
                               substitute(compiler->arena, line->text, bindings)))
            return false;
    return true;
}

static bool expand_loop(struct compiler *compiler, struct context context, const char *text)
{
    struct binding binding = {.name = step_take_word(&text)};
    struct bytes keyword = step_take_word(&text);
    struct bytes list = step_take_word(&text);

    if (*binding.name.data != '%' || !bytes_equal(keyword, BYTES("in")) || list.size < 2 ||
        list.data[0] != '[' || list.data[list.size - 1] != ']')
        return problem_set(compiler->problem, "expected: for %%name in [a b c] STATEMENT");
    const char *items =
        arena_copy(compiler->arena, (struct bytes){list.data + 1, list.size - 2}).data;
    while ((binding.value = step_take_word(&items)).size > 0)
        if (!compile_statement(compiler, context, substitute(compiler->arena, text, &binding)))
            return false;
    return true;
}

static bool add_step(struct compiler *compiler, struct context context, const char *text)
{
    struct step *step = arena_alloc(compiler->arena, sizeof *step);

    *step = (struct step){
        .position = compiler->position,
        .text = text,
        .condition = context.condition,
        .retries = context.retries,
    };
    *compiler->next_step = step;
    compiler->next_step = &step->next;
    return step_parse(step, compiler->arena, compiler->problem);
}

static bool compile_statement(struct compiler *compiler, struct context context, const char *text)
{
    const char *rest = text;
    struct bytes word = step_take_word(&rest);

    if (++context.depth > DEEPEST_EXPANSION || ++compiler->step_count > MOST_STEPS)
        return problem_set(compiler->problem, "this expands without end; does a macro use itself?");
    if (bytes_equal(word, BYTES("for")))
        return expand_loop(compiler, context, rest);
    if (bytes_equal(word, BYTES("retry"))) {
        context.retries = true;
        return compile_statement(compiler, context, rest);
    }
    if (bytes_equal(word, BYTES("when"))) {
        struct condition *condition = arena_alloc(compiler->arena, sizeof *condition);
        condition->outer = context.condition;
        context.condition = condition;
        return step_parse_condition(&rest, condition, compiler->problem) &&
               compile_statement(compiler, context, rest);
    }
    for (const struct macro *macro = compiler->macros; macro != NULL; macro = macro->next)
        if (bytes_equal(macro->name, word))
            return expand_macro(compiler, context, macro, rest);
    return add_step(compiler, context, text);
}

static bool define_macro(struct compiler *compiler, const struct line *line, const char *text)
{
    struct macro *macro = arena_alloc(compiler->arena, sizeof *macro);

    *macro = (struct macro){.name = step_take_word(&text), .body = line->body};
    macro->parameters = text;
    LL_PREPEND(compiler->macros, macro);
    while (*text != '\0')
        if (*step_take_word(&text).data != '%')
            return problem_set(compiler->problem, "a macro's parameters start with %%");
    return !step_is_keyword(macro->name) ||
           problem_set(compiler->problem, "%.*s is a statement already", BYTES_ARGS(macro->name));
}

static bool compile_source(struct compiler *compiler, const struct source *source,
                           const struct line *end);

static bool compile_line(struct compiler *compiler, const struct line *line)
{
    const char *name = source_line_after(line, "include");
    const char *definition = source_line_after(line, "define");

    compiler->position = line->position;
    if (name != NULL)
        return compile_source(
            compiler,
            sources_include(compiler->sources, line->position.path, name, compiler->problem), NULL);
    if (definition != NULL)
        return define_macro(compiler, line, definition);
    return source_line_after(line, "scenario") != NULL ||
           compile_statement(compiler, (struct context){0}, line->text);
}

/* Compiles what stands outside the scenarios, up to `end`, unless that is done already. */
static bool compile_source(struct compiler *compiler, const struct source *source,
                           const struct line *end)
{
    struct included *included;

    if (source == NULL)
        return false;
    LL_SEARCH_SCALAR(compiler->included, included, source, source);
    if (included != NULL)
        return true;
    included = arena_alloc(compiler->arena, sizeof *included);
    included->source = source;
    LL_PREPEND(compiler->included, included);
    for (const struct line *line = source->lines; line != end; line = line->next)
        if (!compile_line(compiler, line))
            return false;
    return true;
}

bool script_compile(struct sources *sources, const struct source *source,
                    const struct line *scenario, struct arena *arena, struct step **steps,
                    struct problem *problem)
{
    struct problem cause;
    struct compiler compiler = {sources, arena, &cause, .next_step = steps};

    *steps = NULL;
    compiler.position = scenario->position;
    bool compiled = (scenario->body != NULL ||
                     problem_set(&cause, "the scenario is empty; indent its statements")) &&
                    compile_source(&compiler, sources_built_in(sources, "prelude", &cause), NULL) &&
                    compile_source(&compiler, source, scenario);
    for (const struct line *line = scenario->body; compiled && line != NULL; line = line->next)
        compiled = compile_line(&compiler, line);
    return compiled || problem_set(problem, "%s:%d: %s", compiler.position.path,
                                   compiler.position.line, cause.text);
}
