"""muster-junit and muster-spring-kafka, in the projects under java/."""

import os
import shutil
import signal
import socket
import stat
import zipfile
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from harness import ROOT, Program, run, wait_until
from harness.maven import PROJECTS, WITHOUT_MUSTER, Project, install_jars, jar, version
from harness.ports import reserved_ports
from harness.toolchains import BUILD_SECONDS, QUICK_JVM
from pytest_muster.broker import find_binary

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

ARG_LINE = f"-DargLine={' '.join(QUICK_JVM)}"
KEEP_GOING = "-Dmaven.test.failure.ignore"
STARTED = "The embedded broker is muster at"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("java")
    install_jars(path)
    return path


def cases_of(project, prefix):
    return [case for case in project.cases() if case.get("classname").startswith(prefix)]


def assert_pass(cases, count):
    problems = [
        f"{case.get('classname')}.{case.get('name')}: {problem.text}"
        for case in cases
        for problem in case
        if problem.tag in ("failure", "error", "skipped")
    ]
    assert not problems, "\n".join(problems)
    assert len(cases) == count


def test_the_jar_holds_the_program_and_the_licences():
    with zipfile.ZipFile(jar("muster-junit")) as archive:
        names = {Path(name).name for name in archive.namelist()}
    assert {"muster", "LICENSE", "THIRD-PARTY-NOTICES"} <= names


def test_make_install_java(tmp_path):
    repositories = (
        f"-Dmaven.repo.local={tmp_path} -Dmaven.repo.local.tail={Path.home()}/.m2/repository"
    )
    run(["make", "install-java"], cwd=ROOT, env={"MAVEN_ARGS": repositories}, timeout=BUILD_SECONDS)
    for artifact in ("muster-junit", "muster-spring-kafka"):
        installed = tmp_path / "muster" / artifact / version() / jar(artifact).name
        assert installed.read_bytes() == jar(artifact).read_bytes()
        assert "<parent>" not in installed.with_suffix(".pom").read_text()


class TestJUnit:
    @pytest.fixture(scope="class")
    @staticmethod
    def project(folder):
        project = Project("junit", folder / "junit")
        project.maven("test", "-Dtest=*Test,Failing", KEEP_GOING, ARG_LINE)
        return project

    @pytest.mark.parametrize(("name", "count"), [("PerTest", 3), ("PerClass", 4), ("Controls", 8)])
    def test_it_passes(self, project, name, count):
        assert_pass(cases_of(project, f"example.{name}"), count)

    def test_a_failure_has_the_explanation_and_the_log(self, project):
        (case,) = cases_of(project, "example.Failing")
        assert "order-2" in case.find("failure").get("message")
        assert "Generation 1: reader joined" in case.findtext("system-err")
        assert "do not apply: num.io.threads" in case.findtext("system-err")


class TestTheProcess:
    @pytest.fixture(scope="class")
    @staticmethod
    def holder(tmp_path_factory):
        classes = tmp_path_factory.mktemp("holder")
        path = f"{classes}:{jar('muster-junit')}"
        run(
            ["javac", "-Xlint:all", "-Werror", "-cp", path, "-d", classes, PROJECTS / "Holder.java"]
        )
        return lambda *options: ["java", *QUICK_JVM, *options, "-cp", path, "Holder"]

    @staticmethod
    def is_refused(url):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) != 0

    @pytest.mark.parametrize("killed", [True, False])
    def test_it_ends_with_its_jvm(self, holder, tmp_path, killed):
        around = {"KAFKA_NODES": "nonsense", **WITHOUT_MUSTER}
        jvm = Program(holder(f"-Djava.io.tmpdir={tmp_path}"), around)
        try:
            jvm.wait_for_line("holding")
            control = jvm.lines[0]
            build_opener(ProxyHandler({})).open(f"{control}/health").close()
            (unpacked,) = tmp_path.iterdir()
            assert stat.S_IMODE(unpacked.stat().st_mode) == 0o700
            if killed:
                os.kill(jvm.process.pid, signal.SIGKILL)
            else:
                jvm.close_input()
            wait_until(lambda: self.is_refused(control), "the broker to end")
            jvm.wait()
            wait_until(lambda: not unpacked.exists(), "the program's folder to go")
        finally:
            jvm.kill()

    def test_close_lets_it_stop_by_itself(self, holder):
        assert "standard input has ended" in run([*holder(), "--tls"], env=WITHOUT_MUSTER).stdout

    def test_an_option_that_starts_no_broker_says_so(self, holder):
        result = run([*holder(), "--help"], env=WITHOUT_MUSTER, check=False)
        assert "MusterException: muster did not start a broker, and said: " in result.stderr

    def test_a_jar_for_another_system_says_so(self, holder):
        result = run(holder("-Dos.arch=riscv64"), env=WITHOUT_MUSTER, check=False)
        assert "-riscv64: run `make install-java`" in result.stderr

    def test_muster_binary_overrides_the_jar(self, holder):
        command = holder("-Dos.arch=riscv64")
        assert "holding" in run(command, env={"MUSTER_BINARY": find_binary()}).stdout
        result = run(command, env={"MUSTER_BINARY": "/absent"}, check=False)
        assert (
            'MUSTER_BINARY does not name a program: Cannot run program "/absent"' in result.stderr
        )


