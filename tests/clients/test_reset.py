"""Live Java and librdkafka clients go on through a reset that keeps them.

A puppet makes a `producer` or a `consumer`. The first can `send VALUE`, and `init`, `begin`,
`commit` and `abort` transactions. The second can `reach OFFSET`, which gives the values on the way,
`idle` for one poll, `pause`, `resume`, and `save` its position.
"""

import signal
from functools import partial

import pytest

from harness import java, python, wait_until
from harness.observer import OUTLIVES_RESTARTS, Observer
from harness.topics import read_topic
from harness.workers import CLIENTS, records

PUPPETS = {"java": partial(java, "Puppet"), "librdkafka": partial(python, "confluent_puppet")}
each_library = pytest.mark.parametrize(
    "library", ["librdkafka", pytest.param("java", marks=pytest.mark.full)]
)


@pytest.fixture
def broker(start_broker):
    return start_broker("--topic", "orders", durable=True)


@pytest.fixture
def puppet(library, broker, spawn):
    def start(*settings):
        common = {"bootstrap.servers": broker.bootstrap, **OUTLIVES_RESTARTS}
        program = spawn(PUPPETS[library](*(f"{k}={v}" for k, v in common.items()), *settings))

        def do(*steps, expected="ok"):
            for step in steps:
                count = len(program.lines)
                program.send(step)
                (reply,) = program.wait_until(lambda count=count: program.lines[count:], step)
                assert reply.startswith(expected), step
            return reply.split()[1:]

        return do

    return start


def stop_reading(broker, do):
    """Pauses the consumer with no fetch on its way, which would bring it the next record."""
    rule = broker.fault(api="Fetch", error="NOT_LEADER_OR_FOLLOWER")
    wait_until(lambda: do("idle") or broker.fault_rule(rule["id"])["hits"], "a fetch to fail")
    do("pause")


def values(broker, isolation):
    return [record.value().decode() for record in read_topic(broker.bootstrap, "orders", isolation)]


@each_library
@pytest.mark.parametrize("protocol", ["classic", "consumer"])
@pytest.mark.parametrize("start", ["earliest", "latest"])
def test_a_consumer_that_was_behind_gets_only_what_came_after(
    library, protocol, start, broker, puppet
):
    do = puppet(
        *("group.id=billing", f"group.protocol={protocol}", f"auto.offset.reset={start}"),
        *("enable.auto.commit=false", "enable.idempotence=true"),
    )
    do("producer", "consumer", "reach 0", "send read")
    assert do("reach 1") == ["read"]
    do("save")
    generation = broker.group("billing")["generation"]

    stop_reading(broker, do)
    do("send stale", "send stale")
    broker.reset(keep_clients=True)
    broker.wait("billing", lag=0, timeout_ms=0)
    if library == "java":  # It commits its old position again, where librdkafka has nothing new.
        do("save")
    assert broker.findings() == []
    assert Observer(broker.bootstrap).committed("billing") == {0: 3}
    do("send first", "send second", "resume")
    assert broker.group("billing")["lag"] == 2
    assert do("reach 5") == ["first", "second"]
    do("save")

    # With nothing to read, its position still gets to the end. A restart changes none of this.
    stop_reading(broker, do)
    do("send stale")
    broker.reset(keep_clients=True)
    assert broker.findings() == []
    broker.restart()
    assert do("resume", "reach 6") == []
    assert do("send third", "reach 7") == ["third"]
    do("save")
    assert broker.wait("billing", lag=0, members=1)["generation"] == generation


@each_library
def test_a_producer_in_a_transaction_recovers_as_from_a_timeout(library, broker, puppet):
    idle, busy = puppet("transactional.id=idle"), puppet("transactional.id=busy")
    idle("producer", "init", "begin", "send stale", "commit")
    busy("producer", "init", "begin", "send stale")
    broker.reset(keep_clients=True)
    assert "Ongoing" not in [each["state"] for each in broker.transactions()]
    assert (broker.findings(), values(broker, "read_uncommitted")) == ([], [])

    busy("send lost", expected="failed")
    busy(*(["abort"] if library == "java" else ["producer", "init"]))
    busy("begin", "send first", "commit")
    idle("begin", "send second", "commit")
    assert values(broker, "read_committed") == ["first", "second"]


@pytest.mark.full
@pytest.mark.parametrize("client", CLIENTS)
def test_every_library_crosses_the_gap(client, broker, spawn):
    produce = partial(CLIENTS["confluent-kafka"].produce, broker.bootstrap, "orders")
    produce(["read"])
    consumer = spawn(CLIENTS[client].consumer(broker.bootstrap, "orders", "billing"))
    consumer.wait_for_line("read")
    # The crash ends the fetch that is waiting, and the stopped consumer sends no other.
    consumer.process.send_signal(signal.SIGSTOP)
    broker.node(1, "crash")
    broker.node(1, "start")
    produce(["stale", "stale"])
    broker.reset(keep_clients=True)
    broker.requests()
    consumer.process.send_signal(signal.SIGCONT)
    wait_until(
        lambda: any(each.get("response") for each in broker.requests(api="Fetch")), "a fetch"
    )
    produce(["fresh"])
    consumer.wait_for_line("fresh")
    assert [record.value for record in records(consumer)] == ["read", "fresh"]
