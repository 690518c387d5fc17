"""Small batches that expand to hundreds of megabytes hold up nobody, and fit in little memory."""

import functools
import struct
from compression import zstd

import pytest
from kafka.record.util import calc_crc32c, encode_varint

from harness import wait_until
from harness.broker import run_muster
from harness.bulk import BulkClient
from harness.frames import LIST_OFFSETS, PRODUCE, array, process_status, request, sized, text

REQUEST_TIMED_OUT, MESSAGE_TOO_LARGE = 7, 10
MEGABYTES = 250
SMALL_KIB = 100 * 1024


def varint(number):
    encoded = bytearray()
    encode_varint(number, encoded.append)
    return bytes(encoded)


@functools.cache
def bomb():
    """About 10 KB: a record of 250 MB at time 1, and a small one with the same key at time 2."""
    packer, body = zstd.ZstdCompressor(), b""
    for index, size in enumerate((MEGABYTES * 1_000_000, 0)):
        start = b"\0" + varint(index) + varint(index) + varint(1) + b"k" + varint(size)
        body += packer.compress(varint(len(start) + size + 1) + start)
        for _ in range(size // 1_000_000):
            body += packer.compress(bytes(1_000_000))
        body += packer.compress(b"\0")
    checked = struct.pack(">hiqqqhii", 4, 1, 1, 2, -1, -1, -1, 2) + body + packer.flush()
    return bytes(8) + sized(struct.pack(">ibI", -1, 2, calc_crc32c(checked)) + checked)


def produce_request(partitions, acks=-1):
    rows = [struct.pack(">i", partition) + sized(bomb()) for partition in partitions]
    return request(
        PRODUCE, 7, struct.pack(">hhi", -1, acks, 60_000) + array(text("t") + array(*rows))
    )


def produce(client, partitions):
    """Returns each partition's error code."""
    client.send(produce_request(partitions))
    return [error for _, error, *_ in struct.iter_unpack(">ihqqq", client.receive()[15:-4])]


def start(start_broker, *options):
    forever = ["--set", "log.retention.ms=-1"]
    return start_broker("--topic", "t:100", *forever, *options, durable=True)


def assert_small(broker):
    assert process_status(broker.process.pid, "VmHWM") < SMALL_KIB


def test_a_request_is_taken_as_far_as_the_limit_and_the_rest_is_retried(start_broker):
    broker = start(start_broker)
    with BulkClient(broker.port, "t") as client:
        assert produce(client, range(100)) == [0] + [REQUEST_TIMED_OUT] * 99
        assert produce(client, range(1, 3)) == [0, REQUEST_TIMED_OUT]
    assert_small(broker)


def test_others_are_served_between_such_requests_and_during_a_search(start_broker):
    broker = start(start_broker)
    partitions = range(12)
    with BulkClient(broker.port, "t") as greedy, BulkClient(broker.port, "t") as other:
        greedy.send(b"".join(produce_request([index], acks=0) for index in partitions))
        seen = set()
        while len(partitions) not in seen:
            seen.add(sum(other.end_offsets(partitions)) // 2)
        assert len(seen) > len(partitions) // 3

        rows = [struct.pack(">iq", index, 2) for index in partitions]
        greedy.send(
            request(LIST_OFFSETS, 1, struct.pack(">i", -1) + array(text("t") + array(*rows)))
        )
        greedy.socket.setblocking(False)
        assert other.is_served()
        assert other.is_served()
        with pytest.raises(BlockingIOError):
            greedy.socket.recv(1)
        greedy.socket.setblocking(True)
        found = list(struct.iter_unpack(">ihqq", greedy.receive()[15:]))
        assert found == [(index, 0, 2, 1) for index in partitions]
    assert_small(broker)


@pytest.mark.parametrize(
    ("codec", "error"), [("zstd", 0), ("uncompressed", MESSAGE_TOO_LARGE), ("lz4", 0)]
)
def test_recompression_is_a_stream(start_broker, codec, error):
    roomy = ["--set", "message.max.bytes=4000000"]
    broker = start(start_broker, "--set", f"compression.type={codec}", *roomy)
    with BulkClient(broker.port, "t") as client:
        assert produce(client, [0]) == [error]
    assert_small(broker)


def test_whatever_else_opens_batches_stays_small(start_broker):
    broker = start(start_broker, "--set", "log.cleanup.policy=compact", "--trace")
    with BulkClient(broker.port, "t") as client:
        assert produce(client, [0]) == [0]
    records = broker.records("t")
    assert str(MEGABYTES * 1_000_000) in str(records)
    broker.stop()
    dumped = run_muster("dump", broker.data_dir)
    assert dumped.returncode == 0
    assert '"payload":{"hex"' in dumped.stdout.replace(" ", "")

    broker.start()
    broker.advance(1, retention=True)
    segments = broker.data_dir.glob
    wait_until(
        lambda: [path.name for path in segments("logs/*/0-*.log")] == ["0-1.log"], "a compaction"
    )
    assert next(segments("logs/*/0-1.log")).stat().st_size < 200
    assert_small(broker)
