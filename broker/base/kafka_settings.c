#include "broker/base/kafka_settings.h"

#include <fnmatch.h>

#include "broker/base/settings.h"

/* What clients would notice, and muster lacks. Besides being empty, each may have Kafka's default,
 * which says no more than leaving it out, or a value that describes muster. */
static const struct unserved {
    const char *name;
    const char *harmless_values;
} unserved[] = {
    {"alter.config.policy.class.name"},
    {"authorizer.class.name"},
    {"client.quota.callback.class"},
    {"config.providers"}, /* Without them, ${file:...} itself would be the password. */
    {"connection.failed.authentication.delay.ms", "0,100"},
    {"connections.max.reauth.ms", "0"},
    {"cordoned.log.dirs"},
    {"create.topic.policy.class.name"},
    {"delegation.token.secret.key"},
    {"leader.imbalance.check.interval.seconds", "300"},
    {"max.connection.creation.rate", "2147483647"},
    {"max.connections.per.ip.overrides"},
    {"principal.builder.class",
     "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder"},
    {"remote.log.storage.system.enable", "false"},
    {"replica.selector.class"},
    {"sasl.server.callback.handler.class"},
    {"ssl.engine.factory.class"},
    {"ssl.principal.mapping.rules", "DEFAULT"},
    {"ssl.trustmanager.algorithm", "PKIX,SunX509"},
    {"transaction.state.log.min.isr", "1,2"},
    {"transaction.two.phase.commit.enable", "false"},
    /* With these, the images of Apache, Confluent and Bitnami load a key from a fixed folder. */
    {"ssl.keystore.filename"},
    {"tls.type"},
};

// clang-format off
static const char *const ignored[] = {
    /* Where a node is and what it is called. muster's are numbered from 1, in one directory. */
    "broker.id", "log.dir", "log.dirs", "node.id", "process.roles",
    /* What passes between nodes and controllers. */
    "*.throttled.rate", "add.partitions.to.txn.*", "alter.log.dirs.*",
    "auto.leader.rebalance.enable", "broker.heartbeat.interval.ms", "broker.session.timeout.ms",
    "controlled.shutdown.*", "controller.*", "early.start.listeners",
    "initial.broker.registration.timeout.ms", "inter.broker.listener.name", "internal.metadata.*",
    "metadata.*", "replica.alter.log.dirs.io.max.bytes.per.second", "replica.fetch.*",
    "replica.high.watermark.checkpoint.interval.ms", "replica.socket.*", "replication.quota.*",
    "request.timeout.ms", "sasl.client.callback.handler.class", "sasl.login.*",
    "sasl.mechanism.controller.protocol", "sasl.mechanism.inter.broker.protocol",
    "security.inter.broker.protocol", "socket.connection.setup.timeout.max.ms",
    "socket.connection.setup.timeout.ms", "ssl.endpoint.identification.algorithm",
    /* Threads, buffers, files and metrics. */
    "*.purgatory.purge.interval.requests", "background.threads",
    "group.consumer.assignor.offload.enable", "group.coordinator.append.linger.ms",
    "group.coordinator.background.threads", "group.coordinator.cached.buffer.max.bytes",
    "group.coordinator.threads", "kafka.metrics.*", "log.cleaner.io.*", "log.cleaner.threads",
    "log.dir.failure.timeout.ms", "log.flush.offset.checkpoint.interval.ms",
    "log.flush.start.offset.checkpoint.interval.ms", "metric.reporters", "metrics.*",
    "num.io.threads", "num.network.threads", "num.recovery.threads.per.data.dir",
    "num.replica.alter.log.dirs.threads", "num.replica.fetchers", "offsets.commit.timeout.ms",
    "offsets.load.buffer.size", "offsets.topic.compression.codec", "offsets.topic.segment.bytes",
    "queued.max.request.bytes", "queued.max.requests", "server.max.startup.time.ms",
    "socket.listen.backlog.size", "socket.receive.buffer.bytes", "socket.send.buffer.bytes",
    "transaction.state.log.load.buffer.size", "transaction.state.log.segment.bytes",
    /* How often Kafka looks for what muster does when it is due. */
    "group.consumer.regex.refresh.interval.ms", "log.initial.task.delay.ms",
    "producer.id.expiration.check.interval.ms",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms",
    "transaction.remove.expired.transaction.cleanup.interval.ms",
    "unclean.leader.election.interval.ms",
    /* How Java does TLS. A store that is not PEM stops the start when it is read. */
    "security.providers", "ssl.allow.dn.changes", "ssl.allow.san.changes",
    "ssl.keymanager.algorithm", "ssl.keystore.password", "ssl.keystore.type", "ssl.protocol",
    "ssl.provider", "ssl.secure.random.implementation", "ssl.truststore.password",
    "ssl.truststore.type",
    /* Details of what cannot be turned on, or is missing from ApiVersions. */
    "allow.everyone.if.no.acl.found", "delegation.token.*", "errors.deadletterqueue.*",
    "follower.fetch.last.tiered.offset.enable", "group.share.*", "group.streams.*", "quota.*",
    "remote.*", "sasl.kerberos.*", "sasl.oauthbearer.*", "share.*", "super.users",
    "telemetry.max.bytes", "unstable.api.versions.enable", "unstable.feature.versions.enable",
    /* Kafka 4 ignores these too. */
    "advertised.host.name", "advertised.port", "host.name", "inter.broker.protocol.version",
    "log.message.format.version", "zookeeper.*",
};

