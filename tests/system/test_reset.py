"""A reset that keeps clients. tests/clients/test_reset.py has it under live ones."""

import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from kafka.errors import OffsetOutOfRangeError
from kafka.record import MemoryRecords

from harness import wait_until
from harness.bulk import BulkClient, batch_of
from harness.frames import Wire, array, text
from pytest_muster import MusterError

FETCH, DELETE_RECORDS, CREATE_PARTITIONS = 1, 21, 37


def write(broker, *values):
    with BulkClient(broker.port, "t") as client:
        assert client.produce([0], batch_of(*values)) == {0}


def fetch(broker, offset):
    """The error, or each batch's next offset and values."""
    partition = struct.pack(">iqi", 0, offset, 1 << 20)
    with Wire(broker.port) as wire:
        body = struct.pack(">iiiib", -1, 0, 1, 1 << 20, 0) + array(text("t") + array(partition))
        reply = wire.call(FETCH, 4, body)[len(text("t")) + 16 :]
    (error,) = struct.unpack_from(">h", reply)
    batches = iter(MemoryRecords(reply[26:]).next_batch, None)
    return error or [
        (batch.base_offset + batch.last_offset_delta + 1, [record.value for record in batch])
        for batch in batches
    ]


def test_cleared_offsets_read_as_a_gap_across_restarts_and_growth(start_broker):
    broker = start_broker("--topic", "t", durable=True)
    write(broker, b"a", b"b", b"c")
    assert broker.command("reset", "--keep-clients").returncode == 0
    assert [fetch(broker, offset) for offset in (0, 2, 3)] == [[(3, [])], [(3, [])], []]
    assert fetch(broker, -1) == fetch(broker, 4) == OffsetOutOfRangeError.errno

    write(broker, b"d")
    with Wire(broker.port) as wire:
        growth = array(text("t") + struct.pack(">ii", 2, -1)) + struct.pack(">ib", 1000, 0)
        wire.call(CREATE_PARTITIONS, 0, growth)
    assert len(broker.topic("t")["partitions"]) == 2
    for end in broker.kill, broker.stop:
        end()
        broker.start()
        assert fetch(broker, 1) == [(4, [b"d"])]


def test_records_deleted_later_are_out_of_range_as_ever(start_broker):
    broker = start_broker("--topic", "t")
    write(broker, b"a")
    broker.reset(keep_clients=True)
    write(broker, b"b")
    with Wire(broker.port) as wire:
        wire.call(DELETE_RECORDS, 0, array(text("t") + array(struct.pack(">iq", 0, 2))) + bytes(4))
    assert fetch(broker, 0) == fetch(broker, 1) == OffsetOutOfRangeError.errno


def test_committed_offsets_move_to_the_start_and_members_stay(start_broker, connect):
    broker = start_broker("--topic", "t", durable=True)
    client = connect(broker.bootstrap)
    client.join_alone("live", 60_000)
    write(broker, b"a", b"b", b"c")
    assert (client.commit("behind", "t", 0, 1), client.commit("ahead", "t", 0, 9)) == (0, 0)
    broker.reset(keep_clients=True)
    assert client.heartbeat() == 0
    assert broker.wait("behind", lag=0, timeout_ms=0)["lag"] == 0
    broker.restart()
    client = connect(broker.bootstrap)
    assert [client.committed(group, "t", 0) for group in ("behind", "ahead")] == [3, 3]
    assert (client.commit("behind", "t", 0, 2), client.committed("behind", "t", 0)) == (0, 3)
    write(broker, b"d")
    assert broker.group("behind")["lag"] == 1


def test_controls_are_as_at_start(start_broker, connect):
    rule = '{"api": "DeleteGroups", "delay_ms": 1}'
    broker = start_broker("--nodes", 3, "--topic", "t:3:3", "--fault", rule)
    client = connect(broker.bootstrap)
    client.join_alone("g", 10_000)
    client.socket.close()
    wait_until(lambda: broker.advance("10s") and broker.findings(), "a finding")
    broker.fault(api="Produce", action="disconnect")
    broker.node(2, "crash")
    broker.node(3, "lag")
    assert broker.requests() == []
    connect(broker.bootstrap).advertised()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(broker.wait, "g", members=5)
        wait_until(lambda: broker.reset(keep_clients=True) and waiting.done(), "the wait to end")
    assert "was reset" in str(waiting.exception())
    assert [each["api"] for each in broker.faults()] == ["DeleteGroups"]
    assert [node["state"] for node in broker.nodes()] == ["up"] * 3
    assert (broker.findings(), broker.requests()) == ([], [])


def test_records_that_a_lagging_replica_held_back_go_too(start_broker):
    broker = start_broker("--nodes", 2, "--topic", "t:1:2", durable=True)
    broker.move_leader("t", 0, 1)
    broker.node(2, "lag")
    with Wire(broker.port) as wire:
        batch = batch_of(b"a")
        partition = struct.pack(">ii", 0, len(batch)) + batch
        wire.call(0, 3, struct.pack(">hhi", -1, 1, 1000) + array(text("t") + array(partition)))
    assert fetch(broker, 0) == []
    broker.reset(keep_clients=True)
    assert fetch(broker, 0) == [(1, [])]


def test_data_from_before_this_start_needs_erase(start_broker):
    broker = start_broker("--topic", "t", durable=True)
    write(broker, b"a")
    broker.restart()
    with pytest.raises(MusterError, match="--erase"):
        broker.reset(keep_clients=True)
    assert fetch(broker, 0) == [(1, [b"a"])]
    broker.reset(keep_clients=True, erase=True)
    assert fetch(broker, 0) == [(1, [])]
