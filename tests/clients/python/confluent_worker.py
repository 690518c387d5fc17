"""confluent-kafka. tests/harness/workers.py describes the command line."""

import signal
import sys
import threading

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer
from confluent_kafka.admin import AdminClient, NewTopic


def settings_from(bootstrap, words):
    return {"bootstrap.servers": bootstrap, **dict(word.split("=", 1) for word in words)}


def produce(bootstrap, topic, *settings):
    producer = Producer(settings_from(bootstrap, settings))
    errors = []
    for line in sys.stdin:
        key, value = line.rstrip("\n").split(":", 1)
        producer.produce(topic, value, key, on_delivery=lambda error, _: errors.append(error))
    producer.flush()
    sys.exit(next(filter(None, errors), None))


def consume(bootstrap, topic, group, *settings):
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    own = [f"group.id={group}", "auto.offset.reset=earliest"]
    consumer = Consumer(settings_from(bootstrap, [*own, *settings]))
    consumer.subscribe([topic])
    while not stopping.is_set():
        record = consumer.poll(0.1)
        if record is not None and record.error():
            print(record.error(), file=sys.stderr)
        elif record is not None:
            print(record.partition(), record.offset(), record.value().decode())
    consumer.close()


def administer(bootstrap, topic, group):
    admin = AdminClient({"bootstrap.servers": bootstrap})
    scratch, retired = f"{topic}-scratch", f"{group}-retired"
    admin.create_topics([NewTopic(scratch, 3)])[scratch].result()
    print("partitions", len(admin.list_topics().topics[scratch].partitions))
    print("groups", *(found.group_id for found in admin.list_consumer_groups().result().valid))
    description = admin.describe_consumer_groups([group])[group].result()
    print("state", description.state.name)
    print("members", len(description.members))
    offsets = admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])[group]
    print("committed", sum(partition.offset for partition in offsets.result().topic_partitions))
    admin.delete_consumer_groups([retired])[retired].result()
    admin.delete_topics([scratch])[scratch].result()


globals()[sys.argv[1]](*sys.argv[2:])
