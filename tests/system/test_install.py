"""Installs muster outside the checkout in each documented way, and serves a group from there."""

import re
import shutil
import sys
import tarfile

import pytest

from harness import ROOT, run
from harness.toolchains import BUILD_SECONDS

pytestmark = [pytest.mark.full, pytest.mark.timeout(2 * BUILD_SECONDS)]

A_GROUP_READS = """
    echo order-1 | kcat -b $KAFKA_BOOTSTRAP_SERVERS -P -t orders
    kcat -b $KAFKA_BOOTSTRAP_SERVERS -G billing -o beginning -c 1 orders
"""

A_USERS_TESTS = """
import subprocess
import pytest

@pytest.mark.muster("--topic", "orders")
def test_that_fails(muster):
    kcat = ["kcat", "-b", muster.bootstrap]
    subprocess.run([*kcat, "-P", "-t", "orders"], input=b"order-1", check=True)
    subprocess.run([*kcat, "-G", "billing", "-o", "beginning", "-c", "1", "orders"], check=True)
    assert False

def test_that_gets_a_fresh_broker(muster):
    assert muster.groups() == []
"""


def as_a_user(*command, **keywords):
    """Without what make and the harness have put in the environment."""
    ours = ["MUSTER_BINARY", "PYTHONPATH", "MAKEFLAGS", "MAKELEVEL", "SANITIZE"]
    return run(
        ["env", *(f"-u{name}" for name in ours), *command], timeout=BUILD_SECONDS, **keywords
    )


def assert_serves_a_group(program):
    served = as_a_user(program, "run", "--", "sh", "-ec", A_GROUP_READS)
    assert served.stdout == "order-1\n"


def new_environment(folder):
    run([sys.executable, "-m", "venv", folder])
    return folder / "bin"


@pytest.fixture
def source(tmp_path):
    """The source archive, unpacked."""
    as_a_user("make", "dist", f"DIST={tmp_path}/dist", cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as archive:
        assert not [name for name in archive.getnames() if re.search("/build/|__pycache__", name)]
        run(["tar", "xf", archive.name], cwd=tmp_path)
    return next(tmp_path.glob("muster-*"))


def test_from_the_source_archive_and_a_wheel_made_of_it(source, tmp_path):
    places = [f"DESTDIR={tmp_path}/staged root", "PREFIX=/opt/muster"]
    as_a_user("make", "-j2", "install", *places, cwd=source)
    prefix = tmp_path / "staged root/opt/muster"
    assert_serves_a_group(prefix / "bin/muster")
    assert "muster run" in run(["man", "-M", prefix / "share/man", "muster"]).stdout
    needed = re.findall(r"NEEDED +(\S+)", run(["objdump", "-p", prefix / "bin/muster"]).stdout)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]
    as_a_user("make", "uninstall", *places, cwd=source)
    assert not [path for path in prefix.rglob("*") if path.is_file()]

    programs = new_environment(tmp_path / "environment")
    as_a_user(programs / "pip", "wheel", "--wheel-dir", tmp_path / "wheels", source)
    shutil.rmtree(source)
    with_no_compiler = [f"PATH={programs}", "pip", "install", "--no-index"]
    as_a_user(*with_no_compiler, *tmp_path.glob("wheels/*.whl"))
    assert_serves_a_group(programs / "muster")

    (tmp_path / "test_orders.py").write_text(A_USERS_TESTS)
    report = as_a_user(programs / "pytest", "test_orders.py", cwd=tmp_path, check=False).stdout
    assert "1 failed, 1 passed" in report
    assert re.search(r"- muster explain -+\n.*billing", report), report


def test_from_a_git_url(source, tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-C", source]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Import"]):
        run([*git, *step])
    programs = new_environment(tmp_path / "environment")
    as_a_user(programs / "pip", "install", "--no-cache-dir", f"git+{source.as_uri()}")
    assert_serves_a_group(programs / "muster")
