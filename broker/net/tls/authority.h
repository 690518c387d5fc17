/* The local certificate authority behind --tls. It signs a fresh certificate at each start, so
 * clients that trust it need no change when the broker's names do. */
#pragma once

#include <openssl/types.h>

#include "protocol/codec/schema.h"
#include "protocol/support/buffer.h"
#include "protocol/support/problem.h"

/* Zeroed until made or read. End with authority_free(), after a failure too. */
struct authority {
    EVP_PKEY *key;
    X509 *certificate;
};

[[nodiscard]] bool authority_make(struct authority *authority, struct problem *problem);
/* From PEM text that has both parts. False if it lacks one, or they have expired. */
bool authority_read(struct authority *authority, struct bytes pem);
/* Appends its certificate in PEM, and perhaps its key. */
void authority_write(const struct authority *authority, bool with_key, struct buffer *pem);
void authority_free(struct authority *authority);

/* Gives the context a new key, and a certificate for these host names and addresses. */
[[nodiscard]] bool authority_certify(const struct authority *authority, struct bytes_array hosts,
                                     SSL_CTX *context, struct problem *problem);
