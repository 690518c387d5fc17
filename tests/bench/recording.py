"""The share of muster's instructions that goes into history, findings and metrics.

Callgrind counts them, so a busy machine does not matter. It leaves out the kernel's work, so the
share of CPU time is smaller still.
"""

import re
import subprocess
from pathlib import Path

from bench.servers import MUSTER, Server, scratch_directory
from harness.ports import reserved_ports

RECORDING_FILE = re.compile(r"group/history/|base/findings\.c")
RECORDING_FUNCTION = re.compile(
    r"consumers_(note|review|explain)|note_assignment|api_count_error|sessions_read_stopwatch"
)
STEADY_MS = 8000
STEADY_WORKS = {"Heartbeat": "heartbeat", "OffsetCommit": "commit"}


def records(file: str, function: str) -> bool:
    return bool(RECORDING_FILE.search(file) or RECORDING_FUNCTION.match(function))


def count(profile: Path) -> tuple[int, int]:
    """The instructions in calls that go into recording from outside it, and all instructions."""
    names: dict[str, str] = {}
    files: dict[str, str] = {}
    calls: list[tuple[str, str, int]] = []
    lines = iter(profile.read_text().splitlines())
    for line in lines:
        key, _, value = line.partition(":" if line.startswith("totals") else "=")
        names[key] = value
        if key == "fn":
            files[value] = names["fl"]
        elif key == "calls":
            calls.append((names["fn"], names["cfn"], int(next(lines).split()[1])))
    inside = {function for function, file in files.items() if records(file, function)}
    assert inside, "the build has no debugging information"
    spent = sum(cost for caller, callee, cost in calls if callee in inside and caller not in inside)
    return spent, int(names["totals"])


def measure(work: str, **arguments: int) -> tuple[int, int]:
    with scratch_directory() as directory, reserved_ports() as ports:
        profile = Path(directory, "profile")
        plain = ["--compress-strings=no", "--compress-pos=no", f"--callgrind-out-file={profile}"]
        muster = [str(MUSTER), "--memory", "--port", str(ports[0]), "--control-port", "0"]
        command = ["valgrind", "--tool=callgrind", *plain, *muster]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            try:
                assert process.stdout is not None
                process.stdout.readline()
                Server("muster", [], f"127.0.0.1:{ports[0]}", process.pid).measure(
                    work, **arguments
                )
            finally:
                process.terminate()
        return count(profile)


def main() -> None:
    for api, work in STEADY_WORKS.items():
        for depth in (1, 16):
            spent, total = measure(work, depth=depth, ms=STEADY_MS)
            spent_forming, total_forming = measure(work, depth=depth, ms=0)
            share = (spent - spent_forming) / (total - total_forming)
            print(f"| {api}, {depth} in flight | {share:.1%} |", flush=True)
    spent, total = measure("rebalance", members=1000)
    print(f"| 1,000 join, one more joins, and all leave | {spent / total:.1%} |")


if __name__ == "__main__":
    main()
