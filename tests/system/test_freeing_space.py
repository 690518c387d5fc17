"""Deleting records loses nothing else, and works on a file system that is really full."""

import itertools
import stat
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from kafka.record.default_records import DefaultRecordBatchBuilder

from harness import run, wait_until
from harness.bulk import BulkClient, batch_of
from harness.frames import array, text
from harness.topics import read_topic
from harness.waiting import PATIENCE_SECONDS

DELETE_TOPICS, DELETE_RECORDS, DELETE_GROUPS, OFFSET_DELETE = 20, 21, 42, 47
DAY_MS = 24 * 3600 * 1000
PARTITIONS = range(200)


def idempotent_batch(sequence):
    builder = DefaultRecordBatchBuilder(2, 0, False, 7, 0, sequence, 1 << 20)
    builder.append(0, None, None, b"v", [])
    return bytes(builder.build())


def delete_records(broker, offset=-1):
    """Returns the error code."""
    body = array(text("t") + array(struct.pack(">iq", 0, offset))) + bytes(4)
    with BulkClient(broker.port, "t") as client:
        return int.from_bytes(client.call(DELETE_RECORDS, 0, body)[-2:], "big")


def age_records(broker):
    broker.advance(8 * DAY_MS, retention=True)


@pytest.mark.parametrize("has_checkpoint", [True, False])
@pytest.mark.parametrize("trim", [delete_records, age_records])
def test_a_trim_and_a_kill_keep_a_producers_sequence(start_broker, trim, has_checkpoint):
    broker = start_broker("--topic", "t", durable=True)
    for sequence in range(3):
        with BulkClient(broker.port, "t") as client:
            assert client.produce([0], idempotent_batch(sequence)) == {0}
        if has_checkpoint and sequence == 0:
            broker.stop()
            broker.start()
    trim(broker)
    assert read_topic(broker.bootstrap, "t") == []
    broker.restart()
    with BulkClient(broker.port, "t") as client:
        assert client.produce([0], idempotent_batch(2)) == {0}
        assert client.end_offsets([0]) == [3]
        assert client.produce([0], idempotent_batch(3)) == {0}
        assert client.end_offsets([0]) == [4]


def test_a_trim_and_a_kill_do_not_reopen_a_transaction(start_broker):
    broker = start_broker("--topic", "t", durable=True)
    settings = {"bootstrap.servers": broker.bootstrap, "log_level": 0}
    producer = Producer({**settings, "transactional.id": "x"})
    producer.init_transactions(PATIENCE_SECONDS)
    producer.begin_transaction()
    producer.produce("t", b"trimmed")
    assert producer.flush(PATIENCE_SECONDS) == 0
    broker.stop()
    broker.start()
    producer.commit_transaction(PATIENCE_SECONDS)
    wait_until(lambda: read_topic(broker.bootstrap, "t"), "the marker")
    # Makes the coordinator forget the transaction before.
    producer.begin_transaction()
    producer.commit_transaction(PATIENCE_SECONDS)
    assert delete_records(broker) == 0
    broker.restart()
    with BulkClient(broker.port, "t") as client:
        assert client.produce([0], batch_of(b"later")) == {0}
        assert client.end_offsets([0]) == [3]
    assert [message.value() for message in read_topic(broker.bootstrap, "t")] == [b"later"]


@pytest.fixture
def small_disk(tmp_path, cleanup):
    """8 MiB of tmpfs, mounted in a namespace that needs no privilege."""
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert cleanup.enter_context(holder).stdout.readline() == b"mounted\n"
    return Path(f"/proc/{holder.pid}/root{tmp_path}")


def group_name(number):
    return f"{number:0100}"


