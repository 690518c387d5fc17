"""The broker as a process: its standard streams, and what other processes can see of it."""

import json
import os
import pty
import signal
import socket
import subprocess
from pathlib import Path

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


@pytest.mark.parametrize("closing", ["<&-", "2>&-", "<&- 2>&-"])
def test_it_serves_with_standard_streams_closed(closing, start_broker):
    broker = start_broker(durable=True, wrapper=["sh", "-c", f'exec "$@" {closing}', "sh"])
    assert broker.topics() == []


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_run_and_subcommands_work_with_standard_streams_closed(closing):
    script = f'"$0" run -- sh -c \'"$0" clock {closing} && exit 7\' "$0" {closing}'
    result = subprocess.run(["sh", "-c", script, find_binary()], timeout=PATIENCE_SECONDS)
    assert result.returncode == 7


def test_it_stops_though_its_parent_blocked_the_signal(start_broker):
    assert start_broker(wrapper=["env", "--block-signal"]).stop(signal.SIGTERM) == 0


def command_lines(pid):
    """Those of a process and of all its descendants, as ps shows them."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
    return "\n".join([own, *map(command_lines, children)])


def test_secrets_leave_the_brokers_command_line(start_broker):
    broker = start_broker(
        *("--user", "ann:hush1", "--user=bob:hush2", "--set", "control.token=hush3"),
        *("--set=ssl.key.password=hush4", "--set", "num.partitions=3"),
    )
    shown = command_lines(broker.process.pid)
    assert "hush" not in shown
    assert "--user ann:" in shown
    assert "num.partitions=3" in shown
    assert broker.ready["token"] == "hush3"
    check = ["check", broker.bootstrap, "topics/", "--newest", "--user", "bob:hush2"]
    assert run_muster(*check).returncode == 0


@pytest.mark.parametrize(
    "words",
    [
        "wait g --control {} --token hush",
        "wait g --control {} --token=hush",
        "check {} --user ann:hush",
        "check {} --us=ann:hush",
        "run --user ann:hush --set control.token=hush -- {muster} wait g --control {} --token hush",
    ],
)
def test_secrets_leave_a_subcommands_command_line(words, spawn):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(PATIENCE_SECONDS)
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        program = spawn([find_binary(), *words.format(address, muster=find_binary()).split()])
        with mute.accept()[0]:
            shown = command_lines(program.process.pid)
    assert address in shown
    assert "hush" not in shown
