"""Measures muster beside the floor and its peers in one run, and prints a table."""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bench.servers import LOAD_CORE, PROGRAMS, Failed, Figures, Server, built_in_servers, parse_peer
from bench.works import WORKS, Work
from harness.crowd import allow_many_connections


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument(
        "--only", action="append", metavar="TEXT", help="works whose name holds this"
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="TEXT",
        help="leave out servers whose name holds this",
    )
    parser.add_argument(
        "--peer", action="append", default=[], type=parse_peer, help=parse_peer.__doc__
    )
    parser.add_argument("--rounds", type=int, default=3)
    return parser.parse_args()


def _holds_any(name: str, texts: list[str]) -> bool:
    return any(text.lower() in name.lower() for text in texts)


@contextmanager
def _awake(server: Server) -> Iterator[None]:
    """Between its turns a server is paused, so that its background work slows no other."""
    if not server.command:
        yield
        return
    os.kill(server.pid, signal.SIGCONT)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGSTOP)
        os.sync()


def _measure(work: Work, servers: list[Server], rounds: int) -> dict[str, list[Figures]]:
    results: dict[str, list[Figures]] = defaultdict(list)
    servers = [server for server in servers if work.applies(server)]
    for round_number in range(rounds):
        for server in list(servers):
            warms_up = round_number == 0 and server.is_kafka
            try:
                with _awake(server):
                    for _ in range(work.kafka_warm_ups * warms_up):
                        work.measure(server)
                    results[server.name].append(work.measure(server))
            except Failed as failure:
                print(f"{work.name}: {server.name}: {failure}", file=sys.stderr)
                results[server.name] = []
                servers.remove(server)
    return results


def _cell(rounds: list[Figures] | None, figure: str) -> str:
    """The median, and half the range as a share of it."""
    if not rounds:
        return "" if rounds is None else "fails"
    values = [figures[figure] for figures in rounds]
    median = statistics.median(values)
    if median == 0:
        return ""
    rounded = float(f"{median:.3g}")
    text = f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
    return f"{text} ±{(max(values) - min(values)) / 2 / median:.0%}" if len(values) > 1 else text


def _print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _print_assignors() -> None:
    lines = subprocess.check_output([PROGRAMS / "assignors"], text=True).splitlines()
    cases = [json.loads(line) for line in lines]
    print()
    _print_row("Assignor, 1,000 members on 50,000 partitions", "Slowest case", "ms")
    _print_row("---", "---", "---:")
    for assignor in sorted({case["assignor"] for case in cases}):
        slowest = max(
            (case for case in cases if case["assignor"] == assignor), key=lambda case: case["ms"]
        )
        _print_row(assignor, f"{slowest['shape']}, {slowest['change']}", str(slowest["ms"]))


def main() -> None:
    arguments = _arguments()
    only = arguments.only or [""]
    servers = [
        server for server in built_in_servers() if not _holds_any(server.name, arguments.without)
    ]
    servers[2:2] = arguments.peer
    os.sched_setaffinity(0, {LOAD_CORE})
    allow_many_connections()

    with ExitStack() as running:
        for server in servers:
            running.enter_context(server.running())
            with _awake(server):
                if server.command:
                    running.callback(os.kill, server.pid, signal.SIGCONT)
        _print_row("Work", "", *(server.name for server in servers))
        _print_row("---", "---", *["---:"] * len(servers))
        for work in (work for work in WORKS if _holds_any(work.name, only)):
            results = _measure(work, servers, arguments.rounds)
            for index, (figure, label) in enumerate(work.figures.items()):
                cells = (_cell(results.get(server.name), figure) for server in servers)
                _print_row(work.name if index == 0 else "", label, *cells)
    if _holds_any("assignors", only):
        _print_assignors()


if __name__ == "__main__":
    main()
