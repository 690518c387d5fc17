#include "broker/net/tls/authority.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "broker/base/crypto.h"

constexpr int AUTHORITY_DAYS = 3650;
constexpr int SERVER_DAYS = 397; /* Some clients refuse a longer life. */

/* Valid since yesterday, for clients whose clocks are behind. */
static X509 *certificate_new(const char *name, EVP_PKEY *key, int days)
{
    X509 *certificate = X509_new();
    uint64_t serial;
    crypto_random(&serial, sizeof serial);
    if (key != NULL && certificate != NULL && X509_set_version(certificate, X509_VERSION_3) &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) &&
        X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
        X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, NULL) &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                   (const unsigned char *)name, -1, -1, 0) &&
        X509_set_pubkey(certificate, key))
        return certificate;
    X509_free(certificate);
    return NULL;
}

static bool extend(X509 *certificate, X509 *issuer, int kind, const char *value)
{
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    bool added = extension != NULL && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

static bool sign(const struct authority *authority, X509 *certificate)
{
    return X509_set_issuer_name(certificate, X509_get_subject_name(authority->certificate)) &&
           extend(certificate, authority->certificate, NID_subject_key_identifier, "hash") &&
           extend(certificate, authority->certificate, NID_authority_key_identifier, "keyid") &&
           X509_sign(certificate, authority->key, EVP_sha256()) > 0;
}

bool authority_make(struct authority *authority, struct problem *problem)
{
    authority_free(authority);
    authority->key = EVP_EC_gen("P-256");
    X509 *own = authority->certificate =
        certificate_new("muster local authority", authority->key, AUTHORITY_DAYS);
    return (own != NULL && extend(own, own, NID_basic_constraints, "critical,CA:TRUE,pathlen:0") &&
            extend(own, own, NID_key_usage, "critical,keyCertSign") && sign(authority, own)) ||
           problem_set(problem, "cannot make a certificate authority: %s", crypto_failure());
}

bool authority_read(struct authority *authority, struct bytes pem)
{
    BIO *source = BIO_new_mem_buf(pem.data, (int)pem.size);
    if (source != NULL) {
        authority->certificate = PEM_read_bio_X509(source, NULL, NULL, "");
        authority->key = PEM_read_bio_PrivateKey(source, NULL, NULL, "");
    }
    BIO_free(source);
    ERR_clear_error();
    return authority->certificate != NULL && authority->key != NULL &&
           X509_cmp_current_time(X509_get0_notAfter(authority->certificate)) > 0;
}

void authority_write(const struct authority *authority, bool with_key, struct buffer *pem)
{
    BIO *text = BIO_new(BIO_s_mem());
    char *data;
    PEM_write_bio_X509(text, authority->certificate);
    if (with_key)
        PEM_write_bio_PrivateKey(text, authority->key, NULL, NULL, 0, NULL, NULL);
    long size = BIO_get_mem_data(text, &data);
    buffer_append(pem, data, (size_t)MAX(size, 0));
    BIO_free(text);
}

void authority_free(struct authority *authority)
{
    EVP_PKEY_free(authority->key);
    X509_free(authority->certificate);
    *authority = (struct authority){0};
}

static bool name_hosts(X509 *certificate, struct bytes_array hosts)
{
    struct buffer names = {0};
    FOR_EACH (host, hosts) {
        ASN1_OCTET_STRING *address = a2i_IPADDRESS(host->data);
        buffer_printf(&names, "%s%s:%s", names.size > 0 ? "," : "", address != NULL ? "IP" : "DNS",
                      host->data);
        ASN1_OCTET_STRING_free(address);
    }
    bool added = extend(certificate, certificate, NID_subject_alt_name, names.data);
    buffer_free(&names);
    return added;
}

bool authority_certify(const struct authority *authority, struct bytes_array hosts,
                       SSL_CTX *context, struct problem *problem)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = certificate_new("muster", key, SERVER_DAYS);
    bool succeeded = certificate != NULL && name_hosts(certificate, hosts) &&
                     extend(certificate, certificate, NID_ext_key_usage, "serverAuth") &&
                     sign(authority, certificate) &&
                     SSL_CTX_use_certificate(context, certificate) == 1 &&
                     SSL_CTX_use_PrivateKey(context, key) == 1;
    X509_free(certificate);
    EVP_PKEY_free(key);
    return succeeded || problem_set(problem, "cannot make a certificate: %s", crypto_failure());
}
