"""Producing from the test itself, with librdkafka."""

from collections.abc import Iterable
from typing import Any

from confluent_kafka import KafkaError, Message, Producer

from harness.waiting import PATIENCE_SECONDS


class Sender:
    """Collects each record's outcome in .outcomes: its offset, or the name of its error."""

    def __init__(self, bootstrap: str, topic: str, settings: dict[str, Any] | None = None) -> None:
        self.producer = Producer(
            {"bootstrap.servers": bootstrap, "log_level": 0, **(settings or {})}
        )
        self.topic = topic
        self.outcomes: list[int | str | None] = []

    def _note(self, error: KafkaError | None, message: Message) -> None:
        self.outcomes.append(error.name() if error else message.offset())

    def start(self, value: object, partition: int = 0) -> None:
        self.producer.produce(self.topic, str(value), partition=partition, on_delivery=self._note)

    def finish(self) -> list[int | str | None]:
        assert self.producer.flush(PATIENCE_SECONDS) == 0, "some records were never answered"
        outcomes, self.outcomes = self.outcomes, []
        return outcomes

    def send(self, values: Iterable[object]) -> list[int | str | None]:
        for value in values:
            self.start(value)
        return self.finish()
