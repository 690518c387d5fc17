/* muster dump: a data directory as JSON lines, or what is intact of it as a new directory. */
#include <stdio.h>
#include <stdlib.h>

#include "broker/api/broker.h"
#include "broker/cli/command.h"
#include "broker/cli/print.h"
#include "protocol/codec/decode.h"
#include "protocol/codec/json.h"
#include "storage/inspect.h"

struct dump {
    struct inspector inspector;
    const struct store *store; /* Knows the record types. */
    json_t *segment;           /* What each line about the current segment starts with. */
    int damaged_count;
    int flaw_count;
};

static struct dump *dump_of(struct inspector *inspector)
{
    return CONTAINER_OF(inspector, struct dump, inspector);
}

static void print_and_free(json_t *line)
{
    json_dumpf(line, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(line);
}

static json_t *log_to_json(const struct log_id *log)
{
    return json_pack("{ss si}", "topic_id", uuid_format(log->topic).text, "partition",
                     log->partition);
}

/* Falls back on the bytes themselves. */
static json_t *part_to_json(const struct schema *schema, struct bytes bytes)
{
    struct arena arena = {0};
    const void *message =
        schema != NULL && !bytes_is_null(bytes) ? message_decode(schema, 0, bytes, &arena) : NULL;
    json_t *json = message != NULL ? message_to_json(schema, 0, message) : bytes_to_json(bytes);

    arena_free(&arena);
    return json;
}

static json_t *listing_value(const struct listing *listing)
{
    if (listing->is_removal)
        return json_null();
    switch (listing->type) {
    case CATALOG_SEGMENT:
        return json_pack("{sI sI sI}", "base_offset", (json_int_t)listing->offset,
                         "checked_end_offset", (json_int_t)listing->checked.end_offset,
                         "checked_size", (json_int_t)listing->checked.size);
    case CATALOG_STATE:
        return json_pack("{sI sI}", "offset", (json_int_t)listing->offset, "state_size",
                         (json_int_t)listing->state.size);
    case CATALOG_START:
        return json_pack("{sI}", "offset", (json_int_t)listing->offset);
    default:
        return json_pack("{sI}", "number", (json_int_t)listing->number);
    }
}

static json_t *listing_to_json(const struct listing *listing)
{
    static const char *const names[] = {"next_segment", "segment", "log_start", "log_checkpoint"};
    json_t *key = listing->type == CATALOG_NEXT_NUMBER ? json_object() : log_to_json(&listing->log);

    if (listing->type == CATALOG_SEGMENT)
        json_object_set_new(key, "number", json_integer(listing->number));
    return json_pack("{ss so so}", "type", names[listing->type - CATALOG_NEXT_NUMBER], "key", key,
                     "value", listing_value(listing));
}

static json_t *entry_to_json(const struct store *store, const struct journal_entry *entry)
{
    const struct record_type *type = store_find_type(store, entry->type);
    struct listing listing;

    if (listing_decode(entry, &listing))
        return listing_to_json(&listing);
    return json_pack("{so so so}", "type",
                     type != NULL ? json_string(type->name) : json_integer(entry->type), "key",
                     part_to_json(type != NULL ? type->key : NULL, entry->key), "value",
                     part_to_json(type != NULL ? type->value : NULL, entry->value));
}

static json_t *new_line(const char *kind, int64_t position, json_t *rest)
{
    json_t *line = json_pack("{ss sI}", "kind", kind, "position", (json_int_t)position);

    json_object_update_new(line, rest);
    return line;
}

static void print_entry(struct inspector *inspector, int64_t position,
                        const struct journal_entry *entry)
{
    print_and_free(new_line("entry", position, entry_to_json(dump_of(inspector)->store, entry)));
}

static void note_segment(struct inspector *inspector, const struct listing *segment,
                         const char *path)
{
    struct dump *dump = dump_of(inspector);

    json_decref(dump->segment);
    dump->segment = log_to_json(&segment->log);
    json_object_set_new(dump->segment, "file", bytes_to_json(bytes_of(path)));
}

static void print_batch(struct inspector *inspector, int64_t position, const struct batch *batch)
{
    json_t *line = new_line("batch", position, json_incref(dump_of(inspector)->segment));
    struct buffer bytes = {0};

    batch_append_to(batch, &bytes);
    json_t *batches = batches_to_json(buffer_bytes(&bytes));
    json_object_update(line, json_array_get(batches, 0));
    json_decref(batches);
    buffer_free(&bytes);
    print_and_free(line);
}

static void print_flaw(struct inspector *inspector, const struct flaw *flaw)
{
    static const char *const kinds[] = {"torn", "damaged", "unlisted"};
    json_t *line = new_line(kinds[flaw->kind], flaw->position,
                            json_pack("{so sI}", "file", bytes_to_json(bytes_of(flaw->path)),
                                      "size", (json_int_t)flaw->size));

    if (flaw->log != NULL) {
        json_object_update_new(line, log_to_json(flaw->log));
        json_object_set_new(line, "base_offset", json_integer(flaw->base_offset));
        json_object_set_new(line, "end_offset",
                            flaw->end_offset >= 0 ? json_integer(flaw->end_offset) : json_null());
    }
    dump_of(inspector)->flaw_count++;
    dump_of(inspector)->damaged_count += flaw->kind == FLAW_DAMAGED;
    print_and_free(line);
}

static void drain_nothing(struct executor *executor)
{
}

static void log_nothing(struct logger *logger, enum log_level level, struct bytes line)
{
}

/* An empty broker in memory registers every record type, and has no jobs or clients. */
static bool print_directory(struct dump *dump, struct disk *disk, const char *path,
                            struct problem *problem)
{
    struct settings settings;
    struct clock clock = {0};
    const struct broker_host host = {&settings, &clock, &(struct logger){log_nothing},
                                     &(struct random){0},
                                     &(struct executor){.drain = drain_nothing}};

    settings_init(&settings);
    settings.memory = true;
    struct broker *broker = broker_open(&host, problem);
    bool is_read = broker != NULL;
    if (is_read) {
        dump->store = broker->env.store;
        is_read = data_dir_inspect(disk, path, &dump->inspector, problem);
        broker_close(broker);
    }
    json_decref(dump->segment);
    clock_free(&clock);
    settings_free(&settings);
    return is_read;
}

static int run_dump(const char *path, const char *new_path)
{
    struct dump dump = {.inspector = {print_entry, note_segment, print_batch, print_flaw}};
    struct disk disk = posix_disk();
    struct problem problem;
    bool is_done = new_path != NULL
                       ? data_dir_salvage(&disk, path, new_path, &dump.inspector, &problem)
                       : print_directory(&dump, &disk, path, &problem);

    if (is_done && (fflush(stdout) != 0 || ferror(stdout)))
        is_done = problem_set(&problem, "cannot write to standard output");
    if (is_done && new_path == NULL && dump.damaged_count > 0)
        is_done =
            problem_set(&problem, "%s is damaged; keep what is intact with --salvage NEWDIR", path);
    if (!is_done)
        print_error("%s", problem.text);
    else if (new_path != NULL)
        print_error("wrote %s, and left out %s", new_path,
                    dump.flaw_count > 0 ? "what standard output lists" : "nothing");
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    const char *path = NULL, *new_path = NULL;
    bool is_valid = true;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--salvage") == 0 && i + 1 < argc)
            new_path = argv[++i];
        else if (strncmp(argv[i], "--salvage=", strlen("--salvage=")) == 0)
            new_path = strchr(argv[i], '=') + 1;
        else if (argv[i][0] != '-' && path == NULL)
            path = argv[i];
        else
            is_valid = false;
    }
    if (is_valid && path != NULL)
        return run_dump(path, new_path);
    print_error("usage: muster dump DIR [--salvage NEWDIR]");
    return EXIT_USAGE;
}

const struct command dump_command = {
    .name = "dump",
    .summary = "print what a data directory holds, or salvage it",
    .help = "Example: muster dump ./muster-data | jq 'select(.kind == \"batch\") | .records[]'\n"
            "\n"
            "Usage: muster dump DIR [--salvage NEWDIR]\n"
            "\n"
            "Prints the journal's entries, then every record batch, one JSON object a line.\n"
            "It verifies every checksum and changes nothing. The exit status is 1 if synced\n"
            "data is damaged.\n"
            "\n"
            "  --salvage NEWDIR   write what is intact to a new directory, and print only what\n"
            "                     was lost\n",
    .run = run,
};
