"""The built-in scenarios on muster. tests/kafka plays the same ones on Apache Kafka."""

from contextlib import nullcontext

import pytest

from harness.counts import renewed_pages
from harness.real_kafka import CHECK_SETTINGS
from harness.scenarios import SETUPS, SLOW_SETUP, check, check_on_each

# Most of a run's time is waiting. A timeout that a stalled machine trips gets more attempts.
OPTIONS = ("--jobs", 64, "--attempts", 3)
SLOW_NEED = SLOW_SETUP.settings[-1]


@pytest.fixture
def start(start_broker):
    def start(setup, **keywords):
        settings = [word for setting in setup.settings for word in ("--set", setting)]
        broker = start_broker(CHECK_SETTINGS, "--nodes", setup.nodes, *settings, **keywords)
        return nullcontext(broker.bootstrap)

    return start


@pytest.mark.parametrize(
    ("durable", "versions"),
    [
        pytest.param(False, [], id="memory"),
        pytest.param(True, ["--newest"], id="disk-newest"),
        pytest.param(True, [], id="disk", marks=pytest.mark.full),
    ],
)
def test_every_scenario_passes(start, durable, versions):
    left = check_on_each(SETUPS, lambda setup: start(setup, durable=durable), *versions, *OPTIONS)
    assert {name: why for name, why in left.items() if SLOW_NEED not in why} == {}


def test_on_three_nodes(start_broker):
    results = check(start_broker(CHECK_SETTINGS, "--nodes", 3).bootstrap, "--newest", *OPTIONS)
    assert not results.failed, results.output


@pytest.mark.full
def test_those_that_sit_through_the_retention_of_offsets(start):
    with start(SLOW_SETUP) as bootstrap:
        results = check(bootstrap, "offsets/expiry/", *OPTIONS)
    assert not results.failed, results.output
    assert results.skipped == {}


def test_the_manuals_counts_are_current(start_broker):
    for page, text in renewed_pages(start_broker().port).items():
        assert page.read_text() == text, f"{page.name} is stale: run `make renew`"
