"""Ports that stay ours while a broker is down.

They lie below the range from which the kernel picks, so no outgoing connection takes one.
"""

import fcntl
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from harness.toolchains import CACHE

BLOCK_SIZE = 16
BLOCKS = range(20000, 28000, BLOCK_SIZE)


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
        return True


@contextmanager
def reserved_ports() -> Iterator[range]:
    """Consecutive free ports that no other test is given meanwhile."""
    (CACHE / "ports").mkdir(parents=True, exist_ok=True)
    for first in random.SystemRandom().sample(BLOCKS, len(BLOCKS)):
        with open(CACHE / "ports" / str(first), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            ports = range(first, first + BLOCK_SIZE)
            if all(map(_is_free, ports)):
                yield ports
                return
    raise AssertionError(f"no {BLOCK_SIZE} consecutive ports are free in {BLOCKS}")
