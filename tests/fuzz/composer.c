#include "tests/fuzz/composer.h"

#include "broker/group/consumer_protocol.h"
#include "protocol/codec/encode.h"
#include "protocol/records/builder.h"
#include "tests/fuzz/input.h"

static const char *const words[] = {"a",
                                    "b",
                                    "",
                                    "1",
                                    "0",
                                    "-1",
                                    "100",
                                    "true",
                                    "consumer",
                                    "range",
                                    "uniform",
                                    "a|b",
                                    ".*",
                                    "__consumer_offsets",
                                    "__transaction_state",
                                    "cleanup.policy",
                                    "compact",
                                    "compact,delete",
                                    "retention.ms",
                                    "retention.bytes",
                                    "segment.ms",
                                    "delete.retention.ms",
                                    "compression.type",
                                    "min.cleanable.dirty.ratio",
                                    "lz4",
                                    "min.insync.replicas",
                                    "message.timestamp.type",
                                    "LogAppendTime",
                                    "unclean.leader.election.enable",
                                    "consumer.session.timeout.ms",
                                    "Stable",
                                    "Ongoing"};

static const int64_t numbers[] = {0,
                                  1,
                                  2,
                                  3,
                                  4,
                                  8,
                                  32,
                                  -1,
                                  -2,
                                  -3,
                                  1000,
                                  60000,
                                  INT16_MAX,
                                  INT16_MAX - 1,
                                  INT32_MAX,
                                  INT32_MIN,
                                  INT64_MAX,
                                  INT64_MIN,
                                  COMPOSED_NOW_MS};

static bool mentions(const struct field *field, const char *part)
{
    return strstr(field->name, part) != NULL;
}

static int64_t *remembered_number(struct memories *memories, const struct field *field)
{
    if (mentions(field, "generation") || mentions(field, "member_epoch"))
        return &memories->generation;
    if (mentions(field, "producer_id"))
        return &memories->producer_id;
    if (mentions(field, "producer_epoch"))
        return &memories->producer_epoch;
    return mentions(field, "session_id") ? &memories->session_id : NULL;
}

static void learn_value(struct memories *memories, const struct field *field, int version,
                        const void *value)
{
    int64_t *number = remembered_number(memories, field);
    if (field->type == FIELD_STRUCT) {
        memories_learn(memories, field->schema, version, value);
    } else if (field->type == FIELD_UUID && !uuid_is_zero(*(const struct uuid *)value)) {
        memories->topic_id = *(const struct uuid *)value;
    } else if (field->type == FIELD_STRING && mentions(field, "member_id")) {
        if (((const struct bytes *)value)->size > 0)
            memories->member_id = *(const struct bytes *)value;
    } else if (number != NULL && field->type >= FIELD_INT16 && field->type <= FIELD_INT64) {
        size_t size = field_element_size(field);
        if (((const int8_t *)value)[size - 1] < 0)
            return;
        *number = 0;
        memcpy(number, value, size);
        if (number == &memories->producer_epoch)
            memories->sequence = 0;
    }
}

void memories_learn(struct memories *memories, const struct schema *schema, int version,
                    const void *reply)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        const void *place = (const char *)reply + field->offset;
        const struct any_array *array = place;
        if (!versions_include(field->versions, version) || field_is_pointer(field))
            continue;
        if (!field->is_array)
            learn_value(memories, field, version, place);
        else if (array->count > 0 && !mentions(field, "members"))
            learn_value(memories, field, version, array->items);
    }
}

static int64_t choose_number(struct composer *composer, int64_t usual)
{
    size_t choice = take_below(composer->input, COUNT_OF(numbers) + 4);
    if (choice < 3)
        return (int64_t)((uint64_t)usual + (choice == 2 ? -1 : choice));
    return choice == 3 ? (int64_t)take_integer(composer->input) : numbers[choice - 4];
}

static struct bytes choose_text(struct composer *composer, struct bytes usual)
{
    size_t choice = take_below(composer->input, COUNT_OF(words) + 4);
    if (choice < 4) {
        const struct bytes special[] = {usual, NULL_BYTES, composer->memories->member_id};
        return choice < 3 ? special[choice] : take_piece(composer->input);
    }
    return bytes_of(words[choice - 4]);
}

static struct bytes usual_text(const struct composer *composer, const struct field *field)
{
    if (mentions(field, "member_id"))
        return composer->memories->member_id;
    if (mentions(field, "protocol_type"))
        return BYTES("consumer");
    bool is_optional = versions_include(field->nullable, composer->version) &&
                       field->role == ROLE_NONE && !mentions(field, "transactional_id") &&
                       !mentions(field, "protocol_name");
    return is_optional ? NULL_BYTES : BYTES("a");
}

