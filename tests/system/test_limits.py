"""Each limit is met under a cap on memory and processor time, and other clients go on."""

import contextlib
import re
import struct
import threading
from pathlib import Path

import pytest
from kafka.errors import MessageSizeTooLargeError

from harness import ROOT, run_muster, wait_until
from harness.bulk import BulkClient, batch_of
from harness.frames import (
    API_VERSIONS,
    DESCRIBE_CONFIGS,
    METADATA,
    Wire,
    array,
    process_status,
    request,
    text,
)
from pytest_muster.broker import find_binary

MIB = 1 << 20
SCENARIOS = Path(__file__).with_name("limits.scenario")
LOWERED = {
    "socket.request.max.bytes": 4000,
    "request.max.elements": 10,
    "max.decompressed.batch.bytes": MIB,
    "log.memory.limit.bytes": MIB,
    "max.topics": 1,
    "max.partitions": 100,
    "max.groups": 1,
    "max.group.members": 1,
    "max.pending.member.ids": 1,
    "max.group.metadata.bytes": 1000,
    "max.committed.offsets": 1,
    "max.producers": 1,
    "max.transactional.ids": 1,
    "group.consumer.max.regexes": 1,
    "max.config.bytes": 10,
    "max.configured.groups": 1,
}
# These refuse nothing: the client is just served less at a time.
SILENT = {
    "group.consumer.regex.max.cost": 1,
    "fetch.max.bytes": 1024,
    "fetch.sessions.max.partitions": 2,
    "max.incremental.fetch.session.cache.slots": 1,
}
LOWERED |= SILENT
# AddressSanitizer reserves terabytes, and holds freed memory back.
IS_SANITIZED = "sanitized" in find_binary()


@pytest.fixture
def capped(start_broker):
    """A broker that the kernel ends past its memory or 20 s of processor time."""

    def start(*options, memory=128 * MIB):
        caps = ["--cpu=20"]
        caps += [] if IS_SANITIZED else [f"--data={memory}"]
        return start_broker(*options, wrapper=["prlimit", *caps])

    return start


@pytest.fixture
def dial(cleanup):
    return lambda broker: cleanup.enter_context(Wire(broker.port))


def test_the_page_lists_only_real_settings_and_each_that_is_tried():
    listed = set(re.findall(r"`([a-z]+(?:\.[a-z]+)+)`", (ROOT / "docs/limits.md").read_text()))
    real = set(re.findall(r"^\| `(.*?)`", run_muster("settings", "--all").stdout, re.MULTILINE))
    assert set(LOWERED) <= listed <= real


@pytest.mark.parametrize("name", LOWERED)
def test_a_limit_refuses_and_is_named(capped, dial, name):
    broker = capped("--set", f"{name}={LOWERED[name]}")
    result = run_muster(
        "check", broker.bootstrap, f"limit/{name}", "--file", SCENARIOS, "--newest", "-v"
    )
    assert "1 passed, 0 failed" in result.stdout, result.stdout[-3000:] + result.stderr
    messages = re.findall(r"error_message.{0,300}", result.stdout)
    assert name in SILENT or name in broker.log + "".join(messages)
    assert dial(broker).is_served()


def test_memory_follows_what_arrives_not_what_is_announced(capped, dial):
    broker = capped()
    for _ in range(500):
        dial(broker).send(struct.pack(">i", 100 * MIB) + b"x" * 1000)
    assert dial(broker).is_served()
    assert "closing" not in broker.log


def test_an_announced_count_allocates_nothing(capped, dial):
    broker = capped()
    for count in (999_999, 2**31 - 1):
        wire = dial(broker)
        wire.send(request(METADATA, 1, struct.pack(">i", count)))
        assert wire.is_closed()
    assert dial(broker).is_served()


def test_small_requests_cannot_ask_for_huge_replies(capped, dial):
    broker = capped("--topic", "t:10000", memory=512 * MIB)
    wire = dial(broker)
    assert len(wire.call(METADATA, 1, array(*[text("t")] * 500_000))) < MIB
    resource = b"\2" + text("t") + struct.pack(">i", -1)
    reply = wire.call(DESCRIBE_CONFIGS, 1, array(*[resource] * 500_000) + b"\1")
    assert b"response.max.bytes" in reply


