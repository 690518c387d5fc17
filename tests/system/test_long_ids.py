"""A long group or transactional id is written once, however many keys belong to it."""

import shutil
import struct
from pathlib import Path

from harness import run_muster, wait_until
from harness.bulk import BulkClient, directory_size
from harness.frames import array, text

INIT_PRODUCER_ID, ADD_PARTITIONS_TO_TXN, DELETE_GROUPS = 22, 24, 42
LONG_ID = "g" * 32_000
PARTITIONS = range(8_500)
TOPICS = "abcd"


def start_wide(start_broker, *options):
    topics = [f"--topic={name}:{len(PARTITIONS)}" for name in TOPICS]
    return start_broker(*topics, *options, durable=True)


def delete_group(client, group):
    return int.from_bytes(client.call(DELETE_GROUPS, 0, array(text(group)))[-2:])


def committed(broker, topic, group, partitions):
    with BulkClient(broker.port, topic) as client:
        return set(client.committed(group, partitions))


def test_a_group_with_34_000_offsets_stays_small_and_can_be_deleted(start_broker):
    broker = start_wide(start_broker)
    for topic in TOPICS:
        with BulkClient(broker.port, topic) as client:
            assert client.commit(LONG_ID, PARTITIONS, 7) == {0}
    assert directory_size(broker.data_dir) < 10_000_000
    broker.restart()
    assert committed(broker, "d", LONG_ID, PARTITIONS) == {7}

    with BulkClient(broker.port, "a") as client:
        assert delete_group(client, LONG_ID) == 0
        assert client.commit(LONG_ID + "2", [0], 8) == {0}
    broker.restart()
    assert committed(broker, "a", LONG_ID, PARTITIONS) == {-1}
    assert committed(broker, "a", LONG_ID + "2", [0]) == {8}


def test_aliases_survive_compaction_and_cannot_be_claimed(start_broker):
    broker = start_broker("--topic=t", "--set=journal.compaction.min.bytes=1000", durable=True)
    offsets = {LONG_ID: 1, "#alias-1": 2, "#alias-2": 3}
    with BulkClient(broker.port, "t") as client:
        assert client.commit("gone" * 1000, [0], 0) == {0}
        assert delete_group(client, "gone" * 1000) == 0

        def has_compacted():
            for group, offset in offsets.items():
                assert client.commit(group, [0], offset) == {0}
            return b"gone" * 1000 not in (broker.data_dir / "muster.journal").read_bytes()

        wait_until(has_compacted, "a compaction", longest_pause=0)
    broker.restart()
    assert {group: committed(broker, "t", group, [0]).pop() for group in offsets} == offsets


def test_a_transaction_over_34_000_partitions_stays_small(start_broker):
    broker = start_wide(start_broker)
    with BulkClient(broker.port, "a") as client:
        reply = client.call(INIT_PRODUCER_ID, 0, text(LONG_ID) + struct.pack(">i", 900_000))
        assert reply[4:6] == bytes(2)
        indexes = array(*(struct.pack(">i", index) for index in PARTITIONS))
        topics = array(*(text(name) + indexes for name in TOPICS))
        added = client.call(ADD_PARTITIONS_TO_TXN, 0, text(LONG_ID) + reply[6:] + topics)
        assert added[-2:] == bytes(2)
    assert directory_size(broker.data_dir) < 10_000_000
    broker.restart()
    (transaction,) = broker.transactions()
    assert transaction["transactional_id"] == LONG_ID
    assert transaction["state"] == "Ongoing"


def test_keys_that_format_1_wrote_with_a_long_id_are_replaced_and_removed(start_broker, tmp_path):
    """That directory has the offset 7 for both partitions of t."""
    group = "g" * 300
    written = Path(__file__).with_name("formats") / "1-long-id"
    directory = shutil.copytree(written, tmp_path / "data")
    broker = start_broker("--set=offsets.retention.minutes=2000000000", data_dir=directory)
    with BulkClient(broker.port, "t") as client:
        assert client.commit(group, [0], 8) == {0}
    broker.restart()
    with BulkClient(broker.port, "t") as client:
        assert client.committed(group, [0, 1]) == [8, 7]
        assert delete_group(client, group) == 0
        assert client.commit(group, [0], 9) == {0}
    broker.restart()
    assert committed(broker, "t", group, [0, 1]) == {9, -1}
    broker.stop()
    assert "#alias-1" in run_muster("dump", directory).stdout
