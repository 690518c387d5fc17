"""Fault rules, seen from a bare connection."""

import json
import time

import pytest

from harness import wait_until
from pytest_muster import MusterError

NOT_COORDINATOR = 16
NOTHING_COMMITTED = -1


@pytest.fixture
def broker(start_broker):
    return start_broker("--topic", "orders:2", "--topic", "refunds:2")


def test_an_error_comes_after_skip_and_for_count_and_applies_nothing(broker, connect):
    broker.fault(api="OffsetCommit", error="NOT_COORDINATOR", skip=1, count=2)
    client = connect(broker.bootstrap)
    outcomes = [
        (client.commit("billing", "orders", 0, offset), client.committed("billing", "orders", 0))
        for offset in range(4)
    ]
    assert outcomes == [(0, 0), (NOT_COORDINATOR, 0), (NOT_COORDINATOR, 0), (0, 3)]
    assert [rule["hits"] for rule in broker.faults()] == [2]


@pytest.mark.parametrize(
    ("key", "other"), [("client", "x"), ("group", "x"), ("topic", "refunds"), ("partition", 1)]
)
def test_a_rule_spares_what_differs_in_one_respect(key, other, broker, connect):
    def commit(client, group, topic, partition):
        return connect(broker.bootstrap, client).commit(group, topic, partition, 1)

    match = {"client": "app", "group": "billing", "topic": "orders", "partition": 0}
    broker.fault(api="OffsetCommit", error="NOT_COORDINATOR", **match)
    assert commit(**{**match, key: other}) == 0
    assert commit(**match) == NOT_COORDINATOR


def test_a_rule_for_one_node_spares_the_others(start_broker, connect):
    broker = start_broker("--nodes", "2")
    first, second = broker.bootstrap.split(",")
    broker.fault(node=2, api="Metadata", action="disconnect")
    assert connect(first).advertised() == [first, second]
    with pytest.raises(ConnectionError):
        connect(second).advertised()


@pytest.mark.parametrize(("action", "kept"), [("disconnect", NOTHING_COMMITTED), ("lose_reply", 7)])
def test_only_a_lost_reply_applies_the_request(action, kept, broker, connect):
    broker.fault(api="OffsetCommit", action=action)
    with pytest.raises(ConnectionError):
        connect(broker.bootstrap).commit("billing", "orders", 0, 7)
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == kept


def test_a_delayed_request_is_answered_late(broker, connect):
    broker.fault(api="OffsetCommit", delay_ms=300)
    started = time.monotonic()
    assert connect(broker.bootstrap).commit("billing", "orders", 0, 7) == 0
    assert time.monotonic() - started >= 0.29


def test_a_silenced_client_gets_nothing_until_the_rule_goes(broker, connect):
    rule = broker.fault(client="muted", action="silence")
    muted = connect(broker.bootstrap, "muted")
    muted.socket.settimeout(0.05)
    with pytest.raises(TimeoutError):
        muted.commit("billing", "orders", 0, 7)
    wait_until(lambda: broker.faults()[0]["hits"], "the rule's hit")
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == NOTHING_COMMITTED
    broker.call("DELETE", f"/v1/faults/{rule['id']}")
    assert connect(broker.bootstrap, "muted").commit("billing", "orders", 0, 8) == 0


def test_a_rule_given_at_start_comes_back_after_a_reset(start_broker, connect):
    rule = {"api": "OffsetCommit", "error": "NOT_COORDINATOR", "count": 1}
    broker = start_broker("--topic", "orders", "--fault", json.dumps(rule))
    for _ in range(2):
        client = connect(broker.bootstrap)
        assert [client.commit("billing", "orders", 0, 1) for _ in range(2)] == [NOT_COORDINATOR, 0]
        broker.reset()


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"api": "OfsetCommit", "action": "disconnect"}, "OffsetCommit"),
        ({"error": "NOT_CORDINATOR"}, "NOT_COORDINATOR"),
        ({"action": "lose-reply"}, "lose_reply"),
        ({"cuont": 1, "action": "disconnect"}, "count"),
        ({"api": "Produce"}, "exactly one"),
        ({"api": "Heartbeat", "topic": "orders", "delay_ms": 1}, "name no topic"),
        ({"node": 2, "delay_ms": 1}, "node"),
        ({"count": 0, "delay_ms": 1}, "count"),
    ],
)
def test_a_bad_rule_is_refused_with_its_remedy(rule, reason, broker):
    with pytest.raises(MusterError, match=reason) as refusal:
        broker.fault(**rule)
    assert (refusal.value.status, broker.faults()) == (400, [])


def test_the_subcommand_adds_lists_and_clears(broker, connect):
    broker.command("fault", "--api", "OffsetCommit", "--error", "NOT_COORDINATOR", "--count", "1")
    broker.command("fault", "--client", "slow", "--delay-ms", "2s")
    assert connect(broker.bootstrap).commit("billing", "orders", 0, 1) == NOT_COORDINATOR
    assert [line.split() for line in broker.command("fault").stdout.splitlines()] == [
        ["ID", "API", "CLIENT", "COUNT", "ERROR", "DELAY_MS", "HITS"],
        ["1", "OffsetCommit", "-", "1", "NOT_COORDINATOR", "-", "1"],
        ["2", "-", "slow", "-", "-", "2000", "0"],
    ]
    broker.command("fault", "clear", "1")
    assert [rule["id"] for rule in json.loads(broker.command("fault", "--json").stdout)] == [2]
    broker.command("fault", "clear")
    assert broker.faults() == []
