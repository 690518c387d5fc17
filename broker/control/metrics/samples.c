#include "broker/control/metrics/samples.h"

constexpr int NO_PARTITION = -1;
constexpr int BLOCK_SAMPLES = 128;
constexpr int LONGEST_INTEGER = 20;

enum suffix {
    NO_SUFFIX,
    SUFFIX_BUCKET,
    SUFFIX_SUM,
    SUFFIX_COUNT
};

struct sample {
    const struct labels *labels;
    double value;
    int32_t partition;
    enum suffix suffix;
};

struct sample_block {
    struct sample_block *next;
    size_t count;
    struct sample items[BLOCK_SAMPLES];
};

static const struct {
    const char *name, *type, *help;
} families[] = {
#define FAMILY(constant, name, type, help) {name, type, help},
#include "broker/control/metrics/families.def"
#undef FAMILY
};

const struct labels *samples_label(struct samples *samples, const struct labels *earlier,
                                   const char *name, struct bytes value)
{
    struct labels *labels = arena_alloc(samples->arena, sizeof *labels);

    *labels = (struct labels){earlier, name, arena_copy(samples->arena, value)};
    return labels;
}

static void add(struct samples *samples, enum family family, struct sample sample)
{
    struct sample_block *last = samples->families[family].last;

    if (last == NULL || last->count == BLOCK_SAMPLES) {
        struct sample_block **link = last != NULL ? &last->next : &samples->families[family].first;
        last = *link = samples->families[family].last = arena_alloc(samples->arena, sizeof *last);
        last->next = NULL;
        last->count = 0;
    }
    last->items[last->count++] = sample;
    samples->count++;
}

void samples_add(struct samples *samples, enum family family, const struct labels *labels,
                 double value)
{
    add(samples, family, (struct sample){labels, value, NO_PARTITION});
}

void samples_add_partition(struct samples *samples, enum family family, const struct labels *labels,
                           int32_t partition, double value)
{
    add(samples, family, (struct sample){labels, value, partition});
}

void samples_add_summary(struct samples *samples, enum family family, const struct labels *labels,
                         double sum, double count)
{
    add(samples, family, (struct sample){labels, sum, NO_PARTITION, SUFFIX_SUM});
    add(samples, family, (struct sample){labels, count, NO_PARTITION, SUFFIX_COUNT});
}

void samples_add_histogram(struct samples *samples, enum family family, const struct labels *labels,
                           const struct latencies *latencies)
{
    double count = 0;

    for (int i = 0; i < LATENCY_BUCKET_COUNT; i++) {
        struct bytes limit =
            i == LATENCY_BUCKET_COUNT - 1
                ? BYTES("+Inf")
                : arena_printf(samples->arena, "%.6f", (double)latency_bucket_limit_us(i) / 1e6);
        count += (double)latencies->buckets[i];
        add(samples, family,
            (struct sample){samples_label(samples, labels, "le", limit), count, NO_PARTITION,
                            SUFFIX_BUCKET});
    }
    samples_add_summary(samples, family, labels, (double)latencies->total_us / 1e6, count);
}

/* Text */

static void write_text(struct buffer *text, const char *string)
{
    buffer_append(text, string, strlen(string));
}

/* Nearly all are whole, and printf() would take most of a scrape's time over them. */
static void write_number(struct buffer *text, double value)
{
    char digits[LONGEST_INTEGER];
    size_t start = sizeof digits;

    if (value < 0 || value >= (double)INT64_MAX || value != (double)(int64_t)value) {
        buffer_printf(text, "%.15g", value);
        return;
    }
    for (int64_t rest = (int64_t)value; rest > 0 || start == sizeof digits; rest /= 10)
        digits[--start] = (char)('0' + rest % 10);
    buffer_append(text, digits + start, sizeof digits - start);
}

/* Stray bytes show as \xNN, and so does a backslash before an x, or two names could be one. */
static void write_label_value(struct buffer *text, struct bytes value)
{
    struct buffer shown = {0};

    for (const char *clash;
         value.size > 0 && (clash = memmem(value.data, value.size, "\\x", 2)) != NULL;) {
        size_t before = (size_t)(clash - value.data);
        buffer_append_printable(&shown, (struct bytes){value.data, before});
        write_text(&shown, "\\x5c");
        value = (struct bytes){clash + 1, value.size - before - 1};
    }
    buffer_append_printable(&shown, value);
    for (size_t i = 0; i < shown.size; i++) {
        if (shown.data[i] == '\\' || shown.data[i] == '"')
            write_text(text, "\\");
        buffer_append(text, &shown.data[i], 1);
    }
    buffer_free(&shown);
}

static void write_labels(struct buffer *text, const struct labels *labels)
{
    if (labels->earlier != NULL)
        write_labels(text, labels->earlier);
    buffer_printf(text, "%c%s=\"", labels->earlier != NULL ? ',' : '{', labels->name);
    write_label_value(text, labels->value);
    write_text(text, "\"");
}

/* Up to the partition, which is the only part that differs within a long run of samples. */
static void write_start(struct buffer *text, enum family family, const struct sample *sample)
{
    write_text(text, families[family].name);
    write_text(text, (const char *[]){"", "_bucket", "_sum", "_count"}[sample->suffix]);
    if (sample->labels != NULL)
        write_labels(text, sample->labels);
}

static void write_end(struct buffer *text, const struct sample *sample)
{
    if (sample->partition != NO_PARTITION) {
        write_text(text, ",partition=\"");
        write_number(text, sample->partition);
        write_text(text, "\"");
    }
    write_text(text, sample->labels != NULL ? "} " : " ");
    write_number(text, sample->value);
    write_text(text, "\n");
}

static void write_family(struct buffer *text, enum family family, const struct sample_block *block)
{
    const char *name = families[family].name;
    const struct sample *previous = NULL;
    struct buffer start = {0};

    buffer_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help, name,
                  families[family].type);
    for (; block != NULL; block = block->next) {
        for (const struct sample *each = block->items; each < block->items + block->count;
             previous = each++) {
            if (previous == NULL || each->labels != previous->labels ||
                each->suffix != previous->suffix) {
                start.size = 0;
                write_start(&start, family, each);
            }
            buffer_append(text, start.data, start.size);
            write_end(text, each);
        }
    }
    buffer_free(&start);
}

void samples_write(struct buffer *text, const struct samples *samples)
{
    for (int family = 0; family < FAMILY_COUNT; family++)
        write_family(text, family, samples->families[family].first);
}
