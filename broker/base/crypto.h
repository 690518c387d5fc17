/* OpenSSL, which nothing touches until a listener or a client is set up to need it. */
#pragma once

#include "protocol/support/bytes.h"

/* Call it before any other use. It may be called again. */
void crypto_start(void);
/* Why the latest call failed. Clears OpenSSL's errors. */
const char *crypto_failure(void);

void crypto_random(void *into, size_t size);
/* In a time that tells nothing about where they differ, nor about their sizes. */
bool crypto_secrets_equal(struct bytes a, struct bytes b);
