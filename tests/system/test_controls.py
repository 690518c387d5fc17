"""Skipping time, reset, the advertised address, the request log and --max-version."""

import json
import time

import pytest

from harness import run_muster, wait_until
from harness.frames import METADATA, OFFSET_COMMIT, OFFSET_FETCH
from pytest_muster import MusterError

DAY_MS = 24 * 3600 * 1000
UNKNOWN_MEMBER_ID = 25


def test_a_skip_expires_absent_members_in_order_and_spares_connected_ones(start_broker, connect):
    broker = start_broker()
    members = {name: connect(broker.bootstrap, name) for name in ("silenced", "gone", "connected")}
    for (name, member), session_ms in zip(
        members.items(), (600_000, 300_000, 300_000), strict=True
    ):
        member.join_alone(name, session_ms)
    broker.fault(client="silenced", action="silence")
    members["gone"].close()
    members["connected"].heartbeat()  # By its reply, the broker has seen that close.

    fired = broker.advance(600_000)["fired"]
    assert [each["group"] for each in fired if each["kind"] == "session_expiry"] == [
        "gone",
        "silenced",
    ]
    assert members["connected"].heartbeat() == 0


def test_skips_add_up_across_a_crash_and_leave_wall_time_alone(start_broker, connect):
    broker = start_broker("--topic", "orders", durable=True)
    connect(broker.bootstrap).commit("billing", "orders", 0, 7)
    broker.advance(4 * DAY_MS)
    broker.restart()
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == 7
    assert "billing" in broker.command("clock", "advance", "4d").stdout
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == -1
    clock = json.loads(broker.command("clock", "--json").stdout)
    assert (clock["skipped_ms"], clock["retention_skipped_ms"]) == (8 * DAY_MS, 0)
    assert clock["wall_ms"] / 1000 == pytest.approx(time.time(), abs=60)


@pytest.mark.parametrize("words", [["advance"], ["advance", "-1"], ["advance", "soon"], ["45s"]])
def test_a_bad_skip_is_a_usage_error(words, start_broker):
    broker = start_broker()
    assert broker.command("clock", *words).returncode == 2
    assert broker.call("GET", "/v1/clock")["skipped_ms"] == 0


@pytest.mark.parametrize("durable", [False, True])
def test_reset_returns_to_the_state_at_start(durable, start_broker, connect):
    broker = start_broker("--topic", "orders", durable=durable)
    before = connect(broker.bootstrap)
    before.join_alone("workers", 300_000)
    before.commit("billing", "orders", 0, 7)
    broker.fault(action="disconnect")
    broker.advance(1000)

    assert broker.command("reset").returncode == 0
    with pytest.raises(ConnectionError):
        before.heartbeat()
    assert (broker.groups(), broker.faults()) == ([], [])
    assert broker.call("GET", "/v1/clock")["skipped_ms"] == 0
    after = connect(broker.bootstrap)
    after.membership = before.membership
    assert after.heartbeat() == UNKNOWN_MEMBER_ID
    assert after.commit("audit", "orders", 0, 1) == 0
    if durable:
        broker.restart()
        assert [group["group"] for group in broker.groups()] == ["audit"]


def test_reset_asks_before_deleting_an_earlier_runs_data(start_broker, connect):
    broker = start_broker("--topic", "orders", durable=True)
    connect(broker.bootstrap).commit("billing", "orders", 0, 7)
    broker.restart()
    assert "--erase" in broker.command("reset").stderr
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == 7
    broker.command("reset", "--erase")
    assert connect(broker.bootstrap).committed("billing", "orders", 0) == -1


def test_the_advertised_address_changes_while_running(start_broker, connect):
    broker = start_broker("--nodes", "2")
    client = connect(broker.bootstrap)
    broker.advertise(host="localhost", port=32768)
    assert client.advertised() == ["localhost:32768", "localhost:32769"]
    assert "40000" in broker.command("advertise", "--node", "2", "--port", "40000").stdout
    assert client.advertised() == ["localhost:32768", "localhost:40000"]
    with pytest.raises(MusterError, match="no scheme, port"):
        broker.advertise(host="localhost:9092")


def test_the_request_log_is_off_until_asked_for_and_filters(start_broker, connect):
    broker = start_broker("--topic", "orders")
    app, other = connect(broker.bootstrap, "app"), connect(broker.bootstrap, "other\x1b[2J")
    app.commit("billing", "orders", 0, 6)
    assert broker.requests() == []
    app.commit("billing", "orders", 0, 7)
    other.committed("audit", "orders", 0)

    (commit,) = broker.requests(api="OffsetCommit")
    assert commit["request"]["topics"][0]["partitions"][0]["committed_offset"] == 7
    assert commit["response"]["topics"][0]["partitions"][0]["error_code"] in (0, "NONE")
    assert broker.requests(client="app") == broker.requests(group="billing") == [commit]
    table = broker.command("requests", "--limit", "1").stdout
    assert ("OffsetFetch" in table, "OffsetCommit" in table, "\x1b" in table) == (
        True,
        False,
        False,
    )

    broker.command("requests", "stop")
    broker.command("requests", "start", "--client", "app")
    other.advertised()
    app.advertised()
    assert [(each["client"], each["api"]) for each in broker.requests()] == [("app", "Metadata")]


def test_the_request_log_keeps_the_latest_within_its_limit(start_broker, connect):
    broker = start_broker("--topic", "orders", "--set", "request.log.max.bytes=10000")
    broker.requests()
    client = connect(broker.bootstrap)
    for offset in range(200):
        client.commit("billing", "orders", 0, offset)
    kept = broker.requests()
    assert kept[-1]["number"] == 200
    assert len(json.dumps(kept, separators=(",", ":"))) < 10000


def test_trace_streams_requests_and_replies(start_broker, connect):
    broker = start_broker("--trace")
    connect(broker.bootstrap, "app").advertised()
    wait_until(lambda: broker.log.count('"client":"app"') == 2, "a request and its reply")


def test_max_version_lowers_or_hides_an_api(start_broker, connect):
    broker = start_broker("--max-version", "Metadata=4", "--max-version", "OffsetFetch=none")
    versions = connect(broker.bootstrap).highest_versions()
    assert (versions[METADATA], OFFSET_FETCH in versions) == (4, False)
    assert versions[OFFSET_COMMIT] >= 9
    connect(broker.bootstrap).ask(METADATA, 4, bytes(5))
    with pytest.raises(ConnectionError):
        connect(broker.bootstrap).ask(METADATA, 5, bytes(5))
    with pytest.raises(ConnectionError):
        connect(broker.bootstrap).committed("billing", "orders", 0)
    assert "Metadata" in run_muster("--memory", "--port", 0, "--max-version", "Metdata=4").stderr
