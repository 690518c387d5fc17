"""Random sequences of requests get the same replies from muster and from Apache Kafka.

SEQUENCES and FIRST_SEED choose how many of each kind, and which.
"""

import os
from pathlib import Path

import pytest

from harness import run
from harness.real_kafka import CHECK_SETTINGS
from pytest_muster.broker import find_binary

SEQUENCES = int(os.environ.get("SEQUENCES", 100))
FIRST_SEED = int(os.environ.get("FIRST_SEED", 1))
MOVES = Path(__file__).parent / "compare"


def compare(ours, theirs, moves, first_seed=FIRST_SEED, sequences=SEQUENCES):
    program = Path(find_binary()).parent / "tests/kafka/compare"
    command = [program, ours, theirs, moves, first_seed, sequences]
    return run(command, check=False, timeout=200 + sequences)


@pytest.mark.timeout(0)
@pytest.mark.parametrize("moves", sorted(MOVES.glob("*.scenario")), ids=lambda path: path.stem)
def test_muster_answers_as_kafka_does(start_broker, kafka, moves):
    ended = compare(start_broker(CHECK_SETTINGS).bootstrap, kafka, moves)
    print(f"{moves.stem}: {ended.stdout}{ended.stderr}", end="")
    assert ended.returncode == 0


def test_a_broker_with_another_limit_is_found_out(start_broker, kafka):
    lax = start_broker(CHECK_SETTINGS, "--set", "offset.metadata.max.bytes=5000")
    ended = compare(lax.bootstrap, kafka, MOVES / "groups.scenario", 1, 15)
    assert ended.returncode == 1
    assert "OFFSET_METADATA_TOO_LARGE" in ended.stdout
