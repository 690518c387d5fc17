#include "broker/cli/remote.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <signal.h>
#include <stdlib.h>

#include "broker/cli/command.h"
#include "broker/cli/print.h"
#include "protocol/support/words.h"

#define USUAL_URL "http://127.0.0.1:9192"

/* Longer than any wait, which has a timeout of its own. */
constexpr int TIMEOUT_S = 2 * 24 * 3600;

struct answer {
    struct event_base *base;
    int status; /* 0 if none came. */
    json_t *body;
};

/* Arguments */

int remote_usage(const struct remote *remote, const char *format, ...)
{
    struct buffer cause = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    print_error("%s; see muster %s --help", cause.data, remote->command);
    buffer_free(&cause);
    return EXIT_USAGE;
}

/* Reads the option at **argv, and steps past its value. */
static int read_option(struct remote *remote, char ***argv, const char *flags)
{
    const char *option = **argv;
    char *value = (char *)arena_copy(&remote->arena, bytes_of(option + 2)).data;
    char *name = strsep(&value, "=");

    if (strcmp(name, "json") == 0) {
        remote->wants_json = true;
        return EXIT_SUCCESS;
    }
    if (value == NULL)
        value = list_index_of(bytes_of(flags), bytes_of(name)) >= 0 ? "true" : *++*argv;
    if (value == NULL)
        return remote_usage(remote, "%s needs a value", option);
    for (char *dash; (dash = strchr(name, '-')) != NULL;)
        *dash = '_';
    if (strcmp(name, "control") == 0)
        remote->url = value;
    else if (strcmp(name, "token") == 0)
        remote->token = value;
    else if (json_object_set_new(remote->parameters, name, json_string(value)) != 0)
        return remote_usage(remote, "%s is not UTF-8", option);
    return EXIT_SUCCESS;
}

static int read_arguments(struct remote *remote, char **argv, const char *flags)
{
    bool takes_options = true;
    int status = EXIT_SUCCESS;

    for (int i = 0; i < MOST_WORDS; i++)
        remote->words[i] = "";
    while (status == EXIT_SUCCESS && *++argv != NULL) {
        if (takes_options && strcmp(*argv, "--") == 0)
            takes_options = false;
        else if (takes_options && strncmp(*argv, "--", 2) == 0)
            status = read_option(remote, &argv, flags);
        else if (remote->word_count < MOST_WORDS)
            remote->words[remote->word_count++] = *argv;
        else
            status = remote_usage(remote, "too many arguments");
    }
    return status;
}

int remote_run(int argc, char **argv, const char *flags, int (*act)(struct remote *remote))
{
    struct remote remote = {
        .command = argv[0],
        .url = getenv("MUSTER_CONTROL"),
        .token = getenv("MUSTER_TOKEN"),
        .parameters = json_object(),
    };
    int status = read_arguments(&remote, argv, flags);

    if (remote.url == NULL || *remote.url == '\0')
        remote.url = USUAL_URL;
    if (strstr(remote.url, "://") == NULL)
        remote.url = arena_printf(&remote.arena, "http://%s", remote.url).data;
    if (status == EXIT_SUCCESS)
        status = act(&remote);
    json_decref(remote.parameters);
    arena_free(&remote.arena);
    return status;
}

/* The call */

static void on_answer(struct evhttp_request *request, void *context)
{
    struct answer *answer = context;

    event_base_loopbreak(answer->base);
    if (request == NULL)
        return;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    answer->status = evhttp_request_get_response_code(request);
    answer->body = json_loadb((const char *)evbuffer_pullup(body, -1), evbuffer_get_length(body),
                              JSON_ALLOW_NUL, NULL);
}

static void fill_request(struct remote *remote, struct evhttp_request *request, const char *host,
                         int port)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    char *body = json_dumps(remote->parameters, JSON_COMPACT);

    evhttp_add_header(headers, "Host", arena_printf(&remote->arena, "%s:%d", host, port).data);
    evhttp_add_header(headers, "Content-Length",
                      arena_printf(&remote->arena, "%zu", strlen(body)).data);
    if (remote->token != NULL)
        evhttp_add_header(headers, "Authorization",
                          arena_printf(&remote->arena, "Bearer %s", remote->token).data);
    evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
    free(body);
}

