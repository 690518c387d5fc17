/* The arithmetic and spelling of SCRAM (RFC 5802), for both its sides. */
#pragma once

#include "protocol/support/arena.h"

enum mechanism {
#define MECHANISM(id, ...) MECHANISM_##id,
#include "broker/api/connection/sasl/mechanisms.def"
#undef MECHANISM
    MECHANISM_COUNT,
};

/* Their names, in that order, with commas between. */
extern const char *const mechanism_names;

struct bytes mechanism_name(enum mechanism mechanism);

constexpr int SCRAM_ITERATIONS = 4096;

/* What a password comes to, once salted. Slow to make, by design. */
struct scram_keys {
    unsigned char client[64];
    unsigned char server[64];
    size_t size;
};

struct scram_keys scram_derive_keys(enum mechanism mechanism, struct bytes password,
                                    struct bytes salt, int iterations);

/* What each side sends to show that it knows the password, in base64. */
struct scram_proofs {
    struct bytes client;
    struct bytes server;
};

/* `client_first` lacks its channel binding header, and `client_final` its proof. */
struct scram_proofs scram_prove(enum mechanism mechanism, const struct scram_keys *keys,
                                struct bytes client_first, struct bytes server_first,
                                struct bytes client_final, struct arena *arena);

/* Takes "LETTER=VALUE," off the front of a message and gives the value, or null if it is not next.
 */
struct bytes scram_take(struct bytes *message, char letter);
/* Random, and printable. */
struct bytes scram_nonce(struct arena *arena);
/* In a name, "=2C" stands for a comma and "=3D" for an equals sign. */
struct bytes scram_escape(struct bytes name, struct arena *arena);

struct bytes scram_to_base64(struct bytes raw, struct arena *arena);
/* Null if it is malformed. */
struct bytes scram_from_base64(struct bytes text, struct arena *arena);