def test_recompressed_batches_do_not_pile_up_within_a_request(capped):
    broker = capped("--topic", "t", "--set", "compression.type=uncompressed")
    batch = batch_of(bytes(2 * MIB), gzip=True)
    with BulkClient(broker.port, "t") as client:
        assert client.produce([0] * 100, batch) == {MessageSizeTooLargeError.errno}


def test_connections_past_the_limit_are_closed(capped, dial):
    broker = capped("--set", "max.connections=3")
    wires = [dial(broker) for _ in range(4)]
    assert [wire.is_served() for wire in wires] == [True, True, True, False]
    wires[0].socket.close()
    wait_until(lambda: dial(broker).is_served(), "room for a connection")
    assert "max.connections" in broker.log


@pytest.mark.parametrize(
    ("name", "sent"), [("connections.max.idle.ms", b""), ("connection.request.timeout.ms", b"\0")]
)
def test_idle_and_half_sent_connections_are_closed(capped, dial, name, sent):
    wire = dial(capped("--set", f"{name}=100"))
    wire.send(sent)
    assert wire.is_closed()


def test_the_largest_holder_goes_when_all_hold_too_much(capped, dial):
    broker = capped("--set", f"connections.max.buffered.bytes={16 * MIB}")
    modest = dial(broker)
    assert modest.is_served()
    for _ in range(40):
        with contextlib.suppress(ConnectionError):
            dial(broker).send(struct.pack(">i", 100 * MIB) + bytes(6 * MIB))
    broker.wait_for_log("connections.max.buffered.bytes")
    assert modest.is_served()


def test_clients_that_never_read_hold_little_and_stall_nobody(capped, dial):
    broker = capped("--topic", "wide:10000")
    # Answered in full, each would get 2.6 GB.
    for _ in range(10):
        dial(broker).send(request(METADATA, 0, array()) * 10_000)
    other = dial(broker)
    assert all(other.is_served() for _ in range(200))
    assert IS_SANITIZED or process_status(broker.process.pid, "VmHWM") < 64 * 1024


def test_a_flood_takes_turns_with_other_clients(capped, dial):
    broker = capped()
    flooder, other = dial(broker), dial(broker)
    count = 300_000
    frames = request(API_VERSIONS, 0) * count
    reply_size = len(flooder.call(API_VERSIONS, 0)) + 8
    received = 0

    def drain():
        nonlocal received
        while received < count * reply_size:
            received += len(flooder.socket.recv(MIB))

    threads = [threading.Thread(target=flooder.send, args=[frames]), threading.Thread(target=drain)]
    for thread in threads:
        thread.start()
    served_meanwhile = 0
    while threads[1].is_alive():
        assert other.is_served()
        served_meanwhile += received > 0
    for thread in threads:
        thread.join()
    assert received == count * reply_size
    assert served_meanwhile >= 3


def test_running_out_of_descriptors_harms_no_connection_that_is_open(start_broker, dial):
    limit = ["prlimit", "--nofile=128", "--cpu=20"]
    broker = start_broker("--topic", "t:20", durable=True, wrapper=limit)
    with BulkClient(broker.port, "t") as early:
        assert early.end_offsets([0]) == [0]
        crowd = [dial(broker) for _ in range(200)]
        broker.wait_for_log("ulimit -n")
        assert early.produce(range(20), batch_of(b"v")) == {0}
        assert early.commit("g", [0], 1) == {0}
        assert crowd[-1].is_closed()
    for wire in crowd:
        wire.socket.close()
    wait_until(lambda: dial(broker).is_served(), "room for a connection")
    assert len(broker.topics()) > 0


@pytest.mark.parametrize("pattern", ["(.*){200}x", "(a?){1000}a{1000}", "(a+)+b"])
def test_a_costly_pattern_stalls_nobody(capped, dial, tmp_path, pattern):
    broker = capped()
    names = [text(f"{'a' * 240}{number}") for number in range(100 if IS_SANITIZED else 2000)]
    dial(broker).call(METADATA, 0, array(*names))
    (scenario := tmp_path / "pattern.scenario").write_text(
        "scenario pattern\n"
        "  a: ConsumerGroupHeartbeat member_id=a member_epoch=0 rebalance_timeout_ms=60000\n"
        f'    topic_partitions=[] subscribed_topic_regex="{pattern}"\n'
    )
    assert run_muster("check", broker.bootstrap, "--file", scenario, "--newest").returncode == 0
    assert dial(broker).is_served()
