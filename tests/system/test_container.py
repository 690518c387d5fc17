"""The static binary in a container's conditions: an empty root, and a network of its own.

Every address here exists only inside namespaces that the test makes.
"""

import json
import re
import shutil

import pytest

from harness import ROOT, run
from harness.toolchains import BUILD_SECONDS
from harness.workers import CLIENTS

pytestmark = pytest.mark.full

DOCKERFILE = (ROOT / "conf/Dockerfile").read_text()
IMAGE_OPTIONS = [
    word
    for line in re.findall(r"^(?:ENTRYPOINT|CMD) (.*)", DOCKERFILE, re.MULTILINE)
    for word in json.loads(line)
][1:]
COMPOSE_VARIABLES = dict(
    re.findall(r"(KAFKA_\w+): (?:\$.*)?(.*)", (ROOT / "conf/compose.yaml").read_text())
)
ONE_KAFKA_NODE = {
    "KAFKA_NODE_ID": "1",
    "KAFKA_PROCESS_ROLES": "broker,controller",
    "KAFKA_LISTENERS": "CONTROLLER://:9093,PLAINTEXT://:9092",
    "KAFKA_ADVERTISED_LISTENERS": "PLAINTEXT://localhost:9092",
    "KAFKA_CONTROLLER_LISTENER_NAMES": "CONTROLLER",
    "KAFKA_CONTROLLER_QUORUM_VOTERS": "1@localhost:9093",
    "KAFKA_LISTENER_SECURITY_PROTOCOL_MAP": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
    "KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR": "1",
    "KAFKA_TRANSACTION_STATE_LOG_MIN_ISR": "1",
    "KAFKA_LOG_DIRS": "/var/lib/kafka/data",
    "KAFKA_HEAP_OPTS": "-Xmx1G",
}


@pytest.fixture
def image(tmp_path, monkeypatch):
    """What the Dockerfile's last stage holds."""
    run(["make", "SANITIZE=", "static"], cwd=ROOT, timeout=BUILD_SECONDS)
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "build/static/muster", tmp_path)
    monkeypatch.setenv("MUSTER_BINARY", "/muster")
    return tmp_path


def beside(process):
    """Runs a command in the same network as this process."""
    return ["nsenter", f"--target={process.pid}", "--user", "--preserve-credentials", "--net"]


@pytest.fixture
def host(spawn):
    """Runs a command in a new network that has only its loopback."""
    script = "ip link set lo up && echo up && cat"
    holder = spawn(["unshare", "--map-root-user", "--net", "sh", "-c", script])
    holder.wait_for_line("up")
    return beside(holder.process)


def assert_serves_a_group(host, bootstrap):
    kcat = CLIENTS["kcat"]
    run([*host, *kcat.command("produce", bootstrap, "orders")], stdin="key:order-1\n")
    reader = run([*host, *kcat.consumer(bootstrap, "orders", "billing"), "-c1"])
    assert reader.stdout == "0 0 order-1\n"


def test_the_binary_is_static_and_small(image):
    assert "NEEDED" not in run(["objdump", "-p", image / "muster"]).stdout
    assert (image / "muster").stat().st_size < 8_000_000


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        pytest.param([], {}, id="no options"),
        pytest.param(["--host", "localhost"], {}, id="localhost without a hosts file"),
        pytest.param(IMAGE_OPTIONS, COMPOSE_VARIABLES, id="our compose file"),
        pytest.param(IMAGE_OPTIONS, ONE_KAFKA_NODE, id="a compose file for Kafka"),
    ],
)
def test_in_an_empty_root(options, variables, image, host, start_broker):
    confined = [*host, "unshare", f"--root={image}"]
    broker = start_broker(*options, env=variables, bare=True, wrapper=confined)
    assert_serves_a_group(host, "127.0.0.1:9092")
    control = broker.control.replace("127.0.0.1", "localhost")
    found_by = {"MUSTER_CONTROL": control, "MUSTER_TOKEN": broker.ready.get("token", "")}
    assert "Skipped" in run([*confined, "/muster", "clock"], env=found_by).stdout


def test_from_another_network_with_no_listener_settings(image, host, start_broker):
    confined = [*host, "unshare", "--net", f"--root={image}"]
    process = start_broker(*IMAGE_OPTIONS, bare=True, wrapper=confined).process
    cable = ["type", "veth", "peer", "name", "cable", "netns", process.pid]
    run([*host, "ip", "link", "add", "name", "cable", *cable])
    for side, address in (host, "192.0.2.1/24"), (beside(process), "192.0.2.2/24"):
        run([*side, "ip", "address", "add", address, "dev", "cable"])
        run([*side, "ip", "link", "set", "cable", "up"])
    assert_serves_a_group(host, "192.0.2.2:9092")
