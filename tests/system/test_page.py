"""The page at /, in headless Chromium. Screenshots are left in each test's temporary folder."""

from urllib.parse import urlencode

import pytest

from harness import wait_until
from harness.browser import Browser
from harness.bulk import BulkClient, batch_of
from harness.crowd import allow_many_connections, form_group

MARKUP = '<img src=x onerror="document.title=1"> & a/b?#'


@pytest.fixture
def browser(tmp_path):
    with Browser(tmp_path / "profile") as browser:
        yield browser


def open_view(browser, broker, **place):
    browser.open(f"{broker.control}/#{urlencode(place)}")


def test_the_files_are_served_without_a_token(start_broker):
    broker = start_broker("--set", "control.token=secret")
    del broker.ready["token"]
    assert "page/app.js" in broker.call("GET", "/")
    assert "import" in broker.call("GET", "/page/app.js")


@pytest.mark.full
def test_a_group_is_shown_live_and_its_buttons_act(start_broker, connect, browser, tmp_path):
    broker = start_broker("--topic", "orders:3")
    members = [connect(broker.bootstrap, name) for name in ("ann", "bob", "cy")]
    form_group(broker, "billing", "orders", members)
    open_view(browser, broker)
    browser.click("#groups a", "billing")
    browser.wait_for("#status", "is Stable")
    assert browser.texts("#lanes .name") == browser.texts("#map strong") == ["ann", "bob", "cy"]

    with BulkClient(broker.port, "orders") as client:
        client.produce([1], batch_of(b"a", b"b"))
    browser.wait_for("#map .tile", "orders-1boblag 2")
    browser.wait_for(".lag title", "At most 2")
    members[2].close()
    browser.wait_for("#lanes .lane:nth-child(3) .silent")

    browser.click("#lanes .lane:nth-child(2) button", "Expire")
    browser.wait_for("#rebalances tbody tr:first-child", "forced bob")
    browser.wait_for("#status", "It waits for cy")
    browser.evaluate("document.querySelector('#skip select').value = '10m'")
    browser.click("#skip button")
    browser.wait_for("#skipped", "10 min skipped")
    browser.wait_for("article", "member vanished")
    assert browser.texts("#map strong") == ["ann", "nobody", "nobody"]

    grounds = set()
    for scheme in ("light", "dark"):
        browser.prefer(scheme)
        browser.screenshot(tmp_path / f"{scheme}.png")
        grounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
    assert browser.errors == []
    assert all(url.startswith(broker.control) for url in browser.requested)


@pytest.mark.full
def test_a_node_stops_and_starts(start_broker, browser, tmp_path):
    broker = start_broker("--nodes", "3", "--topic", "orders:4:3")
    open_view(browser, broker, view="nodes")
    browser.click("#nodes section:nth-child(2) button", "Stop")
    browser.wait_for("#nodes section:nth-child(2) .badge", "down")
    assert browser.texts(".replica.out-of-sync") == ["2"] * 4
    browser.screenshot(tmp_path / "nodes.png")
    browser.click("#nodes button", "Start")
    wait_until(lambda: not browser.texts(".replica.out-of-sync"), "node 2 to be in sync")
    assert browser.errors == []


@pytest.mark.full
def test_names_and_records_stay_text(start_broker, connect, browser, tmp_path):
    broker = start_broker("--topic", "orders:3")
    form_group(broker, MARKUP, "orders", [connect(broker.bootstrap, MARKUP) for _ in range(2)])
    with BulkClient(broker.port, "orders") as client:
        client.produce([0], batch_of(MARKUP.encode(), b"\xff\x00"))

    open_view(browser, broker)
    browser.click("#groups a", MARKUP)
    for place in ("h1", "#lanes .name", "#rebalances", "#map", "article"):
        browser.wait_for(place, MARKUP)
    browser.click("#lanes button", "Expire")
    browser.wait_for("#outcome", f"Expired {MARKUP}")
    browser.click("nav a", "topics")
    browser.click("#topics a", "orders")
    browser.wait_for("#records code", MARKUP)
    browser.wait_for("#records code", "ff00")
    browser.screenshot(tmp_path / "topic.png")
    assert browser.evaluate("document.title") == "muster"
    assert browser.errors == []


@pytest.mark.full
def test_the_token_comes_from_the_fragment_and_leaves_the_address(start_broker, browser):
    broker = start_broker("--set", "control.token=se+cret")
    open_view(browser, broker)
    browser.wait_for("#trouble", "#token=")
    browser.open(f"{broker.control}/#token=se+cret&view=nodes")
    browser.wait_for("#nodes", "Node 1")
    assert browser.evaluate("location.hash") == "#view=nodes"
    broker.stop()
    browser.wait_for("#trouble", "does not answer")


@pytest.mark.full
def test_a_thousand_members_can_be_paged_and_searched(start_broker, connect, browser, tmp_path):
    allow_many_connections()
    broker = start_broker("--topic", "orders:1000")
    members = [connect(broker.bootstrap, f"worker-{number}") for number in range(1000)]
    form_group(broker, "billing", "orders", members)
    members[777].close()

    open_view(browser, broker, view="group", name="billing")
    browser.click(".pager button", "Next")
    browser.wait_for("#lanes .lane:first-child", "worker-20")
    assert browser.evaluate("document.querySelectorAll('*').length") < 2000
    browser.resize(1280, 2000)
    browser.screenshot(tmp_path / "thousand.png")
    browser.click("input")
    browser.type("silent")
    wait_until(lambda: browser.texts("#lanes .name") == ["worker-777"], "only the silent member")
    browser.click("#lanes button", "Expire")
    broker.wait("billing", members=999)
    assert browser.errors == []
