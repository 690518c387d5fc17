"""Kafka's console producer and consumer, and kafka-consumer-groups, unchanged."""

import pytest

from harness import kafka_tool, run, wait_until
from harness.observer import Observer

pytestmark = pytest.mark.full

TOPIC, GROUP = "console-orders", "console-billing"
ORDERS = [f"order-{number}" for number in range(5)]


def table(text):
    header, *rows = [line.split() for line in text.splitlines() if line.strip()]
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_describe_reset_and_delete(start_broker, spawn):
    broker = start_broker()
    observer = Observer(broker.bootstrap)
    observer.create_topic(TOPIC, 1)

    def tool(name, *arguments):
        server = "--bootstrap-server", broker.bootstrap
        return kafka_tool(f"org.apache.kafka.tools.{name}", *server, *arguments)

    def groups(*arguments, check=True):
        command = tool("consumer.group.ConsumerGroupCommand", "--group", GROUP, *arguments)
        return run(command, check=check).stdout

    run(tool("ConsoleProducer", "--topic", TOPIC), stdin="\n".join(ORDERS) + "\n")
    consume = tool("consumer.ConsoleConsumer", "--topic", TOPIC, "--group", GROUP)
    consumer = spawn([*consume, "--from-beginning"])
    wait_until(lambda: observer.committed(GROUP) == {0: 5}, "the console consumer to commit")
    assert [line for line in consumer.lines if line.startswith("order")] == ORDERS

    (row,) = table(groups("--describe"))
    assert (row["CURRENT-OFFSET"], row["LOG-END-OFFSET"], row["LAG"]) == ("5", "5", "0")
    assert (row["CLIENT-ID"], row["HOST"]) == ("console-consumer", "/127.0.0.1")
    assert "GroupNotEmptyException" in groups("--delete", check=False)
    consumer.stop()
    assert "Empty" in groups("--describe", "--state")

    groups("--reset-offsets", "--topic", TOPIC, "--shift-by", "-2", "--execute")
    resumed = run([*consume, "--max-messages", "2"]).stdout.splitlines()
    assert [line for line in resumed if line.startswith("order")] == ORDERS[3:]

    assert "successful" in groups("--delete")
    assert GROUP not in observer.groups()
