"""A producer and a consumer that take one step for each line. See test_reset.py."""

import sys

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer

TOPIC = "orders"
SETTINGS = dict(word.split("=", 1) for word in sys.argv[1:])


class Puppet:
    def producer(self):
        self.sender = Producer(SETTINGS)
        self.init = self.sender.init_transactions
        self.begin = self.sender.begin_transaction
        self.commit = self.sender.commit_transaction
        self.abort = self.sender.abort_transaction

    def send(self, value):
        errors = []
        self.sender.produce(TOPIC, value, on_delivery=lambda error, _: errors.append(error))
        self.sender.flush()
        if errors[0]:
            raise KafkaException(errors[0])

    def consumer(self):
        self.reader = Consumer({**SETTINGS, "enable.partition.eof": True})
        self.reader.subscribe([TOPIC])

    def reach(self, offset):
        values = []
        while True:
            record = self.reader.poll()
            if not record.error():
                values.append(record.value().decode())
            elif record.error().code() != KafkaError._PARTITION_EOF:
                raise KafkaException(record.error())
            elif record.offset() >= int(offset):
                return " ".join(values)

    def idle(self):
        self.reader.poll(0.02)

    def pause(self):
        self.reader.pause(self.reader.assignment())

    def resume(self):
        self.reader.resume(self.reader.assignment())

    def save(self):
        self.reader.commit(asynchronous=False)


puppet = Puppet()
for line in sys.stdin:
    step, *arguments = line.split()
    try:
        print("ok", getattr(puppet, step)(*arguments) or "", flush=True)
    except KafkaException as failure:
        print("failed", failure, flush=True)
