"""Under churn, memory, descriptors and the disk stay level. `make soak` runs it for long."""

import os
import statistics
import time
from pathlib import Path

import pytest

from harness.bulk import BulkClient, batch_of, directory_size
from harness.frames import Wire, process_status
from harness.real_kafka import CHECK_SETTINGS
from harness.scenarios import check

SECONDS = float(os.environ.get("MUSTER_SOAK_SECONDS", "0"))
FEWEST_ROUNDS = 9
# Past the expiry of producers, transactional ids, offsets and records.
ROUND_MS = 8 * 24 * 3600 * 1000


def churn(broker, number):
    """The scenarios bring new topics, groups and transactions; the rest is left to expire."""
    assert len(check(broker.bootstrap, "--newest", "--jobs", 64).passed) > 100
    with BulkClient(broker.port, "lasting") as client:
        batch = batch_of(*[b"x" * 1000] * 10)
        for index in range(100):
            assert client.produce(range(10), batch) == {0}
            assert client.commit(f"group-{number}-{index}", range(10), index) == {0}
    for _ in range(100):
        with Wire(broker.port) as wire:
            wire.send(b"\0\0\1\0half a request")
    # The first skip empties the groups, and the second expires them.
    for _ in range(2):
        broker.advance(ROUND_MS, retention=True)


def measure(broker):
    pid = broker.process.pid
    return {
        "KiB of memory": process_status(pid, "RssAnon"),
        "descriptors": len(list(Path(f"/proc/{pid}/fd").iterdir())),
        "KiB on disk": directory_size(broker.data_dir) // 1024,
    }


@pytest.mark.full
@pytest.mark.timeout(SECONDS + 600)
def test_churn_leaves_nothing_behind(start_broker):
    often = ["--set", "journal.compaction.min.bytes=200000"]
    broker = start_broker(CHECK_SETTINGS, "--topic", "lasting:10", *often, durable=True)
    deadline = time.monotonic() + SECONDS
    samples = []
    while len(samples) < FEWEST_ROUNDS or time.monotonic() < deadline:
        churn(broker, len(samples))
        samples.append(measure(broker))
        print(samples[-1], flush=True)

    third = len(samples) // 3
    for name, slack in {"KiB of memory": 1024, "descriptors": 20, "KiB on disk": 16384}.items():
        middle, last = (
            statistics.median(sample[name] for sample in part)
            for part in (samples[third:-third], samples[-third:])
        )
        print(f"{name}: {middle} in the middle third of {len(samples)} rounds, {last} in the last")
        assert last <= middle + slack
