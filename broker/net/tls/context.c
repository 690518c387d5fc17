#include "broker/net/tls/context.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "broker/base/crypto.h"
#include "protocol/support/buffer.h"

/* A settings file or a variable joins the lines of a PEM text, and OpenSSL wants them back. */
static void write_in_lines(BIO *out, const char *text)
{
    bool in_label = false;
    while (*text != '\0') {
        if (strncmp(text, "-----", 5) == 0) {
            BIO_puts(out, in_label ? "-----\n" : "-----");
            in_label = !in_label;
            text += 5;
        } else if (in_label) {
            BIO_write(out, text++, 1);
        } else {
            text += strspn(text, " \t\r\n");
            size_t size = MIN(strcspn(text, "- \t\r\n"), 64);
            if (size > 0)
                BIO_printf(out, "%.*s\n", (int)size, text);
            text += size + (size == 0 && *text == '-' && strncmp(text, "-----", 5) != 0);
        }
    }
}

static const char *describe(struct pem pem)
{
    return pem.text[0] != '\0' ? "the text given" : pem.path;
}

static BIO *open_pem(struct pem pem, struct problem *problem)
{
    BIO *source = pem.text[0] != '\0' ? BIO_new(BIO_s_mem()) : BIO_new_file(pem.path, "r");
    if (source == NULL)
        problem_set(problem, "cannot read %s: %s", describe(pem), crypto_failure());
    else if (pem.text[0] != '\0')
        write_in_lines(source, pem.text);
    return source;
}

/* Never prompts, as OpenSSL's own would. */
static int give_password(char *into, int room, int is_writing, void *password)
{
    int size = (int)strlen(password);
    if (size > room)
        return -1;
    memcpy(into, password, (size_t)size);
    return size;
}

static bool use_key(SSL_CTX *context, const struct tls_setup *setup, struct problem *problem)
{
    BIO *source = open_pem(setup->key, problem);
    if (source == NULL)
        return false;
    EVP_PKEY *key =
        PEM_read_bio_PrivateKey(source, NULL, give_password, (char *)setup->key_password);
    bool fits = key != NULL && SSL_CTX_use_PrivateKey(context, key) == 1 &&
                SSL_CTX_check_private_key(context) == 1;
    if (key == NULL)
        problem_set(problem, "%s holds no PEM private key, or ssl.key.password does not unlock it",
                    describe(setup->key));
    else if (!fits)
        problem_set(problem,
                    "the private key does not belong to the first certificate of the chain");
    EVP_PKEY_free(key);
    BIO_free(source);
    return fits;
}

static bool add_to_chain(SSL_CTX *context, X509 *certificate, int position)
{
    return (position == 0 ? SSL_CTX_use_certificate(context, certificate)
                          : SSL_CTX_add1_chain_cert(context, certificate)) == 1;
}

static bool add_to_trusted(SSL_CTX *context, X509 *certificate, int position)
{
    return X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate) == 1;
}

/* Told whom the server trusts, a client with several keys can pick the right one. */
static bool add_to_named(SSL_CTX *context, X509 *certificate, int position)
{
    return add_to_trusted(context, certificate, position) &&
           SSL_CTX_add_client_CA(context, certificate) == 1;
}

static bool read_certificates(SSL_CTX *context, struct pem pem,
                              bool (*add)(SSL_CTX *context, X509 *certificate, int position),
                              struct problem *problem)
{
    BIO *source = open_pem(pem, problem);
    X509 *certificate;
    int count = 0;
    bool added = source != NULL;
    while (added && (certificate = PEM_read_bio_X509(source, NULL, give_password, "")) != NULL) {
        added = add(context, certificate, count++) ||
                problem_set(problem, "cannot use a certificate of %s: %s", describe(pem),
                            crypto_failure());
        X509_free(certificate);
    }
    BIO_free(source);
    ERR_clear_error();
    return added &&
           (count > 0 || problem_set(problem,
                                     "%s holds no PEM certificate: convert a Java or PKCS #12 "
                                     "store with `openssl pkcs12 -in STORE -noenc`",
                                     describe(pem)));
}

static bool allow_protocols(SSL_CTX *context, const char *list, struct problem *problem)
{
    bool has_old = list[0] == '\0' || list_index_of(bytes_of(list), BYTES("TLSv1.2")) >= 0;
    bool has_new = list[0] == '\0' || list_index_of(bytes_of(list), BYTES("TLSv1.3")) >= 0;
    SSL_CTX_set_min_proto_version(context, has_old ? TLS1_2_VERSION : TLS1_3_VERSION);
    SSL_CTX_set_max_proto_version(context, has_new ? TLS1_3_VERSION : TLS1_2_VERSION);
    return has_old || has_new ||
           problem_set(problem, "ssl.enabled.protocols must have TLSv1.2 or TLSv1.3");
}

