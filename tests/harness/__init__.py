"""What the tests in tests/system and tests/clients share. tests/conftest.py has the fixtures."""

from harness.broker import BrokerUnderTest, run_muster
from harness.processes import Program, run
from harness.toolchains import CACHE, ROOT, go, java, kafka_tool, node, python
from harness.waiting import wait_until

__all__ = [
    "CACHE",
    "ROOT",
    "BrokerUnderTest",
    "Program",
    "go",
    "java",
    "kafka_tool",
    "node",
    "python",
    "run",
    "run_muster",
    "wait_until",
]
