#include "broker/net/tls/stream.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "broker/base/crypto.h"

static SSL *tls_new(SSL_CTX *context, int socket)
{
    SSL *tls = SSL_new(context);
    if (tls != NULL && SSL_set_fd(tls, socket) == 1)
        return tls;
    SSL_free(tls);
    return NULL;
}

SSL *tls_accept(SSL_CTX *context, int socket)
{
    SSL *tls = tls_new(context, socket);
    if (tls != NULL)
        SSL_set_accept_state(tls);
    return tls;
}

SSL *tls_connect(SSL_CTX *context, int socket, const char *host, struct problem *problem)
{
    SSL *tls = tls_new(context, socket);
    if (tls == NULL) {
        problem_set(problem, "cannot start TLS: %s", crypto_failure());
        return NULL;
    }
    bool expects_host = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) == 1 ||
                        (SSL_set1_host(tls, host) == 1 && SSL_set_tlsext_host_name(tls, host) == 1);
    ERR_clear_error();
    if (expects_host && SSL_connect(tls) == 1)
        return tls;

    long verdict = SSL_get_verify_result(tls);
    const char *reason = crypto_failure();
    if (verdict != X509_V_OK)
        problem_set(problem,
                    "the certificate of %s is not trusted (%s): name its authority with --ca", host,
                    X509_verify_cert_error_string(verdict));
    else
        problem_set(problem, "the TLS handshake failed (%s): is this a TLS listener?", reason);
    SSL_free(tls);
    return NULL;
}

void tls_close(SSL *tls)
{
    if (tls == NULL)
        return;
    if (SSL_is_init_finished(tls))
        SSL_shutdown(tls);
    SSL_free(tls);
    ERR_clear_error();
}

static ssize_t outcome(const SSL *tls, int result)
{
    switch (SSL_get_error(tls, result)) {
    case SSL_ERROR_NONE:
        return result;
    case SSL_ERROR_ZERO_RETURN:
        return 0;
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE:
        errno = EAGAIN;
        return -1;
    case SSL_ERROR_SSL:
        errno = EPROTO;
        return -1;
    default:
        errno = ECONNRESET;
        return -1;
    }
}

ssize_t tls_receive(SSL *tls, void *into, size_t size)
{
    ERR_clear_error();
    return outcome(tls, SSL_read(tls, into, (int)MIN(size, TLS_RECORD_SIZE)));
}

ssize_t tls_send(SSL *tls, const void *from, size_t size)
{
    ERR_clear_error();
    return outcome(tls, SSL_write(tls, from, (int)MIN(size, TLS_RECORD_SIZE)));
}

bool tls_is_established(const SSL *tls)
{
    return SSL_is_init_finished(tls);
}

char *tls_peer_subject(const SSL *tls)
{
    const X509 *certificate = SSL_get0_peer_certificate(tls);
    BIO *out = certificate != NULL ? BIO_new(BIO_s_mem()) : NULL;
    if (out == NULL)
        return NULL;

    char *text;
    X509_NAME_print_ex(out, X509_get_subject_name(certificate), 0,
                       XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    int size = (int)BIO_get_mem_data(out, &text);
    char *subject = xasprintf("%.*s", size, size > 0 ? text : "");
    BIO_free(out);
    return subject;
}

bool tls_holds_input(const SSL *tls)
{
    return SSL_pending(tls) > 0;
}

bool tls_awaits_room(const SSL *tls)
{
    return SSL_want_write(tls);
}
