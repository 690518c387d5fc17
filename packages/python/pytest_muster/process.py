"""A muster process: its start, its end, its log and its control port."""

import io
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, urlencode, urlsplit
lazy import http.client
lazy import importlib.metadata

from pytest_muster.shapes import Ready

DEFAULT_OPTIONS = ("--memory", "--port", "0")

PATIENCE_SECONDS = 10  # For a broker that should answer or stop at once.

# A broker stops when its pipe closes, so a forked child must not keep one open.
_lifelines: set[io.FileIO] = set()


def _cut_lifelines() -> None:
    while _lifelines:
        _lifelines.pop().close()


os.register_at_fork(after_in_child=_cut_lifelines)


class MusterError(Exception):
    """The broker did not start, or refused a call with this HTTP status."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


def find_binary() -> str:
    """MUSTER_BINARY, then the program installed with this package, then the one on PATH."""
    if chosen := os.environ.get("MUSTER_BINARY"):
        return chosen
    for package in importlib.metadata.distributions(name="pytest-muster"):
        for file in package.files or ():
            if file.name == "muster":
                return str(Path(file.locate()).resolve())
    return "muster"


class Process:
    """A broker in memory on free ports. It ends with close(), or with this process."""

    def __init__(self, *options: str) -> None:
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives until close()
        self._lifeline: io.FileIO | None = None
        try:
            self._start(options)
        except BaseException:
            self._cut_lifeline()
            self._log.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, options: tuple[str, ...]) -> None:
        self._launch([find_binary(), *DEFAULT_OPTIONS, "--exit-with-stdin", *options], {})

    def _launch(self, command: list[str], variables: Mapping[str, str]) -> None:
        self._spawn(command, variables)
        assert self.process.stdout is not None
        with self.process.stdout as output:
            line = output.readline().decode(errors="replace")
        try:
            self.ready: Ready = json.loads(line)
            self.bootstrap = self.ready["bootstrap"]
            self.control = self.ready.get("control", "")
        except ValueError, KeyError, TypeError:
            self._end()
            said = (line + self.log).strip()
            raise MusterError(f"muster exited with {self.process.returncode}: {said}") from None

    def _spawn(self, command: list[str], variables: Mapping[str, str]) -> None:
        # KAFKA_* variables around a test run configure the application, not this broker.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("KAFKA_")}
        self._cut_lifeline()
        theirs, ours = os.pipe()
        self._lifeline = io.FileIO(ours, "w")
        _lifelines.add(self._lifeline)
        try:
            self.process = subprocess.Popen(
                command,
                stdin=theirs,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**inherited, **variables},
            )
        except OSError as failure:
            raise MusterError(
                f"cannot run {command[0]}: {failure.strerror}. "
                "Set MUSTER_BINARY to a muster that was built for this system."
            ) from None
        finally:
            os.close(theirs)

    def _cut_lifeline(self) -> None:
        if self._lifeline is not None:
            _lifelines.discard(self._lifeline)
            self._lifeline.close()

    def _end(self) -> None:
        self._cut_lifeline()
        try:
            self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def close(self) -> None:
        """Stops the broker, and waits until it has ended."""
        self._end()
        self._log.close()

    @property
    def log(self) -> str:
        """Everything that the broker has written to standard error."""
        descriptor = self._log.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """Any control. Returns its JSON, or its text if it is not JSON."""
        if query:
            path += "?" + urlencode(query, quote_via=quote)
        return self._exchange(method, path, body)

    def _exchange(
        self, method: str, target: str, body: object = None, timeout: float | None = None
    ) -> Any:
        headers = {"Content-Type": "application/json"}
        if "token" in self.ready:
            headers["Authorization"] = "Bearer " + self.ready["token"]
        connection = http.client.HTTPConnection(urlsplit(self.control).netloc, timeout=timeout)
        try:
            content = None if body is None else json.dumps(body).encode()
            connection.request(method, target, content, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        finally:
            connection.close()
        is_json = "json" in reply.headers.get_content_type()
        if reply.status >= 300:
            raise MusterError(json.loads(text)["error"] if is_json else text.strip(), reply.status)
        return json.loads(text) if is_json else text

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Runs a subcommand against this broker."""
        found_by = {"MUSTER_CONTROL": self.control, "MUSTER_TOKEN": self.ready.get("token", "")}
        return subprocess.run(
            [find_binary(), *arguments],
            env={**os.environ, **found_by},
            capture_output=True,
            text=True,
            check=False,
        )
