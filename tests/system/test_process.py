"""The broker as a process: its standard streams, and what other processes can see of it."""

import json
import os
import pty
import socket
import subprocess

import pytest

from harness import run_muster
from harness.waiting import PATIENCE_SECONDS
from pytest_muster.broker import find_binary

THROWAWAY = ["--memory", "--port", "0"]


def socket_ends():
    return [end.detach() for end in socket.socketpair()]


def terminal_ends():
    return pty.openpty()[::-1]


@pytest.mark.parametrize("make_ends", [os.pipe, socket_ends, terminal_ends])
def test_exit_with_stdin_serves_until_the_other_end_closes(make_ends, connect):
    theirs, ours = make_ends()
    command = [find_binary(), *THROWAWAY, "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE) as broker:
        try:
            os.close(theirs)
            bootstrap = json.loads(broker.stdout.readline())["bootstrap"]
            os.write(ours, b"input is not its end\n")
            assert connect(bootstrap).advertised() == [bootstrap]
            os.close(ours)
            assert broker.wait(PATIENCE_SECONDS) == 0
        finally:
            broker.kill()


def test_exit_with_stdin_says_why_it_stops_when_there_is_no_input():
    command = [find_binary(), *THROWAWAY, "--exit-with-stdin"]
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS, check=True
    )
    assert b"standard input has ended" in result.stderr


def test_run_leaves_standard_input_to_its_command():
    result = run_muster("run", "--exit-with-stdin", "--", "true")
    assert (result.returncode, "ends with the command" in result.stderr) == (2, True)
