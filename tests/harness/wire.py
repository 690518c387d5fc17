"""One bare connection, for tests that a real client's retries would blur."""

import struct
from typing import Any

from harness.frames import (
    API_VERSIONS,
    HEARTBEAT,
    JOIN_GROUP,
    METADATA,
    OFFSET_COMMIT,
    OFFSET_FETCH,
    SYNC_GROUP,
    Wire,
    text,
)


class Reply:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, layout: str) -> Any:
        """The first value of a struct layout, all of which is consumed."""
        size = struct.calcsize(">" + layout)
        values, self.rest = struct.unpack(">" + layout, self.rest[:size]), self.rest[size:]
        return values[0]

    def text(self) -> str:
        return str(self.take(f"{max(self.take('h'), 0)}s").decode())


class Connection(Wire):
    def __init__(self, address: str, client: str = "wire") -> None:
        host, port = address.split(",")[0].split(":")
        super().__init__(int(port), host=host)
        self.client = client

    def reply(self) -> Reply:
        return Reply(self.receive()[4:])

    def ask(self, key: int, version: int, body: bytes = b"") -> Reply:
        return Reply(self.call(key, version, body))

    def highest_versions(self) -> dict[int, int]:
        reply = self.ask(API_VERSIONS, 0)
        return {reply.take("h2x"): reply.take("h") for _ in range(reply.take("2xi"))}

    def advertised(self) -> list[str]:
        reply = self.ask(METADATA, 0, bytes(4))
        nodes = [(reply.take("i"), reply.text(), reply.take("i")) for _ in range(reply.take("i"))]
        return [f"{host}:{port}" for _, host, port in sorted(nodes)]

    def commit(self, group: str, topic: str, partition: int, offset: int) -> int:
        """From outside the group. Returns the partition's error code."""
        body = text(group) + struct.pack(">ihqi", -1, 0, -1, 1) + text(topic)
        reply = self.ask(OFFSET_COMMIT, 2, body + struct.pack(">iiqh", 1, partition, offset, 0))
        return int(Reply(reply.rest[-2:]).take("h"))

    def committed(self, group: str, topic: str, partition: int) -> int:
        body = text(group) + struct.pack(">i", 1) + text(topic) + struct.pack(">ii", 1, partition)
        return int(self.ask(OFFSET_FETCH, 1, body).take(f"{4 + len(text(topic)) + 8}xq"))

    def join_alone(self, group: str, session_ms: int) -> None:
        """Becomes the one member of a stable group."""
        body = text(group) + struct.pack(">i", session_ms) + text("") + text("wire")
        reply = self.ask(JOIN_GROUP, 0, body + struct.pack(">i", 1) + text("only") + bytes(4))
        error, generation, _, leader = reply.take("h"), reply.take("i"), reply.text(), reply.text()
        assert error == 0
        self.membership = text(group) + struct.pack(">i", generation) + text(leader)
        assert self.ask(SYNC_GROUP, 0, self.membership + bytes(4)).take("h") == 0

    def heartbeat(self) -> int:
        return int(self.ask(HEARTBEAT, 0, self.membership).take("h"))
