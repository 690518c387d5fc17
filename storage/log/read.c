/* Everything that looks at a log without changing it. */
#include "storage/log/state.h"

int64_t log_start_offset(const struct log *log)
{
    return log->start_offset;
}

int64_t log_end_offset(const struct log *log)
{
    return log->end_offset;
}

int64_t log_durable_offset(const struct log *log)
{
    return log->durable_offset;
}

int64_t log_size_bytes(const struct log *log)
{
    return log->size_bytes;
}

struct log_checkpoint log_last_checkpoint(const struct log *log)
{
    return log->checkpoint;
}

struct bytes log_start_state(const struct log *log)
{
    return log->start_state;
}

size_t log_segment_count(const struct log *log)
{
    return log->segments.size / sizeof(struct segment *);
}

struct log_segment_info log_segment(const struct log *log, size_t index)
{
    const struct segment *segment = segment_at(log, index);

    return (struct log_segment_info){
        .base_offset = segment->base_offset,
        .end_offset = segment->now.end_offset,
        .size_bytes = segment->now.size,
        .first_timestamp = segment->now.first_timestamp,
        .max_timestamp = segment->now.max_timestamp,
        .created_ms = segment->created_ms,
        .appended_ms = segment->now.appended_ms,
        .sealed = segment->is_sealed,
    };
}

int64_t log_max_timestamp(const struct log *log)
{
    int64_t timestamp = NO_TIMESTAMP;

    for (size_t i = 0; i < log_segment_count(log); i++)
        timestamp = MAX(timestamp, segment_at(log, i)->now.max_timestamp);
    return timestamp;
}

size_t log_find_segment(const struct log *log, int64_t offset)
{
    size_t low = 0, high = log_segment_count(log);

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (segment_at(log, middle)->now.end_offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_landmark(const struct log *log, const struct segment *segment, int64_t offset,
                          struct place *place)
{
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        if (log->landmarks[i].segment == segment && log->landmarks[i].place.offset == offset) {
            *place = log->landmarks[i].place;
            return true;
        }
    }
    return false;
}

void log_add_landmark(struct log *log, const struct segment *segment, struct place place)
{
    if (!find_landmark(log, segment, place.offset, &place))
        log->landmarks[log->landmarks_made++ % LANDMARK_COUNT] = (struct landmark){segment, place};
}

/* As segment_seek() by offset and position, but with no read where the answer is known. */
static int seek_quickly(struct log *log, struct segment *segment, struct seek seek,
                        struct place *place)
{
    struct place known = {segment->now.end_offset, segment->now.size};

    if (seek.offset <= segment->base_offset)
        return 0;
    if ((seek.offset >= known.offset || find_landmark(log, segment, seek.offset, &known)) &&
        known.position <= seek.position) {
        *place = known;
        return 0;
    }
    return segment_seek(&log->logs->cache, segment, seek, place);
}

/* Leaves *index at the count of segments if no batch reaches the offset. */
static int find_batch(struct log *log, int64_t offset, size_t *index, struct place *place)
{
    for (*index = log_find_segment(log, offset); *index < log_segment_count(log); ++*index) {
        struct segment *segment = segment_at(log, *index);
        *place = (struct place){segment->base_offset, 0};
        int error = seek_quickly(log, segment, seek_offset(offset), place);
        if (error != 0 || place->position < segment->now.size)
            return error;
    }
    return 0;
}

static int find_stop(struct log *log, struct segment *segment, const struct log_read *read,
                     struct place start, struct place *stop)
{
    struct seek seek = seek_offset(read->end_offset);
    struct batch_header header;

    seek.position = start.position + (int64_t)MIN(read->max_bytes, INT32_MAX);
    *stop = start;
    int error = read->max_bytes >= BATCH_HEADER_SIZE ? seek_quickly(log, segment, seek, stop) : 0;
    if (error != 0 || stop->position > start.position || !read->at_least_one)
        return error;

    struct window window = log_file_window(&log->logs->cache, &segment->data, segment->now.size, 0);
    if (segment_read_header(&window, start.position, &header) &&
        batch_last_offset(&header) < read->end_offset)
        *stop = (struct place){batch_last_offset(&header) + 1,
                               start.position + (int64_t)batch_size(&header)};
    window_free(&window);
    return window.error;
}

int log_read(struct log *log, struct log_read *read)
{
    int64_t end_offset = MIN(read->end_offset, log->end_offset);
    struct place start, stop;
    size_t index;

    read->extent = NULL;
    read->next_offset = read->offset;
    read->more = false;
    if (read->offset >= end_offset)
        return 0;
    int error = find_batch(log, read->offset, &index, &start);
    if (error != 0 || index == log_segment_count(log))
        return error;

    struct segment *segment = segment_at(log, index);
    error = find_stop(log, segment, read, start, &stop);
    if (error == 0 && stop.position > start.position)
        error = log_file_extent(&log->logs->cache, &segment->data, start.position,
                                (size_t)(stop.position - start.position), &read->extent);
    if (error != 0)
        return error;
    read->more = stop.offset < end_offset;
    if (read->extent != NULL) {
        read->next_offset = stop.offset;
        log_add_landmark(log, segment, stop);
    }
    return 0;
}

/* Most scans stop at their first batch, so they do not read far ahead. */
static int scan_segment(struct log *log, struct segment *segment, struct place place,
                        batch_visitor *visit, void *context)
{
    struct window window = log_file_window(&log->logs->cache, &segment->data, segment->now.size,
                                           SEQUENTIAL_READ_AHEAD / 4);

    return segment_scan(window, place.position, visit, context);
}

int log_scan(struct log *log, int64_t offset, batch_visitor *visit, void *context)
{
    struct place place;
    size_t index;
    int result = find_batch(log, offset, &index, &place);

    for (; result == 0 && index < log_segment_count(log); index++) {
        result = scan_segment(log, segment_at(log, index), place, visit, context);
        place.position = 0;
    }
    return MIN(result, 0);
}

struct time_filter {
    int64_t timestamp;
    batch_visitor *visit;
    void *context;
};

static bool visit_if_late(void *context, const struct batch *batch)
{
    const struct time_filter *filter = context;

    return batch->header.max_timestamp < filter->timestamp || filter->visit(filter->context, batch);
}

int log_scan_from_time(struct log *log, int64_t timestamp, batch_visitor *visit, void *context)
{
    struct time_filter filter = {timestamp, visit, context};
    /* A seek takes the greatest timestamp for none. */
    struct seek seek = {INT64_MAX, INT64_MAX, MIN(timestamp, INT64_MAX - 1)};
    struct place place;
    size_t index;
    int result = find_batch(log, log->start_offset, &index, &place);

    for (; result == 0 && index < log_segment_count(log); index++, place.position = 0) {
        struct segment *segment = segment_at(log, index);
        if (segment->now.max_timestamp < timestamp)
            continue;
        result = segment_seek(&log->logs->cache, segment, seek, &place);
        if (result == 0)
            result = scan_segment(log, segment, place, visit_if_late, &filter);
    }
    return MIN(result, 0);
}
