"""A user's tests. tests/harness/projects.py says what each is for."""

import multiprocessing
import os
import shlex
import subprocess
import time

import pytest

from pytest_muster import Broker

pytestmark = pytest.mark.muster("--topic", "orders")


def test_options():
    with Broker(*shlex.split(os.environ["OPTIONS"])) as broker:
        print(f"\nnodes={len(broker.nodes())}")


def test_fails(muster):
    kcat = ["kcat", "-b", muster.bootstrap]
    subprocess.run([*kcat, "-P", "-t", "orders"], input=b"order-1", check=True)
    subprocess.run([*kcat, "-G", "bill/ing", "-o", "beginning", "-c", "1", "orders"], check=True)
    pytest.fail("on purpose")


def test_hangs(muster):
    subprocess.Popen(["sleep", "300"])
    multiprocessing.get_context("fork").Process(target=time.sleep, args=[300]).start()
    print(f"\npid={muster.ready['pid']}", flush=True)
    time.sleep(300)


def test_stops():
    with Broker() as first, Broker() as second:
        child = multiprocessing.get_context("fork").Process(target=first.close)
        child.start()
        child.join()
        assert first.health() == second.health()
    assert (first.process.returncode, second.process.returncode) == (0, 0)


def test_times():
    for _ in range(200):
        began = time.perf_counter()
        with Broker():
            print(f"ms={(time.perf_counter() - began) * 1000}")
