"""Every setting in Kafka's jars has its place in muster, so a new one cannot go unnoticed."""

from dataclasses import dataclass

import pytest

from harness import ROOT, kafka_tool, run, run_muster
from harness.scenarios import check

OWN_DEFAULTS = {
    "advertised.listeners",
    "group.initial.rebalance.delay.ms",
    "listener.security.protocol.map",
    "listeners",
    "max.connections",
    "sasl.enabled.mechanisms",
}
# Kafka lets clients change these, and muster refuses.
FIXED = ("listener", "ssl.", "sasl.enabled", "sasl.jaas", "sasl.mechanism", "principal.", "config.")


@dataclass
class Setting:
    kind: str
    name: str
    type: str
    use: str
    default: str


@pytest.fixture(scope="module")
def settings():
    lines = run(kafka_tool(str(ROOT / "tests/kafka/ListSettings.java"))).stdout.splitlines()
    rows = [Setting(*line.split("\t")) for line in sorted(set(lines))]
    assert len(rows) > 400
    return lambda kind: [row for row in rows if row.kind == kind]


@pytest.fixture(scope="module")
def tables():
    """The default of each of muster's settings, by kind."""
    found = {}
    for section in run_muster("settings", "--all").stdout.split("## ")[1:]:
        rows = [line.split("|") for line in section.splitlines() if line.startswith("| `")]
        found[section.split()[0].lower()] = {row[1].strip("` "): row[2].strip("` ") for row in rows}
    return found


def start_with(name, value):
    return run_muster("settings", "--set", f"{name}={value}")


def test_a_row_has_kafkas_default(settings, tables):
    rows = [each for each in settings("broker") if each.name in tables["broker"]]
    differing = {each.name for each in rows if tables["broker"][each.name] != each.default}
    assert differing <= OWN_DEFAULTS


def test_any_other_is_known_and_may_have_kafkas_default(settings, tables):
    others = [each for each in settings("broker") if each.name not in tables["broker"]]
    results = [start_with(each.name, each.default) for each in others]
    assert [result.stderr for result in results if result.returncode != 0] == []


def test_a_class_that_could_act_on_clients_stops_the_start(settings):
    classes = [each.name for each in settings("broker") if ".class" in each.name]
    inert = ("remote.", "sasl.oauthbearer.", "sasl.login.", "sasl.client.", "group.s")
    for name in (name for name in classes if not name.startswith(inert)):
        assert f"does not enforce {name}" in start_with(name, "a.B").stderr


@pytest.mark.parametrize("kind", ["topic", "group"])
def test_topics_and_groups_have_the_same_settings(settings, tables, kind):
    assert set(tables[kind]) == {each.name for each in settings(kind)}


def test_clients_can_change_the_same_broker_settings(settings, start_broker, tmp_path):
    lines = [
        "scenario dynamic",
        '  default IncrementalAlterConfigs resource_type=4 resource_name="" validate_only=true',
    ]
    for each in settings("broker"):
        value = each.default or ("1" if each.type in ("INT", "LONG") else "")
        changes = each.use == "dynamic" and not each.name.startswith(FIXED)
        expected = "NONE" if changes else "INVALID_REQUEST"
        lines += [f'  a: IncrementalAlterConfigs name={each.name} value="{value}" -> {expected}']
    (file := tmp_path / "dynamic.scenario").write_text("\n".join(lines))
    results = check(start_broker().bootstrap, "-f", file, "--newest")
    assert results.passed == {"dynamic"}, results.output
