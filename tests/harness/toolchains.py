"""Commands that run the programs in tests/clients, which are built when first asked for.

Nothing is written to the source tree. What is downloaded or compiled goes to a cache folder named
after its inputs, so checkouts and parallel tests share it safely.
"""

import fcntl
import functools
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.processes import run

ROOT = Path(__file__).resolve().parents[2]
CLIENTS = ROOT / "tests/clients"
CACHE = Path(os.environ["MUSTER_TEST_CACHE"])
BUILD_SECONDS = 900

QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m"]


def cached(name: str, inputs: Iterable[Path], build: Callable[[Path], object]) -> Path:
    """A folder that build() has filled, once for this content of the inputs."""
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(inputs)))
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / "ready").touch()
    return folder


def jars(pom: Path = CLIENTS / "java/pom.xml") -> str:
    """The class path of everything that the file depends on."""

    def download(folder: Path) -> None:
        goals = ["validate", "dependency:copy-dependencies", f"-DoutputDirectory={folder}"]
        run(["mvn", "-q", "-B", "-f", pom, *goals], timeout=BUILD_SECONDS)

    return f"{cached('jars', [pom, ROOT / 'conf/pom.xml'], download)}/*"


def java_classes(*sources: Path) -> str:
    """Compiles the sources, and returns a class path with them and the jars."""

    def compile_into(folder: Path) -> None:
        quick = [f"-J{flag}" for flag in QUICK_JVM]
        strict = ["-Xlint:all,-path,-processing,-classfile", "-Werror", "-proc:none"]
        run(["javac", *quick, *strict, "-cp", jars(), "-d", folder, *sources])

    return f"{cached('classes', [CLIENTS / 'java/pom.xml', *sources], compile_into)}:{jars()}"


def _jvm(class_path: str, log_level: str) -> list[object]:
    logging = f"-Dorg.slf4j.simpleLogger.defaultLogLevel={log_level}"
    return ["java", *QUICK_JVM, logging, "-cp", class_path]


def kafka_tool(main_class: str, *arguments: object, log_level: str = "warn") -> list[object]:
    """Runs a class of Apache Kafka, such as org.apache.kafka.tools.TopicCommand."""
    return [*_jvm(jars(ROOT / "tests/kafka/pom.xml"), log_level), main_class, *arguments]


def connect_worker(settings: Path) -> list[object]:
    """Runs Kafka Connect in distributed mode."""
    main_class = "org.apache.kafka.connect.cli.ConnectDistributed"
    return [*_jvm(jars(CLIENTS / "connect/pom.xml"), "warn"), main_class, settings]


def java(name: str, *arguments: object, log_level: str = "warn") -> list[object]:
    """Runs tests/clients/java/NAME.java, a program in one file."""
    return [*_jvm(java_classes(CLIENTS / f"java/{name}.java"), log_level), name, *arguments]


@functools.cache
def _go_program(name: str) -> Path:
    program = ROOT / "build/go" / name
    with open(CACHE / "go.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run(["go", "build", "-o", program, f"./{name}"], cwd=CLIENTS / "go", timeout=BUILD_SECONDS)
    return program


def go(name: str, *arguments: object) -> list[object]:
    """Runs the main package in tests/clients/go/NAME."""
    return [_go_program(name), *arguments]


def node_modules() -> Path:
    def install(folder: Path) -> None:
        for manifest in manifests:
            shutil.copy(manifest, folder)
        run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=folder, timeout=BUILD_SECONDS)

    manifests = list((CLIENTS / "node").glob("package*.json"))
    return cached("node", manifests, install) / "node_modules"


def node(name: str, *arguments: object) -> list[object]:
    """Runs tests/clients/node/NAME.js, which finds its packages with require()."""
    return ["env", f"NODE_PATH={node_modules()}", "node", CLIENTS / f"node/{name}.js", *arguments]


def python(name: str, *arguments: object) -> list[object]:
    """Runs tests/clients/python/NAME.py with unbuffered output."""
    return [sys.executable, "-u", CLIENTS / f"python/{name}.py", *arguments]
