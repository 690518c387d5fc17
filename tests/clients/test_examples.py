"""Runs the examples that docs/install.md offers for copying."""

import os
from pathlib import Path

import pytest

from harness import run
from harness.toolchains import BUILD_SECONDS, CLIENTS, node
from pytest_muster.broker import find_binary

pytestmark = pytest.mark.full

ON_PATH = {"PATH": f"{Path(find_binary()).parent}{os.pathsep}{os.environ['PATH']}"}


def test_go_testing():
    command = ["go", "test", "-v", "-count=1", "-timeout=90s", "./example"]
    report = run(command, cwd=CLIENTS / "go", env=ON_PATH, timeout=BUILD_SECONDS).stdout
    assert "--- PASS" in report


def test_node_test():
    assert " pass 1" in run(node("example.test"), env=ON_PATH).stdout