def test_a_spring_boot_suite_runs_unchanged(folder):
    project = Project("orders", folder / "orders")
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if "muster" in path.read_text().lower()]
    assert sum("@EmbeddedKafka" in path.read_text() for path in files) == 10

    project.add_muster()
    output = project.maven("test", f"{ARG_LINE} -Xlog:class+load:file=loaded.txt")
    assert_pass(project.cases(), 11)
    assert output.count(STARTED) == 10
    loaded = (project.folder / "loaded.txt").read_text()
    assert " org.apache.kafka.clients.consumer.KafkaConsumer " in loaded
    assert " kafka.server." not in loaded


class TestSpring:
    @pytest.fixture(scope="class")
    @staticmethod
    def project(folder):
        project = Project("orders", folder / "ways")
        shutil.rmtree(project.folder / "src")
        shutil.copytree(PROJECTS / "ways", project.folder / "src/test")
        project.add_muster(first=True)
        with reserved_ports() as ports:
            output = project.maven(
                "test",
                "-Dtest=*Ways,Failing",
                f"-Dways.port={ports[0]}",
                "-Dspring.kafka.global.embedded.enabled=true",
                "-Dspring.embedded.kafka.brokers.property=ways.global",
                KEEP_GOING,
                ARG_LINE,
                "dependency:build-classpath",
                "-Dmdep.outputFile=jars.txt",
            )
        (project.folder / "output.txt").write_text(output)
        return project

    @staticmethod
    def without_junit(project, *classes_to_load):
        path = f"target/test-classes:{(project.folder / 'jars.txt').read_text()}"
        command = ["java", *QUICK_JVM, "-cp", path, "ways.WithoutJUnit", *classes_to_load]
        return run(command, cwd=project.folder, env=WITHOUT_MUSTER, check=False)

    @pytest.mark.parametrize(("name", "count"), [("Annotation", 5), ("HandMade", 5)])
    def test_each_way_passes(self, project, name, count):
        assert_pass(cases_of(project, f"ways.{name}"), count)

    def test_a_failure_has_the_log_of_its_own_broker(self, project):
        (case,) = cases_of(project, "ways.Failing$Dirty")
        assert "of.the.dirty.context" in case.findtext("system-err")
        output = (project.folder / "output.txt").read_text()
        assert output.count("of.the.dirty.context") == 1
        assert output.count("of.no.context") == 1
        assert "of.the.cached.context" not in output

    def test_it_takes_over_under_other_test_frameworks(self, project):
        result = self.without_junit(project)
        assert result.returncode == 0, result.stderr
        assert STARTED in result.stdout

    def test_it_fails_if_it_comes_too_late(self, project):
        result = self.without_junit(
            project, "org.springframework.kafka.test.EmbeddedKafkaKraftBroker"
        )
        assert result.returncode != 0
        assert "cannot replace embedded Kafka: EmbeddedKafkaKraftBroker was loaded" in result.stderr

    def test_it_fails_beside_a_release_that_has_zookeeper(self, project, tmp_path):
        marker = tmp_path / "org/springframework/kafka/test/EmbeddedKafkaZKBroker.class"
        marker.parent.mkdir(parents=True)
        marker.touch()
        extra = f"-Dmaven.test.additionalClasspath={tmp_path}"
        with pytest.raises(AssertionError, match=r"it needs spring-kafka-test 4\.0 or later"):
            project.maven("surefire:test", "-Dtest=HandMadeWays", extra)
