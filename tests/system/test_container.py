"""The static binary in a container's conditions: an empty root, and a network of its own.

Every address here exists only inside namespaces that the test makes.
"""

import json
import re

import pytest

from harness import ROOT, run
from harness.toolchains import BUILD_SECONDS
from harness.workers import CLIENTS

pytestmark = pytest.mark.full

DOCKERFILE = (ROOT / "conf/Dockerfile").read_text()
IMAGE_VARIABLES = dict(re.findall(r"^ENV (\w+)=(.*)", DOCKERFILE, re.MULTILINE))
INSTRUCTIONS = dict(re.findall(r"^(ENTRYPOINT|CMD) (.*)", DOCKERFILE, re.MULTILINE))
PROGRAM, *ENTRY_OPTIONS = json.loads(INSTRUCTIONS["ENTRYPOINT"])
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


def docker_run(*arguments):
    """What Docker hands the program, given these words after the image's name."""
    return [*ENTRY_OPTIONS, *(arguments or json.loads(INSTRUCTIONS.get("CMD", "[]")))]


@pytest.fixture
def image(tmp_path, monkeypatch):
    """What the Dockerfile's last stage holds."""
    run(["make", "SANITIZE=", f"IMAGE={tmp_path}", "image-files"], cwd=ROOT, timeout=BUILD_SECONDS)
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("MUSTER_BINARY", PROGRAM)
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
    newer_openssl = run(["pkg-config", "--atleast-version=3.5", "libssl"], check=False)
    most_mb = 11 if newer_openssl.returncode == 0 else 8
    assert (image / "muster").stat().st_size < most_mb * 1_000_000


def test_the_notices_cover_everything_linked_in(image):
    notices = (image / "THIRD-PARTY-NOTICES").read_text()
    headings = " ".join(re.findall(r"^======== (.*) ========$", notices, re.MULTILINE))
    libraries = "libc6 gcc libuv jansson libevent libssl zlib snappy lz4 zstd uthash"
    assert [name for name in libraries.split() if name not in headings] == []
    assert "END OF TERMS AND CONDITIONS" in notices


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        pytest.param([], {}, id="no options"),
        pytest.param(["--host", "localhost"], {}, id="localhost without a hosts file"),
        pytest.param(docker_run(), IMAGE_VARIABLES | COMPOSE_VARIABLES, id="our compose file"),
        pytest.param(docker_run(), IMAGE_VARIABLES | ONE_KAFKA_NODE, id="a compose file for Kafka"),
    ],
)
def test_in_an_empty_root(options, variables, image, host, start_broker):
    confined = [*host, "unshare", f"--root={image}"]
    broker = start_broker(*options, env=variables, bare=True, wrapper=confined)
    assert_serves_a_group(host, "127.0.0.1:9092")
    control = broker.control.replace("127.0.0.1", "localhost")
    found_by = {"MUSTER_CONTROL": control, "MUSTER_TOKEN": broker.ready.get("token", "")}
    assert "Skipped" in run([*confined, "/muster", "clock"], env=found_by).stdout


@pytest.fixture
def start_container(image, host, start_broker):
    confined = [*host, "unshare", f"--root={image}"]
    return lambda *arguments, **variables: start_broker(
        *docker_run(*arguments), env=IMAGE_VARIABLES | variables, bare=True, wrapper=confined
    )


@pytest.fixture
def run_container(image, host):
    confined = [*host, "unshare", f"--root={image}", PROGRAM]
    return lambda *arguments, **variables: run(
        [*confined, *docker_run(*arguments)], env=IMAGE_VARIABLES | variables
    )


def test_options_keep_the_data_in_the_volume(image, host, start_container):
    start_container("--topic", "orders").stop()
    assert list((image / "data").iterdir())
    start_container("--data-dir", "/data", "--topic", "refunds").stop()
    start_container()
    listed = run([*host, "kcat", "-b", "127.0.0.1:9092", "-L"]).stdout
    assert "orders" in listed
    assert "refunds" in listed


@pytest.mark.parametrize(
    ("arguments", "variables", "used"),
    [
        (["--memory"], {}, []),
        ([], {"KAFKA_MEMORY": "true"}, []),
        (["--data-dir", "/other"], {}, ["other"]),
        (["/other.properties"], {}, ["other"]),
    ],
)
def test_the_volume_gives_way_to_any_choice(arguments, variables, used, image, start_container):
    (image / "other.properties").write_text("data.dir=/other\n")
    start_container(*arguments, **variables).stop()
    assert [name for name in ("data", "other") if list(image.glob(f"{name}/*"))] == used


def test_subcommands_work_through_the_entry_point(image, start_container, run_container):
    (image / "etc").mkdir()
    (image / "etc/hosts").write_text("127.0.0.1 localhost\n")  # As Docker does.
    assert run_container("--version").stdout.startswith("muster ")
    assert "0.0.0.0" in run_container("settings").stdout
    broker = start_container("--topic", "orders", KAFKA_CONTROL_TOKEN="secret")
    assert "Skipped" in run_container("clock", MUSTER_TOKEN="secret").stdout
    assert "passed" in run_container("check", "localhost:9092", "-n", "offsets/").stdout
    broker.stop()
    assert "orders" in run_container("dump", "/data").stdout


def test_from_another_network_with_no_listener_settings(image, host, start_broker):
    confined = [*host, "unshare", "--net", f"--root={image}"]
    process = start_broker(*docker_run(), env=IMAGE_VARIABLES, bare=True, wrapper=confined).process
    cable = ["type", "veth", "peer", "name", "cable", "netns", process.pid]
    run([*host, "ip", "link", "add", "name", "cable", *cable])
    for side, address in (host, "192.0.2.1/24"), (beside(process), "192.0.2.2/24"):
        run([*side, "ip", "address", "add", address, "dev", "cable"])
        run([*side, "ip", "link", "set", "cable", "up"])
    assert_serves_a_group(host, "192.0.2.2:9092")
