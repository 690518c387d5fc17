"""A bare connection for storage tests, which must know exactly what was acknowledged."""

import socket
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kafka.record.default_records import DefaultRecordBatchBuilder

from harness.waiting import PATIENCE_SECONDS

PRODUCE, LIST_OFFSETS, OFFSET_COMMIT, OFFSET_FETCH = 0, 2, 8, 9


def _string(text: str) -> bytes:
    return struct.pack(">h", len(text)) + text.encode()


def _one_topic(topic: str, partitions: list[bytes]) -> bytes:
    count = struct.pack(">i", len(partitions))
    return struct.pack(">i", 1) + _string(topic) + count + b"".join(partitions)


def batch_of(*values: bytes) -> bytes:
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1 << 30)
    for offset, value in enumerate(values):
        builder.append(offset, None, None, value, [])
    return bytes(builder.build())


def directory_size(path: Path) -> int:
    size = 0
    for file in path.rglob("*"):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size


class BulkClient:
    """Works on one topic. Raises ConnectionError once the broker has gone."""

    def __init__(self, port: int, topic: str) -> None:
        self.topic = topic
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self._replies = self._socket.makefile("rb")

    def __enter__(self) -> "BulkClient":
        return self

    def __exit__(self, *exception: object) -> None:
        self._replies.close()
        self._socket.close()

    def _read(self, size: int) -> bytes:
        if len(data := self._replies.read(size)) < size:
            raise ConnectionResetError
        return data

    def _call(self, key: int, version: int, body: bytes, layout: str) -> list[tuple[int, ...]]:
        """Returns the reply's partitions, each unpacked with the layout."""
        self._socket.sendall(struct.pack(">ihhih", len(body) + 10, key, version, 0, -1) + body)
        reply = self._read(int.from_bytes(self._read(4), "big"))
        start = 8 + len(_string(self.topic)) + 4
        size = int.from_bytes(reply[start - 4 : start], "big") * struct.calcsize(layout)
        return list(struct.iter_unpack(layout, reply[start : start + size]))

    def commit(self, group: str, partitions: Iterable[int], offset: int) -> set[int]:
        """Returns the error codes."""
        rows = [struct.pack(">iqh", partition, offset, 0) for partition in partitions]
        body = _string(group) + struct.pack(">ihq", -1, 0, -1) + _one_topic(self.topic, rows)
        return {error for _, error in self._call(OFFSET_COMMIT, 2, body, ">ih")}

    def committed(self, group: str, partitions: Iterable[int]) -> list[int]:
        body = _string(group) + _one_topic(self.topic, [struct.pack(">i", p) for p in partitions])
        rows = self._call(OFFSET_FETCH, 1, body, ">iqhh")
        assert not any(error for *_, error in rows), rows
        return [offset for _, offset, _, _ in rows]

    def produce(self, partitions: Iterable[int], batch: bytes) -> set[int]:
        """With acks=all. Returns the error codes."""
        rows = [struct.pack(">ii", partition, len(batch)) + batch for partition in partitions]
        body = struct.pack(">hhi", -1, -1, 60_000) + _one_topic(self.topic, rows)
        return {error for _, error, _, _ in self._call(PRODUCE, 3, body, ">ihqq")}

    def end_offsets(self, partitions: Iterable[int]) -> list[int]:
        rows = [struct.pack(">iq", partition, -1) for partition in partitions]
        body = struct.pack(">i", -1) + _one_topic(self.topic, rows)
        return [offset for *_, offset in self._call(LIST_OFFSETS, 1, body, ">ihqq")]
