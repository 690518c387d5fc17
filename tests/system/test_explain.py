"""`muster groups`, `explain` and `findings`, and `muster run --strict`."""

import json
import sys

import pytest

from harness import run_muster, wait_until
from harness.bulk import BulkClient, batch_of
from harness.crowd import form_group

ESCAPES = "red\x1b[31m\nforged"


@pytest.fixture
def broker(start_broker):
    return start_broker("--topic", "orders:2")


def rows(output):
    return [line.split() for line in output.splitlines()]


def test_groups_shows_members_assignments_offsets_and_lag(broker, connect):
    with BulkClient(broker.port, "orders") as client:
        client.produce([1], batch_of(b"a", b"b", b"c"))
        client.commit("billing", [1], 1)
    form_group(
        broker, "billing", "orders", [connect(broker.bootstrap, name) for name in ("ann", "bob")]
    )

    _, summary = rows(broker.command("groups").stdout)
    assert summary == ["billing", "classic", "Stable", "2", "range", "2", "2", "2"]
    shown = rows(broker.command("groups", "billing").stdout)
    assert ["orders", "1", "1", "3", "2", "bob"] in shown
    assert [row[-2:] for row in shown if row[:1] == ["ann"]] == [["consuming", "orders:0"]]
    assert json.loads(broker.command("groups", "billing", "--json").stdout)["lag"] == 2


def test_explain_tells_the_cause_and_who_is_awaited(broker, connect):
    form_group(
        broker, "billing", "orders", [connect(broker.bootstrap, name) for name in ("ann", "bob")]
    )
    assert broker.command("member", "expire", "billing", "bob").returncode == 0
    story = broker.explain("billing")
    assert "Generation 2: bob joined. 2 members settled in" in story
    assert "Generation 3: bob was expired on command. It is still in progress." in story
    assert "It waits for ann (member ann-" in story
    assert "to rejoin; its rebalance timeout ends in" in story
    assert "In all, 3 rebalances (join: 2, forced: 1)" in story
    assert 'did you mean "billing"' in broker.command("explain", "biling").stderr


def test_names_stay_text_in_the_terminal_and_the_log(broker, connect):
    members = [connect(broker.bootstrap, ESCAPES) for _ in range(2)]
    members[0].commit(ESCAPES, "orders", 0, 0)  # Or the skip would delete the empty group.
    form_group(broker, ESCAPES, "orders", members)
    members[1].close()
    broker.command("groups", "rebalance", ESCAPES)
    broker.expire_member(ESCAPES, broker.group(ESCAPES)["members"][0]["member_id"])
    wait_until(lambda: broker.advance(600_000)["fired"], "a session to expire")
    broker.wait_for_log("expire")
    commands = [["groups"], ["groups", ESCAPES], ["explain", ESCAPES], ["findings"]]
    for output in [*(broker.command(*words).stdout for words in commands), broker.log]:
        assert r"red\x1b[31m\x0aforged" in output
        assert "\x1b" not in output
        assert "\nforged" not in output


CONSUMER = """
import os, sys
from confluent_kafka import Consumer, Producer, TopicPartition
servers = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
producer = Producer({**servers, "acks": 1})
producer.produce("orders", "order-1")
producer.flush()
own = {"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False}
consumer = Consumer({**servers, **own})
consumer.subscribe(["orders"])
consumer.poll()
consumer.commit(offsets=[TopicPartition("orders", 0, int(sys.argv[1]))], asynchronous=False)
consumer.close()
"""


@pytest.mark.parametrize(("offset", "status"), [(1, 0), (2, 1)])
def test_a_strict_run_fails_on_a_violation_and_not_on_advice(offset, status):
    options = ["--strict", "--nodes", "2", "--topic", "orders:1:2"]
    result = run_muster("run", *options, "--", sys.executable, "-c", CONSUMER, offset)
    assert result.returncode == status
    assert "advice: acks_one (orders" in result.stderr
    assert ("violation: commit_past_log_end (billing" in result.stderr) == bool(status)
