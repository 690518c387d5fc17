#include <stdlib.h>
#include <unistd.h>

#include "broker/base/topic_config.h"
#include "broker/cli/options.h"
#include "tests/unit/support/suite.h"

static struct options options;
static struct problem problem;
static struct buffer logged;
static struct arena arena;

static void keep_line(struct logger *logger, enum log_level level, struct bytes line)
{
    buffer_printf(&logged, "%.*s\n", BYTES_ARGS(line));
}

static void tear_down(void)
{
    options_free(&options);
    buffer_free(&logged);
    arena_free(&arena);
}

static int split_words(const char *text, char **words)
{
    int count = 0;
    for (struct bytes rest = bytes_of(text); rest.size > 0;)
        words[count++] = (char *)arena_copy(&arena, bytes_take_until(&rest, ' ')).data;
    words[count] = NULL;
    return count;
}

/* Variables and arguments have spaces between them. */
static bool load_for(enum options_use use, const char *file, const char *variables,
                     const char *arguments)
{
    static char *argv[32];
    char *environment[32];
    char path[] = "/tmp/muster-test-XXXXXX.properties";
    int descriptor = mkstemps(path, (int)strlen(".properties"));
    ck_assert_int_eq(write(descriptor, file, strlen(file)), (ssize_t)strlen(file));
    close(descriptor);

    split_words(variables, environment);
    int argc = split_words(arena_printf(&arena, "muster %s %s", path, arguments).data, argv);
    options_free(&options);
    buffer_free(&logged);
    buffer_printf(&logged, "%s", "");
    bool loaded =
        options_load(&options, use, argc, argv, environment, &(struct logger){keep_line}, &problem);
    unlink(path);
    return loaded;
}

static void load(const char *file, const char *variables, const char *arguments)
{
    ck_assert_msg(load_for(OPTIONS_TO_SERVE, file, variables, arguments), "%s", problem.text);
}

static void assert_refused(const char *file, const char *variables, const char *arguments,
                           const char *words)
{
    ck_assert_msg(!load_for(OPTIONS_TO_SERVE, file, variables, arguments), "no refusal with: %s",
                  words);
    ck_assert_msg(strstr(problem.text, words) != NULL, "\"%s\" lacks \"%s\"", problem.text, words);
}

static void assert_listener(int index, const char *expected)
{
    const struct listener_spec *listener = &options.listeners.items[index];
    ck_assert_int_lt(index, options.listeners.count);
    assert_bytes(arena_printf(&arena, "%s %s %s:%d as %s:%d", listener->name,
                              security_protocol_name(listener->security), listener->host,
                              listener->port, listener->advertised_host, listener->advertised_port),
                 expected);
}

static const char kafkas_file[] =
    "process.roles=broker,controller\nnode.id=1\ncontroller.quorum.bootstrap.servers=localhost:"
    "9093\n"
    "listeners=PLAINTEXT://:9092,CONTROLLER://:9093\ninter.broker.listener.name=PLAINTEXT\n"
    "advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093\n"
    "controller.listener.names=CONTROLLER\n"
    "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL\n"
    "log.dirs=/var/lib/"
    "kafka\nlog.retention.hours=2\nzookeeper.connect=z:2181\nacme.plugin.colour=red\n";

START_TEST(options_outrank_variables_and_those_the_file)
{
    load("num.partitions=2\nmessage.max.bytes=2\nnodes=2",
         "KAFKA_NUM_PARTITIONS=3 KAFKA_MESSAGE_MAX_BYTES=3", "--set num.partitions=4");
    ck_assert_int_eq(options.settings.num_partitions, 4);
    ck_assert_int_eq(options.settings.message_max_bytes, 3);
    ck_assert_int_eq(options.settings.nodes, 2);

    load("memory=TRUE", "", "--data-dir=here");
    ck_assert(!options.settings.memory);
    load("data.dir=here", "", "--memory");
    ck_assert(options.settings.memory);
    load("port=1000", "KAFKA_LISTENERS=PLAINTEXT://:2000", "");
    ck_assert_int_eq(options.settings.port, 2000);
}

