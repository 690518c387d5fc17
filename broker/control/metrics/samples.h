/* The numbers of one scrape. The loop only notes them, and another thread turns them into text. */
#pragma once

#include "broker/base/latencies.h"
#include "protocol/support/arena.h"
#include "protocol/support/buffer.h"

enum family {
#define FAMILY(constant, name, type, help) METRIC_##constant,
#include "broker/control/metrics/families.def"
#undef FAMILY
    FAMILY_COUNT
};

/* A list, from its last label back to its first. NULL is the empty one. */
struct labels {
    const struct labels *earlier;
    const char *name;
    struct bytes value; /* Any bytes. */
};

/* Set the arena, which holds all of it, and zero the rest. */
struct samples {
    struct arena *arena;
    size_t count;
    struct {
        struct sample_block *first, *last;
    } families[FAMILY_COUNT];
};

/* Copies `value`. `name` is a literal. */
const struct labels *samples_label(struct samples *samples, const struct labels *earlier,
                                   const char *name, struct bytes value);

void samples_add(struct samples *samples, enum family family, const struct labels *labels,
                 double value);
/* With one more label, "partition". */
void samples_add_partition(struct samples *samples, enum family family, const struct labels *labels,
                           int32_t partition, double value);
void samples_add_summary(struct samples *samples, enum family family, const struct labels *labels,
                         double sum, double count);
void samples_add_histogram(struct samples *samples, enum family family, const struct labels *labels,
                           const struct latencies *latencies);

/* In Prometheus's text format. */
void samples_write(struct buffer *text, const struct samples *samples);
