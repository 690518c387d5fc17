"""The data path, through librdkafka."""

import os

import pytest

from harness import wait_until
from harness.producing import Sender
from harness.topics import read_topic

STORAGE = {"memory": {}, "disk": {"durable": True}}


def numbers(broker):
    return [int(message.value()) for message in read_topic(broker.bootstrap, "t")]


def first_partition(broker):
    return broker.call("GET", "/v1/topics/t")["partitions"][0]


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
    assert [(each["kind"], each["subject"]) for each in fired] == [("retention", "t-0")]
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
