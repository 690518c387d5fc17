"""Settings as the images of Kafka take them: each that clients would see holds, or stops muster."""

import pytest

from harness import run_muster, wait_until
from harness.frames import Wire
from harness.scenarios import check
from pytest_muster.broker import MusterError

BITNAMI = """
    KAFKA_ENABLE_KRAFT=yes KAFKA_KRAFT_CLUSTER_ID=abcdefghijklmnopqrstuv KAFKA_CFG_NODE_ID=0
    KAFKA_CFG_PROCESS_ROLES=controller,broker KAFKA_CFG_CONTROLLER_QUORUM_VOTERS=0@kafka:9093
    KAFKA_CFG_LISTENERS=CLIENT://:9092,CONTROLLER://:9093 KAFKA_CFG_NUM_PARTITIONS=3
    KAFKA_CFG_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,CLIENT:{}
    KAFKA_CFG_CONTROLLER_LISTENER_NAMES=CONTROLLER KAFKA_CFG_INTER_BROKER_LISTENER_NAME=CLIENT
    KAFKA_CLIENT_USERS=ann,bob KAFKA_CLIENT_PASSWORDS=one,two KAFKA_CLIENT_LISTENER_NAME=CLIENT
"""
CONFLUENT = """
    KAFKA_BROKER_ID=1 KAFKA_ZOOKEEPER_CONNECT=zookeeper:2181 KAFKA_JMX_PORT=9101
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT
    KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://broker:29092,PLAINTEXT_HOST://localhost:9092
    KAFKA_METRIC_REPORTERS=io.confluent.metrics.reporter.ConfluentMetricsReporter
    KAFKA_CONFLUENT_LICENSE_TOPIC_REPLICATION_FACTOR=1 KAFKA_TRANSACTION_STATE_LOG_MIN_ISR=1
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1 KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS=0
"""
APACHE = """
    KAFKA_NODE_ID=1 KAFKA_PROCESS_ROLES=broker,controller KAFKA_LOG_DIRS=/tmp/kraft-combined-logs
    KAFKA_LISTENERS=CONTROLLER://:29093,PLAINTEXT://:9092 KAFKA_CONTROLLER_LISTENER_NAMES=CONTROLLER
    KAFKA_CONTROLLER_QUORUM_VOTERS=1@broker:29093 KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR=1
    KAFKA_GROUP_COORDINATOR_REBALANCE_PROTOCOLS=classic,consumer,share
"""
TEST_KIT = """
    KAFKA_SERVER_MAX_STARTUP_TIME_MS=600000 KAFKA_METADATA_LOG_DIR=/tmp/metadata
    KAFKA_UNSTABLE_API_VERSIONS_ENABLE=true KAFKA_UNSTABLE_FEATURE_VERSIONS_ENABLE=true
    KAFKA_LOG_CLEANER_DEDUPE_BUFFER_SIZE=2097152 KAFKA_CONTROLLED_SHUTDOWN_ENABLE=false
"""


@pytest.fixture
def compose(start_broker):
    def start(text):
        variables = dict(word.split("=", 1) for word in text.split())
        return start_broker("--memory", "--port", 0, bare=True, env=variables)

    return start


@pytest.mark.parametrize("text", [BITNAMI.format("PLAINTEXT"), CONFLUENT, APACHE, TEST_KIT])
def test_an_ordinary_one_starts(compose, text):
    with Wire(compose(text).port) as wire:
        assert wire.is_served()


def test_bitnamis_security_is_served(compose):
    broker = compose(BITNAMI.format("SASL_SSL"))
    with Wire(broker.port) as wire:
        assert not wire.is_served()
    options = ["topics/grow", "--newest", "--ca", broker.ready["certificate"], "--user"]
    assert check(broker.bootstrap, *options, "bob:two").passed
    assert run_muster("check", broker.bootstrap, *options, "bob:one").returncode != 0


def test_bitnami_can_waive_client_certificates(compose):
    for variable in ("KAFKA_TLS_CLIENT_AUTH", "KAFKA_TLS_CLIENT_CLIENT_AUTH"):
        broker = compose(f"{variable}=none {BITNAMI.format('SSL')}")
        assert check(broker.bootstrap, "topics/grow", "--ca", broker.ready["certificate"]).passed


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BITNAMI.format("SSL"), "needs to know whom to trust"),
        (BITNAMI.format("SASL_SSL") + "KAFKA_CLIENT_USERS=ann", "differ in length"),
        ("KAFKA_CFG_AUTHORIZER_CLASS_NAME=a.B", "KAFKA_CFG_AUTHORIZER_CLASS_NAME: muster does not"),
        ("KAFKA_CFG_LISTENER_NAME_SASL_SSL_MAX_CONNECTION_CREATION_RATE=1", "does not enforce"),
        ("KAFKA_SSL_KEYSTORE_FILENAME=kafka.jks", "does not enforce ssl.keystore.filename"),
        ("KAFKA_REPLICA_SELECTOR_CLASS=a.B", "does not enforce replica.selector.class"),
        ("KAFKA_REMOTE_LOG_STORAGE_SYSTEM_ENABLE=true", "does not enforce remote.log"),
        ("KAFKA_GROUP_COORDINATOR_REBALANCE_PROTOCOLS=consumer", "must have classic"),
    ],
)
def test_what_would_not_hold_stops_the_start(compose, text, words):
    with pytest.raises(MusterError, match=words):
        compose(text)


def is_let_in(port, host="127.0.0.1"):
    with Wire(port, host=host) as wire:
        return wire.is_served()


def test_connections_from_one_address(start_broker):
    broker = start_broker("--nodes", 2, "--set", "max.connections.per.ip=1")
    with Wire(broker.port) as first:
        assert first.is_served()
        assert not is_let_in(broker.port)
        assert is_let_in(broker.port + 1)
    wait_until(lambda: is_let_in(broker.port), "room for another")
    broker.wait_for_log("max.connections.per.ip")


def test_connections_to_one_listener(start_broker, free_ports):
    broker = start_broker(
        *("--memory", "--control-port", 0),
        f"--set=listeners=A://:{free_ports[0]},B://:{free_ports[1]}",
        "--set=listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT",
        "--set=listener.name.b.max.connections=1",
        bare=True,
    )
    with Wire(free_ports[0]) as first, Wire(free_ports[1]) as second:
        assert first.is_served()
        assert second.is_served()
        assert not is_let_in(free_ports[1])
        assert is_let_in(broker.port)


def test_over_the_wire_a_setting_holds_or_is_refused(start_broker, tmp_path):
    broker = start_broker()
    (file := tmp_path / "alter.scenario").write_text(
        "scenario alter\n"
        '  default IncrementalAlterConfigs resource_type=4 resource_name="1"\n'
        '  a: IncrementalAlterConfigs name=max.connection.creation.rate value="1"\n'
        '    -> INVALID_REQUEST error_message~"*not enforce max.connection.creation.rate*"\n'
        '  a: IncrementalAlterConfigs name=listener.name.plaintext.max.connections value="9"\n'
        '  a: DescribeConfigs resource_type=4 resource_name="1"\n'
        '    configuration_keys=listener.name.plaintext.max.connections -> value="9"\n'
    )
    results = check(broker.bootstrap, "-f", file, "--newest")
    assert results.passed == {"alter"}, results.output
    wires = [Wire(broker.port) for _ in range(10)]
    assert not wires[-1].is_served()
    for wire in wires:
        wire.close()
