/* A data directory on a model disk, for tests of storage alone. */
#pragma once

#include "storage/data_dir.h"
#include "tests/unit/support/job_queue.h"
#include "tests/unit/support/model_disk.h"

#define RIG_PATH "/var/data"
#define RIG_JOURNAL RIG_PATH "/muster.journal"

/* Tests may change `options` between rig_init() and rig_open(). */
struct rig {
    struct random random;
    struct model_disk model;
    struct job_queue jobs;
    struct data_dir_options options;
    struct data_dir *dir;
    struct problem problem;
    struct buffer warnings; /* One C string. */
};

enum ending {
    END_CLEANLY,
    END_BY_KILL,
    END_BY_POWER_CUT,
};

void rig_init(struct rig *rig, uint64_t seed);
void rig_free(struct rig *rig);
bool rig_open(struct rig *rig);
/* Call the first, free what uses the directory, then call the second. */
void rig_begin_ending(struct rig *rig, enum ending ending);
void rig_finish_ending(struct rig *rig, enum ending ending);
/* Now and then makes the disk fail in some way, or recover. */
void rig_disturb(struct rig *rig);

static inline uint64_t rig_below(struct rig *rig, uint64_t bound)
{
    return random_below(&rig->random, bound);
}

/* Whether the process would be gone by now. */
static inline bool rig_has_died(const struct rig *rig)
{
    return rig->model.has_ended || rig->jobs.has_halted;
}

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" lacks \"%s\"", text, part)
