#include "tests/unit/support/rig.h"

static void warn(void *context, const char *line)
{
    buffer_printf(context, "%s\n", line);
}

void rig_init(struct rig *rig, uint64_t seed)
{
    *rig = (struct rig){.random = {seed}};
    model_disk_init(&rig->model, &rig->random);
    buffer_printf(&rig->warnings, "%s", "");
    rig->options = (struct data_dir_options){
        .path = RIG_PATH,
        .disk = &rig->model.disk,
        .executor = &rig->jobs.executor,
        .fsync = true,
        .compaction_bytes = 1 << 20,
        .warn = warn,
        .context = &rig->warnings,
    };
}

void rig_free(struct rig *rig)
{
    model_disk_free(&rig->model);
    buffer_free(&rig->warnings);
}

bool rig_open(struct rig *rig)
{
    job_queue_init(&rig->jobs);
    rig->dir = data_dir_open(&rig->options, &rig->problem);
    return rig->dir != NULL;
}

void rig_begin_ending(struct rig *rig, enum ending ending)
{
    rig->model.has_ended |= ending != END_CLEANLY;
}

void rig_finish_ending(struct rig *rig, enum ending ending)
{
    data_dir_close(rig->dir);
    rig->dir = NULL;
    if (ending == END_BY_POWER_CUT)
        model_disk_cut_power(&rig->model);
    else
        model_disk_restart(&rig->model);
}

void rig_disturb(struct rig *rig)
{
    uint64_t chance = rig_below(rig, 400);

    if (chance < 4)
        rig->model.is_full = true;
    else if (chance < 40)
        rig->model.is_full = false;
    else if (chance < 44)
        rig->model.failing_writes = 1;
    else if (chance < 45)
        rig->model.failing_syncs = 1;
    else if (chance < 49)
        rig->model.changes_until_end = 1 + (int)rig_below(rig, 8);
}
