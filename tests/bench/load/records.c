/* Work for the data path: bulk produce and fetch, their latency, and transactions. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "protocol/records/builder.h"
#include "tests/bench/load/load.h"

enum {
    /* As a producer under load fills them: up to a megabyte a request, in 16 KB batches or more. */
    REQUEST_SIZE = 1000 * 1000,
    SMALLEST_BATCH_SIZE = 16 * 1024,
    REQUESTS_IN_FLIGHT = 5,
    PARTITION_FETCH_SIZE = 1024 * 1024,
    FETCH_SIZE = 50 * 1024 * 1024,
    MOST_WARMED_SIZE = 512 * 1024 * 1024,
    USUAL_FETCH_WAIT_MS = 500,
    TIMEOUT_MS = 60000,
    SMALL_RECORD_SIZE = 100,
    FIRST_TRANSACTIONS_V2_END_TXN = 5,
};

static struct bytes make_batch(struct arena *arena, struct batch_builder builder,
                               size_t record_size, size_t count)
{
    char *value = arena_alloc(arena, record_size);
    struct record record = {.timestamp = time(NULL) * 1000, .value = {value, record_size}};
    struct buffer out = {0};

    for (size_t i = 0; i < record_size; i++)
        value[i] = (char)(i * 131 >> 3);
    while (count-- > 0)
        batch_builder_add(&builder, &record);
    batch_builder_finish(&builder, &out);
    struct bytes batch = arena_copy(arena, buffer_bytes(&out));
    buffer_free(&out);
    return batch;
}

static struct produce_request produce_request(struct arena *arena, struct bench_topic topic,
                                              int32_t first, int32_t count, struct bytes batch)
{
    struct produce_request request = {.acks = -1, .timeout_ms = TIMEOUT_MS};
    struct produce_request_topic *data = produce_request_topic_add(arena, &request.topic_data);

    data->name = topic.name;
    data->topic_id = topic.id;
    for (int32_t index = first; index < MIN(first + count, topic.partition_count); index++)
        *produce_request_partition_add(arena, &data->partition_data) =
            (struct produce_request_partition){index, {batch}};
    return request;
}

/* Asks for every partition, from the offsets that `special` stands for in ListOffsets. */
static struct fetch_request fetch_request(struct load *load, struct bench_topic topic,
                                          int64_t special)
{
    const struct list_offsets_response *found = topic_list_offsets(load, topic, special);
    struct fetch_request request = fetch_request_defaults;
    struct fetch_request_topic *wanted = fetch_request_topic_add(&load->lasting, &request.topics);

    request.max_wait_ms = USUAL_FETCH_WAIT_MS;
    request.min_bytes = 1;
    request.max_bytes = FETCH_SIZE;
    wanted->topic = topic.name;
    wanted->topic_id = topic.id;
    for (int32_t index = 0; index < topic.partition_count; index++) {
        struct fetch_request_partition *each =
            fetch_request_partition_add(&load->lasting, &wanted->partitions);
        each->partition = index;
        each->partition_max_bytes = PARTITION_FETCH_SIZE;
    }
    FOR_EACH (each, found->topics.items->partitions)
        wanted->partitions.items[each->partition_index].fetch_offset = each->offset;
    return request;
}

/* Moves the request past what came. Returns the size of the whole batches. */
static int64_t follow(struct fetch_request *request, const struct fetch_response *response,
                      bool *is_at_end)
{
    int64_t size = 0;
    struct batch batch;

    expect_success(&fetch_api, response);
    *is_at_end = true;
    FOR_EACH (topic, response->responses) {
        FOR_EACH (each, topic->partitions) {
            int64_t *offset =
                &request->topics.items->partitions.items[each->partition_index].fetch_offset;
            for (struct bytes stream = each->records.bytes; batch_next(&stream, &batch);) {
                *offset = batch_last_offset(&batch.header) + 1;
                size += (int64_t)batch_size(&batch.header);
            }
            *is_at_end &= *offset >= each->high_watermark;
        }
    }
    return size;
}

static void print_bulk(const char *name, struct span span, int64_t bytes)
{
    printf("\"%s_cpu_s_per_gb\":%g,\"%s_mb_per_s\":%g", name, (double)span.cpu_ns / (double)bytes,
           name, (double)bytes * 1e3 / (double)span.wall_ns);
}

