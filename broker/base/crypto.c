#include "broker/base/crypto.h"

#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <stdlib.h>

void crypto_start(void)
{
    /* The system's configuration may name modules, which a static library cannot load. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

const char *crypto_failure(void)
{
    unsigned long error = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    ERR_clear_error();
    return reason != NULL ? reason : "OpenSSL gives no reason";
}

void crypto_random(void *into, size_t size)
{
    if (RAND_bytes(into, (int)size) != 1)
        abort();
}

bool crypto_secrets_equal(struct bytes a, struct bytes b)
{
    unsigned char digests[2][SHA256_DIGEST_LENGTH];
    return SHA256((const unsigned char *)a.data, a.size, digests[0]) != NULL &&
           SHA256((const unsigned char *)b.data, b.size, digests[1]) != NULL &&
           CRYPTO_memcmp(digests[0], digests[1], sizeof digests[0]) == 0;
}
