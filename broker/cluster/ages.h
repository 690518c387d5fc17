/* How much older a partition's records are than their timestamps say. A skip of time that asks for
 * retention ages the records that exist, and none that come later. */
#pragma once

#include "broker/base/clock.h"
#include "broker/cluster/records.msg.h"

/* From each offset on, records arrived when this much had been skipped. Zeroed, none had. */
struct ages {
    struct contents_state_age_array marks;
};

/* The date, as far as the age of the record at `offset` is concerned. */
int64_t ages_date_for(const struct ages *ages, const struct clock *clock, int64_t offset);
/* Call it before appending at `offset`. Returns whether time was skipped since the last call. */
bool ages_note(struct ages *ages, const struct clock *clock, int64_t offset);

/* Forgets the marks that say nothing about these offsets. */
void ages_trim(struct ages *ages, int64_t start_offset, int64_t end_offset);
struct ages ages_copy(struct contents_state_age_array marks);
void ages_free(struct ages *ages);