static void produce_bulk(struct load *load, struct bench_topic topic, int64_t volume)
{
    size_t record_size = (size_t)argument(load, "record_size", 1000);
    size_t batch_room = MAX(REQUEST_SIZE / 2 / (size_t)topic.partition_count, SMALLEST_BATCH_SIZE);
    struct bytes batch = make_batch(&load->lasting, batch_builder_new(), record_size,
                                    MAX(batch_room / record_size, 1));
    int32_t per_request = (int32_t)(REQUEST_SIZE / batch.size);
    struct bytes_array frames = {0};

    for (int32_t first = 0; first < topic.partition_count; first += per_request) {
        struct produce_request request =
            produce_request(&load->lasting, topic, first, per_request, batch);
        bytes_array_add(&load->lasting, &frames, load_encode(load, &produce_api, &request));
    }
    struct span span = span_begin(load);
    int64_t sent = 0;
    int64_t end_ns = span.wall_ns + argument(load, "ms", 2000) * 1000000;
    for (; sent < volume && now_ns() < end_ns;
         sent += (int64_t)batch.size * topic.partition_count) {
        FOR_EACH (frame, frames) {
            if (load->main->in_flight == REQUESTS_IN_FLIGHT)
                expect_success(&produce_api, link_await(load->main));
            link_send_frame(load->main, &produce_api, *frame);
        }
    }
    while (load->main->in_flight > 0)
        expect_success(&produce_api, link_await(load->main));
    print_bulk("produce", span_end(load, span), sent);
}

/* Starts over at the end of the log, since a broker may keep less than was sent. */
static void fetch_bulk(struct load *load, struct bench_topic topic, int64_t volume)
{
    struct fetch_request request;
    struct span span = span_begin(load);
    bool is_at_end = true;
    int64_t received = 0;

    while (received < volume) {
        if (is_at_end)
            request = fetch_request(load, topic, EARLIEST_OFFSET);
        received += follow(&request, link_call(load->main, &fetch_api, &request), &is_at_end);
    }
    print_bulk("fetch", span_end(load, span), received);
}

/* A virtual machine gives memory that stays free back to its host, and whoever touches it next pays
 * many times the usual cost. Using and freeing some first spares every server that. */
static void warm_free_memory(size_t size)
{
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (block == MAP_FAILED)
        fail("cannot map %zu bytes", size);
    madvise(block, size, MADV_HUGEPAGE);
    memset(block, 1, size);
    munmap(block, size);
}

void work_records(struct load *load)
{
    struct bench_topic topic = topic_create(load, (int32_t)argument(load, "partitions", 1));
    int64_t volume = argument(load, "mb", 256) * 1000000;

    warm_free_memory((size_t)MIN(volume * 3 / 2, MOST_WARMED_SIZE));
    putchar('{');
    produce_bulk(load, topic, volume);
    putchar(',');
    fetch_bulk(load, topic, volume);
    puts("}");
    topic_remove(load, topic);
}

/* From sending a record until a consumer that was already waiting has it. */
void work_latency(struct load *load)
{
    enum {
        PARKING_US = 300
    };
    struct bench_topic topic = topic_create(load, 1);
    struct bytes batch = make_batch(&load->lasting, batch_builder_new(), SMALL_RECORD_SIZE, 1);
    struct produce_request produce = produce_request(&load->lasting, topic, 0, 1, batch);
    struct fetch_request fetch = fetch_request(load, topic, LATEST_OFFSET);
    struct link *consumer = link_open(load, NULL);
    int64_t end_ns = now_ns() + argument(load, "ms", 1000) * 1000000;
    struct buffer samples = {0};
    bool is_at_end;

    while (now_ns() < end_ns) {
        link_send(consumer, &fetch_api, &fetch);
        link_flush(consumer);
        usleep(PARKING_US);
        int64_t sent_ns = now_ns();
        link_send(load->main, &produce_api, &produce);
        link_flush(load->main);
        while (follow(&fetch, link_await(consumer), &is_at_end) == 0)
            link_send(consumer, &fetch_api, &fetch);
        buffer_append(&samples, &(int64_t){now_ns() - sent_ns}, sizeof(int64_t));
        expect_success(&produce_api, link_await(load->main));
    }
    printf("{\"p99_ms\":%g}\n", percentile_ms(&samples, 0.99));
    buffer_free(&samples);
    topic_remove(load, topic);
}

