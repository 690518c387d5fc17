"""What was acknowledged survives kill -9, and the directory stays in proportion to what is live."""

import itertools
import os
import resource
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from harness import run, wait_until
from harness.bulk import BulkClient, batch_of, directory_size
from harness.topics import read_topic

STORED_MEGABYTES = int(os.environ.get("MUSTER_STORED_MEGABYTES", "200"))
PARTITIONS = range(50)


def timed_start(broker):
    began = time.monotonic()
    broker.start()
    return round((time.monotonic() - began) * 1000, 1)


def commit_until_killed(port, group, acknowledged):
    with suppress(ConnectionError), BulkClient(port, "t") as client:
        for offset in itertools.count(acknowledged[group] + 1):
            assert client.commit(group, PARTITIONS, offset) == {0}
            acknowledged[group] = offset


def kill_under_load(broker, acknowledged, *, while_compacting):
    """Returns whether the kill interrupted a compaction."""
    next_journal = broker.data_dir / "muster.journal.next"
    goal = {group: offset + 3 for group, offset in acknowledged.items()}
    with ThreadPoolExecutor(len(goal)) as pool:
        loads = [pool.submit(commit_until_killed, broker.port, g, acknowledged) for g in goal]
        try:
            wait_until(lambda: all(acknowledged[g] >= goal[g] for g in goal), "commits")
            if while_compacting:
                wait_until(next_journal.exists, "a compaction", longest_pause=0.0002)
        finally:
            broker.kill()
    for load in loads:
        load.result()
    return next_journal.exists()


@pytest.mark.parametrize(
    ("rounds", "options"),
    [
        (10, []),
        (10, ["--no-fsync"]),
        pytest.param(100, [], marks=pytest.mark.full),
    ],
)
def test_kill_loses_no_acknowledged_commit(start_broker, rounds, options):
    small_journal = ["--set", "journal.compaction.min.bytes=50000"]
    broker = start_broker("--topic", "t:50", *small_journal, *options, durable=True)
    acknowledged = dict.fromkeys("abcd", 0)
    done = during_compaction = 0
    while done < rounds or during_compaction < rounds // 10:
        during_compaction += kill_under_load(broker, acknowledged, while_compacting=done % 2)
        done += 1
        assert done < 20 * rounds, "no kill lands during a compaction"
        broker.start()
        with BulkClient(broker.port, "t") as client:
            for group, offset in acknowledged.items():
                (stored,) = set(client.committed(group, PARTITIONS))
                assert stored in (offset, offset + 1)
                acknowledged[group] = stored
    print(f"{done} kills, {during_compaction} during compaction")


@pytest.mark.parametrize("options", [[], ["--no-fsync"]])
def test_kill_loses_no_acknowledged_record(start_broker, options):
    often = ["--set", "log.checkpoint.bytes=100000"]
    broker = start_broker("--topic", "t:3", *often, *options, durable=True)
    acknowledged = []
    numbers = itertools.count()

    def produce():
        with suppress(ConnectionError), BulkClient(broker.port, "t") as client:
            for number in numbers:
                value = b"%d" % number * 1000
                assert client.produce([number % 3], batch_of(value)) == {0}
                acknowledged.append(value)

    for kills in range(1, 6):
        with ThreadPoolExecutor() as pool:
            load = pool.submit(produce)
            try:
                goal = len(acknowledged) + 40
                wait_until(lambda goal=goal: len(acknowledged) > goal, "acknowledgements")
            finally:
                broker.kill()
        load.result()
        broker.start()
        stored = [message.value() for message in read_topic(broker.bootstrap, "t")]
        assert set(acknowledged) <= set(stored)
        assert len(stored) == len(set(stored)) <= len(acknowledged) + kills


@pytest.mark.full
def test_a_million_commits_to_a_thousand_keys_stay_small(start_broker):
    broker = start_broker("--topic", "t:1000", durable=True)
    largest = 0
    with BulkClient(broker.port, "t") as client:
        for offset in range(1000):
            assert client.commit("g", range(1000), offset) == {0}
            largest = max(largest, directory_size(broker.data_dir))
    broker.restart()
    with BulkClient(broker.port, "t") as client:
        assert set(client.committed("g", range(1000))) == {999}
    print(f"{directory_size(broker.data_dir)} bytes at the end, and {largest} at most")
    assert directory_size(broker.data_dir) < 16_000_000


