#include "broker/control/admission.h"

#include <openssl/crypto.h>
#include <strings.h>
#include <uv.h>

static bool names_loopback(const char *host_and_port)
{
    bool is_bracketed = *host_and_port == '[';
    const char *start = host_and_port + is_bracketed;
    char host[64];
    uint8_t address[4];

    snprintf(host, sizeof host, "%.*s", (int)strcspn(start, is_bracketed ? "]" : ":"), start);
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
           (uv_inet_pton(AF_INET, host, address) == 0 && address[0] == 127);
}

static bool is_same_site(const char *origin, const char *host)
{
    const char *after_scheme = strstr(origin, "://");
    return after_scheme != NULL && strcasecmp(after_scheme + strlen("://"), host) == 0;
}

int admission_check_site(const struct admission_headers *sent, bool is_loopback_only,
                         struct problem *problem)
{
    const char *host = sent->host != NULL ? sent->host : "localhost";

    /* Anywhere else the token guards against a name that was pointed here. */
    if (is_loopback_only && !names_loopback(host))
        problem_set(problem, "the Host header is \"%s\"; use localhost or 127.0.0.1", host);
    else if (sent->origin != NULL && !is_same_site(sent->origin, host))
        problem_set(problem, "pages from \"%s\" may not control muster", sent->origin);
    else
        return STATUS_OK;
    return STATUS_FORBIDDEN;
}

int admission_check_caller(const struct admission_headers *sent, const char *token,
                           struct problem *problem)
{
    const char scheme[] = "Bearer ";
    const char *header = sent->authorization;
    const char *site = sent->fetch_site != NULL ? sent->fetch_site : "none";

    /* A browser sends no Origin with the GET for an image, a frame or a link. */
    if (strcmp(site, "none") != 0 && strcmp(site, "same-origin") != 0) {
        problem_set(problem, "pages from other sites may not call muster");
        return STATUS_FORBIDDEN;
    }
    if (token == NULL)
        return STATUS_OK;
    if (header == NULL || strncasecmp(header, scheme, strlen(scheme)) != 0)
        problem_set(problem, "send \"Authorization: Bearer TOKEN\", or set MUSTER_TOKEN, with the "
                             "token from muster's ready line");
    else if (strlen(header + strlen(scheme)) != strlen(token) ||
             CRYPTO_memcmp(header + strlen(scheme), token, strlen(token)) != 0)
        problem_set(problem, "the token is wrong; muster's ready line has the right one");
    else
        return STATUS_OK;
    return STATUS_UNAUTHORIZED;
}
