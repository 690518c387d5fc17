"""Our message declarations against the specifications inside Kafka's client jar."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from harness import ROOT, run
from harness.api_table import PAGE, advertised
from harness.toolchains import jars
from pytest_muster.broker import find_binary

ZERO_UUID = "A" * 22


@pytest.fixture(scope="module")
def pairs():
    """Each message of ours, with Kafka's specification of it."""
    (jar,) = Path(jars(ROOT / "tests/kafka/pom.xml")).parent.glob("kafka-clients-4.4.0.jar")
    ours = json.loads(run([Path(find_binary()).parent / "tests/kafka/list_declarations"]).stdout)
    with zipfile.ZipFile(jar) as archive:

        def specification(name):
            text = archive.read(f"common/message/{name}.json").decode()
            return json.loads(re.sub(r"^\s*//.*$", "", text, flags=re.MULTILINE))

        return [(message, specification(message["name"])) for message in ours]


def span(first, last):
    return set(range(first, min(last, 99) + 1))


def versions(text):
    if text == "none":
        return set()
    first, _, last = text.replace("+", "-99").partition("-")
    return span(int(first), int(last or first))


def default_of(field, kind):
    given = field.get("default", "")
    if given == "null" or kind == "records":
        return None
    if kind.startswith("[]"):
        return []
    if kind == "bool":
        return str(given).lower() == "true"
    if kind in ("string", "bytes", "uuid"):
        return ZERO_UUID if kind == "uuid" else given
    return "struct" if kind == "struct" else int(str(given) or "0", 0)


def their_fields(fields, valid, structs, path):
    for field in fields:
        present = versions(field["versions"]) & valid
        if not present:
            continue
        kind = re.sub(r"[A-Z]\w*", "struct", field["type"])
        name = f"{path}.{field['name'].lower()}"
        nullable = versions(field.get("nullableVersions", "none")) & present
        assert "tag" not in field or versions(field["taggedVersions"]) & valid == present, name
        yield name, kind, present, nullable, int(field.get("tag", -1)), default_of(field, kind)
        inner = field.get("fields") or structs.get(field["type"].removeprefix("[]"), [])
        yield from their_fields(inner, present, structs, name)


def our_fields(fields, valid, path):
    for field in fields:
        present = span(*field["versions"]) & valid
        if not present:
            continue
        name = f"{path}.{field['name'].replace('_', '')}"
        default = "struct" if isinstance(field["default"], dict) else field["default"]
        yield (
            name,
            field["type"],
            present,
            span(*field["nullable"]) & present,
            field["tag"],
            default,
        )
        yield from our_fields(field["fields"], present, name)


def test_every_declaration_is_compared(pairs):
    declared = [path.read_text() for path in (ROOT / "protocol/messages").glob("*.msg")]
    blocks = re.findall(r"^(?:request|response|message)\b", "\n".join(declared), re.MULTILINE)
    assert len(pairs) == len(blocks)


def test_keys_and_versions(pairs):
    for ours, theirs in pairs:
        valid = versions(theirs["validVersions"])
        requests = [spec for _, spec in pairs if spec.get("apiKey") == theirs.get("apiKey", -1)]
        if any(spec.get("latestVersionUnstable") for spec in requests):
            valid.remove(max(valid))
        assert (ours["name"], ours["key"]) == (theirs["name"], theirs.get("apiKey", -1))
        assert span(*ours["versions"]) == valid, ours["name"]
        flexible = span(ours["first_flexible"], 99) & valid
        assert flexible == versions(theirs["flexibleVersions"]) & valid, ours["name"]


def test_fields_in_order_with_types_versions_nullability_tags_and_defaults(pairs):
    declared, specified = [], []
    for ours, theirs in pairs:
        valid = span(*ours["versions"])
        structs = {struct["name"]: struct["fields"] for struct in theirs.get("commonStructs", [])}
        declared += our_fields(ours["fields"], valid, ours["name"])
        specified += their_fields(theirs["fields"], valid, structs, ours["name"])
    assert [field for field in declared if field not in specified] == []
    assert declared == specified


def test_muster_advertises_kafkas_versions_and_the_page_lists_the_rest(start_broker, kafka):
    ours, theirs = advertised(start_broker().port), advertised(int(kafka.split(":")[1]))
    assert ours == {key: theirs.get(key) for key in ours}
    section = PAGE.read_text().partition("### Not served")[2].partition("\n## ")[0]
    assert {int(key) for key in re.findall(r"\((\d+)\)", section)} == theirs.keys() - ours.keys()
