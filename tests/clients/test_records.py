"""The data path, through real clients and Kafka's own tools."""

import json
import os

import pytest

from harness import go, kafka_tool, run, run_muster, wait_until
from harness.producing import Sender
from harness.topics import read_topic
from harness.workers import CLIENTS, records

CODECS = ["gzip", "snappy", "lz4", "zstd"]
STORAGE = {"memory": {}, "disk": {"durable": True}}


def numbers(broker):
    return [int(message.value()) for message in read_topic(broker.bootstrap, "t")]


def first_partition(broker):
    return broker.call("GET", "/v1/topics/t")["partitions"][0]


@pytest.mark.full
def test_every_codec_travels_between_java_librdkafka_and_franz_go(start_broker, spawn, tmp_path):
    broker = start_broker("--topic", "t", durable=True)
    sent, steps = [], ["scenario codecs"]
    for codec in CODECS:
        for name in "java", "confluent-kafka", "franz-go":
            values = [f"{name}-{codec}-{number}-{'x' * 500}" for number in range(100)]
            if name == "franz-go":
                lines = "".join(f"k:{value}\n" for value in values)
                run(go("franzgo_stream", broker.bootstrap, "t", codec), stdin=lines)
            else:
                CLIENTS[name].produce(broker.bootstrap, "t", values, f"compression.type={codec}")
            steps.append(
                f"  c: Fetch@12 topic=t fetch_offset={len(sent)} max_bytes=1 -> codec={codec}"
            )
            sent += values

    # Clients quietly send plain batches if they doubt the broker.
    (tmp_path / "codecs.scenario").write_text("\n".join(steps))
    checked = run_muster("check", broker.bootstrap, "-f", tmp_path / "codecs.scenario")
    assert "1 passed" in checked.stdout, checked.stdout
    for name in "java", "confluent-kafka", "franz-go":
        consumer = spawn(CLIENTS[name].consumer(broker.bootstrap, "t", name))
        consumer.wait_until(lambda c=consumer: len(c.lines) >= len(sent), "every record")
        assert [record.value for record in records(consumer)] == sent


@pytest.mark.full
def test_kafka_get_offsets_and_kafka_delete_records(start_broker, tmp_path):
    broker = start_broker("--topic", "t")
    sender = Sender(broker.bootstrap, "t")
    for timestamp in 10, 40, 20, 30:
        sender.producer.produce("t", "v", timestamp=timestamp)
    sender.finish()

    def tool(name, *arguments):
        command = f"org.apache.kafka.tools.{name}", "--bootstrap-server", broker.bootstrap
        return run(kafka_tool(*command, *arguments)).stdout

    assert tool("GetOffsetShell", "--topic", "t") == "t:0:4\n"
    assert tool("GetOffsetShell", "--topic", "t", "--time", "max-timestamp") == "t:0:1\n"
    plan = {"version": 1, "partitions": [{"topic": "t", "partition": 0, "offset": 2}]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    assert "low_watermark: 2" in tool(
        "DeleteRecordsCommand", "--offset-json-file", tmp_path / "plan.json"
    )
    assert tool("GetOffsetShell", "--topic", "t", "--time", "25") == "t:0:3\n"


@pytest.mark.parametrize("options", [(), ("--no-fsync",)], ids=["synced", "written"])
def test_an_idempotent_producer_repeats_and_loses_nothing_across_kills(options, start_broker):
    small = "--set", "log.checkpoint.bytes=20000"
    broker = start_broker("--topic", "t", *small, *options, durable=True)
    settings = {
        "enable.idempotence": True,
        "batch.num.messages": 20,
        "reconnect.backoff.max.ms": 100,
    }
    sender = Sender(broker.bootstrap, "t", settings)
    rounds = int(os.environ.get("KILL_ROUNDS", "4"))
    for start in range(0, rounds * 1000, 1000):
        # The broker stores a batch whose producer never hears of it, and is then killed.
        broker.fault(api="Produce", action="lose_reply", skip=3)
        for number in range(start, start + 1000):
            sender.start(number)
        wait_until(lambda: broker.faults()[0]["hits"] > 0, "a lost reply")
        broker.restart()
    assert sender.finish() == list(range(rounds * 1000))
    assert numbers(broker) == list(range(rounds * 1000))


def test_a_full_memory_is_reported_and_drops_nothing(start_broker):
    broker = start_broker("--topic", "t", "--set", "log.memory.limit.bytes=1000000")
    sender = Sender(broker.bootstrap, "t")
    outcomes = [sender.send(["0" * 100000])[0] for _ in range(12)]
    stored = outcomes.index("POLICY_VIOLATION")
    assert outcomes == [*range(stored), *["POLICY_VIOLATION"] * (12 - stored)]
    assert len(read_topic(broker.bootstrap, "t")) == stored > 4
    assert "log.memory.limit.bytes" in broker.log


@pytest.mark.parametrize("storage", STORAGE)
def test_only_a_skip_that_asks_for_it_ages_records(storage, start_broker):
    broker = start_broker("--topic", "t", **STORAGE[storage])
    sender = Sender(broker.bootstrap, "t")
    week = 7 * 24 * 3600 * 1000
    sender.send([1, 2])
    broker.advance(2 * week)
    assert first_partition(broker)["start_offset"] == 0
    fired = broker.advance(week + 1, retention=True)["fired"]
    assert [(each["kind"], each["subject"]) for each in fired] == [("retention", "t")]
    sender.send([3])
    broker.advance(1, retention=True)
    assert numbers(broker) == [3]


def test_the_control_port_shows_the_latest_records(start_broker):
    broker = start_broker("--topic", "t:2")
    sender = Sender(broker.bootstrap, "t")
    for timestamp, value in enumerate(["old", "é" * 1000 + "!", None, b"\xff"], 1):
        sender.producer.produce("t", value, "k", timestamp % 2, timestamp=timestamp)
    sender.finish()
    latest = broker.call("GET", "/v1/topics/t/records", limit=3)
    assert [(each["partition"], each["offset"], each["value"]) for each in latest] == [
        (0, 1, {"hex": "ff"}),
        (1, 1, None),
        (0, 0, "é" * 512),
    ]
    assert latest[2]["value_bytes"] == 2001
