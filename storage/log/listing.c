/* Rebuilding the logs' shapes from the journal's entries, with no look at their files. */
#include <stdlib.h>

#include "storage/log/state.h"

static size_t find_number(const struct log *log, int64_t number)
{
    size_t count = log_segment_count(log);

    /* Entries are mostly about the newest segments, or remove the oldest. */
    for (size_t distance = 0; distance < count - distance; distance++) {
        if (segment_at(log, distance)->number == number)
            return distance;
        if (segment_at(log, count - 1 - distance)->number == number)
            return count - 1 - distance;
    }
    return count;
}

static void take_segment(struct log *log, const struct listing *listing)
{
    struct logs *logs = log->logs;
    bool is_new = listing->number >= log->unseen_number;
    size_t index = is_new ? log_segment_count(log) : find_number(log, listing->number);
    bool is_known = index < log_segment_count(log);

    log->unseen_number = MAX(log->unseen_number, listing->number + 1);
    logs->next_number = MAX(logs->next_number, log->unseen_number);
    if (listing->is_removal) {
        if (is_known)
            log_drop_segments(log, index, index + 1);
        return;
    }
    if (!is_known) {
        struct segment *segment = segment_new(logs->directory, log->id, listing->number,
                                              listing->offset, listing->created_ms);
        buffer_append(&log->segments, &segment, sizeof segment);
    }
    segment_at(log, index)->checked = listing->checked;
}

bool logs_take_listing(void *context, const struct journal_entry *entry, struct problem *problem)
{
    struct logs *logs = context;
    struct listing listing;

    if (!listing_decode(entry, &listing))
        return problem_set(problem, "a record of type %d cannot be decoded", entry->type);
    if (listing.type == CATALOG_NEXT_NUMBER) {
        logs->next_number = MAX(logs->next_number, listing.number);
        return true;
    }
    struct log *log = logs_find_or_add(logs, listing.log);
    if (listing.type == CATALOG_SEGMENT) {
        take_segment(log, &listing);
    } else if (listing.type == CATALOG_START) {
        log->start_offset = listing.offset;
        bytes_replace(&log->start_state, listing.state);
    } else {
        log->checkpoint.offset = listing.offset;
        bytes_replace(&log->checkpoint.state, listing.state);
    }
    return true;
}

static int by_base_offset(const void *left, const void *right)
{
    const struct segment *a = *(struct segment *const *)left, *b = *(struct segment *const *)right;

    if (a->base_offset != b->base_offset)
        return a->base_offset < b->base_offset ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void logs_order_segments(struct logs *logs)
{
    struct log *log, *next;

    HASH_ITER (hh, logs->table, log, next) {
        size_t count = log_segment_count(log);
        if (count > 1)
            qsort(log->segments.data, count, sizeof(struct segment *), by_base_offset);
        if (count == 0 && log->start_offset == 0 && bytes_is_null(log->checkpoint.state))
            log_forget(log);
    }
}
