"""`muster check` itself: that it fails when it should, says why, and leaves nothing behind."""

import signal
import socket
import textwrap
import threading

import pytest

from harness import run_muster, wait_until
from harness.scenarios import check
from pytest_muster.broker import find_binary


@pytest.fixture
def broker(start_broker):
    return start_broker()


@pytest.fixture
def write(tmp_path):
    """write(name=body, ...) gives a file of those scenarios."""

    def write(**bodies):
        path = tmp_path / "mine.scenario"
        blocks = (
            f"scenario {name}\n{textwrap.indent(body, '  ')}\n" for name, body in bodies.items()
        )
        path.write_text("".join(blocks))
        return path

    return write


RECORDS = "topic t\np: Produce value[]=(x y)\np: Fetch -> "
WRONG = {
    "a: Heartbeat": "expected no error, got UNKNOWN_MEMBER_ID",
    "a: Heartbeat -> NONE|ILLEGAL_GENERATION": "got UNKNOWN_MEMBER_ID",
    "a: ApiVersions -> INVALID_REQUEST": "expected INVALID_REQUEST, got NONE",
    "a: OffsetCommit name=$prefix-t -> partition_index=0": "expected no error",
    "found a\na: JoinGroup -> generation_id=2": "expected generation_id=2, got 1",
    "found a\na: JoinGroup -> generation_id!=1": "got 1",
    "found a\na: JoinGroup -> generation_id>1": "got 1",
    "found a\na: JoinGroup -> leader~b-*": "got a-",
    "found a\na: JoinGroup -> members#=2": "got 1",
    "found a\na: JoinGroup -> metadata=subscription{topics=[t]}": "expected metadata=",
    "a: Metadata topics=[] -> partition_index=0": "got []",
    RECORDS + "value[]=(y x)": "got [x y]",
    RECORDS + "value[]=[x]": "got [x y]",
    RECORDS + "value[]=[x x ...]": "got [x y]",
    RECORDS + "value=x": "got [x y]",
    RECORDS + 'key=""': "got [null null]",
    "a: ApiVersions &\na: waiting 20000": "expected no reply yet",
    "a: ApiVersions -> closed": "expected the connection to close",
    "a: Heartbeat cut=2": "the broker closed the connection",
    "a: ApiVersions -> nothing\na: Heartbeat -> *": "correlation id 1, not 2",
    "set x=1\ncheck x=2": "got 1",
}
MISTAKEN = {
    "a: Hartbeat": "the nearest is Heartbeat",
    "a: Heartbeat memberid=x": "the nearest is member_id",
    "a: JoinGroup -> * generation=1": "the nearest is generation_id",
    "a: ListGroups -> group[]=[]": "the nearest is groups",
    "a: Heartbeat -> UNKNOWN_MEMBER": "the nearest is UNKNOWN_MEMBER_ID",
    "a: Heartbeat generation_id=2147483648": "must be a whole number",
    "a: Heartbeat member_id=$nobody": "$nobody has no value",
    "a: Heartbeat member_id=?x": "after ->",
    'a: Heartbeat member_id="x': "a closing quote",
    "a: Metadata topics=[{name=x}": "expected ]",
    "a: Metadata topics=" + "[" * 100: "fewer levels",
    "a: Produce codec=rar": "codec must be",
    "a: waiting": "has no connection",
    "a: -> NONE": "no request that awaits a reply",
    "a: ApiVersions &\na: ApiVersions": "an earlier reply",
    "a Heartbeat": "is not a statement",
    "pair a": "too little for: pair",
    "sleep soon": "expected a number",
    "versions Heartbeat 4-2": "expected versions such as",
    "include nothing/here": "no built-in file",
    "include missing.scenario": "No such file",
}


@pytest.mark.parametrize("cases", [WRONG, MISTAKEN], ids=["wrong", "mistaken"])
def test_each_failure_names_its_line_and_cause(broker, write, cases):
    path = write(**{f"case-{number}": body for number, body in enumerate(cases)})
    results = check(broker.bootstrap, "--file", path)
    for number, (body, cause) in enumerate(cases.items()):
        assert cause in results.failed.get(f"case-{number}", ""), body
        assert f"{path}:" in results.failed[f"case-{number}"]
    assert results.output.endswith(f"\n0 passed, {len(cases)} failed, 0 skipped\n")


def test_waits_are_bounded(broker, write):
    path = write(parked="solo a\nenroll b\nb: JoinGroup", futile="retry a: Heartbeat")
    results = check(broker.bootstrap, "--file", path, "--newest", "--timeout-ms", 1500)
    assert "within 1500 ms" in results.failed["parked"]
    assert "futile" in results.failed


def test_a_macro_that_uses_itself_is_refused(broker, tmp_path):
    path = tmp_path / "loop.scenario"
    path.write_text("define again\n  again\nscenario loop\n  again\n")
    assert "without end" in check(broker.bootstrap, "--file", path).failed["loop"]


def versions_sent(broker, path, *options):
    lines = check(broker.bootstrap, "--file", path, "--verbose", *options).output.splitlines()
    return sorted(line.split()[1] for line in lines if line.startswith("  a: Heartbeat"))


def test_each_version_that_can_carry_the_request_is_run(broker, write):
    path = write(any="a: Heartbeat -> *")
    assert versions_sent(broker, path) == [f"Heartbeat@{version}" for version in range(5)]
    assert versions_sent(broker, path, "--newest") == ["Heartbeat@4"]
    path = write(static="a: Heartbeat group_instance_id=x -> *")
    assert versions_sent(broker, path) == ["Heartbeat@3", "Heartbeat@4"]


