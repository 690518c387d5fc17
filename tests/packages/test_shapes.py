"""The packages' types and methods against a running broker, its routes and each other."""

import inspect
import re
import sys
from contextlib import closing
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin, is_typeddict
from typing import get_type_hints as hints_of

import pytest
from confluent_kafka import Consumer, Producer

from harness import ROOT, run
from harness.projects import CASES, MANUAL
from pytest_muster import Broker, MusterError

PACKAGES = ROOT / "packages"
CONTROLS = {name for name in vars(Broker) if name[0] != "_"} - {"explain_all", "report"}


def faults_in(value, hint, where):
    origin, parts = get_origin(hint), get_args(hint)
    if isinstance(hint, TypeAliasType):
        yield from faults_in(value, hint.__value__, where)
    elif origin is Union:
        each = [list(faults_in(value, part, where)) for part in parts]
        yield from each[0] if all(each) else ()
    elif is_typeddict(hint) and type(value) is dict:
        fields = hints_of(hint)
        yield from (f"{hint.__name__} lacks {key}: {value[key]!r}" for key in value.keys() - fields)
        yield from (f"{where} has no {key}" for key in hint.__required_keys__ - value.keys())
        for key in value.keys() & fields:
            yield from faults_in(value[key], fields[key], f"{where}.{key}")
    elif origin in (list, dict) and type(value) is origin:
        for item in value if origin is list else value.values():
            yield from faults_in(item, parts[-1], f"{where}[]")
    elif not (value in parts if origin is Literal else hint in (Any, type(value))):
        yield f"{where} is {value!r}, not {hint}"


class Checked(Broker):
    """Notes each method and route that is called, and each reply that does not fit its type."""

    def __init__(self, *options):
        self.methods, self.routes, self.misfits = set(), set(), set()
        super().__init__(*options)

    def call(self, method, path, body=None):
        self.routes.add(f"{method} {path}")
        return super().call(method, path, body)

    def __getattribute__(self, name):
        method = super().__getattribute__(name)

        def checked(*arguments, **keywords):
            reply = method(*arguments, **keywords)
            self.methods.add(name)
            self.misfits.update(faults_in(reply, hints_of(method)["return"], name))
            return reply

        return checked if name in CONTROLS else method


def tour_a_group(broker, servers):
    broker.start_requests(api="JoinGroup")
    # A session this short is worth a finding.
    settings = {"group.id": "bill/ing", "heartbeat.interval.ms": 5000, "session.timeout.ms": 6000}
    with closing(Consumer(servers | settings | {"auto.offset.reset": "earliest"})) as consumer:
        consumer.subscribe(["orders"])
        assert consumer.poll(60).value() == b"order-1"
        group = broker.wait("bill/ing", state="Settled", members=1)
        assert group["members"][0]["assignment"] == {"orders": [0]}
        consumer.commit(asynchronous=False)
        assert broker.group("bill/ing")["offsets"][0]["committed"] == 1
        assert broker.groups()[0]["members"] == 1
        assert broker.requests(limit=1)[0]["request"]["group_id"] == "bill/ing"
        broker.stop_requests()
        assert broker.timeline("bill/ing")["lanes"][0]["left_ms"] is None
        broker.fault(api="JoinGroup", delay_ms="1h")
        assert broker.rebalance("bill/ing")["waiting_for"]
        assert broker.expire_member("bill/ing", "rdkafka")["members"] == []
        broker.clear_faults()
    sentence = broker.rebalances("bill/ing")[0]["sentence"]
    assert broker.explanation("bill/ing")["rebalances"][0]["sentence"] == sentence
    assert broker.explain("bill/ing") == broker.command("explain", "bill/ing").stdout


def tour_a_transaction(broker, servers):
    producer = Producer(servers | {"transactional.id": "pay/ments"})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce("orders", "order-2")
    producer.flush()
    assert broker.transactions()[0]["state"] == "Ongoing"
    assert broker.expire_transaction("pay/ments")["open_ms"] is None


