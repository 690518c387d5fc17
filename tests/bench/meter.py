"""Notes the processor time that a running muster spends on each thing it is asked."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from bench.servers import Server, run_load
from harness import BrokerUnderTest

Request = dict[str, Any]

REPEATS = 100
WHOLE_STATE_REPEATS = 3


class Meter:
    """A row that `grows` is one whose job is as large as the state, such as listing it all."""

    def __init__(self, broker: BrokerUnderTest, size: int) -> None:
        self.broker = broker
        self.size = size
        self.rows: dict[tuple[str, bool], float] = {}

    def cpu_us(self) -> float:
        process_clock = ~self.broker.process.pid << 3 | 2  # As clock_getcpuclockid() gives it.
        return time.clock_gettime_ns(process_clock) / 1e3

    def load(self, work: str, text: str = "", **arguments: int) -> Any:
        server = Server(
            "muster", address=self.broker.bootstrap.split(",")[0], pid=self.broker.process.pid
        )
        return run_load(server.load_command(work, **arguments), text)

    def each(
        self, call: str, requests: Iterable[Request], grows: bool = False, **arguments: int
    ) -> Any:
        """`call` reads "API vN" and may go on, after a colon. Returns the replies if asked to."""
        api, version = call.partition(":")[0].split(" v")
        result = self.load("replay", json.dumps([api, int(version), list(requests)]), **arguments)
        self.rows[call, grows] = result["cpu_us"]
        return result["replies"]

    def ask(self, call: str, grows: bool = False, refused: bool = False, **request: Any) -> None:
        repeats = WHOLE_STATE_REPEATS if grows else REPEATS
        self.each(call, [request] * repeats, grows, refused=refused)

    def do(self, name: str, action: Callable[[], object], grows: bool, repeats: int = 1) -> None:
        begun_us = self.cpu_us()
        for _ in range(repeats):
            action()
        self.rows[name, grows] = (self.cpu_us() - begun_us) / repeats

    def get(self, path: str, grows: bool = False, **query: object) -> None:
        name = "GET " + path
        self.do(name, lambda: self.broker.call("GET", path, **query), grows, WHOLE_STATE_REPEATS)

    def post(self, path: str, grows: bool = False, **body: object) -> None:
        self.do("POST " + path, lambda: self.broker.call("POST", path, body), grows)

    def command(self, line: str, grows: bool = False) -> None:
        """Wall time, since the subcommand's own work counts too."""
        begun_ns = time.perf_counter_ns()
        self.broker.command(*line.split()).check_returncode()
        without_path = line.partition(" /")[0]
        self.rows["muster " + without_path, grows] = (time.perf_counter_ns() - begun_ns) / 1e3
