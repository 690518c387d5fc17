"""What the benchmark measures: each work gives a few figures for one server."""

import subprocess
import threading
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from bench.servers import STATIC_MUSTER, Figures, Server, scratch_directory
from harness.ports import reserved_ports


def _is_broker(server: Server) -> bool:
    return server.name != "floor"


def _is_muster(server: Server) -> bool:
    return server.name.startswith("muster")


@dataclass
class Work:
    name: str
    measure: Callable[[Server], Figures]
    figures: dict[str, str]  # A label for each.
    applies: Callable[[Server], bool] = _is_broker
    kafka_warm_ups: int = 4  # Unmeasured rounds, for its compiler.


def _load(work: str, **arguments: int) -> Callable[[Server], Figures]:
    return lambda server: server.measure(work, **arguments)


def _start(server: Server) -> Figures:
    """The median of several, for a server that is quick enough."""
    starts = [server.measure_start() for _ in range(1 if server.is_kafka else 15)]
    return sorted(starts, key=lambda start: start["ms"])[len(starts) // 2]


def _start_static(server: Server) -> Figures:
    return _start(replace(server, command=[str(STATIC_MUSTER), *server.command[1:]]))


def _rebalance(members: int) -> Callable[[Server], Figures]:
    return _load("rebalance", members=members)


def _rebalances_promptly(server: Server) -> bool:
    """The mock ends a rebalance only when the session timeout is nearly up."""
    return server.name != "mock"


def _memory_of_members(server: Server) -> Figures:
    with replace(server).running() as fresh:
        return _rebalance(10000)(fresh)


def _start_with_offsets(server: Server) -> Figures:
    with scratch_directory() as directory:
        with replace(server).running(directory) as fresh:
            fresh.measure("fill-offsets", groups=1000)
        return server.measure_start(directory)


@contextmanager
def _in_background(command: list[str]) -> Iterator[None]:
    """At the lowest priority, so that it delays the probe only through the server."""
    with subprocess.Popen(["chrt", "--idle", "0", *command], stdout=subprocess.DEVNULL) as process:
        yield
        overlapped = process.poll() is None
        process.kill()
    assert overlapped, f"{command} ended before the probe did"


@contextmanager
def _scraping(url: str) -> Iterator[None]:
    over = threading.Event()

    def scrape() -> None:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while not over.wait(0.05):
            with opener.open(url) as reply:
                reply.read()

    with ThreadPoolExecutor(1) as pool:
        scraper = pool.submit(scrape)
        try:
            yield
        finally:
            over.set()
        scraper.result()


def _probe(
    disturb: Callable[[Server, int], AbstractContextManager[None]],
) -> Callable[[Server], Figures]:
    def measure(server: Server) -> Figures:
        with reserved_ports() as ports:
            command = [*server.command, "--control-port", str(ports[0])]
            with replace(server, command=command).running() as fresh, disturb(fresh, ports[0]):
                return fresh.measure("probe", ms=1000)

    return measure


def _compacting(server: Server, _: int) -> AbstractContextManager[None]:
    return _in_background(server.load_command("fill-offsets", groups=100, rounds=10000))


def _producing(server: Server, _: int) -> AbstractContextManager[None]:
    return _in_background(server.load_command("records", mb=8000, ms=60000))


def _scraped(server: Server, control_port: int) -> AbstractContextManager[None]:
    server.measure("fill-offsets", groups=10)
    return _scraping(f"http://127.0.0.1:{control_port}/metrics")


def _starts_itself(server: Server) -> bool:
    return bool(server.command) and server.name != "Kafka flush=1"


START_FIGURES = {"ms": "exec to first reply, ms", "mb": "idle MB"}
REQUEST_FIGURES = {"cpu_us": "CPU µs", "per_s": "per s"}
BULK_FIGURES = {
    "produce_cpu_s_per_gb": "produce CPU s/GB",
    "produce_mb_per_s": "produce MB/s",
    "fetch_cpu_s_per_gb": "fetch CPU s/GB",
    "fetch_mb_per_s": "fetch MB/s",
}

WORKS = [
    Work("Start", _start, START_FIGURES, _starts_itself, 0),
    Work("Start, static binary", _start_static, START_FIGURES, _is_muster, 0),
    *(
        Work(f"{api}, {depth} in flight", _load(work, depth=depth), REQUEST_FIGURES, lambda _: True)
        for api, work in [("Heartbeat", "heartbeat"), ("OffsetCommit", "commit")]
        for depth in [1, 16]
    ),
    Work(
        "One more joins 1,000",
        _rebalance(1000),
        {"ms": "ms", "cpu_ms": "CPU ms"},
        _rebalances_promptly,
    ),
    Work(
        "One more joins 10,000",
        _memory_of_members,
        {"ms": "ms", "mb": "MB"},
        lambda server: (
            bool(server.command) and not server.is_kafka and _rebalances_promptly(server)
        ),
        kafka_warm_ups=0,
    ),
    *(
        Work(
            f"{label} records, {partitions} partition{'s' * (partitions > 1)}",
            _load("records", record_size=size, partitions=partitions),
            BULK_FIGURES,
            kafka_warm_ups=2,
        )
        for label, size in [("100 B", 100), ("1 KB", 1000), ("100 KB", 100000)]
        for partitions in [1, 100]
    ),
    Work(
        "Transactions, 16 producers",
        _load("transactions"),
        {"per_s": "per s", "commit_ms": "commit ms"},
    ),
    Work("Produce to consume", _load("latency"), {"p99_ms": "p99 ms"}),
    Work(
        "Start with a million offsets",
        _start_with_offsets,
        {"ms": "ms"},
        lambda server: server.name == "muster",
        kafka_warm_ups=0,
    ),
    *(
        Work(f"Heartbeat during {name}", _probe(disturb), {"p99_ms": "p99 ms"}, _is_muster, 0)
        for name, disturb in [
            ("compaction", _compacting),
            ("bulk produce", _producing),
            ("metrics scrapes", _scraped),
        ]
    ),
]
