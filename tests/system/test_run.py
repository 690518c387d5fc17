"""muster run: a broker for the life of one command."""

import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import run, run_muster, wait_until
from harness.waiting import PATIENCE_SECONDS
from pytest_muster.broker import find_binary

only_on_linux = pytest.mark.skipif(
    "MUSTER_PORTABLE" in os.environ, reason="only Linux lets a process adopt orphans"
)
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


def test_kill_takes_along_what_the_command_started(start_run):
    program = start_run("""sleep 600 & setsid sh -c "sleep 600 & echo $! \\$!; wait"; :""")
    pids = program.wait_for_line(" ").split()
    program.process.kill()
    wait_until(lambda: all(map(has_ended, pids)), "both to end")


@only_on_linux
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_signal_takes_along_even_a_deaf_orphan(name, start_run):
    program = start_run("""setsid sh -c 'trap "" TERM; sleep 600 & echo $!'; echo ok; sleep 600""")
    program.wait_for_line("ok")
    program.process.send_signal(signal.Signals[name])
    wait_until(lambda: has_ended(program.lines[0]), "the orphan to end")


@only_on_linux
def test_what_a_stopped_command_leaves_running_may_end_in_its_own_way(start_run):
    program = start_run("""sh -c 'trap "echo tidied; exit" TERM; echo ready; read never'; :""")
    program.wait_for_line("ready")
    program.process.terminate()
    program.wait_for_line("tidied")
    assert program.wait() == 128 + signal.SIGTERM


def test_a_daemon_outlives_a_command_that_ends_by_itself():
    pid = int(run_muster("run", "--", "sh", "-c", "sleep 60 >&- 2>&- & echo $!").stdout)
    assert not has_ended(pid)
    os.kill(pid, signal.SIGKILL)


def test_the_command_does_not_run_if_the_broker_cannot_start(start_broker):
    result = run_muster("run", "--port", start_broker().port, "--", "echo", "ran")
    assert (result.returncode, result.stdout, "in use" in result.stderr) == (1, "", True)


@pytest.mark.parametrize("option", ["--block-signal=CHLD", "--ignore-signal=CHLD"])
def test_the_status_comes_back_however_the_parent_left_sigchld(option, spawn):
    assert spawn(["env", option, find_binary(), "run", "--", "sh", "-c", "exit 7"]).wait() == 7


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_from_outside_a_container_reaches_the_command(name, spawn):
    container = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]
    command = ["sh", "-c", "echo ready; exec sleep 600"]
    program = spawn([*container, "env", "--default-signal", find_binary(), "run", "--", *command])
    program.wait_for_line("ready")
    outside = program.process.pid
    muster = int(Path(f"/proc/{outside}/task/{outside}/children").read_text())
    os.kill(muster, signal.Signals[name])
    assert program.wait() == 128 + signal.Signals[name]


class Terminal:
    """A command on a terminal of its own, as the leader of a session."""

    def __init__(self, *command):
        self.screen = ""
        self.end, theirs = pty.openpty()
        leader = ["setsid", "--ctty", "env", "--default-signal", *command]
        self.process = subprocess.Popen(leader, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    def type(self, keys):
        os.write(self.end, keys.encode())

    def expect(self, text):
        while text not in self.screen:
            assert select.select([self.end], [], [], PATIENCE_SECONDS)[0], self.screen
            self.screen += os.read(self.end, 4096).decode()
        before, _, self.screen = self.screen.partition(text)
        return before


@pytest.fixture
def open_terminal(cleanup):
    def start(*command):
        terminal = Terminal(*command)
        cleanup.callback(terminal.process.wait)
        cleanup.callback(terminal.process.kill)
        return terminal

    return start


def test_a_command_on_a_terminal_reads_it_and_hears_control_c_once(open_terminal):
    script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("hello", input("name? "), flush=True)
for _ in range(2):
    print("got", signal.Signals(signal.sigwait([signal.SIGINT, signal.SIGUSR1])).name, flush=True)
"""
    terminal = open_terminal(find_binary(), "run", "--", sys.executable, "-c", script)
    terminal.expect("name? ")
    terminal.type("ann\n")
    terminal.expect("hello ann")
    terminal.type("\x03")
    terminal.expect("got SIGINT")
    terminal.process.send_signal(signal.SIGUSR1)
    assert "SIGINT" not in terminal.expect("got SIGUSR1")
    assert terminal.process.wait(PATIENCE_SECONDS) == 0
    os.close(terminal.end)


def test_a_shell_can_suspend_and_resume_it(open_terminal):
    terminal = open_terminal("HISTFILE=", "bash", "--norc", "-i")
    terminal.type(f"{find_binary()} run -- sh -c 'echo $((6 * 7)) $$; read word; exit $word'\n")
    terminal.expect("42 ")
    state = ["ps", "-o", "stat=", "-p", int(terminal.expect("\r\n"))]
    terminal.type("\x1a")
    terminal.expect("Stopped")
    # The shell reports muster's stop. Until the command has stopped too, it can still read a key.
    wait_until(lambda: run(state).stdout.startswith("T"), "the command to stop")
    terminal.type("echo back $((6 * 7)); fg; echo status $?\n")
    terminal.expect("back 42")
    terminal.type("9\n")
    terminal.expect("status 9")
    os.close(terminal.end)


def test_a_terminal_that_hangs_up_ends_the_command(open_terminal):
    terminal = open_terminal(find_binary(), "run", "--", "sh", "-c", "echo ready; exec sleep 600")
    terminal.expect("ready")
    os.close(terminal.end)
    assert terminal.process.wait(PATIENCE_SECONDS) == 128 + signal.SIGHUP


def test_fifty_run_side_by_side(start_run, connect):
    programs = [start_run(f"{ANNOUNCE}; cat") for _ in range(50)]
    addresses = [program.wait_for_line(":").split()[0] for program in programs]
    assert len(set(addresses)) == 50
    assert all(connect(address).advertised() == [address] for address in addresses)
    assert [program.wait() for program in programs] == [0] * 50