def test_what_the_broker_lacks_is_skipped(start_broker, write):
    broker = start_broker("--max-version", "Heartbeat=2")
    path = write(
        version="a: Heartbeat group_instance_id=x",
        setting="needs group.max.size=3",
        nodes="needs nodes>=3",
        fine="needs nodes=1\na: Heartbeat -> *",
    )
    results = check(broker.bootstrap, "--file", path)
    assert results.passed == {"fine"}
    assert results.output.endswith("\n1 passed, 0 failed, 3 skipped\n")


def test_it_removes_what_it_made_and_nothing_else(start_broker, write):
    broker = start_broker("--topic", "orders")
    path = write(
        rebalancing="topic t\npair a b\narrive c\nenroll d\na: OffsetCommit\na: Heartbeat",
        modern="topic t\na: ConsumerGroupHeartbeat member_id=m rebalance_timeout_ms=9999"
        " topic_partitions=[] subscribed_topic_names=$t",
        outside="a: OffsetCommit@9 group_id=billing name=orders",
    )
    assert set(check(broker.bootstrap, "--file", path).failed) == {"rebalancing"}
    assert_only(broker, write, groups="billing", topics="orders")


def assert_only(broker, write, groups, topics):
    path = write(
        groups=f"a: ListGroups -> group_id[]=[{groups}]",
        topics=f"a: Metadata topics=null -> name[]=[{topics}]|[{topics} __consumer_offsets]",
    )
    assert check(broker.bootstrap, "--file", path).failed == {}


def test_an_interrupt_still_cleans_up(broker, spawn, write):
    path = write(slow="topic t\nsolo a\nsleep 500")
    program = spawn([find_binary(), "check", broker.bootstrap, "--file", path, "--jobs", 1])
    wait_until(lambda: broker.call("GET", "/v1/groups"), "the scenario's group")
    assert program.stop(signal.SIGINT) == 1
    assert program.lines == ["0 passed, 0 failed, 1 skipped"]
    assert_only(broker, write, groups="", topics="")


def test_a_file_as_windows_saves_it_and_an_include_beside_it(broker, tmp_path):
    (tmp_path / "shared.scenario").write_text("define greet %who %...\n\t%who: ApiVersions %...")
    text = "\ufeffinclude shared.scenario\r\n\r\nscenario é # why\r\n\tgreet a \r\n\t\t-> NONE\r\n"
    (tmp_path / "mine.scenario").write_bytes(text.encode())
    assert check(broker.bootstrap, "--file", tmp_path).passed == {"é"}


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("scenario a\n  sleep 1\n".encode("utf-16"), "is not UTF-8"),
        (b"scenario a\n  sleep 1\nsleep 2\n", ":3: no scenario follows"),
        (b"scenario a\n  sleep 1\nscenario a\n  sleep 1\n", "the name a is taken"),
        (b"", "found no scenario"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, contents, cause):
    (tmp_path / "bad.scenario").write_bytes(contents)
    ended = run_muster("check", "--list", "--file", tmp_path / "bad.scenario")
    assert ended.returncode == 2
    assert cause in ended.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name the broker"),
        (["localhost"], "write HOST:PORT"),
        (["--list", "no-such-area/"], "no scenario has"),
        (["--list", "--jobs", "0"], "--jobs takes a number"),
        (["--list", "--fast"], "--fast is not an option"),
    ],
)
def test_bad_arguments(arguments, cause):
    ended = run_muster("check", *arguments)
    assert ended.returncode == 2
    assert cause in ended.stderr


def test_a_filter_picks_by_name():
    names = run_muster("check", "--list", "static/").stdout.splitlines()
    assert names
    assert all("static/" in name for name in names)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "no reply"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "not a Kafka frame"),
        (bytes.fromhex("00000005 00000001 00"), "cannot read the reply"),
    ],
)
def test_a_server_that_is_no_broker(cleanup, answer, cause):
    server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))

    def serve():
        cleanup.enter_context(server.accept()[0]).sendall(answer)

    if answer is not None:
        threading.Thread(target=serve, daemon=True).start()
    timeout_ms = 20000 if answer else 200
    ended = run_muster("check", f"127.0.0.1:{server.getsockname()[1]}", "--timeout-ms", timeout_ms)
    assert ended.returncode == 1
    assert cause in ended.stderr


def test_bytes_after_a_reply_fail_the_scenario_and_not_the_run(cleanup, write):
    server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    apis = "0000 00000002 0003 0000 0000 0012 0000 0000"
    bodies = {18: bytes.fromhex(f"{apis} ff"), 3: bytes.fromhex("00000000 00000000 ff")}

    def serve(connections):
        for _ in range(connections):
            with server.accept()[0] as link, link.makefile("rb") as stream:
                while size := stream.read(4):
                    request = stream.read(int.from_bytes(size, "big"))
                    reply = request[4:8] + bodies[request[1]]
                    link.sendall(len(reply).to_bytes(4, "big") + reply)

    threading.Thread(target=serve, args=[2], daemon=True).start()
    results = check(f"127.0.0.1:{server.getsockname()[1]}", "--file", write(x="a: ApiVersions"))
    assert "1 bytes after its end" in results.failed["x"]
