"""The servers that the benchmark compares, each on a core of its own."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.ports import reserved_ports
from harness.toolchains import ROOT, jars
from harness.waiting import wait_until

MUSTER = Path(os.environ["MUSTER_BINARY"])
STATIC_MUSTER = MUSTER.parent / "static/muster"
PROGRAMS = MUSTER.parent / "bench"
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]

Figures = dict[str, float]


class Failed(Exception):
    """The server cannot do this work, or got it wrong."""


@dataclass
class Server:
    """{port} and {directory} are filled in. A command without a port prints its address."""

    name: str
    command: list[str] = field(default_factory=list)
    address: str = ""
    pid: int = 0

    @property
    def is_kafka(self) -> bool:
        return self.name.startswith("Kafka")

    def prepare(self, port: int, directory: str) -> tuple[list[str], int]:
        """The command to start it, and the port that it will take or 0."""
        if self.is_kafka:
            return _prepare_kafka(self.command, port, directory), port
        takes_port = any("{port}" in word for word in self.command)
        command = [word.format(port=port, directory=directory) for word in self.command]
        return command, port if takes_port else 0

    @contextmanager
    def running(self, directory: str = "") -> Iterator[Server]:
        if not self.command:
            yield self
            return
        with reserved_ports() as ports, scratch_directory() as scratch:
            command, port = self.prepare(ports[0], directory or scratch)
            with _pinned(command) as process:
                assert process.stdout is not None
                self.address = f"127.0.0.1:{port}" if port else process.stdout.readline().strip()
                self.pid = process.pid
                wait_until(lambda: _listens(self.address), f"{self.name} to listen", timeout=120)
                yield self

    def load_command(self, work: str, **arguments: int) -> list[str]:
        settings = {"pid": self.pid, "floor": int(self.name == "floor"), **arguments}
        return [
            str(PROGRAMS / "load"),
            work,
            self.address,
            *(f"{k}={v:d}" for k, v in settings.items()),
        ]

    def measure(self, work: str, **arguments: int) -> Figures:
        return run_load(self.load_command(work, **arguments))

    def measure_start(self, directory: str = "") -> Figures:
        with reserved_ports() as ports, scratch_directory() as scratch:
            command, port = self.prepare(ports[0], directory or scratch)
            load = [str(PROGRAMS / "load"), "start", f"127.0.0.1:{port}", f"core={SERVER_CORE}"]
            return run_load([*load, "--", *command])


def run_load(command: list[str], text: str = "") -> Figures:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failed(done.stderr.strip().splitlines()[-1] if done.stderr else "the load crashed")
    figures: Figures = json.loads(done.stdout)
    return figures


@contextmanager
def scratch_directory() -> Iterator[str]:
    """Beside the build, since the system's temporary directory may be in memory."""
    directory = tempfile.mkdtemp(dir=PROGRAMS)
    try:
        yield directory
    finally:
        shutil.rmtree(directory)


@contextmanager
def _pinned(command: list[str]) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(
        ["taskset", "-c", str(SERVER_CORE), *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    with process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()


def _listens(address: str) -> bool:
    host, port = address.rsplit(":", 1)
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def _prepare_kafka(settings: list[str], port: int, directory: str) -> list[str]:
    """Formats a node with Kafka's defaults, and gives the options of its own start script."""
    properties = Path(directory) / "server.properties"
    properties.write_text(
        "\n".join(
            [
                "process.roles=broker,controller",
                "node.id=1",
                f"listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{port + 1}",
                "controller.listener.names=CONTROLLER",
                f"controller.quorum.voters=1@127.0.0.1:{port + 1}",
                f"log.dirs={directory}/logs",
                "offsets.topic.replication.factor=1",
                "transaction.state.log.replication.factor=1",
                "transaction.state.log.min.isr=1",
                "group.initial.rebalance.delay.ms=0",
                "log.segment.delete.delay.ms=0",
                # It is paused between its turns, and must not be taken for dead.
                "broker.session.timeout.ms=3600000",
                "socket.listen.backlog.size=4096",
                *settings,
            ]
        )
    )
    classpath = jars(ROOT / "tests/kafka/pom.xml")
    java = ["java", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", classpath]
    formatting = ["kafka.tools.StorageTool", "format", "-t", "A" * 21 + "Q", "-c", str(properties)]
    subprocess.run([*java, *formatting], check=True, capture_output=True)
    tuning = ["-Xms1G", "-Xmx1G", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"]
    return [*java, *tuning, "kafka.Kafka", str(properties)]


def _muster(name: str, *options: str) -> Server:
    command = [str(MUSTER), "--port", "{port}", "--control-port", "0", *options]
    return Server(name, command)


def built_in_servers() -> list[Server]:
    library = next(Path(sys.prefix).glob("lib/*/site-packages/confluent_kafka.libs/librdkafka*"))
    return [
        Server("floor", [str(PROGRAMS / "echo"), "{port}"]),
        _muster("muster --memory", "--memory"),
        Server("mock", [str(PROGRAMS / "mock"), str(library)]),
        _muster("muster --no-fsync", "--no-fsync", "--data-dir", "{directory}"),
        Server("Kafka", ["# Its defaults."]),
        _muster("muster", "--data-dir", "{directory}"),
        Server("Kafka flush=1", ["log.flush.interval.messages=1"]),
    ]


def parse_peer(text: str) -> Server:
    """NAME=COMMAND, or NAME=127.0.0.1:PORT[:PID] for a broker that is running."""
    name, _, rest = text.partition("=")
    host, _, place = rest.partition(":")
    port, _, pid = place.partition(":")
    if port.isdigit() and " " not in rest:
        return Server(name, address=f"{socket.gethostbyname(host)}:{port}", pid=int(pid or 0))
    return Server(name, shlex.split(rest))
