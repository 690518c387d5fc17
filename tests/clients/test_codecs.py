"""Every codec, written by each of three clients and read by all of them."""

import itertools

import pytest
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

from harness import go, run
from harness.observer import Observer
from harness.workers import CLIENTS, records

pytestmark = pytest.mark.full

CODECS = "none", "gzip", "snappy", "lz4", "zstd"
NAMES = "java", "confluent-kafka", "franz-go"
COUNT = 150


def produce(broker, client, topic, codec):
    """Batches of these fill several blocks of snappy and lz4."""
    values = [f"{client}/{codec}/{number}/{'padding' * 70}" for number in range(COUNT)]
    if client == "franz-go":
        run(go("franzgo_codecs", broker.bootstrap, topic, codec), stdin="\n".join(values))
    else:
        settings = f"compression.type={codec}", "batch.size=300000", "linger.ms=500"
        CLIENTS[client].produce(broker.bootstrap, topic, values, *settings)
    return values


def assert_everyone_reads(broker, spawn, topic, values):
    consumers = [spawn(CLIENTS[name].consumer(broker.bootstrap, topic, name)) for name in NAMES]
    for consumer in consumers:
        consumer.wait_until(lambda c=consumer: len(c.lines) >= len(values), "every record")
        assert [record.value for record in records(consumer)] == values


def stored_codecs(broker, topic):
    return run(go("franzgo_codecs", broker.bootstrap, topic)).stdout.split()


def test_each_client_reads_what_each_other_compressed(start_broker, spawn):
    broker = start_broker("--topic", "mixed")
    values = []
    for client, codec in itertools.product(NAMES, CODECS):
        values += produce(broker, client, "mixed", codec)
    assert stored_codecs(broker, "mixed") == [value.split("/")[1] for value in values]
    assert_everyone_reads(broker, spawn, "mixed", values)


def test_each_client_reads_what_the_broker_compressed(start_broker, spawn):
    broker = start_broker("--topic", "imposed")
    observer = Observer(broker.bootstrap)
    values = []
    for stored, sent in zip(CODECS, (*CODECS[1:], "none"), strict=True):
        name = "uncompressed" if stored == "none" else stored
        entry = ConfigEntry("compression.type", name, incremental_operation=AlterConfigOpType.SET)
        topic = ConfigResource("topic", "imposed", incremental_configs=[entry])
        observer.admin.incremental_alter_configs([topic])[topic].result()
        values += produce(broker, "franz-go", "imposed", sent)
    assert stored_codecs(broker, "imposed") == [codec for codec in CODECS for _ in range(COUNT)]
    assert_everyone_reads(broker, spawn, "imposed", values)
