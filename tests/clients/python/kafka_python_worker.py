"""kafka-python. tests/harness/workers.py describes the command line."""

import signal
import sys
import threading
from itertools import chain

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer


def produce(bootstrap, topic):
    producer = KafkaProducer(bootstrap_servers=bootstrap)
    pairs = [line.rstrip(b"\n").split(b":", 1) for line in sys.stdin.buffer]
    for delivery in [producer.send(topic, value, key) for key, value in pairs]:
        delivery.get()
    producer.close()


def consume(bootstrap, topic, group):
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    consumer = KafkaConsumer(
        topic, bootstrap_servers=bootstrap, group_id=group, auto_offset_reset="earliest"
    )
    while not stopping.is_set():
        for record in chain(*consumer.poll(100).values()):
            print(record.partition, record.offset, record.value.decode())
    consumer.close()


def administer(bootstrap, topic, group):
    admin = KafkaAdminClient(bootstrap_servers=bootstrap)
    scratch = f"{topic}-scratch"
    admin.create_topics({scratch: {"num_partitions": 3}})
    print("partitions", len(admin.describe_topics([scratch])[0]["partitions"]))
    print("groups", *(found["group_id"] for found in admin.list_groups()))
    description = admin.describe_groups([group])[group]
    print("state", description["group_state"])
    print("members", len(description["members"]))
    offsets = admin.list_group_offsets(group)[group]
    print("committed", sum(committed.offset for committed in offsets.values()))
    admin.delete_groups([f"{group}-retired"])
    admin.delete_topics([scratch])
    admin.close()


globals()[sys.argv[1]](*sys.argv[2:])
