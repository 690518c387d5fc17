"""muster run: a broker for the life of one command."""

import signal
import sys
from pathlib import Path

import pytest

from harness import run_muster, wait_until
from pytest_muster.broker import find_binary

ANNOUNCE = 'echo "$KAFKA_BOOTSTRAP_SERVERS $$"'


@pytest.fixture
def start_run(spawn):
    return lambda script: spawn([find_binary(), "run", "--", "sh", "-c", script])


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except FileNotFoundError, ProcessLookupError:
        return True


def test_streams_and_status_pass_through_and_no_file_is_left(tmp_path):
    script = "cat; echo complaint >&2; exit 7"
    result = run_muster("run", "--", "sh", "-c", script, stdin="input\n", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (7, "input\n", "complaint\n")
    assert list(tmp_path.iterdir()) == []


def test_the_command_finds_its_own_broker_whatever_the_variables_said(free_ports):
    elsewhere = f"127.0.0.1:{free_ports[0]}"
    stale = {"MUSTER_CONTROL": elsewhere, "KAFKA_BOOTSTRAP_SERVERS": elsewhere, "KAFKA_NODES": "3"}
    script = f'kcat -b "$KAFKA_BOOTSTRAP_SERVERS" -L && "{find_binary()}" clock'
    output = run_muster("run", "--topic", "orders:2", "--", "sh", "-c", script, env=stale).stdout
    for expected in " 1 brokers", 'topic "orders" with 2 partitions', "Skipped so far":
        assert expected in output


def test_a_command_that_cannot_run_is_named():
    result = run_muster("run", "--", "./no-such-program")
    assert (result.returncode, "./no-such-program" in result.stderr) == (127, True)
    assert run_muster("run").returncode == 2


def test_a_command_ended_by_a_signal_is_reported_as_a_shell_would():
    status = run_muster("run", "--", "sh", "-c", "kill -USR1 $$").returncode
    assert status in (-signal.SIGUSR1, 128 + signal.SIGUSR1)


def test_the_command_inherits_no_socket_and_no_ignored_signal():
    script = "ls -l /proc/self/fd; yes | head -n 1"
    result = run_muster("run", "--", "sh", "-c", script)
    assert ("socket" in result.stdout, result.stderr) == (False, "")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signals_reach_the_command_while_the_broker_still_serves(name, spawn):
    script = f"""
import os, signal, urllib.request
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.{name}])
print("waiting", flush=True)
signal.sigwait([signal.{name}])
exit(urllib.request.urlopen(os.environ["MUSTER_CONTROL"] + "/health").status)
"""
    program = spawn([find_binary(), "run", "--", sys.executable, "-c", script], {"no_proxy": "*"})
    program.wait_for_line("waiting")
    assert program.stop(signal.Signals[name]) == 200


def test_kill_leaves_neither_broker_nor_command(start_run, connect):
    program = start_run(f"{ANNOUNCE}; exec sleep 600")
    bootstrap, pid = program.wait_for_line(":").split()
    client = connect(bootstrap)
    client.advertised()
    program.process.kill()
    wait_until(lambda: has_ended(pid), "the command to end")
    assert client.is_closed()


def test_fifty_run_side_by_side(start_run, connect):
    programs = [start_run(f"{ANNOUNCE}; cat") for _ in range(50)]
    addresses = [program.wait_for_line(":").split()[0] for program in programs]
    assert len(set(addresses)) == 50
    assert all(connect(address).advertised() == [address] for address in addresses)
    assert [program.wait() for program in programs] == [0] * 50
