"""The plugin's broker, with what only muster's own tests need: disks, crashes and restarts."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.processes import run
from harness.waiting import PATIENCE_SECONDS, wait_until
from pytest_muster.broker import Broker, find_binary


def run_muster(*arguments: object, **keywords: Any) -> subprocess.CompletedProcess[str]:
    """Runs the program to its end, whatever its status. Keywords are those of run()."""
    return run([find_binary(), *arguments], check=False, **keywords)


class BrokerUnderTest(Broker):
    """A broker that keeps its ports, and its data directory if it has one, across restarts.

    With no ports, the options are the whole command line. A wrapper is a command to run it under.
    """

    def __init__(
        self,
        *options: object,
        ports: range | None,
        data_dir: Path | None = None,
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[str] = (),
    ) -> None:
        self.data_dir = data_dir
        self._variables = env or {}
        self._command = [*wrapper, find_binary()]
        self._placement: list[str] = []
        if ports is not None:
            self._placement = ["--port", str(ports[0]), "--control-port", str(ports[-1])]
            self._placement += ["--data-dir", str(data_dir)] if data_dir else ["--memory"]
        super().__init__(*map(str, options))

    def _start(self, options: tuple[str, ...]) -> None:
        self._options = options
        self.start()

    @property
    def port(self) -> int:
        """The first node's."""
        return int(self.bootstrap.split(",")[0].rpartition(":")[2])

    def start(self, *more_options: str) -> None:
        """Starts it again after kill() or stop(). Raises MusterError if it refuses to."""
        arguments = [*self._options, *self._placement, *more_options]
        self._ended_on_purpose = True
        self._launch([*self._command, *arguments], self._variables)
        self._ended_on_purpose = False

    def stop(self, signal_number: int = signal.SIGTERM) -> int:
        """Returns the exit status."""
        self.process.send_signal(signal_number)
        return self.wait_for_exit()

    def wait_for_exit(self) -> int:
        self._ended_on_purpose = True
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self) -> None:
        """kill -9, then start."""
        self.kill()
        self.start()

    def wait_for_log(self, text: str) -> None:
        wait_until(lambda: text in self.log, f"{text!r} in the broker's log")

    def close(self) -> None:
        """Fails if the broker has crashed or does not stop cleanly, as when it leaks under ASan."""
        try:
            if not self._ended_on_purpose:
                status = self.stop()
                assert status == os.EX_OK, f"muster ended with {status}:\n{self.log[-8000:]}"
        finally:
            super().close()
