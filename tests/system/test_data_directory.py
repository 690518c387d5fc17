"""Directories that muster must refuse or repair, and `muster dump`."""

import json
import shutil
from pathlib import Path

import pytest

from harness import run_muster
from harness.bulk import BulkClient, batch_of
from harness.topics import read_topic
from pytest_muster.broker import MusterError

FORMATS = Path(__file__).with_name("formats")
VALUES = [b"first", b"second", b"third", b"\xff\x00"]


@pytest.fixture
def broker(start_broker):
    """Holds VALUES, a batch each, and the offsets 1, 2 and 3 of group-1 to group-3."""
    broker = start_broker("--topic", "t", durable=True)
    with BulkClient(broker.port, "t") as client:
        for value in VALUES:
            assert client.produce([0], batch_of(value)) == {0}
        for offset in (1, 2, 3):
            assert client.commit(f"group-{offset}", [0], offset) == {0}
    return broker


def journal_of(broker):
    return broker.data_dir / "muster.journal"


def segment_of(broker):
    (segment,) = broker.data_dir.glob("logs/*/*.log")
    return segment


def spoil(path, text):
    path.write_bytes(path.read_bytes().replace(text, text.upper()))


def snapshot(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def dump(*arguments, status=0):
    ended = run_muster("dump", *arguments)
    assert ended.returncode == status, ended.stderr
    return [json.loads(line) for line in ended.stdout.splitlines()]


def stored(broker):
    with BulkClient(broker.port, "t") as client:
        offsets = [client.committed(f"group-{number}", [0])[0] for number in (1, 2, 3)]
    return {m.offset(): m.value() for m in read_topic(broker.bootstrap, "t")}, offsets


def test_a_second_process_is_refused(broker, start_broker):
    with pytest.raises(MusterError, match="in use by another muster"):
        start_broker(data_dir=broker.data_dir)
    assert stored(broker) == (dict(enumerate(VALUES)), [1, 2, 3])


def test_a_foreign_directory_is_refused_untouched(start_broker, tmp_path):
    (tmp_path / "meta.properties").write_text("node.id=1\n")
    with pytest.raises(MusterError, match=r'holds "meta\.properties" but no muster\.journal'):
        start_broker(data_dir=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["meta.properties"]


def test_a_fresh_volume_and_a_missing_parent_are_fine(start_broker, tmp_path):
    (tmp_path / "lost+found").mkdir()
    for path in (tmp_path, tmp_path / "lost+found/a/b"):
        start_broker(data_dir=path).stop()
        assert (path / "muster.journal").exists()


def test_a_file_is_no_directory(start_broker, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MusterError, match="Not a directory"):
        start_broker(data_dir=tmp_path / "file")


def includes(new, old):
    """Later builds may print more fields."""
    if isinstance(old, dict):
        return all(name in new and includes(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old, strict=True))
    return new == old


@pytest.mark.parametrize("version", [1])
def test_a_directory_of_each_released_format_opens(start_broker, tmp_path, version):
    directory = shutil.copytree(FORMATS / str(version), tmp_path / "data")
    entries = [line for line in dump(directory) if line["kind"] == "entry"]
    expected = (FORMATS / f"{version}.jsonl").read_text().splitlines()
    for entry, line in zip(entries, expected, strict=True):
        assert includes(entry, json.loads(line)), f"{entry} was {line}"

    broker = start_broker("--set", "offsets.retention.minutes=2000000000", data_dir=directory)
    checked = run_muster(
        "check", broker.bootstrap, "read", "-n", "-f", FORMATS / "contents.scenario"
    )
    assert "1 passed, 0 failed" in checked.stdout, checked.stdout
    assert "torn" not in broker.log
    broker.restart()
    values = [m.value() for m in read_topic(broker.bootstrap, "orders") if m.partition() == 0]
    assert values == b"gzip snappy lz4 zstd committed last new".split()


def test_a_newer_format_is_refused_by_name(broker):
    broker.stop()
    with journal_of(broker).open("r+b") as journal:
        journal.seek(16)
        journal.write((7).to_bytes(4, "big"))
    with pytest.raises(MusterError, match="format version 7"):
        broker.start()
    assert "format version 7" in run_muster("dump", broker.data_dir).stderr


def test_torn_tails_are_set_aside(broker):
    broker.kill()
    spoil(journal_of(broker), b"group-3")
    segment = segment_of(broker)
    segment.write_bytes(segment.read_bytes()[:-20])
    assert [line["kind"] for line in dump(broker.data_dir)].count("torn") == 2

    broker.start()
    assert broker.log.count("has a torn tail") == 2
    assert b"GROUP-3" in (broker.data_dir / "muster.journal.torn-1").read_bytes()
    assert stored(broker) == (dict(enumerate(VALUES[:3])), [1, 2, -1])


@pytest.mark.parametrize(("file_of", "text"), [(journal_of, b"group-2"), (segment_of, b"second")])
def test_damage_stops_the_start_with_nothing_touched(broker, file_of, text):
    broker.kill()
    spoil(file_of(broker), text)
    before = snapshot(broker.data_dir)
    (flaw,) = [line for line in dump(broker.data_dir, status=1) if line["kind"] == "damaged"]
    with pytest.raises(
        MusterError, match=f"{file_of(broker)} is damaged at position {flaw['position']}"
    ):
        broker.start()
    assert snapshot(broker.data_dir) == before


def test_dump_prints_entries_and_records(broker):
    lines = dump(broker.data_dir)
    assert {line["kind"] for line in lines} == {"entry", "batch"}
    records = [record for line in lines if line["kind"] == "batch" for record in line["records"]]
    assert [record["value"] for record in records] == ["first", "second", "third", {"hex": "ff00"}]
    entries = [line for line in lines if line["kind"] == "entry"]
    assert all(isinstance(entry["type"], str) for entry in entries)
    assert any("group-2" in entry["key"].values() for entry in entries)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_salvage_keeps_what_is_intact(broker, start_broker, tmp_path, end):
    getattr(broker, end)()
    spoil(journal_of(broker), b"group-2")
    spoil(segment_of(broker), b"second")
    before = snapshot(broker.data_dir)

    in_journal, in_segment = dump(broker.data_dir, "--salvage", tmp_path / "new")
    assert in_journal["file"] == str(journal_of(broker))
    assert (in_segment["base_offset"], in_segment["end_offset"]) == (1, 2)
    assert snapshot(broker.data_dir) == before
    assert {line["kind"] for line in dump(tmp_path / "new")} == {"entry", "batch"}

    salvaged = start_broker(data_dir=tmp_path / "new")
    with BulkClient(salvaged.port, "t") as client:
        assert client.produce([0], batch_of(b"new")) == {0}
    salvaged.restart()
    assert stored(salvaged) == ({0: b"first", 2: b"third", 3: VALUES[3], 4: b"new"}, [1, -1, 3])


def test_salvage_needs_a_stopped_broker_and_a_new_directory(broker):
    def refusal():
        return run_muster("dump", broker.data_dir, "--salvage", broker.data_dir.parent).stderr

    assert "in use by a running muster" in refusal()
    broker.stop()
    assert "name a new directory" in refusal()


def test_dump_names_what_is_wrong_with_its_arguments(tmp_path):
    assert run_muster("dump").returncode == 2
    ended = run_muster("dump", tmp_path)
    assert ended.returncode == 1
    assert "not muster's data directory" in ended.stderr
