"""What --fast does to each real client: `make bench-fast ARGS='--rounds 5 java sarama'`.

idle          from a second consumer's arrival in the group until both have partitions, once the
              first has heartbeated twice
busy          the same, while the first has records to commit
back to back  the same, with the second started as soon as the first has its partitions
delivery      the slowest of a round's records, from producer to consumer's output
close         from SIGTERM until a consumer has exited
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from confluent_kafka import Producer

from harness import Program, wait_until
from harness.workers import CLIENTS
from pytest_muster import Broker

PARTITIONS = 4
HEARTBEAT_SECONDS = 3  # Every client's default.
RECORDS = 20
TARGET_MS = 200
PATIENCE_MS = 90_000
KIP_848 = "+848"  # After a client's name.
COLUMNS = ["idle", "busy", "back to back", "delivery", "close"]


def ms_until(condition: Callable[[], object]) -> float:
    started = time.monotonic()
    wait_until(condition, "a consumer", longest_pause=0.004)
    return (time.monotonic() - started) * 1000


def random_seconds() -> float:
    """Two heartbeats, and then any point in the 15 s over which heartbeats and commits repeat."""
    return 2.1 * HEARTBEAT_SECONDS + random.uniform(0, 15)


class Round:
    def __init__(self, name: str, options: list[str], cleanup: ExitStack) -> None:
        self.client, self.cleanup = CLIENTS[name.removesuffix(KIP_848)], cleanup
        self.settings = ["group.protocol=consumer"] * name.endswith(KIP_848)
        self.broker = cleanup.enter_context(Broker("--topic", f"orders:{PARTITIONS}", *options))

    def start(self, group: str) -> Program:
        consumer = Program(
            self.client.consumer(self.broker.bootstrap, "orders", group, *self.settings)
        )
        self.cleanup.callback(consumer.kill)
        return consumer

    def start_alone(self, group: str) -> Program:
        consumer = self.start(group)
        self.broker.wait(group, state="Settled", members=1, timeout_ms=PATIENCE_MS)
        return consumer

    def join_ms(self, group: str) -> float:
        """By the broker's own history, so that watching takes no time from the consumers."""
        earlier = len(self.broker.rebalances(group))
        self.start(group)
        self.broker.wait(group, state="Settled", members=2, timeout_ms=PATIENCE_MS)

        def span_ms() -> list[int]:
            rebalances = self.broker.rebalances(group)[earlier:]
            arrival = next(each["started_ms"] for each in rebalances if each["members"] == 2)
            ends = (each["ended_ms"] for each in rebalances if len(each["after"] or []) == 2)
            return [end - arrival for end in ends if end is not None]

        return wait_until(span_ms, "both to have partitions")[0]

    def slowest_delivery_ms(self, consumer: Program) -> float:
        producer = Producer({"bootstrap.servers": self.broker.bootstrap, "linger.ms": 0})

        def deliver() -> float:
            seen = len(consumer.lines)
            producer.produce("orders", b"order")
            return ms_until(lambda: len(consumer.lines) > seen)

        deliver()
        pause = random_seconds() / RECORDS
        times = []
        for _ in range(RECORDS):
            time.sleep(pause)
            times.append(deliver())
        producer.flush()
        return max(times)

    def measure(self) -> list[float]:
        self.start_alone("idle")
        time.sleep(random_seconds())
        idle = self.join_ms("idle")
        first = self.start_alone("busy")
        delivery = self.slowest_delivery_ms(first)
        busy = self.join_ms("busy")
        self.start_alone("hurried")
        back_to_back = self.join_ms("hurried")
        time.sleep(random.uniform(2, 3) * HEARTBEAT_SECONDS)
        first.process.terminate()
        close = ms_until(lambda: first.process.poll() is not None)
        return [idle, busy, back_to_back, delivery, close]


def columns(name: str, options: list[str], rounds: int) -> list[tuple[float, ...]]:
    results = []
    for _ in range(rounds):
        with ExitStack() as cleanup:
            results.append(Round(name, options, cleanup).measure())
    return list(zip(*results, strict=True))


def cell(title: str, plain: tuple[float, ...], fast: tuple[float, ...]) -> str:
    medians = f"{statistics.median(plain):.0f} → {statistics.median(fast):.0f}"
    on_target = sum(ms <= TARGET_MS for ms in fast)
    return f"{medians} ({on_target}/{len(fast)})" if title in ("idle", "busy") else medians


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "clients", nargs="*", default=[*CLIENTS, f"java{KIP_848}", f"confluent-kafka{KIP_848}"]
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--set", action="append", default=[], help="for the --fast broker")
    arguments = parser.parse_args()
    fast = ["--fast", *(word for setting in arguments.set for word in ("--set", setting))]

    print(f"Median milliseconds, without and with --fast (and its rounds within {TARGET_MS} ms):")
    print("| client |", " | ".join(COLUMNS), "|")
    with ThreadPoolExecutor(8) as pool:  # A round is nearly all waiting.
        jobs = {
            name: [pool.submit(columns, name, options, arguments.rounds) for options in ([], fast)]
            for name in arguments.clients
        }
        for name, (plain, hurried) in jobs.items():
            cells = map(cell, COLUMNS, plain.result(), hurried.result(), strict=True)
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
