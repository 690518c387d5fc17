"""The pytest side: a broker per test, and its account of the groups when the test fails."""

from collections.abc import Generator, Iterator

import pytest

from pytest_muster.broker import Broker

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown":
        for broker in item.stash.get(BROKERS, []):
            report.sections.append(("muster explain", broker.explain_all()))
            report.sections.append(("muster log", broker.log))
    return report
