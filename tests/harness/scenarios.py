"""Runs `muster check` and reads its results."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness.broker import run_muster


@dataclass(frozen=True)
class Setup:
    """A cluster with conf/check.properties and these settings."""

    nodes: int = 1
    settings: tuple[str, ...] = ()


STRICT_GROUPS = ("group.consumer.max.size=2", "group.consumer.migration.policy=disabled")
FORGETFUL = (
    "transactional.id.expiration.ms=2000",
    "transaction.remove.expired.transaction.cleanup.interval.ms=200",
    "producer.id.expiration.ms=2000",
    "producer.id.expiration.check.interval.ms=200",
)
# Each is for the scenarios that the ones before it had to skip.
SETUPS = [
    Setup(),
    Setup(nodes=3),
    Setup(settings=("group.initial.rebalance.delay.ms=1000", *STRICT_GROUPS)),
    Setup(settings=("group.coordinator.rebalance.protocols=classic", "log.cleaner.enable=false")),
    Setup(settings=("offsets.retention.check.interval.ms=500", *FORGETFUL)),
]
# Kafka's shortest retention of offsets, which the scenarios on it must sit through.
SLOW_SETUP = Setup(
    settings=("offsets.retention.check.interval.ms=500", "offsets.retention.minutes=1")
)


@dataclass
class Results:
    passed: set[str]
    skipped: dict[str, str]
    failed: dict[str, str]
    output: str


def check(bootstrap: str, *arguments: object, timeout: float = 600) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "junit.xml"
        ended = run_muster("check", bootstrap, *arguments, "--junit", report, timeout=timeout)
        assert report.exists(), ended.stderr
        cases = {case.attrib["name"]: case for case in ElementTree.parse(report).getroot()}

    def having(tag: str) -> dict[str, str]:
        return {name: text for name, case in cases.items() if (text := case.findtext(tag))}

    skipped, failed = having("skipped"), having("failure")
    assert ended.returncode == (1 if failed else 0), ended.stdout + ended.stderr
    return Results(cases.keys() - skipped.keys() - failed.keys(), skipped, failed, ended.stdout)


def play(address: str, steps: str, *options: object) -> str:
    """Plays indented statements as one scenario. Returns what went wrong, if anything did."""
    with tempfile.NamedTemporaryFile("w", suffix=".scenario") as file:
        file.write(f"scenario story\n{steps}")
        file.flush()
        results = check(address, "--newest", "--file", file.name, *options)
    return "" if results.passed else results.output


def check_on_each(
    setups: Sequence[Setup], start: Callable[[Setup], AbstractContextManager[str]], *options: object
) -> dict[str, str]:
    """Requires each scenario to pass on the first set-up that suits it. Returns those left over."""
    left: dict[str, str] = {}
    for setup in setups:
        with start(setup) as bootstrap:
            results = check(bootstrap, *options, *left)
        print(f"{setup}: {results.output.splitlines()[-1]}")
        assert not results.failed, results.output
        left = results.skipped
    return left
