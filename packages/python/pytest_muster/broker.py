"""Starts a muster process and calls its HTTP controls. docs/testing.md describes each one."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

AnyBroker = TypeVar("AnyBroker", bound="Broker")


class MusterError(Exception):
    """The broker did not start, or refused a call with this HTTP status."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


def find_binary() -> str:
    """MUSTER_BINARY, then the program installed with this package, then the one on PATH."""
    installed = shutil.which("muster", path=sysconfig.get_path("scripts"))
    return os.environ.get("MUSTER_BINARY") or installed or "muster"


def _path(*segments: object) -> str:
    return "/v1/" + "/".join(quote(str(segment), safe="") for segment in segments)


class Broker:
    """A broker in memory on free ports. Options are those of the command line."""

    def __init__(self, *options: str) -> None:
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives until close()
        try:
            self._start(options)
        except BaseException:
            self._log.close()
            raise

    def __enter__(self: AnyBroker) -> AnyBroker:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, options: tuple[str, ...]) -> None:
        self._launch([find_binary(), "--memory", "--port", "0", *options], {})

    def _launch(self, command: list[str], variables: Mapping[str, str]) -> None:
        # KAFKA_* variables around a test run configure the application, not this broker.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("KAFKA_")}
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self._log, env={**inherited, **variables}
        )
        assert self.process.stdout is not None
        with self.process.stdout as output:
            line = output.readline()
        if not line:
            raise MusterError(f"muster exited with {self.process.wait()}: {self.log.strip()}")
        self.ready: dict[str, Any] = json.loads(line)
        self.bootstrap: str = self.ready["bootstrap"]
        self.control: str = self.ready.get("control", "")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._log.close()

    @property
    def log(self) -> str:
        """Everything that the broker has written to standard error."""
        descriptor = self._log.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """Any control. Returns its JSON, or its text if it is not JSON."""
        request = urllib.request.Request(
            self.control + path + ("?" + urlencode(query, quote_via=quote) if query else ""),
            data=None if body is None else json.dumps(body).encode(),
            headers={"Content-Type": "application/json"},
            method=method,
        )
        if "token" in self.ready:
            request.add_header("Authorization", "Bearer " + self.ready["token"])
        without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with without_proxies.open(request) as reply:
                text = reply.read().decode()
                return json.loads(text) if "json" in reply.headers.get_content_type() else text
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise MusterError(refusal.read().decode().strip(), refusal.code) from None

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

    def groups(self) -> Any:
        return self.call("GET", _path("groups"))

    def group(self, group: str) -> Any:
        return self.call("GET", _path("groups", group))

    def rebalances(self, group: str) -> Any:
        return self.call("GET", _path("groups", group, "rebalances"))

    def explain(self, group: str) -> str:
        return self.command("explain", group).stdout

    def topics(self) -> Any:
        return self.call("GET", _path("topics"))

    def nodes(self) -> Any:
        return self.call("GET", _path("nodes"))

    def findings(self) -> Any:
        return self.call("GET", _path("findings"))

    def metrics(self) -> str:
        return str(self.call("GET", "/metrics"))

    def requests(self, **filters: object) -> Any:
        return self.call("GET", _path("requests"), **filters)

    def wait(self, group: str, **condition: object) -> Any:
        """Blocks until the group has this state, members or lag, or raises after timeout_ms."""
        return self.call("GET", _path("groups", group, "wait"), **condition)

    def rebalance(self, group: str) -> Any:
        return self.call("POST", _path("groups", group, "rebalance"))

    def expire_member(self, group: str, member_id: str) -> Any:
        return self.call("POST", _path("groups", group, "members", member_id, "expire"))

    def transactions(self) -> Any:
        return self.call("GET", _path("transactions"))

    def expire_transaction(self, transactional_id: str) -> Any:
        return self.call("POST", _path("transactions", transactional_id, "expire"))

    def advance(self, ms: int, *, retention: bool = False) -> Any:
        return self.call("POST", _path("clock", "advance"), {"ms": ms, "retention": retention})

    def fault(self, **rule: object) -> Any:
        return self.call("POST", _path("faults"), rule)

    def faults(self) -> Any:
        return self.call("GET", _path("faults"))

    def clear_faults(self) -> Any:
        return self.call("DELETE", _path("faults"))

    def node(self, node_id: int, action: str, **body: object) -> Any:
        """The action is stop, crash, start, lag or catch-up."""
        return self.call("POST", _path("nodes", node_id, action), body or None)

    def advertise(self, **address: object) -> Any:
        return self.call("POST", _path("advertised"), address)

    def reset(self) -> Any:
        return self.call("POST", _path("reset"))
