"""Sends a record and reads it back: BOOTSTRAP TOPIC AUTHORITY MECHANISM USER PASSWORD.

An empty AUTHORITY means no TLS, and an empty MECHANISM no SASL.
"""

import os
import sys
from typing import Any

from confluent_kafka import Consumer, KafkaError, Producer


def give_up(error: KafkaError) -> None:
    """librdkafka would retry for minutes, and flush() outlasts an exception raised here."""
    if error.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL):
        print(error.str(), file=sys.stderr, flush=True)
        os._exit(1)


bootstrap, topic, authority, mechanism, user, password = sys.argv[1:]
settings: dict[str, Any] = {
    "bootstrap.servers": bootstrap,
    "security.protocol": ("SASL_" if mechanism else "") + ("SSL" if authority else "PLAINTEXT"),
    "error_cb": give_up,
}
if authority:
    settings["ssl.ca.location"] = authority
if mechanism:
    settings |= {"sasl.mechanism": mechanism, "sasl.username": user, "sasl.password": password}

producer = Producer(settings)
producer.produce(topic, bytes(500_000))
producer.flush()
consumer = Consumer({**settings, "group.id": topic, "auto.offset.reset": "earliest"})
consumer.subscribe([topic])
print("read", len(consumer.consume()[0]))
consumer.close()
