"""The Python, Go and Node.js packages, as users install them."""

import functools
import os
import re
import shutil
import signal
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness import ROOT, run, wait_until
from harness.projects import PROJECTS, built
from harness.toolchains import BUILD_SECONDS

pytestmark = pytest.mark.timeout(BUILD_SECONDS)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return functools.cache(lambda name: PROJECTS[name](tmp_path_factory.mktemp(name)))


@pytest.fixture(params=PROJECTS)
def project(request, installed):
    return installed(request.param)


def output_of(project, case, *, passes, **variables):
    result = project.attempt(case, **variables)
    assert (result.returncode == 0) == passes, result.stdout + result.stderr
    return result.stdout


def has_ended(pid):
    state = run(["ps", "-o", "stat=", "-p", pid], check=False).stdout.strip()
    return state == "" or state.startswith("Z")


def test_the_manuals_example_produces_consumes_faults_and_skips(project):
    project.assert_example_passes()


@pytest.mark.parametrize("name", ["go", "node"])
def test_every_control(name, installed):
    assert re.search(
        "PASS: TestControls|✔ controls", output_of(installed(name), "controls", passes=True)
    )


def test_options_reach_the_broker_and_the_applications_variables_do_not(project):
    options = "--nodes 2 --user alice:secret"  # With a user, calls need the token.
    output = output_of(project, "options", passes=True, OPTIONS=options, KAFKA_NUM_PARTITIONS="x")
    assert "nodes=2" in output


@pytest.mark.parametrize(
    ("options", "binary", "words"),
    [
        ("--topci orders", "", "did you mean --topic"),
        ("--help", "", "Example: muster"),
        ("", "/no/such/muster", "/no/such/muster.*MUSTER_BINARY"),
        ("", "true", "muster (exited|ended) with"),
    ],
)
def test_a_start_that_fails_says_why(options, binary, words, project):
    output = output_of(project, "options", passes=False, OPTIONS=options, MUSTER_BINARY=binary)
    assert re.search(words, output), output


@pytest.mark.parametrize(
    ("name", "case"), [*((name, "fails") for name in PROJECTS), ("node", "disposed")]
)
def test_a_failed_test_shows_the_explanations_and_the_log(name, case, installed):
    output = output_of(installed(name), case, passes=False)
    assert "on purpose" in output
    assert re.search(r"Group .bill/ing.:\n.*joined", output), output
    assert re.search(r"(muster|broker's) log.*\n.*muster: group bill/ing", output), output


def test_a_test_that_passes_stops_its_brokers_and_shows_no_report(project):
    output = output_of(project, "stops", passes=True)
    assert re.search("1 passed|PASS: TestStops|✔ stops", output)
    assert not re.search("muster log|muster's report", output)


def test_a_killed_test_leaves_no_broker_and_no_file(project, spawn, tmp_path):
    test = spawn(project.as_a_user(*project.case("hangs"), TMPDIR=tmp_path))
    pid = test.wait_for_line("pid=").partition("pid=")[2]
    assert not has_ended(pid)
    test.process.kill()
    wait_until(lambda: has_ended(pid), "the broker to end")
    test.process.wait()
    os.killpg(
        test.process.pid, signal.SIGKILL
    )  # Fails unless the test's children were still there.
    assert [path.name for path in tmp_path.iterdir() if path.name != "node-compile-cache"] == []


def test_what_holds_the_program_holds_its_licences():
    with zipfile.ZipFile(built("*.whl")) as wheel, tarfile.open(built("*.tgz")) as tarball:
        for names in wheel.namelist(), tarball.getnames():
            assert {"muster", "LICENSE", "THIRD-PARTY-NOTICES"} <= {Path(n).name for n in names}


def test_go_says_how_to_get_the_program(installed):
    project = installed("go")
    command = project.as_a_user("env", "PATH=", *project.case("options"))
    assert re.search("not found in .PATH.*make install", run(command, check=False).stdout)


def test_go_keeps_a_broker_that_nothing_refers_to(installed):
    assert "PASS: TestForgotten" in output_of(installed("go"), "forgotten", passes=True)


def test_nodes_source_folder_says_how_to_get_the_package(tmp_path):
    source = shutil.copytree(ROOT / "packages/node", tmp_path / "source")
    project = tmp_path / "project"
    project.mkdir()
    (project / "package.json").write_text("{}")
    install = ["npm", "install", "--offline", "--no-audit", source]
    refused = run(install, cwd=project, check=False)
    assert refused.returncode != 0
    assert "make package-node" in refused.stderr

    run([*install, "--ignore-scripts"], cwd=project)
    for use in "require('muster')", "import { start } from 'muster'":
        assert "make package-node" in run(["node", "-e", use], cwd=project, check=False).stderr


@pytest.mark.parametrize("given", ["['--topic', 'orders']", "{ topic: 'orders' }"])
def test_node_refuses_options_that_are_not_separate_strings(given, installed):
    script = f"require('muster').start({given}).catch(String).then(console.log)"
    assert 'as in start("--topic", "orders:3")' in installed("node").run("node", "-e", script)


def test_node_names_the_system_that_its_program_is_for(installed):
    pretend = "Object.defineProperty(process, 'arch', { value: 'mips' })"
    script = f"{pretend}; require('muster').start().then(() => 'started', String).then(console.log)"
    project = installed("node")
    assert re.search(r"holds muster for \w+-\w+, not \w+-mips", project.run("node", "-e", script))
    binary = f"MUSTER_BINARY={built('muster-[0-9]*-*-*')}"
    assert project.run("env", binary, "node", "-e", script) == "started\n"


def test_nodes_declarations_fit_a_users_code(installed):
    tools = built("*.tgz").parent.parent / "node/tools/node_modules"
    strictly = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext"]
    types = ["--types", "node", "--typeRoots", tools / "@types"]
    installed("node").run(tools / ".bin/tsc", *strictly, *types, "cases.mts")


def test_the_program_is_there_for_the_shell_too(installed):
    assert "muster run" in installed("node").run("npx", "--no", "muster", "run", "--help")
    assert "muster run" in installed("python").run(".venv/bin/muster", "run", "--help")