START_TEST(kafkas_own_file_is_safe)
{
    struct topic_config topic;
    load(kafkas_file, "KAFKA_NODE_ID=1", "");
    ck_assert_int_eq(options.listeners.count, 1);
    assert_listener(0, "PLAINTEXT PLAINTEXT :9092 as localhost:0");
    ck_assert_str_eq(options.settings.data_dir, "./muster-data");
    ck_assert_str_eq(logged.data,
                     "ignoring settings that do not apply: process.roles, node.id, "
                     "controller.quorum.bootstrap.servers, inter.broker.listener.name, log.dirs, "
                     "zookeeper.connect, acme.plugin.colour\n");
    topic_config_init(&topic, &options.settings);
    ck_assert_int_eq(topic.retention_ms, 7200000);

    load(kafkas_file, "", "--host 0.0.0.0 --port 7000");
    assert_listener(0, "PLAINTEXT PLAINTEXT 0.0.0.0:7000 as localhost:0");
}

START_TEST(a_compose_file_works)
{
    load("",
         "KAFKA_LISTENERS=CONTROLLER://:29093,PLAINTEXT_HOST://:9092,SAFE://[::1]:19092 "
         "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT_HOST://localhost:39092,SAFE://broker:19092 "
         "KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,SAFE:SASL_SSL,PLAINTEXT_HOST:"
         "PLAINTEXT "
         "KAFKA_CONTROLLER_LISTENER_NAMES=CONTROLLER KAFKA_HEAP_OPTS=-Xmx1G KAFKA_NUM_PARTITIONS= "
         "KAFKA_PORT=tcp://10.0.0.1:9092 KAFKA_HOST=elsewhere "
         "KAFKA_LISTENER_NAME_SAFE_SCRAM___SHA___256_SASL_JAAS_CONFIG=a "
         "KAFKA_LISTENER_NAME_PLAINTEXT__HOST_SSL_CLIENT_AUTH=none",
         "");
    assert_listener(0, "PLAINTEXT_HOST PLAINTEXT :9092 as localhost:39092");
    assert_listener(1, "SAFE SASL_SSL ::1:19092 as broker:0");
    ck_assert_pstr_eq(
        settings_scoped_text(&options.settings, "SAFE.SCRAM-SHA-256", SETTING_ID_sasl_jaas_config),
        "a");
}

START_TEST(run_is_a_throwaway_whatever_the_file_says)
{
    ck_assert(load_for(OPTIONS_TO_RUN,
                       arena_printf(&arena, "%sdata.dir=precious", kafkas_file).data,
                       "KAFKA_NUM_PARTITIONS=3", "--topic a --topic b:2:3 -- make --port 1"));
    assert_listener(0, "PLAINTEXT PLAINTEXT :0 as :0");
    ck_assert(options.settings.memory);
    ck_assert_int_eq(options.settings.num_partitions, 1);
    ck_assert_str_eq(options.command[0], "make");
    ck_assert_int_eq(options.topics.count, 2);
    ck_assert_int_eq(options.topics.items[0].partitions, -1);
    ck_assert_int_eq(options.topics.items[1].replicas, 3);
}

START_TEST(bad_options_name_their_remedy)
{
    assert_refused("", "", "--prot 1", "did you mean --port?");
    assert_refused("", "", "--port --memory", "--port needs a value");
    assert_refused("", "", "--port 70000", "no more than 65535");
    assert_refused("", "", "--port 65535 --nodes 2", "choose a lower port");
    assert_refused("", "", "--memory=no", "takes no value");
    assert_refused("", "", "--memory --data-dir x", "give only one");
    assert_refused("", "", "--topic a:0", "NAME[:PARTITIONS[:REPLICAS]]");
    assert_refused("", "", "--topic a/b", "Topic name is invalid");
    assert_refused("", "", "--set num.partitions", "KEY=VALUE");
    assert_refused("", "", "--set retention.ms=1", "did you mean log.retention.ms?");
    assert_refused("", "", "--set compression.gzip.level=0", "between 1 and 9");
    assert_refused("", "KAFKA_NUM_PARTITIONS=many", "", "KAFKA_NUM_PARTITIONS: Invalid value many");
}

