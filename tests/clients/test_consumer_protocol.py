"""Real clients under KIP-848, and a group that moves to it and back while records flow."""

import threading
from contextlib import contextmanager

import pytest
from confluent_kafka import ConsumerGroupType, Producer

from harness import go, java, kafka_tool, run, wait_until
from harness.observer import Observer
from harness.workers import CLIENTS, records

TOPIC, GROUP = "orders", "billing"
NEW_PROTOCOL = "group.protocol=consumer"
produce = CLIENTS["kcat"].produce

# These shorten Kafka's waits and change nothing else.
BRISK = (
    "--set=group.consumer.min.heartbeat.interval.ms=100",
    "--set=group.consumer.heartbeat.interval.ms=100",
    "--set=group.consumer.assignment.interval.ms=100",
    "--set=group.consumer.regex.min.refresh.interval.ms=100",
)


def consumer(client, bootstrap, topic=TOPIC):
    if client == "franz-go":
        return go("franzgo_kip848", "consume", bootstrap, topic, GROUP)
    return CLIENTS[client].consumer(bootstrap, topic, GROUP, NEW_PROTOCOL)


def values(*consumers):
    return sorted(int(record.value) for record in records(*consumers))


@pytest.mark.parametrize(
    "client",
    [
        "confluent-kafka",
        pytest.param("java", marks=pytest.mark.full),
        pytest.param("franz-go", marks=pytest.mark.full),
    ],
)
def test_consumers_share_survive_a_restart_and_hand_over(client, start_broker, spawn):
    broker = start_broker(*BRISK, f"--topic={TOPIC}:4", durable=True)
    observer = Observer(broker.bootstrap)
    first, second = (spawn(consumer(client, broker.bootstrap)) for _ in range(2))
    shares = observer.wait_until_shared(GROUP, members=2, partitions=4)
    assert observer.describe(GROUP).type == ConsumerGroupType.CONSUMER

    broker.restart()
    observer = Observer(broker.bootstrap)
    produce(broker.bootstrap, TOPIC, range(100))
    wait_until(lambda: len(records(first, second)) >= 100, "the first records")
    seen = [{record.partition for record in records(each)} for each in (first, second)]
    assert sorted(seen, key=min) == sorted(shares, key=min)

    wait_until(lambda: sum(observer.committed(GROUP).values()) == 100, "the commits")
    assert first.stop() == 0
    produce(broker.bootstrap, TOPIC, range(100, 200))
    wait_until(lambda: len(records(first, second)) >= 200, "the later records")
    assert values(first, second) == list(range(200))


def test_a_pattern_follows_topics_as_they_come(start_broker, spawn):
    broker = start_broker(*BRISK, "--topic=orders-eu", "--topic=old-orders-eu")
    produce(broker.bootstrap, "old-orders-eu", [99])
    produce(broker.bootstrap, "orders-eu", [1])
    reader = spawn(consumer("confluent-kafka", broker.bootstrap, r"^orders-[\w]+"))
    reader.wait_until(lambda: values(reader), "a record")

    Observer(broker.bootstrap).create_topic("orders-us", 3)
    produce(broker.bootstrap, "orders-us", range(2, 20))
    reader.wait_until(lambda: len(values(reader)) >= 19, "the new topic's records")
    assert values(reader) == list(range(1, 20))


