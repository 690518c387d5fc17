#include "broker/api/connection/sasl/scram.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdlib.h>

#include "broker/base/crypto.h"
#include "protocol/support/words.h"

static const char comma_and_names[] =
#define MECHANISM(id, name, ...) "," name
#include "broker/api/connection/sasl/mechanisms.def"
#undef MECHANISM
    ;
const char *const mechanism_names = comma_and_names + 1;

struct bytes mechanism_name(enum mechanism mechanism)
{
    struct bytes names = bytes_of(mechanism_names);
    struct bytes name = NULL_BYTES;
    for (unsigned i = 0; i <= mechanism; i++)
        list_next_item(&names, &name);
    return name;
}

static const EVP_MD *hash_of(enum mechanism mechanism)
{
    static const EVP_MD *(*const digests[])(void) = {
#define MECHANISM(id, name, step, digest) digest,
#include "broker/api/connection/sasl/mechanisms.def"
#undef MECHANISM
    };
    return digests[mechanism]();
}

/* These fail only for want of memory, and going on would leave a key that anyone could guess. */
static void insist(bool succeeded)
{
    if (!succeeded)
        abort();
}

static void sign(const EVP_MD *hash, const unsigned char *key, struct bytes text,
                 unsigned char *out)
{
    insist(HMAC(hash, key, EVP_MD_get_size(hash), (const unsigned char *)text.data, text.size, out,
                NULL) != NULL);
}

struct scram_keys scram_derive_keys(enum mechanism mechanism, struct bytes password,
                                    struct bytes salt, int iterations)
{
    const EVP_MD *hash = hash_of(mechanism);
    struct scram_keys keys = {.size = (size_t)EVP_MD_get_size(hash)};
    unsigned char salted[EVP_MAX_MD_SIZE];
    insist(PKCS5_PBKDF2_HMAC(password.data, (int)password.size, (const unsigned char *)salt.data,
                             (int)salt.size, iterations, hash, (int)keys.size, salted) == 1);
    sign(hash, salted, BYTES("Client Key"), keys.client);
    sign(hash, salted, BYTES("Server Key"), keys.server);
    return keys;
}

struct scram_proofs scram_prove(enum mechanism mechanism, const struct scram_keys *keys,
                                struct bytes client_first, struct bytes server_first,
                                struct bytes client_final, struct arena *arena)
{
    const EVP_MD *hash = hash_of(mechanism);
    struct bytes transcript = arena_printf(arena, "%.*s,%.*s,%.*s", BYTES_ARGS(client_first),
                                           BYTES_ARGS(server_first), BYTES_ARGS(client_final));
    unsigned char stored_key[EVP_MAX_MD_SIZE];
    unsigned char client[EVP_MAX_MD_SIZE];
    unsigned char server[EVP_MAX_MD_SIZE];
    insist(EVP_Digest(keys->client, keys->size, stored_key, NULL, hash, NULL) == 1);
    sign(hash, stored_key, transcript, client);
    for (size_t i = 0; i < keys->size; i++)
        client[i] ^= keys->client[i];
    sign(hash, keys->server, transcript, server);
    return (struct scram_proofs){
        scram_to_base64((struct bytes){(const char *)client, keys->size}, arena),
        scram_to_base64((struct bytes){(const char *)server, keys->size}, arena),
    };
}

struct bytes scram_take(struct bytes *message, char letter)
{
    if (message->size < 2 || message->data[0] != letter || message->data[1] != '=')
        return NULL_BYTES;
    struct bytes field = bytes_take_until(message, ',');
    return (struct bytes){field.data + 2, field.size - 2};
}

struct bytes scram_nonce(struct arena *arena)
{
    char raw[18];
    crypto_random(raw, sizeof raw);
    return scram_to_base64((struct bytes){raw, sizeof raw}, arena);
}

struct bytes scram_escape(struct bytes name, struct arena *arena)
{
    char *escaped = arena_alloc(arena, 3 * name.size + 1);
    char *out = escaped;
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == ',' || name.data[i] == '=')
            out = stpcpy(out, name.data[i] == ',' ? "=2C" : "=3D");
        else
            *out++ = name.data[i];
    }
    return (struct bytes){escaped, (size_t)(out - escaped)};
}

struct bytes scram_to_base64(struct bytes raw, struct arena *arena)
{
    char *text = arena_alloc(arena, (raw.size + 2) / 3 * 4 + 1);
    int size =
        EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)raw.data, (int)raw.size);
    return (struct bytes){text, (size_t)size};
}

struct bytes scram_from_base64(struct bytes text, struct arena *arena)
{
    char *raw = arena_alloc(arena, text.size);
    int size =
        EVP_DecodeBlock((unsigned char *)raw, (const unsigned char *)text.data, (int)text.size);
    if (size < 3)
        return NULL_BYTES;
    int padding = (text.data[text.size - 1] == '=') + (text.data[text.size - 2] == '=');
    return (struct bytes){raw, (size_t)(size - padding)};
}
