/* The build's code generator. It writes C to standard output. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol/generate/declaration.h"

static void emit_catalog(char **paths, struct arena *arena)
{
    struct bytes rows = BYTES("");

    puts("/* Generated from the .msg files. */\n#include \"protocol/codec/catalog.h\"\n");
    for (; *paths != NULL; paths++) {
        const char *api = parse_declarations(*paths, arena)->api;
        if (api == NULL)
            continue;
        printf("extern const struct api_spec %s_api;\n", api);
        rows = arena_printf(arena, "%s    &%s_api,\n", rows.data, api);
    }
    printf("\nconst struct api_spec *const api_catalog[] = {\n%s    NULL,\n};\n", rows.data);
}

static void emit_embedded(const char *name, char **paths)
{
    puts("/* Generated. */\n#include \"protocol/support/embedded.h\"\n");
    for (int i = 0; paths[i] != NULL; i++)
        printf("static const unsigned char file_%d[] = {\n#embed \"%s\" suffix(,)\n0};\n", i,
               paths[i]);
    printf("\nconst struct embedded_file %s[] = {\n", name);
    for (int i = 0; paths[i] != NULL; i++)
        printf("    {\"%s\", {(const char *)file_%d, sizeof file_%d - 1}},\n", paths[i], i, i);
    puts("    {},\n};");
}

int main(int argc, char **argv)
{
    const char *what = argc > 2 ? argv[1] : "";
    struct arena arena = {0};
    bool done = true;

    if (strcmp(what, "header") == 0) {
        emit_header(parse_declarations(argv[2], &arena));
    } else if (strcmp(what, "tables") == 0) {
        emit_tables(parse_declarations(argv[2], &arena), argv[2]);
    } else if (strcmp(what, "catalog") == 0) {
        emit_catalog(argv + 2, &arena);
    } else if (strcmp(what, "embed") == 0) {
        emit_embedded(argv[2], argv + 3);
    } else {
        fputs("usage: generate header|tables FILE.msg | catalog FILE.msg... | embed NAME FILE...\n",
              stderr);
        done = false;
    }
    arena_free(&arena);
    return done && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
