"""Lag, names and resets, as a real consumer on its default settings meets them."""

import signal
import time
from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer

from harness import run_muster, wait_until
from harness.toolchains import go, java
from harness.workers import CLIENTS

PROTOCOLS = pytest.mark.parametrize("protocol", ["classic", "consumer"])


@pytest.fixture
def broker(start_broker):
    return start_broker("--topic", "orders:2", "--fast", "--set", "group.min.session.timeout.ms=1")


@pytest.fixture
def subscribe(broker, cleanup):
    def start(**own):
        settings = {key.replace("_", "."): value for key, value in own.items()}
        consumer = Consumer({"bootstrap.servers": broker.bootstrap, "group.id": "g", **settings})
        cleanup.enter_context(closing(consumer)).subscribe(["orders"])
        return consumer

    return start


def send(broker, count, partition=0):
    producer = Producer({"bootstrap.servers": broker.bootstrap})
    for _ in range(count):
        producer.produce("orders", "x", partition=partition)
    assert producer.flush(60) == 0


def poll_until(consumers, condition, what):
    def is_met():
        for consumer in consumers:
            message = consumer.poll(0.02)
            assert message is None or not (message.error() and message.error().fatal())
        return condition()

    wait_until(is_met, what)


def send_one_transaction_of_each_end(broker):
    producer = Producer({"bootstrap.servers": broker.bootstrap, "transactional.id": "t"})
    producer.init_transactions()
    for end in (producer.commit_transaction, producer.abort_transaction):
        producer.begin_transaction()
        producer.produce("orders", "x", partition=0)
        producer.flush()
        end()


def test_lag_reaches_zero_on_a_topic_written_in_transactions(broker, subscribe):
    send_one_transaction_of_each_end(broker)
    consumer = subscribe(auto_offset_reset="earliest", enable_auto_commit=False)
    (message,) = consumer.consume(1, timeout=60)
    assert broker.group("g")["lag"] == 1
    consumer.commit(message, asynchronous=False)
    broker.wait("g", lag=0)
    metrics = broker.metrics()
    assert 'kafka_consumergroup_lag{consumergroup="g",topic="orders",partition="0"} 3' in metrics
    assert 'kafka_consumergroup_lag{consumergroup="g",topic="orders",partition="1"} -1' in metrics


@PROTOCOLS
def test_a_consumer_that_starts_at_the_end_has_no_lag(broker, subscribe, protocol):
    send(broker, 5)
    consumer = subscribe(group_protocol=protocol, enable_auto_commit=False)
    poll_until([consumer], consumer.assignment, "partitions")
    broker.wait("g", lag=0)
    send(broker, 2)
    assert broker.group("g")["lag"] == 2


@PROTOCOLS
def test_a_consumer_joins_again_after_a_reset(broker, subscribe, protocol):
    consumer = subscribe(group_protocol=protocol)
    poll_until([consumer], consumer.assignment, "partitions")
    broker.reset()
    poll_until(
        [consumer],
        lambda: [each["assigned_partitions"] for each in broker.groups()] == [2],
        "its partitions",
    )


def test_members_with_the_default_client_id_can_be_told_apart_and_expired(broker, subscribe):
    consumers = [subscribe(group_protocol="consumer") for _ in range(2)]
    poll_until(consumers, lambda: all(each.assignment() for each in consumers), "partitions")
    group = broker.group("g")
    assert [member["name"] for member in group["members"]] == ["rdkafka#1", "rdkafka#2"]
    assert {offset["name"] for offset in group["offsets"]} == {"rdkafka#1", "rdkafka#2"}
    run_muster("member", "expire", "g", "rdkafka#2", "--control", broker.control).check_returncode()
    assert "rdkafka#2 was expired on command" in broker.explain("g")


def test_a_name_that_is_also_a_shared_client_id_means_its_member(broker, subscribe):
    consumers = [subscribe(group_protocol="consumer", client_id="billing") for _ in range(2)]
    poll_until(consumers, lambda: all(each.assignment() for each in consumers), "partitions")
    left = broker.expire_member("g", "billing")["members"]
    assert [member["name"] for member in left] == ["billing#1"]


def test_a_pause_of_the_broker_is_not_blamed_on_a_consumer(broker, subscribe):
    consumer = subscribe(session_timeout_ms=3000, heartbeat_interval_ms=200)
    poll_until([consumer], consumer.assignment, "partitions")
    broker.process.send_signal(signal.SIGSTOP)
    time.sleep(5)  # The pause.
    broker.process.send_signal(signal.SIGCONT)
    poll_until([consumer], lambda: "session expire" in broker.explain("g"), "its expiry")
    assert "muster itself was paused" in broker.explain("g")
    assert "member_vanished" not in [each["kind"] for each in broker.findings()]


@pytest.mark.full
@PROTOCOLS
def test_a_java_consumer_reaches_no_lag_and_reads_on_after_a_reset(broker, spawn, protocol):
    send_one_transaction_of_each_end(broker)
    consumer = spawn(
        CLIENTS["java"].consumer(broker.bootstrap, "orders", "g", f"group.protocol={protocol}")
    )
    broker.wait("g", lag=0, timeout_ms=90_000)
    broker.reset()
    broker.wait("g", members=1, state="Settled", timeout_ms=90_000)
    send(broker, 5, partition=1)
    consumer.wait_for_line("1 4 x")


@pytest.mark.full
@pytest.mark.parametrize("program", ["franzgo_worker", "franzgo_kip848"])
def test_franz_go_reaches_no_lag_and_joins_again_after_a_reset(broker, spawn, program):
    """It reads no further, since it never follows a topic to a new id."""
    send_one_transaction_of_each_end(broker)
    spawn(go(program, "consume", broker.bootstrap, "orders", "g"))
    broker.wait("g", lag=0, timeout_ms=90_000)
    broker.reset()
    (member,) = broker.wait("g", members=1, timeout_ms=90_000)["members"]
    assert member["name"] == "kgo#1"


@pytest.mark.full
@PROTOCOLS
def test_a_java_consumer_that_starts_at_the_end_has_no_lag(broker, spawn, protocol):
    send(broker, 5)
    settings = f"group.protocol={protocol} auto.offset.reset=latest enable.auto.commit=false"
    spawn(CLIENTS["java"].consumer(broker.bootstrap, "orders", "g", *settings.split()))
    broker.wait("g", lag=0, timeout_ms=90_000)
    send(broker, 2)
    assert broker.group("g")["lag"] == 2


@pytest.mark.full
def test_a_clean_close_of_kafka_streams_is_no_finding(broker, spawn, tmp_path):
    send(broker, 5)
    streams = spawn(java("WordCount", broker.bootstrap, "orders", "counts", tmp_path))
    streams.wait_until(lambda: "RUNNING" in streams.lines, "its start")
    broker.wait("word-count", lag=0, timeout_ms=90_000)
    streams.stop()
    assert streams.lines[-1] == "NOT_RUNNING"
    broker.advance("1m")
    broker.wait("word-count", state="Empty")
    assert broker.findings() == []
    told = "word-count-StreamThread-1-consumer#1 let its session expire"
    assert told in broker.explain("word-count")
