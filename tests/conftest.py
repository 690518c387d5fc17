"""Fixtures that start things, and end them however the test ends."""

import itertools
from contextlib import ExitStack

import pytest

from harness import BrokerUnderTest, Program
from harness.ports import reserved_ports
from harness.wire import Connection
from pytest_muster.plugin import BROKERS


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_broker(request, cleanup, tmp_path):
    """start_broker(*options) serves from memory; durable=True or data_dir=PATH, from disk.

    With bare=True the options are the whole command line. The test fails if the broker crashes.
    """
    numbers = itertools.count(1)

    def start(*options, durable=False, bare=False, **keywords):
        if durable:
            keywords["data_dir"] = tmp_path / f"data-{next(numbers)}"
        ports = None if bare else cleanup.enter_context(reserved_ports())
        broker = cleanup.enter_context(BrokerUnderTest(*options, ports=ports, **keywords))
        request.node.stash.setdefault(BROKERS, []).append(broker)
        return broker

    return start


@pytest.fixture
def free_ports(cleanup):
    """Sixteen consecutive ports."""
    return cleanup.enter_context(reserved_ports())


@pytest.fixture
def spawn(cleanup):
    """spawn(command) starts a Program. A failed test shows the end of its output."""

    def finish(program):
        program.kill()
        print(f"--- {program.name}\n{program.transcript()}")

    def start(command, env=None):
        program = Program(command, env)
        cleanup.callback(finish, program)
        return program

    return start


@pytest.fixture
def connect(cleanup):
    """connect(address, client) opens a bare Connection."""
    return lambda *arguments: cleanup.enter_context(Connection(*arguments))
