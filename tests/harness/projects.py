"""Users' projects outside the checkout, installed with the commands of docs/packages.md.

Each has the manual's example, and these cases from tests/packages/projects:

    options   starts a broker with $OPTIONS, and prints nodes=N
    fails     fails after a member has joined the group bill/ing
    hangs     starts a broker and children of its own, prints the broker's pid=N, and waits
    stops     stops brokers in each way that the package has
    times     prints ms=N for each of many starts
    controls  calls every method (for Python, tests/packages/test_shapes.py does)
"""

import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from harness.processes import run
from harness.toolchains import BUILD_SECONDS, ROOT, node_modules

MANUAL = ROOT / "docs/packages.md"
CASES = ROOT / "tests/packages/projects"
NOT_A_USERS = ("MUSTER_BINARY", "PYTHONPATH", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")


def built(pattern: str) -> Path:
    """The newest such file that `make packages` left."""
    return max(Path(os.environ["MUSTER_DIST"]).glob(pattern), key=lambda file: file.stat().st_mtime)


class Project(ABC):
    name: str
    heading: str
    package: str

    def __init__(self, parent: Path) -> None:
        self.folder = shutil.copytree(CASES / self.name, parent / "my project")
        self.temporary = parent / "temporary"
        self.programs = parent / "programs"
        source = parent / "muster source"
        for folder in self.temporary, self.programs, source / "build/dist":
            folder.mkdir(parents=True)
        shutil.copy(built(self.package), source / "build/dist")
        (self.programs / "muster").symlink_to(shutil.which("false") or "")  # Hides any real one.
        path = f"{self.programs}:{os.environ['PATH']}"
        self._variables = {"MUSTER": str(source), "PATH": path, "TMPDIR": str(self.temporary)}
        self.install()
        shutil.rmtree(source)

    def from_manual(self, language: str) -> str:
        block = rf"^## {self.heading}\n.*?^```{language}\n(.*?)^```"
        return str(re.findall(block, MANUAL.read_text(), re.MULTILINE | re.DOTALL)[0])

    def as_a_user(self, *command: object, **variables: object) -> list[object]:
        settings = (f"{name}={value}" for name, value in (self._variables | variables).items())
        unset = (f"-u{name}" for name in NOT_A_USERS)
        return ["env", *unset, *settings, "sh", "-c", 'cd "$0" && exec "$@"', self.folder, *command]

    def run(self, *command: object) -> str:
        return run(self.as_a_user(*command), timeout=BUILD_SECONDS).stdout

    def attempt(self, case: str, **variables: object) -> subprocess.CompletedProcess[str]:
        return run(self.as_a_user(*self.case(case), **variables), check=False)

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def case(self, name: str) -> list[object]: ...

    @abstractmethod
    def assert_example_passes(self) -> None: ...


class PythonProject(Project):
    name, heading, package = "python", "Python", "pytest_muster-*.whl"

    def install(self) -> None:
        (self.folder / "test_example.py").write_text(self.from_manual("python"))
        self.run(sys.executable, "-m", "venv", ".venv")
        pinned = ROOT / "tests/harness/requirements.txt"
        self.run(
            ".venv/bin/pip", "install", "--no-compile", "-c", pinned, "confluent-kafka", "pytest"
        )
        self.run("sh", "-ec", ". .venv/bin/activate\n" + self.from_manual("sh"))

    def case(self, name: str) -> list[object]:
        return [".venv/bin/pytest", "-s", f"cases.py::test_{name}"]

    def assert_example_passes(self) -> None:
        assert " 1 passed" in self.run(".venv/bin/pytest")


class GoProject(Project):
    name, heading, package = "go", "Go", "muster-go-*.tar.gz"

    def install(self) -> None:
        (self.folder / "example_test.go").write_text(self.from_manual("go"))
        (self.programs / "muster").unlink()
        shutil.copy(built("muster-[0-9]*-*-*"), self.programs / "muster")
        self.run("sh", "-ec", self.from_manual("sh"))
        self.run("go", "test", "-c", "-o", "cases")

    def case(self, name: str) -> list[object]:
        return ["./cases", "-test.v", f"-test.run=^Test{name.title()}$"]

    def assert_example_passes(self) -> None:
        assert "--- PASS" in self.run("./cases", "-test.v", "-test.run=ACommit", "-test.timeout=2m")


class NodeProject(Project):
    name, heading, package = "node", "Node.js", "muster-*.tgz"

    def install(self) -> None:
        (self.folder / "example.test.mjs").write_text(self.from_manual("js"))
        (self.folder / "package.json").write_text("{}")
        self._variables |= {"npm_config_audit": "false", "KAFKAJS_NO_PARTITIONER_WARNING": "1"}
        self.run("sh", "-ec", self.from_manual("sh"))
        (self.folder / "node_modules/kafkajs").symlink_to(node_modules() / "kafkajs")

    def case(self, name: str) -> list[object]:
        return ["node", "--test-reporter=spec", f"--test-name-pattern=^{name}$", "cases.mts"]

    def assert_example_passes(self) -> None:
        assert " pass 1" in self.run("node", "--test")


PROJECTS = {kind.name: kind for kind in (PythonProject, GoProject, NodeProject)}
