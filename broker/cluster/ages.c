#include "broker/cluster/ages.h"

#include <stdlib.h>

static int64_t skipped_before(const struct ages *ages, int64_t offset)
{
    for (int32_t i = ages->marks.count - 1; i >= 0; i--)
        if (ages->marks.items[i].from_offset <= offset)
            return ages->marks.items[i].skipped_ms;
    return 0;
}

int64_t ages_date_for(const struct ages *ages, const struct clock *clock, int64_t offset)
{
    return clock->wall_ms + (clock->retention_skipped_ms - skipped_before(ages, offset));
}

bool ages_note(struct ages *ages, const struct clock *clock, int64_t offset)
{
    if (skipped_before(ages, offset) == clock->retention_skipped_ms)
        return false;
    ages_trim(ages, 0, offset);
    struct contents_state_age_array *marks = &ages->marks;
    marks->items = xrealloc(marks->items, (marks->count + 1) * sizeof *marks->items);
    marks->items[marks->count++] = (struct contents_state_age){offset, clock->retention_skipped_ms};
    return true;
}

void ages_trim(struct ages *ages, int64_t start_offset, int64_t end_offset)
{
    struct contents_state_age_array *marks = &ages->marks;
    int32_t kept = 0;
    for (int32_t i = 0; i < marks->count && marks->items[i].from_offset < end_offset; i++) {
        if (marks->items[i].from_offset <= start_offset)
            kept = 0;
        marks->items[kept++] = marks->items[i];
    }
    marks->count = kept;
}

struct ages ages_copy(struct contents_state_age_array marks)
{
    if (marks.count <= 0)
        return (struct ages){0};
    size_t size = marks.count * sizeof *marks.items;
    return (struct ages){{memcpy(xmalloc(size), marks.items, size), marks.count}};
}

void ages_free(struct ages *ages)
{
    free(ages->marks.items);
    *ages = (struct ages){0};
}