/* Transactions of one record each, in version 2 of the protocol. */

struct transactions {
    struct bench_topic topic;
    int64_t end_ns;
    int running;
    struct buffer commit_samples;
};

struct transactor {
    struct transactions *all;
    struct end_txn_request commit; /* Holds its id and epoch. */
    int64_t commit_sent_ns;
};

static void begin_transaction(struct link *link)
{
    const struct transactor *transactor = link->owner;
    struct arena *arena = &link->load->scratch;
    struct batch_builder builder = batch_builder_new();

    builder.header.attributes = BATCH_TRANSACTIONAL;
    builder.header.producer_id = transactor->commit.producer_id;
    builder.header.producer_epoch = transactor->commit.producer_epoch;
    builder.header.base_sequence = 0;
    struct produce_request request = produce_request(
        arena, transactor->all->topic, 0, 1, make_batch(arena, builder, SMALL_RECORD_SIZE, 1));
    request.transactional_id = transactor->commit.transactional_id;
    link_send(link, &produce_api, &request);
}

static void continue_transaction(struct link *link, void *response)
{
    struct transactor *transactor = link->owner;
    struct transactions *all = transactor->all;
    const struct end_txn_response *ended = response;
    enum kafka_error error = message_first_error(link->api->response, response);

    /* Kafka's ways of saying that the last transaction's markers are still being written. */
    if (link->api == &produce_api &&
        (error == KAFKA_CONCURRENT_TRANSACTIONS || error == KAFKA_NOT_ENOUGH_REPLICAS)) {
        begin_transaction(link);
        return;
    }
    expect_success(link->api, response);
    if (link->api == &produce_api) {
        transactor->commit_sent_ns = now_ns();
        link_send(link, &end_txn_api, &transactor->commit);
        return;
    }
    buffer_append(&all->commit_samples, &(int64_t){now_ns() - transactor->commit_sent_ns},
                  sizeof(int64_t));
    transactor->commit.producer_id = ended->producer_id;
    transactor->commit.producer_epoch = ended->producer_epoch;
    if (now_ns() < all->end_ns)
        begin_transaction(link);
    else
        all->running--;
}

static struct link *add_transactor(struct load *load, struct transactions *all)
{
    struct transactor *transactor = arena_calloc(&load->lasting, 1, sizeof *transactor);
    struct bytes id = unique_name(load, all->running++);

    await_coordinator(load, id, 1);
    const struct init_producer_id_response *given =
        link_call_until_success(load->main, &init_producer_id_api,
                                &(struct init_producer_id_request){id, TIMEOUT_MS, -1, -1});
    *transactor = (struct transactor){all, {id, given->producer_id, given->producer_epoch, true}};
    return link_open(load, transactor);
}

void work_transactions(struct load *load)
{
    if (load->versions[end_txn_api.key] < FIRST_TRANSACTIONS_V2_END_TXN)
        fail("version 2 of the transaction protocol is not served");

    struct transactions all = {.topic = topic_create(load, 1)};
    int count = (int)argument(load, "producers", 16);
    struct link **links = arena_calloc(&load->lasting, (size_t)count, sizeof *links);
    for (int i = 0; i < count; i++)
        links[i] = add_transactor(load, &all);

    struct span span = span_begin(load);
    all.end_ns = span.wall_ns + argument(load, "ms", 1000) * 1000000;
    for (int i = 0; i < count; i++) {
        begin_transaction(links[i]);
        link_flush(links[i]);
    }
    while (all.running > 0)
        load_pump(load, continue_transaction);
    size_t commits = all.commit_samples.size / sizeof(int64_t);
    printf("{\"per_s\":%g,\"commit_ms\":%g}\n",
           (double)commits * 1e9 / (double)span_end(load, span).wall_ns,
           percentile_ms(&all.commit_samples, 0.5));
    buffer_free(&all.commit_samples);
    topic_remove(load, all.topic);
}
