"""The pytest side: a broker per test, and its account of the groups when the test fails."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import pytest

from pytest_muster.broker import Broker, MusterError

BROKERS = pytest.StashKey[list[Broker]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "muster(*options): options for the muster fixture")


@pytest.fixture
def muster(request: pytest.FixtureRequest) -> Iterator[Broker]:
    """A fresh broker. Give it options with @pytest.mark.muster("--topic", "orders:3")."""
    outermost_first = reversed(list(request.node.iter_markers("muster")))
    with Broker(*(option for mark in outermost_first for option in mark.args)) as broker:
        request.node.stash.setdefault(BROKERS, []).append(broker)
        yield broker


def _explanations(broker: Broker) -> str:
    try:
        names = [group["group"] for group in broker.groups()]
        return "\n".join(f"Group {name!r}:\n{broker.explain(name)}" for name in names)
    except (OSError, ValueError, MusterError) as problem:
        return f"The broker does not answer: {problem}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown":
        for broker in item.stash.get(BROKERS, []):
            report.sections.append(("muster explain", _explanations(broker)))
            report.sections.append(("muster log", broker.log))
    return report
