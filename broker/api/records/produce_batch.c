#include "broker/api/records/produce_batch.h"

#include <errno.h>

#include "broker/base/findings.h"
#include "broker/cluster/contents.h"
#include "broker/txn/admission.h"
#include "protocol/records/validate.h"

constexpr int FIRST_VERSION_WITH_STORAGE_ERROR = 4;

struct attempt {
    struct call *call;
    const struct produce_request *request;
    struct partition *partition;
    struct arena *arena; /* Ends with the attempt, as a small batch can expand a lot. */
    struct batch batch;
    struct batch_refusal refusal;
};

static bool refuse(struct attempt *attempt, enum kafka_error error, struct bytes message)
{
    attempt->refusal = (struct batch_refusal){.error = error, .message = message};
    return false;
}

static bool check_transaction(struct attempt *attempt)
{
    const struct batch_header *header = &attempt->batch.header;
    struct call *call = attempt->call;
    if (!batch_has(header, BATCH_TRANSACTIONAL) || header->producer_id < 0)
        return true;
    struct bytes message = NULL_BYTES;
    enum kafka_error error =
        txns_admit_batch(call->broker->txns, attempt->request->transactional_id, attempt->partition,
                         header, call->exchange.version, &message);
    call->journal_position = store_position(call->broker->env.store);
    return error == KAFKA_NONE || refuse(attempt, error, message);
}

static bool check_destination(struct attempt *attempt)
{
    struct partition *partition = attempt->partition;
    int16_t acks = attempt->request->acks;
    if (acks < -1 || acks > 1)
        return refuse(attempt, KAFKA_INVALID_REQUIRED_ACKS, NULL_BYTES);
    if (partition->topic->is_internal)
        return refuse(attempt, KAFKA_INVALID_TOPIC_EXCEPTION, NULL_BYTES);
    if (partition->leader != attempt->call->endpoint->node_id)
        return refuse(attempt, KAFKA_NOT_LEADER_OR_FOLLOWER, NULL_BYTES);
    partition_open(partition);
    if (!check_transaction(attempt))
        return false;
    if (acks == -1 && partition_is_under_min_in_sync(partition))
        return refuse(attempt, KAFKA_NOT_ENOUGH_REPLICAS, NULL_BYTES);
    return true;
}

static bool check_records(struct attempt *attempt, size_t *expansion)
{
    static const enum compression codecs[] = {
        [TOPIC_COMPRESSION_UNCOMPRESSED] = COMPRESSION_NONE,
        [TOPIC_COMPRESSION_ZSTD] = COMPRESSION_ZSTD,
        [TOPIC_COMPRESSION_LZ4] = COMPRESSION_LZ4,
        [TOPIC_COMPRESSION_SNAPPY] = COMPRESSION_SNAPPY,
        [TOPIC_COMPRESSION_GZIP] = COMPRESSION_GZIP,
        [TOPIC_COMPRESSION_PRODUCER] = COMPRESSION_NONE,
    };
    const struct env *env = &attempt->call->broker->env;
    const struct topic *topic = attempt->partition->topic;
    const struct topic_config *config = &topic->config;
    struct batch_rules rules = {
        .topic = topic->name,
        .partition = attempt->partition->index,
        .max_message_bytes = config->max_message_bytes,
        .max_unpacked_bytes = env->settings->max_decompressed_batch_bytes,
        .max_unpacked_record_bytes = config->max_decompressed_message_bytes,
        .compacted = (config->cleanup_policy & CLEANUP_COMPACT) != 0,
        .log_append_time = config->message_timestamp_type == TOPIC_LOG_APPEND_TIME,
        .now_ms = env->clock->wall_ms,
        .timestamp_before_max_ms = config->message_timestamp_before_max_ms,
        .timestamp_after_max_ms = config->message_timestamp_after_max_ms,
        .recompress = config->compression_type != TOPIC_COMPRESSION_PRODUCER,
        .codec = codecs[config->compression_type],
    };
    if (!batch_validate(&attempt->batch, &rules, expansion, attempt->arena, &attempt->refusal))
        return false;
    return (int64_t)batch_size(&attempt->batch.header) <=
               partition_segment_bytes(attempt->partition) ||
           refuse(attempt, KAFKA_RECORD_LIST_TOO_LARGE, NULL_BYTES);
}

/* A full memory is not worth retrying, and clients show the text only of errors that they give up
 * on. */
