"""Waiting on a condition, with a limit generous enough for a busy machine."""

import time
from collections.abc import Callable

PATIENCE_SECONDS = 90.0


def wait_until[T](
    condition: Callable[[], T | None],
    what: str,
    timeout: float = PATIENCE_SECONDS,
    longest_pause: float = 0.05,
) -> T:
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 2, longest_pause)
    return value