static struct answer ask(struct remote *remote, const struct evhttp_uri *uri, const char *method,
                         const char *path)
{
    const char *host = evhttp_uri_get_host(uri);
    int port = evhttp_uri_get_port(uri) >= 0 ? evhttp_uri_get_port(uri) : 80;
    struct bytes address = *host == '[' ? (struct bytes){host + 1, strlen(host) - 2}
                           : strcmp(host, "localhost") == 0 ? BYTES("127.0.0.1")
                                                            : bytes_of(host);
    struct answer answer = {.base = event_base_new()};
    struct evhttp_connection *connection = evhttp_connection_base_new(
        answer.base, NULL, arena_copy(&remote->arena, address).data, (uint16_t)port);
    struct evhttp_request *request = evhttp_request_new(on_answer, &answer);
    enum evhttp_cmd_type type = strcmp(method, "GET") == 0    ? EVHTTP_REQ_GET
                                : strcmp(method, "POST") == 0 ? EVHTTP_REQ_POST
                                                              : EVHTTP_REQ_DELETE;

    void (*broken_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    evhttp_connection_set_timeout(connection, TIMEOUT_S);
    fill_request(remote, request, host, port);
    if (evhttp_make_request(connection, request, type, path) == 0)
        event_base_dispatch(answer.base);
    evhttp_connection_free(connection);
    event_base_free(answer.base);
    signal(SIGPIPE, broken_pipe);
    return answer;
}

static const char *fill_path(struct remote *remote, const char *pattern, va_list parts)
{
    const char *path = "";

    for (const char *gap; (gap = strstr(pattern, "%s")) != NULL; pattern = gap + 2) {
        char *part = evhttp_uriencode(va_arg(parts, const char *), -1, false);
        path = arena_printf(&remote->arena, "%s%.*s%s", path, (int)(gap - pattern), pattern, part)
                   .data;
        free(part);
    }
    return arena_printf(&remote->arena, "%s%s", path, pattern).data;
}

static int report(const struct remote *remote, const struct answer *answer,
                  void (*print)(const json_t *reply))
{
    const char *reason = json_string_value(json_object_get(answer->body, "error"));

    if (answer->body != NULL && remote->wants_json) {
        json_dumpf(answer->body, stdout,
                   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
        putchar('\n');
    }
    if (answer->status == HTTP_OK && answer->body != NULL) {
        if (!remote->wants_json)
            print(answer->body);
        return EXIT_SUCCESS;
    }
    if (reason != NULL)
        print_error("%s", reason);
    else
        print_error(
            "%s at %s; start muster, or name its control port with --control URL or MUSTER_CONTROL",
            answer->status == 0 ? "nothing answers" : "something other than muster answers",
            remote->url);
    return answer->status == HTTP_BADREQUEST ? EXIT_USAGE : EXIT_FAILURE;
}

int remote_call(struct remote *remote, void (*print)(const json_t *reply), const char *method,
                const char *path, ...)
{
    struct evhttp_uri *uri = evhttp_uri_parse(remote->url);
    bool is_usable = uri != NULL && evhttp_uri_get_host(uri) != NULL &&
                     strncmp(remote->url, "http://", strlen("http://")) == 0;
    struct answer answer = {0};
    va_list parts;

    va_start(parts, path);
    if (is_usable)
        answer = ask(remote, uri, method, fill_path(remote, path, parts));
    va_end(parts);
    if (uri != NULL)
        evhttp_uri_free(uri);
    int status = is_usable
                     ? report(remote, &answer, print)
                     : remote_usage(remote, "\"%s\" is not a URL like " USUAL_URL, remote->url);
    json_decref(answer.body);
    return status;
}
