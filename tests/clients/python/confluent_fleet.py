"""Consumers that start and stop on command. tests/clients/test_rolling_restart.py describes it."""

import json
import sys
import threading
import time

from confluent_kafka import Consumer

BOOTSTRAP, TOPIC, GROUP, *SETTINGS = sys.argv[1:]


def consume(name, stopping):
    def report(event):
        def callback(_, partitions):
            fields = {"client": name, "event": event, "seconds": time.monotonic()}
            fields["partitions"] = [each.partition for each in partitions]
            sys.stdout.write(json.dumps(fields) + "\n")

        return callback

    settings = dict(word.replace("{}", name).split("=", 1) for word in SETTINGS)
    consumer = Consumer(
        {"bootstrap.servers": BOOTSTRAP, "group.id": GROUP, "client.id": name, **settings}
    )
    consumer.subscribe([TOPIC], on_assign=report("assigned"), on_revoke=report("revoked"))
    while not stopping.is_set():
        consumer.poll(0.1)
    consumer.close()


running = {}
for line in sys.stdin:
    command, name = line.split()
    if command == "start":
        stopping = threading.Event()
        running[name] = threading.Thread(target=consume, args=(name, stopping)), stopping
        running[name][0].start()
    else:
        thread, stopping = running.pop(name)
        stopping.set()
        thread.join()
        sys.stdout.write(f"stopped {name}\n")
