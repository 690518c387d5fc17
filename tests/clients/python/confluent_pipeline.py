"""Copies a topic exactly once: BOOTSTRAP INPUT OUTPUT GROUP NAME.

It aborts every seventh transaction after sending it, and prints each outcome.
"""

import itertools
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Message, Producer

bootstrap, source, sink, group, name = sys.argv[1:]
common = {
    "bootstrap.servers": bootstrap,
    "client.id": name,
    "reconnect.backoff.max.ms": 200,
    # When its only broker goes down, librdkafka bootstraps again and can strand a transactional
    # request on the handle that it has just retired.
    "metadata.recovery.strategy": "none",
}
producer = Producer({**common, "transactional.id": name})
producer.init_transactions()
consumer = Consumer(
    {
        **common,
        "group.id": group,
        "group.instance.id": name,
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "heartbeat.interval.ms": 200,
    }
)
consumer.subscribe([source])


def copy(messages: list[Message], commits: bool) -> bool:
    """Returns whether the transaction was committed."""
    try:
        for message in messages:
            producer.produce(sink, message.value(), message.key())
        positions = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
        producer.flush()
        if commits:
            producer.commit_transaction()
    except KafkaException as failure:
        if not failure.args[0].txn_requires_abort():
            raise
        return False
    return commits


def rewind() -> None:
    for partition in consumer.committed(consumer.assignment()):
        if partition.offset < 0:
            partition.offset = OFFSET_BEGINNING
        consumer.seek(partition)


numbers = itertools.count(1)
while True:
    batch = [message for message in consumer.consume(100, 0.05) if message.error() is None]
    if not batch:
        continue
    producer.begin_transaction()
    if copy(batch, commits=next(numbers) % 7 != 0):
        print("committed")
    else:
        producer.abort_transaction()
        rewind()
        print("aborted")
