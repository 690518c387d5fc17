"""A Spring Boot suite on embedded Kafka and on muster: `make bench-spring ARGS='--rounds 3'`.

docs/jvm.md has the method.
"""

import argparse
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from harness.maven import Project, install_jars

SUITE_SIZE = 11


def prepare(folder: Path, *, on_muster: bool) -> Project:
    project = Project("orders", folder)
    shutil.copy(Path(__file__).with_name("Starts.java"), folder / "src/test/java")
    if on_muster:
        project.add_muster()
    project.maven("test", "-Dtest=WireFormatTest")  # Downloads and compiles.
    return project


def measure(project: Project) -> dict[str, float]:
    """Milliseconds, by the name of the table's row."""
    shutil.rmtree(project.folder / "target/surefire-reports")
    began = time.monotonic()
    project.maven("--offline", "surefire:test")
    command_seconds = time.monotonic() - began
    assert len(project.cases()) == SUITE_SIZE

    output = project.maven("--offline", "surefire:test", "-Dtest=Starts")
    first, *later = (int(ns) / 1e6 for ns in re.findall(r"ready after (\d+) ns", output))
    return {
        "The suite, with Maven's start and the JVM's": command_seconds * 1000,
        "From the annotation to a ready broker, the first time in a JVM": first,
        "The same, each later time": statistics.median(later),
    }


def show(ms: float) -> str:
    return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds

    samples: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install_jars(folder)
        kafka = prepare(folder / "kafka", on_muster=False)
        muster = prepare(folder / "muster", on_muster=True)
        for _ in range(rounds):
            for side, project in enumerate((kafka, muster)):
                for row, ms in measure(project).items():
                    samples[row][side].append(ms)

    print("| | Embedded Kafka | muster | Ratio |\n|---|--:|--:|--:|")
    for row, sides in samples.items():
        kafka_ms, muster_ms = map(statistics.median, sides)
        print(f"| {row} | {show(kafka_ms)} | {show(muster_ms)} | {muster_ms / kafka_ms:.2f} |")


if __name__ == "__main__":
    main()
