"""The cost that muster reports for a rolling restart, against what the consumers saw themselves.

A fleet program takes BOOTSTRAP TOPIC GROUP [KEY=VALUE]..., where {} in a value is a consumer's
name. It obeys the lines "start NAME" and "stop NAME", and prints each rebalance callback as JSON.
"""

import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from harness import java, python
from harness.bulk import BulkClient, batch_of

NAMES = [f"worker-{number}" for number in range(10)]
PARTITIONS = 30
DOWNTIMES_SECONDS = [1, 6] * 5  # Shorter and longer than a heartbeat interval, in turn.
FLEETS = {"java": partial(java, "Fleet"), "librdkafka": partial(python, "confluent_fleet")}
COOPERATIVE = {
    "java": "org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
    "librdkafka": "cooperative-sticky",
}
WAYS = {
    "eager": "group.protocol=classic",
    "cooperative": "partition.assignment.strategy={cooperative}",
    "static": "group.instance.id={{}}",
    "kip-848": "group.protocol=consumer",
}


@pytest.fixture
def broker(start_broker):
    """With 300 records a second flowing into its topic."""
    broker = start_broker("--topic", f"orders:{PARTITIONS}")
    over = threading.Event()

    def produce():
        with BulkClient(broker.port, "orders") as client:
            while not over.wait(0.1):
                client.produce(range(PARTITIONS), batch_of(b"order"))

    with ThreadPoolExecutor(1) as pool:
        producer = pool.submit(produce)
        yield broker
        over.set()
        producer.result()


def replay(events, since=0):
    """Gives who holds what in the end, and the member-seconds lost from event `since` on."""
    held, stopped, lost = defaultdict(set), {}, 0.0
    for number, event in enumerate(events):
        own, partitions = held[event["client"]], set(event["partitions"])
        if event["event"] == "revoked":
            if number >= since:
                stopped.update({each: (event["seconds"], 1 / len(own)) for each in partitions})
            own -= partitions
        else:
            own |= partitions
            for seconds, share in [stopped.pop(each) for each in partitions if each in stopped]:
                lost += share * (event["seconds"] - seconds)
    return held, lost


def settle(broker, fleet):
    def all_consume():
        held, _ = replay(fleet.events())
        return all(len(held[name]) == PARTITIONS // len(NAMES) for name in NAMES)

    fleet.wait_until(all_consume, "every consumer has its share")
    broker.wait("billing", state="Settled", members=len(NAMES), timeout_ms=90_000)


@pytest.mark.full
@pytest.mark.timeout(600)
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("client", FLEETS)
def test_the_reported_cost_is_what_the_consumers_lost(client, way, broker, spawn):
    setting = WAYS[way].format(cooperative=COOPERATIVE[client])
    fleet = spawn(FLEETS[client](broker.bootstrap, "orders", "billing", setting))
    for name in NAMES:
        fleet.send(f"start {name}")
    settle(broker, fleet)
    earlier_events, earlier_rebalances = len(fleet.events()), len(broker.rebalances("billing"))

    for name, downtime in zip(NAMES, DOWNTIMES_SECONDS, strict=True):
        fleet.send(f"stop {name}")
        fleet.wait_for_line(f"stopped {name}")
        time.sleep(downtime)
        fleet.send(f"start {name}")
        settle(broker, fleet)

    history = broker.rebalances("billing")[earlier_rebalances:]
    reported = sum(each["member_seconds_lost"] for each in history)
    _, measured = replay(fleet.events(), earlier_events)
    rebalances = sum(each["outcome"] != "no_rebalance" for each in history)
    moved = sum(each["partitions_moved"] for each in history)
    print(f"| {way} | {client} | {rebalances} | {moved} | {reported:.1f} | {measured:.1f} |")
    assert measured >= len(NAMES) / 2
    assert reported == pytest.approx(measured, rel=0.15, abs=0.2 * len(NAMES))
    assert (rebalances == 0) == (way == "static")
    assert [each for each in broker.findings() if each["severity"] == "violation"] == []