/* Besides the defaults of topics. Listeners, keys and passwords are left out: they stay as they are. */
static const char *const dynamic[] = {
    "*.assignor.offload.enable", "*.cached.buffer.max.bytes", "*.throttled.rate",
    "background.threads", "cordoned.log.dirs", "errors.deadletterqueue.*",
    "follower.fetch.last.tiered.offset.enable", "group.consumer.assignment.interval.ms",
    "group.share.assignment.interval.ms", "group.streams.assignment.interval.ms",
    "log.cleaner.backoff.ms", "log.cleaner.dedupe.buffer.size", "log.cleaner.io.*",
    "log.cleaner.threads", "max.connection*", "metric.reporters", "num.io.threads",
    "num.network.threads", "num.recovery.threads.per.data.dir", "num.replica.fetchers",
    "producer.id.expiration.ms", "remote.*.max.bytes.per.second", "remote.fetch.max.wait.ms",
    "remote.list.offsets.request.timeout.ms", "remote.log.index.file.cache.total.size.bytes",
    "remote.log.manager.*.thread.pool.size", "remote.log.reader.threads",
    "replica.alter.log.dirs.io.max.bytes.per.second", "sasl.kerberos.*", "sasl.login.refresh.*",
    "transaction.partition.verification.enable",
};
// clang-format on

/* A scope is a listener and perhaps a mechanism, and a variable may have put dots in either. */
static bool matches(const char *pattern, const char *name)
{
    const char *rest = settings_without_listener(name);
    bool is_scoped = rest != name;
    while (fnmatch(pattern, rest, 0) != 0) {
        if (!is_scoped || (rest = strchr(rest, '.')) == NULL)
            return false;
        rest++;
    }
    return true;
}

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (matches(patterns[i], name))
            return true;
    return false;
}

static const struct unserved *find_unserved(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(unserved); i++)
        if (matches(unserved[i].name, name))
            return &unserved[i];
    return NULL;
}

bool kafka_has_setting(const char *name)
{
    return find_unserved(name) != NULL || matches_any(ignored, COUNT_OF(ignored), name);
}

bool kafka_setting_is_dynamic(const char *name)
{
    return matches_any(dynamic, COUNT_OF(dynamic), name);
}

void kafka_offer_settings(struct nearest *nearest)
{
    for (size_t i = 0; i < COUNT_OF(unserved); i++)
        nearest_offer(nearest, unserved[i].name);
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (strchr(ignored[i], '*') == NULL)
            nearest_offer(nearest, ignored[i]);
}

bool kafka_setting_check(const char *name, const char *value, struct problem *problem)
{
    const struct unserved *row = find_unserved(name);
    struct bytes text = bytes_trim(bytes_of(value));
    if (row == NULL || text.size == 0)
        return true;
    for (struct bytes rest = bytes_of(row->harmless_values), each; list_next_item(&rest, &each);)
        if (bytes_equal_ignoring_case(each, text))
            return true;
    return problem_set(
        problem, "muster does not enforce %s, and clients would see the difference: remove it",
        name);
}
