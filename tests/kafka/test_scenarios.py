"""The built-in scenarios on Apache Kafka, which is what makes their expectations true."""

import pytest

from harness.real_kafka import real_kafka
from harness.scenarios import SETUPS, SLOW_SETUP, check, check_on_each

# Kafka pauses at will on a busy machine. An expectation that is wrong fails every attempt.
ATTEMPTS = ("--attempts", 3)


def start(setup):
    return real_kafka(setup.nodes, setup.settings)


def test_the_newest_versions_on_one_node(kafka):
    results = check(kafka, "--newest", *ATTEMPTS)
    print(results.output.splitlines()[-1])
    assert not results.failed, results.output
    assert len(results.passed) >= 200
    assert all("it needs" in reason for reason in results.skipped.values()), results.skipped


@pytest.mark.full
@pytest.mark.timeout(1800)
def test_every_scenario_passes_on_some_cluster():
    assert check_on_each([*SETUPS, SLOW_SETUP], start, *ATTEMPTS) == {}


@pytest.mark.full
@pytest.mark.timeout(900)
def test_the_runner_finds_its_way_among_three_nodes():
    with real_kafka(nodes=3) as bootstrap:
        results = check(bootstrap, "--newest", *ATTEMPTS)
    assert not results.failed, results.output