/* `initial` is the field's declared default. */
static int64_t usual_number(const struct composer *composer, const struct schema *schema,
                            const struct field *field, int64_t initial)
{
    const int64_t *remembered = remembered_number(composer->memories, field);
    if (remembered != NULL && (*remembered > 0 || initial == 0 || mentions(field, "epoch")))
        return strstr(schema->name, "init_producer") != NULL ? initial : *remembered;
    if (mentions(field, "timeout_ms") || mentions(field, "max_bytes"))
        return 60000;
    if (mentions(field, "acks") || mentions(field, "num_partitions") || mentions(field, "replica"))
        return -1;
    return initial;
}

static struct bytes keep(struct composer *composer, struct buffer *buffer)
{
    struct bytes kept = arena_copy(composer->arena, buffer_bytes(buffer));
    buffer_free(buffer);
    return kept;
}

static struct bytes compose_batch(struct composer *composer)
{
    struct memories *memories = composer->memories;
    struct batch_builder builder = batch_builder_new();
    struct batch_header *header = &builder.header;
    header->attributes = (int16_t)take_below(composer->input, COMPRESSION_COUNT);
    size_t kind = take_below(composer->input, 3);
    if (kind < 2 && memories->producer_id > 0) {
        header->attributes |= kind == 0 ? BATCH_TRANSACTIONAL : 0;
        header->producer_id = choose_number(composer, memories->producer_id);
        header->producer_epoch = (int16_t)choose_number(composer, memories->producer_epoch);
        header->base_sequence = (int32_t)choose_number(composer, memories->sequence);
    }
    for (size_t left = 1 + take_below(composer->input, 3); left > 0; left--) {
        struct record record = {.timestamp = choose_number(composer, COMPOSED_NOW_MS)};
        record.key = choose_text(composer, BYTES("key"));
        record.value = choose_text(composer, BYTES("value"));
        batch_builder_add(&builder, &record);
        memories->sequence++;
    }
    struct buffer batch = {0};
    batch_builder_finish(&builder, &batch);
    return keep(composer, &batch);
}

static struct bytes compose_bytes(struct composer *composer, const struct field *field)
{
    size_t choice = take_below(composer->input, LATEST_CONSUMER_PROTOCOL + 2);
    if (choice > LATEST_CONSUMER_PROTOCOL)
        return take_piece(composer->input);
    if (!mentions(field, "metadata") && !mentions(field, "assignment"))
        return BYTES("");

    const struct schema *schema = mentions(field, "metadata")
                                      ? &consumer_protocol_subscription_schema
                                      : &consumer_protocol_assignment_schema;
    struct composer inner = *composer;
    inner.version = (int)choice;
    struct buffer encoded = {0};
    store_be16(buffer_extend(&encoded, 2), (int16_t)choice);
    message_encode(schema, inner.version, compose(&inner, schema), &encoded, NULL);
    return keep(composer, &encoded);
}

static void compose_value(struct composer *composer, const struct schema *schema,
                          const struct field *field, void *place)
{
    size_t size = field_element_size(field);
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)place = take_below(composer->input, 2);
        break;
    case FIELD_UUID:
        *(struct uuid *)place = composer->memories->topic_id;
        if (take_below(composer->input, 4) == 3)
            memset(place, take_byte(composer->input), size);
        break;
    case FIELD_STRING:
        *(struct bytes *)place = choose_text(composer, usual_text(composer, field));
        break;
    case FIELD_BYTES:
        *(struct bytes *)place = compose_bytes(composer, field);
        break;
    case FIELD_RECORDS:
        ((struct records *)place)->bytes = compose_batch(composer);
        break;
    case FIELD_STRUCT:
        if (field_is_pointer(field))
            *(void **)place =
                take_below(composer->input, 2) ? compose(composer, field->schema) : NULL;
        else
            memcpy(place, compose(composer, field->schema), size);
        break;
    default: {
        int64_t number = ((int8_t *)place)[size - 1] < 0 ? -1 : 0;
        memcpy(&number, place, size);
        number = choose_number(composer, usual_number(composer, schema, field, number));
        memcpy(place, &number, size);
    }
    }
}

static void compose_array(struct composer *composer, const struct schema *schema,
                          const struct field *field, struct any_array *array)
{
    static const int32_t counts[] = {1, 0, 2, NULL_ARRAY, 3};
    size_t choice = take_below(composer->input, COUNT_OF(counts));
    bool is_usually_empty = mentions(field, "topic_partitions") || mentions(field, "forgotten");
    size_t size = field_element_size(field);
    array->count = counts[choice < 2 ? choice ^ is_usually_empty : choice];
    array->items = arena_calloc(composer->arena, 3, size);
    for (int32_t i = 0; i < array->count; i++)
        compose_value(composer, schema, field, (char *)array->items + i * size);
}

void *compose(struct composer *composer, const struct schema *schema)
{
    char *message = schema_new(schema, composer->arena);
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if (!versions_include(field->versions, composer->version))
            continue;
        void *place = message + field->offset;
        if (field->is_array)
            compose_array(composer, schema, field, place);
        else
            compose_value(composer, schema, field, place);
    }
    return message;
}
