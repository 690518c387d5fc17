"""Control connections have limits of their own, and a caller that behaves is always served."""

import contextlib
import json
import os
import select
import socket
from http.client import HTTPResponse

import pytest

from harness import wait_until
from harness.bulk import BulkClient, batch_of
from harness.frames import Wire, process_status
from harness.waiting import PATIENCE_SECONDS
from pytest_muster.broker import find_binary

MIB = 1 << 20
IS_SANITIZED = "sanitized" in find_binary()
LONG_WAIT = "/v1/groups/g/wait?timeout_ms=1h"
FEW_FILES = ["prlimit", "--nofile=128"]


@pytest.fixture
def dial(cleanup):
    def open_socket(broker, path=None):
        caller = cleanup.enter_context(socket.socket())
        caller.settimeout(PATIENCE_SECONDS)
        caller.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
        caller.connect(("127.0.0.1", int(broker.control.rpartition(":")[2])))
        if path:
            with contextlib.suppress(ConnectionError):
                caller.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return caller

    return open_socket


def reply_to(caller):
    with contextlib.closing(HTTPResponse(caller)) as reply:
        reply.begin()
        return reply.status, reply.read()


def has_news(caller):
    return bool(select.select([caller], [], [], 0)[0])


def descriptor_count(broker):
    return len(os.listdir(f"/proc/{broker.process.pid}/fd"))


@pytest.mark.parametrize("path", [None, LONG_WAIT], ids=["idle", "waiting"])
def test_a_crowd_of_callers_leaves_descriptors_for_files_and_clients(path, start_broker, dial):
    broker = start_broker("--topic", "t:20", durable=True, wrapper=FEW_FILES)
    for _ in range(200):
        dial(broker, path)
    assert reply_to(dial(broker, "/health"))[0] == 200
    with BulkClient(broker.port, "t") as client:
        assert client.produce(range(20), batch_of(b"v")) == {0}
    assert "control.max.connections" in broker.log


def test_callers_take_no_descriptor_kept_for_files(start_broker, dial, cleanup):
    broker = start_broker("--topic", "t:20", durable=True, wrapper=FEW_FILES)
    with BulkClient(broker.port, "t") as early:
        assert early.end_offsets([0]) == [0]
        crowd = [cleanup.enter_context(Wire(broker.port)) for _ in range(128)]
        assert crowd[-1].is_closed()
        assert reply_to(dial(broker, "/health"))[0] == 200
        callers = [dial(broker) for _ in range(100)]
        assert callers[-1].recv(1) == b""
        assert descriptor_count(broker) <= 128 - 32 + 1
        assert early.produce(range(20), batch_of(b"v")) == {0}


def test_the_stillest_connection_makes_room_and_a_wait_never_does(start_broker, dial):
    broker = start_broker("--set", "control.max.connections=4")
    waiting = dial(broker, "/v1/groups/g/wait?state=Empty")
    callers = []
    for _ in range(4):
        callers.append(dial(broker, "/health"))
        assert reply_to(callers[-1])[0] == 200
    assert [has_news(caller) for caller in callers] == [True, False, False, False]
    broker.reset()
    assert reply_to(waiting)[0] == 503


def test_waits_leave_room_for_other_calls_and_end_with_their_callers(start_broker, dial):
    broker = start_broker("--set", "control.max.connections=4")
    waits = [dial(broker, LONG_WAIT) for _ in range(4)]
    refused = wait_until(lambda: next(filter(has_news, waits), None), "one to be refused")
    status, body = reply_to(refused)
    assert (status, "control.max.connections" in json.loads(body)["error"]) == (429, True)
    assert reply_to(dial(broker, "/health"))[0] == 200

    before = descriptor_count(broker)
    for caller in waits:
        caller.close()
    wait_until(lambda: descriptor_count(broker) <= before - 3, "the waits to end")
    assert reply_to(dial(broker, "/v1/groups/g/wait?state=Dead"))[0] == 200


@pytest.mark.parametrize("sent", [b"", b"GET /health HTTP/1.1\r\n"], ids=["idle", "half-sent"])
def test_a_silent_caller_is_closed_but_not_one_that_waits(sent, start_broker, dial):
    broker = start_broker("--set", "control.max.idle.ms=500")
    waiting = dial(broker, "/v1/groups/g/wait?timeout_ms=1500")
    silent = dial(broker)
    silent.sendall(sent)
    assert silent.recv(1) == b""
    assert reply_to(waiting)[0] == 408


def test_unread_replies_hold_little_and_a_larger_one_can_be_read(start_broker, dial):
    topics = [f"--topic={'t' * 200}{number}:2500" for number in range(2)]
    broker = start_broker(*topics, "--set", f"control.max.buffered.bytes={4 * MIB}")
    unread = [dial(broker, "/metrics") for _ in range(6 if IS_SANITIZED else 30)]
    wait_until(lambda: all(map(has_news, unread)), "every reply to be made")
    status, body = reply_to(dial(broker, "/metrics"))
    assert (status, len(body) > 8 * MIB) == (200, True)
    assert "control.max.buffered.bytes" in broker.log
    peak = process_status(broker.process.pid, "VmHWM") * 1024
    assert IS_SANITIZED or peak < 15 * len(body)


def test_a_caller_that_sends_without_reading_is_closed(start_broker, dial):
    broker = start_broker("--topic", "t:10000", "--set", f"control.max.buffered.bytes={4 * MIB}")
    with pytest.raises(ConnectionError):
        dial(broker).sendall(b"GET /metrics HTTP/1.1\r\n\r\n" * 2_000_000)
    assert reply_to(dial(broker, "/health"))[0] == 200


def test_a_stop_answers_the_calls_that_wait(start_broker, dial):
    broker = start_broker()
    waiting = dial(broker, LONG_WAIT)
    assert reply_to(dial(broker, "/health"))[0] == 200
    assert broker.stop() == 0
    assert reply_to(waiting)[0] == 503
