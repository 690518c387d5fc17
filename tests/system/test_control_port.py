"""Who may use the control port, and what a bad call gets."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from harness import run_muster


def ask(broker, method, path, body=None, **headers):
    with closing(HTTPConnection(broker.control.removeprefix("http://"), timeout=60)) as connection:
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        return reply.status, json.load(reply)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "127.0.0.1.example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_foreign_pages_are_refused(headers, start_broker):
    broker = start_broker()
    assert ask(broker, "POST", "/v1/faults", '{"delay_ms": 1}', **headers)[0] == 403
    assert ask(broker, "GET", "/v1/requests", **headers)[0] == 403
    assert ask(broker, "GET", "/v1/faults", Origin=broker.control) == (200, [])


def test_another_sites_get_does_not_start_the_request_log(start_broker, connect):
    broker = start_broker()
    assert ask(broker, "GET", "/v1/requests", **{"Sec-Fetch-Site": "cross-site"})[0] == 403
    assert connect(broker.bootstrap).is_served()
    assert ask(broker, "GET", "/v1/requests") == (200, [])
    assert connect(broker.bootstrap).is_served()
    assert len(ask(broker, "GET", "/v1/requests")[1]) == 1


def test_another_site_may_link_to_the_page_whose_own_calls_are_served(start_broker):
    broker = start_broker()
    link = Request(broker.control, headers={"Sec-Fetch-Site": "cross-site"})
    with build_opener(ProxyHandler({})).open(link) as page:
        assert b"<html" in page.read()
    assert ask(broker, "GET", "/v1/faults", **{"Sec-Fetch-Site": "same-origin"}) == (200, [])


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "reason"),
    [
        ("GET", "/v1/fualts", None, 404, "/v1/faults"),
        ("GET", "/v1/reset", None, 405, "POST"),
        ("POST", "/v1/clock/advance", "{ms: 1}", 400, "not JSON"),
        ("POST", "/v1/clock/advance", "[1]", 400, "object"),
        ("POST", "/v1/clock/advance", '{"ms": 1, "retension": true}', 400, "retention"),
        ("POST", "/v1/clock/advance", '{"ms": 9223372036854775807}', 400, "ms"),
        ("POST", "/v1/clock/advance", " " * 70_000, 413, "control.max.body.bytes"),
        ("DELETE", "/v1/faults/9", None, 404, "no fault rule"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_call_gets_a_reason_in_json(method, path, body, status, reason, start_broker):
    answered, reply = ask(start_broker(), method, path, body)
    assert answered == status
    assert reason in reply["error"]


@pytest.mark.parametrize("options", [["--set", "control.token=sesame"], ["--user", "app:secret"]])
def test_a_token_guards_all_but_health(options, start_broker):
    broker = start_broker(*options)
    token = broker.ready["token"]
    assert ask(broker, "GET", "/health")[0] == 200
    for path in "/v1/faults", "/v1/requests":
        assert ask(broker, "GET", path)[0] == 401
        assert ask(broker, "GET", path, Authorization=f"Bearer {token[:-1]}")[0] == 401
    assert broker.faults() == []
    assert run_muster("clock", "--control", broker.control, "--token", token).returncode == 0
    assert "MUSTER_TOKEN" in run_muster("clock", "--control", broker.control).stderr


def test_the_option_comes_before_the_variable(start_broker, free_ports):
    nobody = {"MUSTER_CONTROL": f"http://127.0.0.1:{free_ports[0]}"}
    assert run_muster("clock", "--control", start_broker().control, env=nobody).returncode == 0
    unanswered = run_muster("clock", env=nobody)
    assert unanswered.returncode == 1
    assert f"nothing answers at {nobody['MUSTER_CONTROL']}" in unanswered.stderr


@pytest.mark.parametrize(
    "path",
    [
        "/v1/nodes/4/stop",
        "/v1/nodes/4/lag",
        "/v1/topics/none/partitions/0/move",
        "/v1/groups/none/rebalance",
        "/v1/groups/none/members/none/expire",
        "/v1/transactions/none/expire",
    ],
)
def test_a_route_is_done_with_a_call_that_it_refuses(path, start_broker):
    """The HTTP thread frees a refused call at once, and `make test-threads` sees any later use."""
    broker = start_broker("--nodes", 3)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: ask(broker, "POST", path)[0], range(100))) == {404}
