"""Users' Maven projects, copied out of the checkout and given the jars of `make packages`."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from harness.processes import run
from harness.toolchains import BUILD_SECONDS, ROOT

PROJECTS = ROOT / "tests/packages/java"
# As on a user's machine, only the jar can supply the program.
WITHOUT_MUSTER = {
    "MUSTER_BINARY": "",
    "PATH": os.pathsep.join(
        folder for folder in os.get_exec_path() if not shutil.which("muster", path=folder)
    ),
}


def jar(artifact: str) -> Path:
    (found,) = Path(os.environ["MUSTER_DIST"]).glob(f"{artifact}-*.jar")
    return found


def version() -> str:
    return jar("muster-junit").stem.removeprefix("muster-junit-")


def maven(*arguments: object, cwd: Path) -> subprocess.CompletedProcess[str]:
    """Reads the user's local repository, but writes to one in the build's folder."""
    repositories = [
        f"-Dmaven.repo.local={Path(os.environ['MUSTER_DIST']).parent / 'maven-repository'}",
        f"-Dmaven.repo.local.tail={Path.home() / '.m2/repository'}",
    ]
    quick = {"MAVEN_OPTS": f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"}
    command = ["mvn", "-q", "-B", *repositories, *arguments]
    return run(command, cwd=cwd, env=WITHOUT_MUSTER | quick, timeout=BUILD_SECONDS)


def install_jars(cwd: Path) -> None:
    for artifact in ("muster-junit", "muster-spring-kafka"):
        maven("install:install-file", f"-Dfile={jar(artifact)}", cwd=cwd)


class Project:
    def __init__(self, name: str, folder: Path) -> None:
        self.folder = shutil.copytree(PROJECTS / name, folder)

    def add_muster(self, *, first: bool = False) -> None:
        """The one change that puts a Spring suite on muster."""
        dependency = (
            "<dependency><groupId>muster</groupId><artifactId>muster-spring-kafka</artifactId>"
            f"<version>{version()}</version><scope>test</scope></dependency>"
        )
        tag = "<dependencies>" if first else "</dependencies>"
        pom = self.folder / "pom.xml"
        pom.write_text(
            pom.read_text().replace(tag, tag + dependency if first else dependency + tag)
        )

    def maven(self, *arguments: object) -> str:
        """Gives all that Maven and the tests printed."""
        result = maven(f"-Dmuster.version={version()}", *arguments, cwd=self.folder)
        return result.stdout + result.stderr

    def cases(self) -> list[ElementTree.Element]:
        """The testcase elements of Surefire's reports."""
        reports = sorted(self.folder.glob("target/surefire-reports/TEST-*.xml"))
        return [case for report in reports for case in ElementTree.parse(report).iter("testcase")]