/* OpenSSL keeps TLS 1.3's suites apart, and has names of its own for the older ones. */
static bool allow_cipher_suites(SSL_CTX *context, const char *list, struct problem *problem)
{
    struct buffer older = {0};
    struct buffer newer = {0};
    struct arena arena = {0};
    struct bytes rest = bytes_of(list);
    struct bytes item;
    bool valid = true;
    while (valid && list_next_item(&rest, &item)) {
        const char *name = arena_copy(&arena, item).data;
        const char *own_name = OPENSSL_cipher_name(name);
        valid = strcmp(own_name, "(NONE)") != 0 ||
                problem_set(problem, "ssl.cipher.suites has %s, which OpenSSL lacks: leave it out",
                            name);
        buffer_printf(strstr(name, "_WITH_") != NULL ? &older : &newer, "%s:", own_name);
    }
    SSL_CTX_set_options(context, (older.size == 0 ? SSL_OP_NO_TLSv1_2 : 0) |
                                     (newer.size == 0 ? SSL_OP_NO_TLSv1_3 : 0));
    if (valid && ((older.size > 0 && SSL_CTX_set_cipher_list(context, older.data) != 1) ||
                  (newer.size > 0 && SSL_CTX_set_ciphersuites(context, newer.data) != 1)))
        valid = problem_set(problem, "cannot use ssl.cipher.suites: %s", crypto_failure());
    buffer_free(&older);
    buffer_free(&newer);
    arena_free(&arena);
    return valid;
}

static SSL_CTX *kept_if(bool succeeded, SSL_CTX *context)
{
    if (succeeded)
        return context;
    SSL_CTX_free(context);
    ERR_clear_error();
    return NULL;
}

static SSL_CTX *context_new(const SSL_METHOD *method, const struct tls_setup *setup,
                            struct problem *problem)
{
    crypto_start();
    SSL_CTX *context = SSL_CTX_new(method);
    if (context == NULL) {
        problem_set(problem, "cannot start TLS: %s", crypto_failure());
        return NULL;
    }
    /* Frames carry their own sizes, so a connection that is cut short cannot mislead. */
    SSL_CTX_set_options(context,
                        SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                  SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    /* As in Java, whatever the trust store holds is trusted, a root or not. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);

    if (pem_is_given(setup->key) != pem_is_given(setup->chain))
        return kept_if(
            problem_set(problem, "a private key and its certificate chain go together: give both"),
            context);
    return kept_if((!pem_is_given(setup->key) ||
                    (read_certificates(context, setup->chain, add_to_chain, problem) &&
                     use_key(context, setup, problem))),
                   context);
}

static bool ask_for_certificates(SSL_CTX *context, const struct tls_setup *setup,
                                 struct problem *problem)
{
    if (setup->client_certificates == CLIENT_CERTIFICATES_NONE)
        return true;
    if (!pem_is_given(setup->trusted))
        return problem_set(problem, "ssl.client.auth needs to know whom to trust: set "
                                    "ssl.truststore.location, or ssl.client.auth=none");
    bool insists = setup->client_certificates == CLIENT_CERTIFICATES_REQUIRED;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (insists ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                       NULL);
    return read_certificates(context, setup->trusted, add_to_named, problem);
}

SSL_CTX *tls_server_context(const struct tls_setup *setup, struct problem *problem)
{
    SSL_CTX *context = context_new(TLS_server_method(), setup, problem);
    return kept_if(context != NULL && ask_for_certificates(context, setup, problem) &&
                       allow_protocols(context, setup->protocols, problem) &&
                       (setup->cipher_suites[0] == '\0' ||
                        allow_cipher_suites(context, setup->cipher_suites, problem)),
                   context);
}

SSL_CTX *tls_client_context(const struct tls_setup *setup, struct problem *problem)
{
    SSL_CTX *context = context_new(TLS_client_method(), setup, problem);
    if (context == NULL)
        return NULL;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    /* A read that finds only a session ticket must return, and not wait for a reply. */
    SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
    if (pem_is_given(setup->trusted))
        return kept_if(read_certificates(context, setup->trusted, add_to_trusted, problem),
                       context);
    SSL_CTX_set_default_verify_paths(context);
    return context;
}

void tls_context_free(SSL_CTX *context)
{
    if (context != NULL)
        SSL_CTX_free(context);
}
