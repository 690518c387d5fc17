#include "broker/base/kafka_settings.h"

#include <fnmatch.h>

#include "protocol/support/memory.h"
#include "protocol/support/words.h"

// clang-format off
static const char *const patterns[] = {
    "add.partitions.to.txn.*", "advertised.host.name", "advertised.port",
    "allow.everyone.if.no.acl.found", "alter.config.policy.class.name", "alter.log.dirs.*",
    "authorizer.class.name", "auto.leader.rebalance.enable", "background.threads",
    "broker.heartbeat.interval.ms", "broker.id", "broker.session.timeout.ms",
    "client.quota.callback.class", "config.providers", "connection.failed.authentication.delay.ms",
    "connections.max.reauth.ms", "controlled.shutdown.*", "controller.*", "cordoned.log.dirs",
    "create.topic.policy.class.name", "delegation.token.*",
    "delete.records.purgatory.purge.interval.requests", "early.start.listeners",
    "errors.deadletterqueue.*", "fetch.purgatory.purge.interval.requests",
    "follower.fetch.last.tiered.offset.enable", "follower.replication.throttled.rate",
    "group.consumer.assignor.offload.enable", "group.consumer.regex.refresh.interval.ms",
    "group.coordinator.append.linger.ms", "group.coordinator.background.threads",
    "group.coordinator.cached.buffer.max.bytes", "group.coordinator.rebalance.protocols",
    "group.coordinator.threads", "group.share.*", "group.streams.*", "host.name",
    "initial.broker.registration.timeout.ms", "inter.broker.listener.name",
    "inter.broker.protocol.version", "internal.*", "kafka.metrics.*",
    "leader.imbalance.check.interval.seconds", "leader.replication.throttled.rate",
    "log.cleaner.enable", "log.cleaner.io.buffer.load.factor", "log.cleaner.io.buffer.size",
    "log.cleaner.io.max.bytes.per.second", "log.cleaner.threads", "log.dir",
    "log.dir.failure.timeout.ms", "log.dirs", "log.flush.offset.checkpoint.interval.ms",
    "log.flush.start.offset.checkpoint.interval.ms", "log.initial.task.delay.ms",
    "log.message.format.version", "max.connection.creation.rate", "max.connections.per.ip",
    "max.connections.per.ip.overrides", "metadata.*", "metric.reporters", "metrics.*", "node.id",
    "num.io.threads", "num.network.threads", "num.recovery.threads.per.data.dir",
    "num.replica.alter.log.dirs.threads", "num.replica.fetchers", "offsets.commit.timeout.ms",
    "offsets.load.buffer.size", "offsets.topic.compression.codec", "offsets.topic.segment.bytes",
    "principal.builder.class", "process.roles", "producer.id.expiration.check.interval.ms",
    "producer.purgatory.purge.interval.requests", "queued.max.request.bytes", "queued.max.requests",
    "quota.*", "remote.*", "replica.alter.log.dirs.io.max.bytes.per.second", "replica.fetch.*",
    "replica.high.watermark.checkpoint.interval.ms", "replica.selector.class", "replica.socket.*",
    "replication.quota.*", "request.timeout.ms", "sasl.client.callback.handler.class",
    "sasl.kerberos.*", "sasl.login.*", "sasl.mechanism.controller.protocol",
    "sasl.mechanism.inter.broker.protocol", "sasl.oauthbearer.*",
    "sasl.server.callback.handler.class", "security.inter.broker.protocol", "security.providers",
    "server.max.startup.time.ms", "share.*", "socket.connection.setup.timeout.max.ms",
    "socket.connection.setup.timeout.ms", "socket.listen.backlog.size",
    "socket.receive.buffer.bytes", "socket.send.buffer.bytes", "ssl.allow.dn.changes",
    "ssl.allow.san.changes", "ssl.endpoint.identification.algorithm", "ssl.engine.factory.class",
    "ssl.keymanager.algorithm", "ssl.keystore.password", "ssl.keystore.type",
    "ssl.principal.mapping.rules", "ssl.protocol", "ssl.provider",
    "ssl.secure.random.implementation", "ssl.trustmanager.algorithm", "ssl.truststore.password",
    "ssl.truststore.type", "super.users", "telemetry.max.bytes",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms",
    "transaction.remove.expired.transaction.cleanup.interval.ms",
    "transaction.state.log.load.buffer.size", "transaction.state.log.min.isr",
    "transaction.state.log.segment.bytes", "transaction.two.phase.commit.enable",
    "unclean.leader.election.interval.ms", "unstable.api.versions.enable",
    "unstable.feature.versions.enable", "zookeeper.*",
};

/* Besides the defaults of topics. Listeners, keys and passwords are left out: they stay as they are. */
static const char *const dynamic_patterns[] = {
    "*.throttled.rate", "background.threads", "errors.deadletterqueue.*",
    "group.consumer.assignment.interval.ms", "log.cleaner.backoff.ms", "log.cleaner.dedupe.buffer.size",
    "log.cleaner.io.*", "log.cleaner.threads", "max.connection.creation.rate", "metric.reporters",
    "num.io.threads", "num.network.threads", "num.recovery.threads.per.data.dir",
    "num.replica.fetchers", "producer.id.expiration.ms",
    "replica.alter.log.dirs.io.max.bytes.per.second", "sasl.kerberos.*", "sasl.login.refresh.*",
    "transaction.partition.verification.enable", "max.connections",
};
// clang-format on

static const struct {
    const char *pattern; /* The star in front takes in listener.name.NAME. */
    const char *harmless_value;
} protections[] = {
    {"authorizer.class.name", ""},
    {"*.policy.class.name", ""},
    {"config.providers", ""}, /* Without them, ${file:...} itself would be the password. */
    {"*connections.max.reauth.ms", "0"},
    {"*principal.builder.class",
     "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder"},
    {"*sasl.server.callback.handler.class", ""},
    {"*ssl.engine.factory.class", ""},
};

static bool matches_any(const char *const *list, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(list[i], name, 0) == 0)
            return true;
    return false;
}

bool kafka_has_setting(const char *name)
{
    return matches_any(patterns, COUNT_OF(patterns), name);
}

bool kafka_setting_is_dynamic(const char *name)
{
    return matches_any(dynamic_patterns, COUNT_OF(dynamic_patterns), name);
}

void kafka_offer_settings(struct nearest *nearest)
{
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (strchr(patterns[i], '*') == NULL)
            nearest_offer(nearest, patterns[i]);
}

bool kafka_setting_protects(const char *name, const char *value)
{
    struct bytes text = bytes_trim(bytes_of(value));
    for (size_t i = 0; i < COUNT_OF(protections); i++)
        if (fnmatch(protections[i].pattern, name, 0) == 0)
            return text.size > 0 && !bytes_equal(text, bytes_of(protections[i].harmless_value));
    return false;
}
