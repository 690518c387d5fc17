"""Running other programs: to their end, or beside the test."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from harness.waiting import PATIENCE_SECONDS, wait_until


def run(
    command: Sequence[object],
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    check: bool = True,
    timeout: float = 2 * PATIENCE_SECONDS,
) -> subprocess.CompletedProcess[str]:
    """Captures both outputs, and shows them if the command fails. env adds to the environment."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        input=stdin,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        errors="replace",
    )
    if check and result.returncode != 0:
        raise AssertionError(
            f"{shlex.join(words)} ended with {result.returncode}:\n{result.stdout}{result.stderr}"
        )
    return result


class Program:
    """A running process whose standard output collects in .lines and standard error in .errors."""

    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            errors="replace",
            start_new_session=True,
        )
        self.name = " ".join(str(word)[-40:] for word in command[-5:])
        self.lines: list[str] = []
        self.errors: list[str] = []
        streams = (self.process.stdout, self.lines), (self.process.stderr, self.errors)
        self._readers = [threading.Thread(target=self._collect, args=pair) for pair in streams]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _collect(stream: IO[str], lines: list[str]) -> None:
        with stream:
            for line in stream:
                lines.append(line.rstrip("\n"))

    def events(self) -> list[Any]:
        """The lines so far that are JSON objects."""
        return [json.loads(line) for line in self.lines if line.startswith("{")]

    def send(self, line: str) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def wait_until[T](self, condition: Callable[[], T | None], what: str) -> T:
        """Like wait_until(), but gives up at once if the program ends first."""

        def check() -> T | None:
            ended = not any(reader.is_alive() for reader in self._readers)
            value = condition()
            assert value or not ended, f"{self.name} ended before {what}:\n{self.transcript()}"
            return value

        return wait_until(check, what)

    def wait_for_line(self, text: str) -> str:
        """The first line of standard output that contains text."""
        return self.wait_until(lambda: next((s for s in self.lines if text in s), None), repr(text))

    def close_input(self) -> None:
        assert self.process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def wait(self) -> int:
        """Closes standard input and returns the exit status, with all output collected."""
        self.close_input()
        status = self.process.wait(PATIENCE_SECONDS)
        for reader in self._readers:
            reader.join()
        return status

    def stop(self, signal_number: int = signal.SIGTERM) -> int:
        self.process.send_signal(signal_number)
        return self.wait()

    def kill(self) -> None:
        """kill -9, for its children too."""
        if any(reader.is_alive() for reader in self._readers) or self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.wait()

    def transcript(self) -> str:
        return "\n".join([*self.lines[-30:], *self.errors[-40:]])