@pytest.mark.full
def test_a_start_with_a_million_offsets(start_broker):
    broker = start_broker("--topic", "t:1000", durable=True)
    with BulkClient(broker.port, "t") as client:
        for group in range(1000):
            assert client.commit(f"group-{group}", range(1000), group) == {0}
    broker.stop()
    print(f"started in {timed_start(broker)} ms")
    with BulkClient(broker.port, "t") as client:
        for group in range(0, 1000, 37):
            assert set(client.committed(f"group-{group}", range(1000))) == {group}


def bytes_read(broker):
    with open(f"/proc/{broker.process.pid}/io") as counters:
        return int(counters.readline().split()[1])


@pytest.mark.full
def test_a_start_reads_only_what_follows_the_last_checkpoint(start_broker, cleanup):
    interval = min(STORED_MEGABYTES // 10, 256) << 20
    broker = start_broker(
        "--topic", "t:10", "--set", f"log.checkpoint.bytes={interval}", durable=True
    )
    cleanup.callback(shutil.rmtree, broker.data_dir / "logs")
    batch = batch_of(*[b"x" * 10_000] * 100)
    with BulkClient(broker.port, "t") as client:
        for _ in range(STORED_MEGABYTES // 10):
            assert client.produce(range(10), batch) == {0}

    broker.kill()
    print(f"after kill -9: {timed_start(broker)} ms, {bytes_read(broker)} bytes read")
    assert bytes_read(broker) < 6 * interval
    broker.stop()
    print(f"after a clean stop: {timed_start(broker)} ms, {bytes_read(broker)} bytes read")
    assert bytes_read(broker) < 1_000_000
    with BulkClient(broker.port, "t") as client:
        assert client.end_offsets(range(10)) == [STORED_MEGABYTES * 10] * 10
    broker.stop()


@pytest.mark.full
def test_ten_thousand_partitions_fit_in_1024_descriptors(start_broker):
    broker = start_broker("--topic", "t:10000", durable=True, wrapper=["prlimit", "--nofile=1024"])
    assert not (broker.data_dir / "logs").exists()
    with BulkClient(broker.port, "t") as client:
        assert client.produce(range(10_000), batch_of(b"small")) == {0}
        assert client.produce(range(1000), batch_of(b"x" * 40_000)) == {0}
    broker.restart()
    # With this many, librdkafka can leave some partitions waiting for an offset that it never asks.
    assert len(read_topic(broker.bootstrap, "t", start=0)) == 11_000
    broker.stop()
    print(f"started in {timed_start(broker)} ms")


def test_a_failed_write_is_retriable_and_passes(start_broker):
    """A limit on file size stands in for a full disk."""
    broker = start_broker(
        "--topic", "t", durable=True, wrapper=["prlimit", "--fsize=100000:unlimited"]
    )
    # Produce v3 is older than KAFKA_STORAGE_ERROR.
    not_leader_or_follower, coordinator_not_available = 6, 15
    batch = batch_of(b"x" * 30_000)
    with BulkClient(broker.port, "t") as client:
        assert [client.produce([0], batch) for _ in range(4)] == [
            {0},
            {0},
            {0},
            {not_leader_or_follower},
        ]
        offset = 0
        while (errors := client.commit("g" * 1000, [0], offset)) == {0}:
            offset += 1
        assert errors == {coordinator_not_available}
        assert client.committed("g" * 1000, [0]) == [offset - 1]

        unlimited = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        resource.prlimit(broker.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert client.produce([0], batch) == client.commit("g" * 1000, [0], offset) == {0}
    broker.restart()
    assert len(read_topic(broker.bootstrap, "t")) == 4


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda client, number: client.commit("g", [0], number), "cannot sync muster.journal"),
        (lambda client, number: client.produce([0], batch_of(b"v")), "cannot sync the record logs"),
    ],
    ids=["journal", "records"],
)
def test_a_failed_sync_ends_the_process_with_no_acknowledgement(
    start_broker, tmp_path, write, words
):
    library, switch = tmp_path / "failing_sync.so", tmp_path / "syncs-fail"
    run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("failing_sync.c")])
    variables = {
        "LD_PRELOAD": str(library),
        "SYNCS_FAIL_WHILE": str(switch),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    broker = start_broker("--topic", "t", durable=True, env=variables)
    with BulkClient(broker.port, "t") as client:
        assert client.commit("g", [0], 1) == client.produce([0], batch_of(b"v")) == {0}
        switch.touch()
        with pytest.raises(ConnectionError):
            write(client, 2)
    assert broker.wait_for_exit() == 1
    assert words in broker.log

    switch.unlink()
    broker.start()
    with BulkClient(broker.port, "t") as client:
        assert client.committed("g", [0])[0] >= 1
        assert client.end_offsets([0])[0] >= 1
        assert write(client, 3) == {0}
