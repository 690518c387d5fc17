#include "broker/cli/launch.h"

#include <unistd.h>

#include "broker/api/admin/new_topic.h"
#include "broker/cli/command.h"
#include "broker/cli/print.h"
#include "broker/control/fault_json.h"

/* UTC by arithmetic, because the C library's conversions first load the time zone's file. */
static void append_time(struct buffer *out)
{
    uv_timeval64_t now;

    uv_gettimeofday(&now);
    int seconds = (int)(now.tv_sec % 86400);
    buffer_printf(out, "%02d:%02d:%02d.%03dZ ", seconds / 3600, seconds / 60 % 60, seconds % 60,
                  now.tv_usec / 1000);
}

static void write_log_line(struct logger *logger, enum log_level level, struct bytes line)
{
    static const char *const labels[] = {
        [LOG_LEVEL_INFO] = "", [LOG_LEVEL_WARNING] = "warning: ", [LOG_LEVEL_ERROR] = "error: "};
    struct buffer out = {0};

    if (level == LOG_LEVEL_INFO && CONTAINER_OF(logger, struct launch, logger)->hides_info)
        return;
    if (level != LOG_LEVEL_TRACE) {
        append_time(&out);
        buffer_printf(&out, "muster: %s", labels[level]);
    }
    buffer_append(&out, line.data, line.size);
    buffer_append(&out, "\n", 1);
    fwrite(out.data, 1, out.size, stderr);
    buffer_free(&out);
}

static bool add_fault(struct broker *broker, struct bytes text, struct problem *problem)
{
    json_error_t error;
    json_t *json = json_loads(text.data, JSON_REJECT_DUPLICATES, &error);
    bool added = json_is_object(json)
                     ? fault_add_from_json(broker, json, problem) != NULL
                     : problem_set(problem, "write a JSON object, such as "
                                            "'{\"api\":\"Produce\",\"delay_ms\":500}'");

    json_decref(json);
    return added;
}

static bool apply_options(struct control *control, struct problem *problem)
{
    const struct options *options = &CONTAINER_OF(control, struct launch, control)->options;
    struct broker *broker = control->server->broker;

    FOR_EACH (limit, options->max_versions)
        if (!api_table_lower(broker->apis, limit->data, problem))
            return problem_set(problem, "--max-version %s: %s", limit->data, problem->text);
    FOR_EACH (fault, options->faults)
        if (!add_fault(broker, *fault, problem))
            return problem_set(problem, "--fault %s: %s", fault->data, problem->text);
    return new_topic_create_listed(broker->cluster, problem);
}

int launch_read_options(struct launch *launch, enum options_use use, int argc, char **argv)
{
    struct problem problem;

    *launch =
        (struct launch){.logger.write = write_log_line, .control.apply_options = apply_options};
    if (options_load(&launch->options, use, argc, argv, environ, &launch->logger, &problem))
        return EXIT_SUCCESS;
    print_error("%s", problem.text);
    return EXIT_USAGE;
}

int launch_start(struct launch *launch)
{
    const struct settings *settings = &launch->options.settings;
    struct server *server = &launch->server;
    struct problem problem;

    /* Ports come first, so that a busy one leaves no directory behind. */
    if (server_bind(server, settings, launch->options.listeners, &launch->logger, &problem) &&
        control_open(&launch->control, server, settings, &problem) &&
        server_start(server, settings, &launch->logger, &problem)) {
        launch->control.started_empty = server->broker->cluster->topics == NULL;
        launch->bootstrap = kafka_ports_bootstrap(&server->ports);
        launch->control_url = control_url(&launch->control);
        if (apply_options(&launch->control, &problem))
            return EXIT_SUCCESS;
    }
    print_error("%s", problem.text);
    return EXIT_FAILURE;
}

void launch_end(struct launch *launch)
{
    control_close(&launch->control);
    server_close(&launch->server);
    options_free(&launch->options);
    free(launch->bootstrap);
    free(launch->control_url);
}