def fill(broker, disk):
    """With offsets, records, more offsets, and a stranger's file."""
    with BulkClient(broker.port, "t") as client:
        for number in range(40):
            assert client.commit(group_name(number), PARTITIONS, 1) == {0}
        for size in (100_000, 100):
            while client.produce([0], batch_of(b"x" * size)) == {0}:
                pass
        groups = itertools.count(40)
        while client.commit(group_name(next(groups)), [0], 1) == {0}:
            pass
    with suppress(OSError), open(disk / "stranger", "wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def delete_topic(broker):
    with BulkClient(broker.port, "t") as client:
        assert client.call(DELETE_TOPICS, 1, array(text("t")) + bytes(4))[-2:] == b"\0\0"


def lower_retention(broker):
    admin = AdminClient({"bootstrap.servers": broker.bootstrap})
    entry = ConfigEntry("retention.ms", "1", incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", "t", incremental_configs=[entry])
    admin.incremental_alter_configs([resource])[resource].result(PATIENCE_SECONDS)


def delete_records_one_by_one(broker):
    """Each of these takes an entry in the journal, and frees nothing until the last."""
    with BulkClient(broker.port, "t") as client:
        (end,) = client.end_offsets([0])
    for offset in range(1, end + 1):
        assert delete_records(broker, offset) == 0


def delete_groups(broker):
    with BulkClient(broker.port, "t") as client:
        for number in range(40):
            assert client.call(DELETE_GROUPS, 0, array(text(group_name(number))))[-2:] == b"\0\0"


def delete_offsets(broker):
    topics = array(text("t") + array(*[struct.pack(">i", index) for index in PARTITIONS]))
    with BulkClient(broker.port, "t") as client:
        for number in range(40):
            reply = client.call(OFFSET_DELETE, 0, text(group_name(number)) + topics)
            assert reply[:2] == reply[-2:] == b"\0\0"


def expire_offsets(broker):
    broker.advance(8 * DAY_MS)


def reset(broker):
    broker.reset(erase=True)


@pytest.mark.full
@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    "free",
    [
        delete_topic,
        delete_records_one_by_one,
        age_records,
        lower_retention,
        delete_groups,
        delete_offsets,
        expire_offsets,
        reset,
    ],
)
def test_a_full_disk_can_be_freed(small_disk, start_broker, free, restarts):
    often = ["--set", "log.retention.check.interval.ms=50"]
    broker = start_broker("--topic", "t:200", "--topic", "u", *often, data_dir=small_disk / "data")
    fill(broker, small_disk)
    if restarts:
        broker.restart()
        broker.stop()
        broker.start()
    large = batch_of(b"x" * 900_000)
    with BulkClient(broker.port, "u") as client:
        assert client.produce([0], large) != {0}

    free(broker)
    with BulkClient(broker.port, "u") as client:
        wait_until(lambda: client.produce([0], large) == {0}, "room for records")
        assert client.commit("after", [0], 5) == {0}
    broker.restart()
    with BulkClient(broker.port, "u") as client:
        assert client.end_offsets([0]) == [1]
        assert client.committed("after", [0]) == [5]
    broker.stop()


@pytest.mark.parametrize("has_transaction", [False, True])
def test_a_reset_that_keeps_clients_frees_a_full_disk(small_disk, start_broker, has_transaction):
    broker = start_broker("--topic", "t:200", data_dir=small_disk / "data")
    if has_transaction:
        settings = {"bootstrap.servers": broker.bootstrap, "log_level": 0}
        producer = Producer({**settings, "transactional.id": "x"})
        producer.init_transactions(PATIENCE_SECONDS)
        producer.begin_transaction()
        producer.produce("t", b"open", partition=0)
        assert producer.flush(PATIENCE_SECONDS) == 0
    fill(broker, small_disk)

    broker.reset(keep_clients=True)
    assert [each["state"] for each in broker.transactions()] == ["CompleteAbort"] * has_transaction
    with BulkClient(broker.port, "t") as client:
        assert client.committed(group_name(0), PARTITIONS) == client.end_offsets(PARTITIONS)
        assert client.produce([0], batch_of(b"x" * 900_000)) == {0}


def test_only_the_owner_can_read_the_data(start_broker):
    broker = start_broker(
        "--topic", "t", durable=True, wrapper=["sh", "-c", 'umask 0; exec "$@"', "-"]
    )
    with BulkClient(broker.port, "t") as client:
        assert client.produce([0], batch_of(b"secret")) == {0}
    paths = [broker.data_dir, *broker.data_dir.rglob("*")]
    assert any(path.suffix == ".log" for path in paths)
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600, 0o700}


def test_a_folder_that_cannot_sync_directories_works(start_broker, tmp_path):
    library = tmp_path / "failing_sync.so"
    run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("failing_sync.c")])
    variables = {
        "LD_PRELOAD": str(library),
        "DIRECTORY_SYNCS_FAIL": "1",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    broker = start_broker("--topic", "t", durable=True, env=variables)
    with BulkClient(broker.port, "t") as client:
        assert client.commit("g", [0], 1) == client.produce([0], batch_of(b"v")) == {0}
    broker.restart()
    assert len(read_topic(broker.bootstrap, "t")) == 1