static bool refuse_for_storage(struct attempt *attempt, int error)
{
    if (error == -ENOMEM)
        return refuse(attempt, KAFKA_POLICY_VIOLATION,
                      BYTES("muster holds as many records as log.memory.limit.bytes allows. Raise "
                            "it, delete records or topics, or use --data-dir."));
    bool is_understood = attempt->call->exchange.version >= FIRST_VERSION_WITH_STORAGE_ERROR;
    return refuse(attempt, is_understood ? KAFKA_KAFKA_STORAGE_ERROR : KAFKA_NOT_LEADER_OR_FOLLOWER,
                  arena_printf(attempt->arena, "Cannot write the records: %s.", strerror(-error)));
}

/* A batch that is stored already takes its original's place in the log, and its time. */
static bool append(struct attempt *attempt, struct produce_response_partition *result)
{
    struct batch_header *header = &attempt->batch.header;
    struct producer_verdict verdict = producers_check(attempt->partition->producers, header);
    if (verdict.error != KAFKA_NONE)
        return refuse(attempt, verdict.error, bytes_of(verdict.message));
    if (verdict.duplicate != NULL) {
        header->base_offset = verdict.duplicate->base_offset;
        result->log_append_time_ms = verdict.duplicate->max_timestamp;
        return true;
    }
    int error = partition_append(attempt->partition, &attempt->batch);
    if (error != 0)
        return refuse_for_storage(attempt, error);
    if (batch_has(header, BATCH_LOG_APPEND_TIME))
        result->log_append_time_ms = header->max_timestamp;
    return true;
}

static void report_risk(const struct attempt *attempt)
{
    const struct topic *topic = attempt->partition->topic;
    struct findings *findings = attempt->call->broker->env.findings;
    struct bytes client = attempt->call->exchange.client_id;
    int32_t replicas = attempt->partition->replicas.count;
    if (attempt->request->acks == 1)
        findings_report(findings, FINDING_ACKS_ONE, topic->name, client,
                        "It produced with acks=1 to a topic with %d replicas.", replicas);
    else if (attempt->request->acks == -1 && topic->config.min_insync_replicas == 1)
        findings_report(findings, FINDING_MIN_IN_SYNC_ONE, topic->name, client,
                        "It produced with acks=all to a topic with %d replicas and "
                        "min.insync.replicas=1.",
                        replicas);
}

/* Kafka leaves the log's start out of these refusals. */
static bool hides_log_start(enum kafka_error error)
{
    return error == KAFKA_NOT_LEADER_OR_FOLLOWER || error == KAFKA_MESSAGE_TOO_LARGE ||
           error == KAFKA_RECORD_LIST_TOO_LARGE || error == KAFKA_CORRUPT_MESSAGE ||
           error == KAFKA_KAFKA_STORAGE_ERROR;
}

static void describe_refusal(const struct attempt *attempt,
                             struct produce_response_partition *result)
{
    const struct batch_refusal *refusal = &attempt->refusal;
    struct arena *arena = attempt->call->exchange.arena;
    result->error_code = refusal->error;
    result->error_message = arena_copy(arena, refusal->message);
    if (hides_log_start(refusal->error))
        result->log_start_offset = -1;
    for (size_t i = 0; i < refusal->record_error_count && call_has_room(attempt->call); i++)
        *produce_response_record_error_add(arena, &result->record_errors) =
            (struct produce_response_record_error){
                .batch_index = refusal->record_errors[i].batch_index,
                .batch_index_error_message = arena_copy(arena, refusal->record_errors[i].message)};
}

int64_t produce_batch(struct call *call, const struct produce_request *request,
                      struct partition *partition, struct bytes records, size_t *expansion,
                      struct produce_response_partition *result)
{
    struct arena scratch = {0};
    struct attempt attempt = {call, request, partition, &scratch};
    bool is_admitted = batch_admit(records, call->exchange.version, attempt.arena, &attempt.batch,
                                   &attempt.refusal) &&
                       check_destination(&attempt);
    if (is_admitted || attempt.refusal.error == KAFKA_NOT_ENOUGH_REPLICAS)
        result->log_start_offset = partition->log_start_offset;
    bool is_stored = is_admitted && check_records(&attempt, expansion) && append(&attempt, result);
    if (!is_stored)
        describe_refusal(&attempt, result);
    arena_free(&scratch);
    if (!is_stored)
        return -1;
    if (partition->replicas.count > 1)
        report_risk(&attempt);
    result->base_offset = attempt.batch.header.base_offset;
    return batch_last_offset(&attempt.batch.header) + 1;
}
