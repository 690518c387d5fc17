"""One small program per client library, all with the same command line.

    produce BOOTSTRAP TOPIC             sends each KEY:VALUE line of standard input
    consume BOOTSTRAP TOPIC GROUP       prints PARTITION OFFSET VALUE for each record, until SIGTERM
    administer BOOTSTRAP TOPIC GROUP    prints what the library's admin client finds

Each leaves its library's settings alone, except that a new group starts at the earliest offset.
Java, confluent-kafka and kcat take further settings as KEY=VALUE arguments.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from harness.processes import Program, run
from harness.toolchains import go, java, node, python


class Record(NamedTuple):
    partition: int
    offset: int
    value: str


def records(*consumers: Program) -> list[Record]:
    """What these consume commands have printed so far."""
    fields = [line.split(" ", 2) for consumer in consumers for line in consumer.lines]
    return [Record(int(partition), int(offset), value) for partition, offset, value in fields]


@dataclass(frozen=True)
class Client:
    command: Callable[..., list[object]]

    def produce(self, bootstrap: str, topic: str, values: Iterable[object], *settings: str) -> None:
        """Each value is its own key, which spreads the records over the partitions."""
        lines = "".join(f"{value}:{value}\n" for value in values)
        run(self.command("produce", bootstrap, topic, *settings), stdin=lines)

    def consumer(self, bootstrap: str, topic: str, group: str, *settings: str) -> list[object]:
        """A command for the spawn fixture."""
        return self.command("consume", bootstrap, topic, group, *settings)

    def administer(self, bootstrap: str, topic: str, group: str) -> dict[str, list[str]]:
        lines = run(self.command("administer", bootstrap, topic, group)).stdout.splitlines()
        return {fact: words for fact, *words in map(str.split, lines)}


def _kcat(role: str, bootstrap: str, topic: str, *rest: str) -> list[object]:
    common: list[object] = ["kcat", "-b", bootstrap]
    if role == "produce":
        return [*common, *(f"-X{setting}" for setting in rest), "-P", "-K:", "-t", topic]
    group, *settings = rest
    options = [f"-X{setting}" for setting in ("auto.offset.reset=earliest", *settings)]
    # Without -E, kcat itself gives up as soon as no broker is reachable.
    return [*common, *options, "-E", "-u", "-f", "%p %o %s\n", "-G", group, topic]


CLIENTS = {
    "java": Client(partial(java, "Worker")),
    "confluent-kafka": Client(partial(python, "confluent_worker")),
    "kcat": Client(_kcat),
    "franz-go": Client(partial(go, "franzgo_worker")),
    "sarama": Client(partial(go, "sarama_worker")),
    "kafka-go": Client(partial(go, "kafkago_worker")),
    "kafka-python": Client(partial(python, "kafka_python_worker")),
    "aiokafka": Client(partial(python, "aiokafka_worker")),
    "kafkajs": Client(partial(node, "kafkajs_worker")),
    "platformatic": Client(partial(node, "platformatic_worker")),
}
