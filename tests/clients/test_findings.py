"""Findings that rest on how a real client behaves."""

import time
from contextlib import closing

import pytest
from confluent_kafka import Consumer

from harness import wait_until

BRIEF_SESSION = {"session.timeout.ms": 1000, "heartbeat.interval.ms": 100}


@pytest.mark.full
@pytest.mark.parametrize(
    "own", [BRIEF_SESSION, {"group.protocol": "consumer"}], ids=["classic", "kip-848"]
)
def test_a_late_poll_is_found_though_librdkafka_gives_no_reason(own, start_broker):
    broker = start_broker("--topic", "orders", "--set", "group.min.session.timeout.ms=1000")
    settings = {"bootstrap.servers": broker.bootstrap, "group.id": "billing", **own}
    with closing(Consumer({**settings, "max.poll.interval.ms": 1000})) as consumer:

        def poll_until(condition, what):
            wait_until(lambda: (consumer.poll(0.05), condition())[1], what)

        consumer.subscribe(["orders"])
        poll_until(consumer.assignment, "partitions")
        time.sleep(3)  # The application is busy.
        poll_until(
            lambda: "poll_interval_exceeded" in [each["kind"] for each in broker.findings()],
            "the finding",
        )