START_TEST(bad_lines_are_named)
{
    assert_refused("\nnum.partition=3", "", "",
                   "line 2: there is no setting num.partition: did you mean num.partitions?");
    assert_refused("num.partitions=1,000", "", "", "line 1: Invalid value 1,000");
    assert_refused("data.dir=x # here", "", "", "line 1: a comment follows");
    assert_refused("data.dir=\"x\"", "", "", "in quotes");
    assert_refused("sasl.jaas.config=a\n  user_hunter2=\"x\";", "", "",
                   "line 2: this is not a setting");
    ck_assert_ptr_null(strstr(problem.text, "hunter2"));

    load("", "KAFKA_NUM_PARTITION=3", "");
    ck_assert_ptr_nonnull(strstr(logged.data, "did you mean num.partitions?"));
}

START_TEST(bad_listeners_are_refused)
{
    assert_refused("listeners=localhost:9092", "", "", "write NAME://HOST:PORT");
    assert_refused("listeners=INSIDE://:1", "", "", "listener.security.protocol.map");
    assert_refused("listeners=SSL://:1,ssl://:2", "", "", "twice");
    assert_refused("listeners=SSL://:1,PLAINTEXT://:2", "", "--nodes 2", "both need port 2");
    assert_refused("advertised.listeners=OTHER://a:1", "", "", "listeners does not");
    assert_refused("advertised.listeners=PLAINTEXT://0.0.0.0:1", "", "", "no client can dial");
}

START_TEST(a_protection_that_would_not_hold_stops_the_start)
{
    assert_refused("authorizer.class.name=a.B", "", "", "does not enforce authorizer.class.name");
    assert_refused("", "KAFKA_CONNECTIONS_MAX_REAUTH_MS=1", "", "does not enforce");
    assert_refused("listener.name.a.plain.sasl.server.callback.handler.class=a.B", "", "",
                   "does not enforce");
    assert_refused(kafkas_file, "", "--user a:b", "none of the listeners is SASL_PLAINTEXT");
    assert_refused(kafkas_file, "", "--tls", "none of the listeners is SSL");
    assert_refused("listeners=SASL_SSL://:1",
                   "KAFKA_LISTENER_NAME_SASL_SSL_SSL_CLIENT_AUTH=required", "",
                   "names none of the listeners");
    load("authorizer.class.name=\nconnections.max.reauth.ms=0", "", "--tls --user a:b");
    assert_listener(0, "SASL_SSL SASL_SSL :9092 as :0");
}

START_TEST(every_default_is_valid_and_topics_agree_with_the_broker)
{
    struct topic_config inherited;
    load("", "", "");
    topic_config_init(&inherited, &options.settings);
    for (size_t i = 0; i < topic_settings.count; i++) {
        const struct setting_row *row = &topic_settings.rows[i];
        struct topic_config stated;
        memcpy(&stated, &inherited, sizeof stated);
        ck_assert(row->usual == NULL ||
                  topic_config_set(&stated, bytes_of(row->name), bytes_of(row->usual), &problem));
        ck_assert_mem_eq(&stated, &inherited, sizeof stated);
    }
}

RUN_TESTS(NULL, tear_down, options_outrank_variables_and_those_the_file, kafkas_own_file_is_safe,
          a_compose_file_works, run_is_a_throwaway_whatever_the_file_says,
          bad_options_name_their_remedy, bad_lines_are_named, bad_listeners_are_refused,
          a_protection_that_would_not_hold_stops_the_start,
          every_default_is_valid_and_topics_agree_with_the_broker)
