"""The walks through docs/cluster.md, with real clients."""

import itertools
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from confluent_kafka import Consumer, ElectionType, TopicPartition

from harness import go, java, kafka_tool, python, run, wait_until
from harness.observer import Observer
from harness.producing import Sender
from harness.topics import read_topic
from harness.workers import CLIENTS, records

LAG_MS = 30000
QUICK = {"topic.metadata.refresh.interval.ms": 100}


@pytest.fixture
def start_cluster(start_broker):
    """Node 1 leads t-0, and all three nodes have its first record."""

    def start(*options):
        broker = start_broker("--nodes", "3", "--topic", "t:1:3", *options, durable=True)
        assert Sender(broker.bootstrap, "t").send(["safe"]) == [0]
        broker.node(2, "lag")
        broker.node(3, "lag")
        return broker

    return start


def values(broker):
    return [message.value().decode() for message in read_topic(broker.bootstrap, "t")]


def first_partition(broker):
    return broker.call("GET", "/v1/topics/t")["partitions"][0]


def go_offline(broker):
    broker.advance(LAG_MS)
    assert first_partition(broker)["in_sync"] == [1]
    assert Sender(broker.bootstrap, "t", {"acks": "all"}).send("abc") == [1, 2, 3]


def test_acks_1_loses_three_acknowledged_records_when_the_leader_crashes(start_cluster):
    broker = start_cluster()
    assert Sender(broker.bootstrap, "t", {"acks": 1}).send("abc") == [1, 2, 3]
    reply = broker.node(1, "crash")
    assert reply["discarded"] == [
        {"topic": "t", "partition": 0, "first_offset": 1, "last_offset": 3}
    ]
    assert "discarded offsets 1 to 3 of t-0" in broker.log
    assert values(broker) == ["safe"]
    broker.restart()
    assert values(broker) == ["safe"]


@pytest.mark.parametrize("comeback", ["node", "muster"])
def test_with_one_in_sync_replica_the_partition_returns_whole_with_it(comeback, start_cluster):
    broker = start_cluster()
    go_offline(broker)
    assert broker.node(1, "crash")["discarded"] == []
    described = Observer(broker.bootstrap).admin.list_topics("t").topics["t"].partitions[0]
    assert (described.leader, described.error.name()) == (-1, "LEADER_NOT_AVAILABLE")
    if comeback == "node":
        broker.node(1, "start")
    else:
        broker.restart()
    assert values(broker) == ["safe", "a", "b", "c"]


def test_an_unclean_election_loses_records_and_a_consumer_notices(start_cluster, cleanup):
    broker = start_cluster()
    go_offline(broker)
    settings = {"bootstrap.servers": broker.bootstrap, "group.id": "g", "log_level": 0, **QUICK}
    consumer = Consumer({**settings, "auto.offset.reset": "error", "enable.auto.commit": False})
    cleanup.callback(consumer.close)
    consumer.assign([TopicPartition("t", 0, 0)])
    assert [wait_until(lambda: consumer.poll(0.1), "a record").offset() for _ in range(4)][-1] == 3

    broker.node(1, "crash")
    admin = Observer(broker.bootstrap).admin
    elected = admin.elect_leaders(ElectionType.UNCLEAN, [TopicPartition("t", 0)]).result()
    assert list(elected.values()) == [None]
    assert "discarded offsets 1 to 3 of t-0" in broker.log
    assert values(broker) == ["safe"]
    error = wait_until(lambda: [m.error() for m in consumer.consume(1, 0.1)], "an error")[0]
    assert "truncation detected" in error.str()


def test_with_two_in_sync_replicas_the_write_is_refused_and_nothing_is_lost(start_cluster):
    broker = start_cluster("--set", "min.insync.replicas=2")
    broker.advance(LAG_MS)
    sender = Sender(broker.bootstrap, "t", {"acks": "all", "retries": 0})
    assert sender.send("abc") == ["NOT_ENOUGH_REPLICAS"] * 3
    assert broker.node(1, "crash")["discarded"] == []
    broker.node(2, "catch-up")
    assert Sender(broker.bootstrap, "t").send("abc") == [1, 2, 3]
    assert values(broker) == ["safe", "a", "b", "c"]


def test_a_group_carries_on_when_its_coordinator_crashes(start_broker, spawn):
    broker = start_broker("--nodes", "3", "--topic", "t:1:3", "--set", "coordinator.load.ms=300")
    sender = Sender(broker.bootstrap, "t")
    # Node 2 coordinates the group "c".
    consumer = spawn(
        CLIENTS["confluent-kafka"].consumer(
            broker.bootstrap, "t", "c", "auto.commit.interval.ms=50"
        )
    )
    sender.send(["before"])
    broker.wait("c", lag=0, state="Settled")
    generation = broker.group("c")["generation"]
    broker.node(2, "crash")
    sender.send(["after"])
    broker.wait("c", lag=0, timeout_ms=60000)
    assert broker.group("c")["generation"] == generation
    assert [record.value for record in records(consumer)] == ["before", "after"]


@pytest.mark.full
def test_kafka_leader_election_restores_the_preferred_leader(start_broker):
    broker = start_broker("--nodes", "3", "--topic", "t:1:3")
    broker.call("POST", "/v1/topics/t/partitions/0/move", {"node": 3})
    options = "--election-type", "preferred", "--all-topic-partitions"
    tool = "org.apache.kafka.tools.LeaderElectionCommand"
    assert "t-0" in run(kafka_tool(tool, "--bootstrap-server", broker.bootstrap, *options)).stdout
    assert first_partition(broker)["leader"] == 1


@pytest.mark.full
def test_a_rolling_restart_under_load_loses_nothing(start_broker, spawn):
    options = "--nodes", "3", "--topic", "t:6:3", "--set", "min.insync.replicas=2"
    broker = start_broker(*options, durable=True)
    target = broker.bootstrap, "t"
    producers = {
        "java": spawn(java("Worker", "produce", *target)),
        "confluent-kafka": spawn(
            python("confluent_worker", "produce", *target, "enable.idempotence=true")
        ),
        "franz-go": spawn(go("franzgo_stream", *target)),
    }
    consumers = [spawn(CLIENTS[name].consumer(*target, name)) for name in producers]
    numbers, sent = itertools.count(), set()

    def send_some():
        for name, producer in producers.items():
            value = f"{name}-{next(numbers)}"
            producer.send(f"{value}:{value}")
            sent.add(value)

    def all_arrive():
        for consumer in consumers:
            consumer.wait_until(
                lambda c=consumer: {record.value for record in records(c)} == sent, "every record"
            )

    send_some()
    all_arrive()
    with ThreadPoolExecutor() as pool:
        roll = pool.submit(broker.call, "POST", "/v1/nodes/roll", {"pause_ms": 1000})
        while not wait([roll], timeout=0.002).done:
            send_some()
    assert roll.result()["discarded"] == []
    assert [producer.wait() for producer in producers.values()] == [0, 0, 0]
    all_arrive()
    assert sorted(values(broker)) == sorted(sent)
    partitions = broker.call("GET", "/v1/topics/t")["partitions"]
    assert [each["leader"] for each in partitions] == [1, 2, 3, 1, 2, 3]
    assert all(each["leader_epoch"] >= 2 for each in partitions)
    print(f"{len(sent)} records")
