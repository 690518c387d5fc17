#include "broker/check/envelope.h"

#include "protocol/errors.h"
#include "protocol/support/byte_order.h"

static const char *const envelope_keys[] = {"node",    "client_id", "correlation_id",
                                            "api_key", "cut",       "append"};

json_t *envelope_take(json_t *fields)
{
    json_t *envelope = json_object();

    for (size_t i = 0; i < COUNT_OF(envelope_keys); i++) {
        json_object_set(envelope, envelope_keys[i], json_object_get(fields, envelope_keys[i]));
        json_object_del(fields, envelope_keys[i]);
    }
    return envelope;
}

static json_int_t number_or(const json_t *envelope, const char *key, json_int_t usual)
{
    const json_t *given = json_object_get(envelope, key);

    return given != NULL ? json_integer_value(given) : usual;
}

static bool take_bytes(const json_t *envelope, const char *key, struct arena *arena,
                       struct bytes *bytes, struct problem *problem)
{
    const json_t *given = json_object_get(envelope, key);

    return given == NULL || bytes_from_json(given, arena, bytes) ||
           problem_set(problem, "%s must be text or hex:", key);
}

bool envelope_seal(json_t *envelope, const struct api_spec *api, struct request_header *header,
                   json_t *message, struct buffer *out, struct problem *problem)
{
    struct arena arena = {0};
    struct bytes appended = NULL_BYTES;
    const void *request = message_from_json(api->request, message, &arena, problem);

    header->api_key = (int16_t)number_or(envelope, "api_key", header->api_key);
    header->correlation_id = (int32_t)number_or(envelope, "correlation_id", header->correlation_id);
    bool sealed = request != NULL &&
                  take_bytes(envelope, "client_id", &arena, &header->client_id, problem) &&
                  take_bytes(envelope, "append", &arena, &appended, problem) &&
                  (frame_encode_request(api, header, request, out) ||
                   problem_set(problem, "a string is longer than 32767 bytes"));
    if (sealed) {
        out->size -= MIN((size_t)number_or(envelope, "cut", 0), out->size - FRAME_PREFIX_SIZE);
        buffer_append(out, appended.data, appended.size);
        store_be32(out->data, (int32_t)(out->size - FRAME_PREFIX_SIZE));
    }
    header->client_id = NULL_BYTES;
    arena_free(&arena);
    return sealed;
}

/* A broker answers an ApiVersions that is too new for it in the layout of version 0. */
static bool is_version_refusal(struct bytes frame, const struct api_spec *api)
{
    return api->key == API_VERSIONS_KEY && frame.size >= sizeof(int32_t) + sizeof(int16_t) &&
           load_be16(frame.data + sizeof(int32_t)) == KAFKA_UNSUPPORTED_VERSION;
}

bool envelope_open(struct bytes frame, int32_t correlation_id, bool is_strict,
                   struct actor_reply *reply, struct problem *problem)
{
    struct arena arena = {0};
    struct decoder decoder = {.input = frame, .arena = &arena, .element_limit = INT32_MAX};
    const char *name = reply->api->name;
    int32_t echoed;

    if (is_version_refusal(frame, reply->api))
        reply->version = 0;
    void *response = frame_decode_response(&decoder, reply->api, reply->version, &echoed);
    reply->fields = NULL;
    if (response == NULL)
        problem_set(problem, "cannot read the reply to %s v%d: %s, in %s", name, reply->version,
                    decoder.fault, decoder.field != NULL ? decoder.field : "its header");
    else if (echoed != correlation_id)
        problem_set(problem, "the reply to %s has correlation id %d, not %d", name, echoed,
                    correlation_id);
    else if (is_strict && decoder.input.size > 0)
        problem_set(problem, "the reply to %s v%d has %zu bytes after its end", name,
                    reply->version, decoder.input.size);
    else
        reply->fields = message_to_json(reply->api->response, reply->version, response);
    arena_free(&arena);
    return reply->fields != NULL;
}
