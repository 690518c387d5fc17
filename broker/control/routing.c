#include "broker/control/routing.h"

#include <event2/http.h>
#include <stdlib.h>

#include "broker/control/parameters.h"
#include "protocol/support/nearest.h"

static const struct route *const route_lists[] = {
#define LISTED(name) name##_routes,
#include "broker/control/routes.list"
#undef LISTED
};

static struct bytes percent_decode(struct arena *arena, struct bytes encoded, bool plus_is_space)
{
    size_t size = 0;
    char *decoded = evhttp_uridecode(arena_copy(arena, encoded).data, plus_is_space, &size);
    struct bytes copy = arena_copy(arena, (struct bytes){decoded, size});

    free(decoded);
    return copy;
}

static bool path_matches(const char *pattern, const char *path, struct bytes *parts)
{
    while (*pattern != '\0') {
        if (strncmp(pattern, "{}", 2) == 0) {
            *parts = (struct bytes){path, strcspn(path, "/")};
            path += parts++->size;
            pattern += 2;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0';
}

int routing_find(const char *method, const char *path, struct control_call *call,
                 const struct route **route, struct problem *problem)
{
    struct nearest nearest = {.wanted = bytes_of(path)};
    const struct route *other_method = NULL;

    for (size_t list = 0; list < COUNT_OF(route_lists); list++) {
        for (*route = route_lists[list]; (*route)->path != NULL; ++*route) {
            struct bytes parts[MOST_PATH_PARTS] = {{0}};
            if (!path_matches((*route)->path, path, parts))
                continue;
            other_method = *route;
            if (strcmp((*route)->method, method) != 0)
                continue;
            for (int i = 0; i < MOST_PATH_PARTS && !bytes_is_null(parts[i]); i++)
                call->parts[i] = percent_decode(&call->arena, parts[i], false);
            return STATUS_OK;
        }
    }
    if (other_method != NULL) {
        problem_set(problem, "%s does not take %s; try %s", path, method, other_method->method);
        return STATUS_WRONG_METHOD;
    }
    for (size_t list = 0; list < COUNT_OF(route_lists); list++)
        for (const struct route *each = route_lists[list]; each->path != NULL; each++)
            nearest_offer(&nearest, each->path);
    problem_set(problem, "there is no %s; did you mean %s?", path, nearest.name);
    return STATUS_NOT_FOUND;
}

static bool read_body(struct bytes body, struct control_call *call, struct problem *problem)
{
    const struct bytes byte_order_mark = BYTES("\xEF\xBB\xBF");
    json_error_t error = {0};

    if (bytes_equal((struct bytes){body.data, MIN(body.size, byte_order_mark.size)},
                    byte_order_mark))
        body = (struct bytes){body.data + byte_order_mark.size, body.size - byte_order_mark.size};
    call->parameters = body.size == 0 ? json_object()
                                      : json_loadb(body.data, body.size,
                                                   JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (call->parameters == NULL)
        return problem_set(problem, "the body is not JSON: %s, at line %d, column %d", error.text,
                           error.line, error.column);
    return json_is_object(call->parameters) ||
           problem_set(problem, "the body must be a JSON object");
}

static bool read_query(const char *query, struct control_call *call, struct problem *problem)
{
    while (*query != '\0') {
        size_t pair_size = strcspn(query, "&");
        size_t name_size = strcspn(query, "=&");
        struct bytes name = percent_decode(&call->arena, (struct bytes){query, name_size}, true);
        struct bytes value = BYTES("true");
        if (name_size < pair_size)
            value = percent_decode(&call->arena,
                                   (struct bytes){query + name_size + 1, pair_size - name_size - 1},
                                   true);
        if (pair_size > 0 && json_object_set_new(call->parameters, name.data,
                                                 json_stringn(value.data, value.size)) != 0)
            return problem_set(problem, "the query is not UTF-8 at \"%s\"", name.data);
        query += pair_size + (query[pair_size] == '&');
    }
    return true;
}

int routing_read_parameters(const struct route *route, const char *query, struct bytes body,
                            struct control_call *call, struct problem *problem)
{
    bool are_good = read_body(body, call, problem) &&
                    read_query(query != NULL ? query : "", call, problem) &&
                    parameters_are_known(call->parameters, route->parameters, problem);
    return are_good ? STATUS_OK : STATUS_BAD_REQUEST;
}