def tour_the_nodes(broker, servers):
    assert broker.move_transaction("pay/ments", 2)["node"] == 2
    assert broker.move_group("bill/ing", 3)["node"] == 3
    assert broker.roll(0)["moved"]
    follower = broker.move_leader("orders", 0)["moved"][0]["from"]
    assert broker.node(follower, "lag")["state"] == "lagging"
    with Producer(servers | {"acks": 1}) as producer:
        producer.produce("orders", "order-3")
    leader = broker.topic("orders")["partitions"][0]["leader"]
    assert broker.node(leader, "crash")["discarded"]
    assert broker.nodes()[leader - 1]["state"] == "down"
    for action in "start", "catch-up", "stop", "start":
        broker.node(leader, action)


def tour_the_rest(broker):
    assert broker.health()["status"] == "ok"
    assert "kafka_brokers 3" in broker.metrics()
    rule = broker.fault(client="other", error="NOT_COORDINATOR", count=1)
    assert broker.faults() == [broker.fault_rule(rule["id"])] == [broker.clear_fault(rule["id"])]
    assert broker.advance("8d", retention=True)["fired"]
    assert broker.clock()["retention_skipped_ms"] == 8 * 24 * 3600 * 1000
    assert broker.findings()
    broker.reset(keep_clients=True)
    assert (broker.findings(), broker.clock()["skipped_ms"] > 0) == ([], True)
    broker.reset()
    assert [topic["name"] for topic in broker.topics()] == ["orders"]
    assert broker.advertise(host="localhost") == broker.advertised()
    with pytest.raises(MusterError, match=r'^there is no topic "absent"$'):
        broker.topic("absent")


def test_every_route_has_a_method_and_every_reply_fits_its_type():
    with Checked("--nodes", "3", "--topic", "orders:1:2") as broker:
        servers = {"bootstrap.servers": broker.bootstrap}
        with Producer(servers) as producer:
            producer.produce("orders", "order-1")
        assert broker.records("orders")[0]["value"] == "order-1"
        tour_a_group(broker, servers)
        tour_a_transaction(broker, servers)
        tour_the_nodes(broker, servers)
        tour_the_rest(broker)
    assert broker.methods == CONTROLS
    assert not broker.misfits, f"Change shapes.py, and run `make renew`: {sorted(broker.misfits)}"

    tables = "".join(file.read_text() for file in (ROOT / "broker/control/routes").glob("*.c"))
    routes = [" ".join(row) for row in re.findall(r'\{"([A-Z]+)", "(/v1/[^"]*)"', tables)]
    called = "\n".join(broker.routes)
    assert len(routes) > 30
    assert [r for r in routes if not re.search(f"^{r.replace('{}', '[^/]+')}$", called, re.M)] == []


@pytest.mark.parametrize("cases", ["go/cases_test.go", "node/cases.mts"])
def test_the_other_packages_are_tested_with_the_same_methods(cases):
    called = {name.lower() for name in re.findall(r"broker\.(\w+)\(", (CASES / cases).read_text())}
    assert {name.replace("_", "") for name in CONTROLS} - called == set()


def test_the_manual_has_each_methods_signature():
    documented = dict(
        re.findall(r"`(\w+)\(([^`]*)\)`", MANUAL.read_text().partition("## Methods")[2])
    )
    for name in CONTROLS:
        words = []
        for parameter in list(inspect.signature(getattr(Broker, name)).parameters.values())[1:]:
            if parameter.kind != parameter.POSITIONAL_OR_KEYWORD and "*" not in words:
                words.append("*")
            if parameter.kind == parameter.VAR_KEYWORD:
                words += hints_of(get_args(parameter.annotation)[0])
            else:
                words.append(str(parameter.replace(annotation=parameter.empty)))
        assert f"{name}({documented[name]})" == f"{name}({', '.join(words)})"


def test_the_translated_types_are_current():
    translate = [sys.executable, PACKAGES / "translate_shapes.py"]
    go = run(["gofmt"], stdin=run([*translate, "go"]).stdout).stdout
    assert (PACKAGES / "go/shapes.go").read_text() == go, "Run `make renew`."
    typescript = run([*translate, "typescript"]).stdout
    assert (PACKAGES / "node/src/shapes.ts").read_text() == typescript, "Run `make renew`."