@pytest.mark.full
def test_kafka_consumer_groups_describes_the_group(start_broker, spawn):
    broker = start_broker(*BRISK, f"--topic={TOPIC}:2")
    produce(broker.bootstrap, TOPIC, range(10))
    spawn(consumer("confluent-kafka", broker.bootstrap))
    observer = Observer(broker.bootstrap)
    observer.wait_until_shared(GROUP, members=1, partitions=2)
    wait_until(lambda: sum(observer.committed(GROUP).values()) == 10, "the commits")

    def rows(*arguments):
        tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
        text = run(kafka_tool(tool, "--bootstrap-server", broker.bootstrap, *arguments)).stdout
        return [line.split() for line in text.splitlines() if line.startswith(GROUP)]

    describe = "--describe", "--group", GROUP
    assert rows("--list", "--type", "consumer", "--state") == [[GROUP, "Consumer", "Stable"]]
    assert [(row[1], row[2], row[5]) for row in sorted(rows(*describe))] == [
        (TOPIC, "0", "0"),
        (TOPIC, "1", "0"),
    ]
    (member,) = rows(*describe, "--members", "--verbose")
    assert member[-5:] == ["2", "2", f"{TOPIC}:0,1", "2", f"{TOPIC}:0,1"]
    (state,) = rows(*describe, "--state")
    assert state[-3:] == ["uniform", "Stable", "1"]


@contextmanager
def steady_load(bootstrap, partitions):
    """Yields the list of acknowledged values, which grows until the block ends."""
    producer = Producer({"bootstrap.servers": bootstrap, "enable.idempotence": True})
    stopping = threading.Event()
    sent = []

    def note(error, record):
        sent.append(error or int(record.value()))

    def send():
        value = 0
        while not stopping.wait(0.01):
            for partition in range(partitions):
                producer.produce(TOPIC, str(value), partition=partition, on_delivery=note)
                value += 1
            producer.poll(0)
        producer.flush()

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield sent
    finally:
        stopping.set()
        thread.join()


def events(program, kind):
    return [line.split()[1:] for line in program.lines if line.startswith(kind)]


def assert_one_owner_at_a_time(program):
    owners = {}
    for event, *rest in map(str.split, program.lines):
        if event == "assigned":
            assert owners.setdefault(rest[1], rest[0]) == rest[0], f"two own partition {rest[1]}"
        elif event == "revoked":
            assert owners.pop(rest[1]) == rest[0]


@pytest.mark.full
@pytest.mark.parametrize("assignor", ["RangeAssignor", "CooperativeStickyAssignor"])
def test_six_java_consumers_migrate_there_and_back_under_load(assignor, start_broker, spawn):
    partitions, names = 12, [f"consumer-{number}" for number in range(6)]
    classic = (
        "classic heartbeat.interval.ms=100 "
        f"partition.assignment.strategy=org.apache.kafka.clients.consumer.{assignor}"
    )
    broker = start_broker(*BRISK, f"--topic={TOPIC}:{partitions}", durable=True)
    observer = Observer(broker.bootstrap)
    fleet = spawn(java("Migration", broker.bootstrap, TOPIC, GROUP))

    def restart(name, protocol):
        def shares_taken():
            return sum(member == name for member, _ in events(fleet, "assigned"))

        before = {member.member_id for member in observer.describe(GROUP).members}
        taken = shares_taken()
        fleet.send(f"{name} {protocol}")
        fleet.wait_until(
            lambda: {member.member_id for member in observer.describe(GROUP).members} - before,
            f"{name} to join again",
        )
        fleet.wait_until(lambda: shares_taken() > taken, f"{name} to have partitions")
        observer.wait_until_shared(GROUP, len(names), partitions)

    with steady_load(broker.bootstrap, partitions) as sent:
        for name in names:
            fleet.send(f"{name} {classic}")
        observer.wait_until_shared(GROUP, len(names), partitions)
        for name in names:
            restart(name, "consumer")
            assert observer.describe(GROUP).type == ConsumerGroupType.CONSUMER
        for name in names:
            restart(name, classic)
        assert observer.describe(GROUP).type == ConsumerGroupType.CLASSIC

    def consumed():
        return [int(value) for _, value in events(fleet, "record")]

    fleet.wait_until(lambda: len(set(consumed())) >= len(sent), "every record")
    assert fleet.wait() == 0
    assert set(consumed()) == set(sent)
    assert sum(observer.committed(GROUP).values()) == len(sent)
    assert_one_owner_at_a_time(fleet)
    print(f"{len(sent)} records sent, {len(consumed()) - len(sent)} read twice")
