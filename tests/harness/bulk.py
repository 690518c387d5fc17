"""A bare connection for storage tests, which must know exactly what was acknowledged."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kafka.record.default_records import DefaultRecordBatchBuilder

from harness.frames import LIST_OFFSETS, OFFSET_COMMIT, OFFSET_FETCH, PRODUCE, Wire, array, text


def _one_topic(topic: str, partitions: list[bytes]) -> bytes:
    return array(text(topic) + array(*partitions))


def batch_of(*values: bytes, gzip: bool = False) -> bytes:
    builder = DefaultRecordBatchBuilder(2, int(gzip), False, -1, -1, -1, 1 << 30)
    for offset, value in enumerate(values):
        builder.append(offset, None, None, value, [])
    return bytes(builder.build())


def directory_size(path: Path) -> int:
    size = 0
    for file in path.rglob("*"):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size


class BulkClient(Wire):
    """Works on one topic. Raises ConnectionError once the broker has gone."""

    def __init__(self, port: int, topic: str) -> None:
        super().__init__(port)
        self.topic = topic

    def _call(self, key: int, version: int, body: bytes, layout: str) -> list[tuple[int, ...]]:
        """Returns the reply's partitions, each unpacked with the layout."""
        reply = self.call(key, version, body)
        start = 4 + len(text(self.topic)) + 4
        size = int.from_bytes(reply[start - 4 : start], "big") * struct.calcsize(layout)
        return list(struct.iter_unpack(layout, reply[start : start + size]))

    def commit(self, group: str, partitions: Iterable[int], offset: int) -> set[int]:
        """Returns the error codes."""
        rows = [struct.pack(">iqh", partition, offset, 0) for partition in partitions]
        body = text(group) + struct.pack(">ihq", -1, 0, -1) + _one_topic(self.topic, rows)
        return {error for _, error in self._call(OFFSET_COMMIT, 2, body, ">ih")}

    def committed(self, group: str, partitions: Iterable[int]) -> list[int]:
        body = text(group) + _one_topic(self.topic, [struct.pack(">i", p) for p in partitions])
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
