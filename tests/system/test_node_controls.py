"""The node controls, as HTTP calls and as `muster node`."""

import contextlib
import socket

import pytest

from pytest_muster.broker import MusterError


@pytest.fixture
def broker(start_broker):
    return start_broker("--nodes", "3", "--topic", "t:1:2")


def first_partition(broker):
    return broker.topics()[0]["partitions"][0]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("action", ["stop", "crash"])
def test_a_node_that_goes_down_hangs_up_until_it_starts(action, broker):
    with socket.create_connection(("127.0.0.1", broker.port), timeout=60) as connection:
        moved = broker.node(1, action)["moved"]
        with contextlib.suppress(ConnectionResetError):
            assert connection.recv(1) == b""
    assert [(each["from"], each["to"]) for each in moved if not each["internal"]] == [(1, 2)]
    assert [accepts(node["port"]) for node in broker.nodes()] == [False, True, True]
    assert broker.node(1, action)["moved"] == []

    broker.node(1, "start")
    assert accepts(broker.port)
    assert (first_partition(broker)["leader"], first_partition(broker)["in_sync"]) == (2, [1, 2])


def test_a_skip_takes_a_lagging_node_out_of_sync(broker):
    assert broker.node(2, "lag")["state"] == "lagging"
    assert broker.advance(20000)["fired"] == []
    assert first_partition(broker)["in_sync"] == [1, 2]
    assert [each["kind"] for each in broker.advance(10000)["fired"]] == ["replica_lag"]
    assert [node["state"] for node in broker.nodes()] == ["up", "out_of_sync", "up"]
    assert first_partition(broker)["in_sync"] == [1]
    broker.node(2, "catch-up")
    assert first_partition(broker)["in_sync"] == [1, 2]


def test_a_reset_brings_every_node_back_and_ends_a_roll(broker):
    request = b"POST /v1/nodes/roll?pause_ms=60000 HTTP/1.0\r\nContent-Length: 0\r\n\r\n"
    with socket.create_connection(("127.0.0.1", int(broker.control.rpartition(":")[2]))) as roll:
        roll.sendall(request)
        broker.wait_for_log("node 1 stopped")
        broker.reset()
    assert [accepts(node["port"]) for node in broker.nodes()] == [True] * 3
    assert first_partition(broker)["leader_epoch"] == 0


def test_a_directory_opens_with_any_node_count(start_broker):
    broker = start_broker("--nodes", "3", "--topic", "t:1:3", durable=True)
    broker.call("POST", "/v1/topics/t/partitions/0/move", {"node": 3})
    for nodes, leader, epoch in (3, 3, 1), (2, 1, 2), (1, 1, 2), (5, 1, 2):
        broker.kill()
        broker.start("--nodes", str(nodes))
        partition = first_partition(broker)
        assert (partition["leader"], partition["leader_epoch"]) == (leader, epoch)
        assert partition["in_sync"] == partition["replicas"] == [1, 2, 3][:nodes]


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("nodes/4/stop", None, 404, "--nodes is 3"),
        ("nodes/one/crash", None, 404, "no node"),
        ("nodes/3/lag", None, 409, "start it first"),
        ("nodes/roll", {"pause_ms": -1}, 400, "pause_ms"),
        ("topics/t/partitions/1/move", None, 404, "no partition"),
        ("topics/t/partitions/0/move", {"node": 3}, 409, "no in-sync replica"),
        ("topics/t/partitions/0/move", {"node": 9}, 400, "node"),
    ],
)
def test_a_control_that_cannot_be_done_says_why(path, body, status, reason, broker):
    broker.node(3, "stop")
    with pytest.raises(MusterError, match=reason) as refusal:
        broker.call("POST", f"/v1/{path}", body)
    assert refusal.value.status == status


def test_the_subcommand(broker):
    def node(*words):
        result = broker.command("node", *words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "t-0 is led by node 2." in node("move-leader", "t", "0")
    assert "Coordinators moved with 1 partition" in node("move-group", "g", "--node", "3")
    assert "Coordinators moved with 1 partition" in node("move-transaction", "x")
    assert node("roll", "--pause-ms", "0").splitlines()[-2] == "t-0 is led by node 1."
    assert "Node 1 is down." in node("crash", "1")
    assert "t-0 is offline." in node("2", "stop")
    assert [line.split()[2] for line in node().splitlines()] == ["STATE", "down", "down", "up"]
    assert broker.command("node", "explode", "1").returncode == 2
