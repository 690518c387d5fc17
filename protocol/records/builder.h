/* Making batches: from records, or from what compaction keeps of another batch. */
#pragma once

#include "protocol/records/record.h"

struct batch_builder {
    /* Before the first record, set the base offset, attributes and producer fields as wanted. */
    struct batch_header header;
    struct buffer body; /* The records that are not packed yet. */
    struct packer packer;
    struct buffer packed;
};

/* Uncompressed, at offset 0, with no producer and no leader epoch. */
struct batch_builder batch_builder_new(void);
/* The record gets the next offset, whatever its own says. */
void batch_builder_add(struct batch_builder *builder, const struct record *record);
/* Compresses, seals and appends the batch to `out`, and frees what the builder holds. */
void batch_builder_finish(struct batch_builder *builder, struct buffer *out);

/* Appends a valid batch with its records numbered from 0 and packed with `codec`. Returns false,
 * with nothing appended, as soon as it is sure to exceed `most_bytes`. */
[[nodiscard]] bool batch_repack(const struct batch *batch, enum compression codec,
                                size_t most_bytes, struct buffer *out);

/* `record` may be abridged. */
typedef bool record_filter(void *context, const struct record_reader *reader,
                           const struct record *record);

/* Appends the batch with only the records that `keep` accepts, and returns their count, or -1 with
 * nothing appended if the batch is damaged. Offsets, codec and producer fields stay, so that
 * sequences can be rebuilt even from a batch left empty; the caller drops one that it does not
 * need. A `delete_horizon_ms` other than NO_TIMESTAMP is stamped on a batch that has none yet. */
[[nodiscard]] int32_t batch_filter(const struct batch *batch, record_filter *keep, void *context,
                                   int64_t delete_horizon_ms, struct buffer *out);
