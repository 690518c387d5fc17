"""make bench-packages: the time from each package's start call until the broker is ready."""

import re
import statistics

import pytest

from harness.projects import PROJECTS


@pytest.mark.parametrize("name", PROJECTS)
def test_time_to_ready(name, tmp_path):
    project = PROJECTS[name](tmp_path)
    times = [float(ms) for ms in re.findall(r"ms=([\d.]+)", project.run(*project.case("times")))]
    median = statistics.median(times)
    print(f"\n{name}: first {times[0]:.1f} ms, median of {len(times)} {median:.1f} ms")
