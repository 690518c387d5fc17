/* A fuzzer's input, as a supply of choices. Once it is used up, every choice is zero. */
#pragma once

#include "protocol/support/bytes.h"
#include "protocol/support/memory.h"

/* Each *_fuzz.c defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

uint8_t take_byte(struct bytes *input);
/* From 0 to bound - 1, for a bound of at most 256. */
size_t take_below(struct bytes *input, size_t bound);
/* As many as there are, up to `size`. Never null. */
struct bytes take_bytes(struct bytes *input, size_t size);
/* Preceded by a byte that gives their number. */
struct bytes take_piece(struct bytes *input);
uint64_t take_integer(struct bytes *input);

/* The path of a file in memory that holds these bytes until the next call. */
const char *as_file(struct bytes contents);

/* Ends the run as a find. */
[[noreturn]] void found(const char *format, ...) PRINTF_LIKE(1, 2);
