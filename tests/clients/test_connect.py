"""Kafka Connect in distributed mode: a protocol type of its own, and state in compacted topics."""

import json
import urllib.request

import pytest

from harness import wait_until
from harness.toolchains import connect_worker
from harness.topics import read_topic

pytestmark = pytest.mark.full

SETTINGS = """
group.id=connectors
key.converter=org.apache.kafka.connect.storage.StringConverter
value.converter=org.apache.kafka.connect.storage.StringConverter
config.storage.topic=configs
offset.storage.topic=offsets
status.storage.topic=statuses
config.storage.replication.factor=3
offset.storage.replication.factor=3
status.storage.replication.factor=3
plugin.discovery=service_load
scheduled.rebalance.max.delay.ms=0
heartbeat.interval.ms=300
consumer.heartbeat.interval.ms=300
"""
CONNECTORS = "FileStreamSource", "FileStreamSink"


def call(worker, path, body=None):
    """PUT if there is a body. None while the worker starts or rebalances."""
    request = urllib.request.Request(
        f"http://{worker}/connectors/{path}",
        data=body and json.dumps(body).encode(),
        headers={"Content-Type": "application/json"},
        method="PUT" if body else "GET",
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)
    except OSError as problem:
        print(f"{worker} {path}: {problem}")
        return None


def runners(worker):
    """The workers that run the source's task and the sink's, as this one knows them."""
    statuses = [call(worker, f"{name}/tasks/0/status") for name in CONNECTORS]
    return [each["worker_id"] for each in statuses if each and each["state"] == "RUNNING"]


@pytest.mark.timeout(600)
def test_a_task_moves_when_its_worker_stops(start_broker, spawn, free_ports, tmp_path):
    broker = start_broker("--nodes", "3", "--topic", "lines:1:3", durable=True)
    source, sink = tmp_path / "in.txt", tmp_path / "out.txt"
    addresses = [f"127.0.0.1:{port}" for port in free_ports[:2]]

    def start(address):
        file = tmp_path / f"{address}.properties"
        file.write_text(
            f"bootstrap.servers={broker.bootstrap}\nlisteners=http://{address}{SETTINGS}"
        )
        return spawn(connect_worker(file))

    def wait(condition, what):
        return wait_until(condition, what, timeout=180, longest_pause=0.3)

    def copy(numbers):
        with source.open("a") as file:
            file.writelines(f"line {number}\n" for number in numbers)
        wait(lambda: f"line {numbers[-1]}\n" in sink.read_text(), "the last line")
        assert sink.read_text() == source.read_text()

    source.touch()
    sink.touch()
    workers = {address: start(address) for address in addresses}
    broker.wait("connectors", state="Stable", members=2, timeout_ms=180_000)
    assert broker.group("connectors")["protocol_type"] == "connect"
    own = {"file": str(source), "topic": "lines"}, {"file": str(sink), "topics": "lines"}
    for name, settings in zip(CONNECTORS, own, strict=True):
        body = {"connector.class": name, **settings}
        wait(lambda n=name, b=body: call(addresses[0], f"{n}/config", b), f"{name} to be created")
    wait(lambda: sorted(runners(addresses[0])) == addresses, "a task on each worker")
    copy(range(100))

    leaving, staying = runners(addresses[0])
    workers[leaving].stop()
    wait(lambda: runners(staying) == [staying] * 2, "the source's task to move")
    copy(range(100, 200))

    # A new worker finds the connectors and their positions in what compaction and a crash leave.
    workers[staying].stop()
    written = len(read_topic(broker.bootstrap, "statuses"))
    broker.advance(1, retention=True)
    wait(lambda: len(read_topic(broker.bootstrap, "statuses")) < written, "compaction")
    broker.restart()
    start(leaving)
    wait(lambda: runners(leaving) == [leaving] * 2, "both tasks to resume")
    copy(range(200, 300))
