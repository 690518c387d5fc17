/* Starts on a data directory whose journal, segments or checkpoints are damaged. The broker must
 * refuse with a reason, or else serve requests and start once more. */
#include "tests/fuzz/input.h"
#include "tests/fuzz/stage.h"

struct listing {
    struct stage *stage;
    const char *folder;
    struct bytes_array *files;
};

static void add_entry(void *context, const char *name)
{
    const struct listing *outer = context;
    struct stage *stage = outer->stage;
    struct disk *disk = &stage->disk.disk;
    struct bytes path = arena_printf(&stage->arena, "%s/%s", outer->folder, name);
    if (strchr(name, '.') != NULL)
        bytes_array_add(&stage->arena, outer->files, path);
    else
        disk->list(disk, path.data, add_entry, &(struct listing){stage, path.data, outer->files});
}

static void damage(struct stage *stage, struct bytes *input)
{
    struct bytes_array files = {0};
    add_entry(&(struct listing){stage, "", &files}, "data");
    if (files.count == 0)
        return;
    const char *path = files.items[take_below(input, (size_t)files.count)].data;
    struct buffer *file = model_disk_file(&stage->disk, path);
    if (file == NULL || file->size == 0)
        return;
    size_t at = (size_t)take_byte(input) << 8;
    at = (at | take_byte(input)) % file->size;
    struct bytes piece = take_bytes(input, take_below(input, 16));
    switch (take_below(input, 5)) {
    case 0:
        memcpy(file->data + at, piece.data, MIN(piece.size, file->size - at));
        break;
    case 1:
        file->size = at;
        break;
    case 2:
        buffer_append(file, piece.data, piece.size);
        break;
    case 3: /* A stretch with good checksums, in the wrong place. */
        memmove(file->data + take_byte(input) % (at + 1), file->data + at, file->size - at);
        break;
    default:
        stage->disk.disk.remove(&stage->disk.disk, path);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    const char *fsync = take_below(&input, 2) ? "false" : "true";
    struct stage *stage = stage_new((const char *[]){"fsync", fsync, NULL});
    stage->checks_replies = true;
    stage_do_usual_work(&stage->connections[0]);
    stage_stop(stage, take_below(&input, STOP_KINDS));
    for (int left = 8; left > 0 && input.size > 0; left--)
        damage(stage, &input);

    if (stage_start(stage)) {
        stage_do_usual_work(&stage->connections[0]);
        stage_stop(stage, STOP_CLEANLY);
        stage_start(stage);
    } else if (stage->problem.text[0] == '\0') {
        found("the start failed without a reason");
    }
    stage_free(stage);
    return 0;
}
