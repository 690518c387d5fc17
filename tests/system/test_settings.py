"""Settings from the outside. tests/unit/settings has the many spellings and refusals."""

import pytest

from harness import ROOT, run_muster
from harness.frames import METADATA, Wire, array, text
from pytest_muster.broker import MusterError


def test_the_settings_page_is_current():
    page = (ROOT / "docs/settings.md").read_text()
    tables = page.partition(" renews it. -->\n\n")[2]
    assert tables == run_muster("settings", "--all").stdout, "run: make settings-page"


def test_kafkas_file_as_windows_saves_it_leaves_kafkas_data_alone(start_broker, tmp_path):
    kafkas_data = tmp_path / "kafka-logs"
    kafkas_data.mkdir()
    lines = [
        "\ufeff# From a real broker",
        "process.roles = broker,controller ",
        "listeners=PLAINTEXT://:9092,\\",
        "    CONTROLLER://:9093",
        "advertised.listeners: PLAINTEXT://kafka.example:9092",
        "controller.listener.names=CONTROLLER",
        f"log.dirs={kafkas_data}",
        "auto.create.topics.enable FALSE",
    ]
    file = tmp_path / "server.properties"
    file.write_bytes("\r\n".join(lines).encode())

    broker = start_broker(file, durable=True, env={"KAFKA_BROKER_RACK": "east"})

    with Wire(broker.port) as wire:
        reply = wire.call(METADATA, 1, array(text("t")))
    assert text("kafka.example") + broker.port.to_bytes(4, "big") + text("east") in reply
    assert broker.topics() == []
    assert broker.log.count("process.roles, log.dirs") == 1
    assert list(kafkas_data.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--nodez", "3"], "did you mean --nodes?"),
        (["--set", "num.partitions=0"], "at least 1"),
        (["--set", "authorizer.class.name=x"], "does not enforce"),
        (["--topic", "t:1:3"], "--nodes 3"),
        (["absent.properties"], "No such file"),
        (["--set", "bad\x1b[2Jname=1"], "bad\\x1b[2Jname"),
    ],
)
def test_a_bad_start_is_one_line(arguments, words):
    result = run_muster("--memory", "--port", "0", *arguments)
    assert result.returncode != 0
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    assert words in result.stderr


def test_a_busy_port_names_the_remedy(start_broker):
    first = start_broker()
    with pytest.raises(MusterError, match=f"{first.port}.*--port"):
        start_broker("--memory", "--port", first.port, bare=True)


def test_the_settings_command_hides_secrets():
    result = run_muster("settings", "--user", "a:hunter2", env={"KAFKA_NUM_PARTITIONS": "+3"})
    assert result.stdout.splitlines() == [
        "sasl.users=(hidden)",
        "num.partitions=3",
        "# SASL_PLAINTEXT listens for SASL_PLAINTEXT on both loopbacks, port 9092",
    ]
