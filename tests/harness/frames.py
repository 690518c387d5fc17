"""Builds frames, and a socket that sends them as it is told. It shares no code with muster."""

import socket
import ssl
import struct
from pathlib import Path
from typing import Self

from harness.waiting import PATIENCE_SECONDS

PRODUCE, FETCH, LIST_OFFSETS, METADATA, OFFSET_COMMIT, OFFSET_FETCH = 0, 1, 2, 3, 8, 9
JOIN_GROUP, HEARTBEAT, SYNC_GROUP, SASL_HANDSHAKE, API_VERSIONS = 11, 12, 14, 17, 18
DESCRIBE_CONFIGS, SASL_AUTHENTICATE = 32, 36


def text(value: str) -> bytes:
    return struct.pack(">h", len(value.encode())) + value.encode()


def sized(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def array(*items: bytes) -> bytes:
    return struct.pack(">i", len(items)) + b"".join(items)


def request(key: int, version: int, body: bytes = b"", client: str = "wire") -> bytes:
    """A whole frame, for a version that is not flexible."""
    return sized(struct.pack(">hhi", key, version, 0) + text(client) + body)


def process_status(pid: int, name: str) -> int:
    """A figure of /proc/PID/status, such as VmRSS in KiB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


class Wire:
    """Its calls raise ConnectionError if the broker closes it."""

    client = "wire"

    def __init__(
        self, port: int, tls: ssl.SSLContext | None = None, host: str = "127.0.0.1"
    ) -> None:
        self.socket = socket.create_connection((host, port), PATIENCE_SECONDS)
        if tls is not None:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.socket.close()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (part := self.socket.recv(size - len(data))):
                raise ConnectionResetError
            data += part
        return bytes(data)

    def receive(self) -> bytes:
        """The next frame, without its size."""
        return self._read(int.from_bytes(self._read(4), "big"))

    def call(self, key: int, version: int, body: bytes = b"") -> bytes:
        """The reply, without its header."""
        self.send(request(key, version, body, self.client))
        return self.receive()[4:]

    def is_served(self) -> bool:
        try:
            return self.call(API_VERSIONS, 0).startswith(b"\0\0")
        except ConnectionError, ssl.SSLError:
            return False

    def is_closed(self) -> bool:
        """Waits for the broker to close the connection, and is false if it sends anything."""
        try:
            return self.socket.recv(1) == b""
        except ConnectionError, ssl.SSLError:
            return True
