"""/metrics, and the alert rules that read it."""

import re
import struct

import pytest

from harness import ROOT, run, wait_until
from harness.bulk import BulkClient, batch_of
from harness.frames import API_VERSIONS

ALERTS = ROOT / "conf/alerts.yml"
AWKWARD_GROUPS = ['a"} 1\nforged{b="', "tab\t", "tab\\x09", "back\\slash", "é"]


def scrape(broker):
    lines = [line for line in broker.metrics().splitlines() if not line.startswith("#")]
    series = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}
    assert len(series) == len(lines), "a series appears twice"
    return series


def assert_has(series, expected):
    assert {name: series.get(name) for name in expected} == expected


@pytest.fixture
def busy(start_broker, connect):
    """A broker on disk, with five records, and a group whose member committed and then expired."""
    broker = start_broker("--topic", "orders:2", durable=True)
    with BulkClient(broker.port, "orders") as client:
        assert client.produce([0], batch_of(*[b"v"] * 5)) == {0}
        assert client.commit("billing", [0], 2) == {0}
    member = connect(broker.bootstrap, "worker")
    member.join_alone("billing", 30_000)
    assert member.commit("billing", "orders", 0, 4) != 0
    broker.expire_member("billing", "worker")
    assert member.heartbeat() != 0
    return broker


def test_groups_lag_and_errors(busy):
    busy.advance(3_600_000)
    series = scrape(busy)
    group, topic = 'consumergroup="billing"', 'consumergroup="billing",topic="orders"'
    expected = {
        f'muster_group_state{{{group},type="classic",state="Empty"}}': 1,
        f"kafka_consumergroup_members{{{group}}}": 0,
        f'muster_group_rebalances_total{{{group},cause="join"}}': 1,
        f'muster_group_rebalances_total{{{group},cause="forced"}}': 1,
        f"muster_group_rebalance_duration_seconds_count{{{group}}}": 2,
        f"muster_group_failed_rebalances_total{{{group}}}": 0,
        'muster_rebalances_total{cause="leave"}': 0,
        f'kafka_consumergroup_current_offset{{{topic},partition="0"}}': 2,
        f'kafka_consumergroup_lag{{{topic},partition="0"}}': 3,
        f"kafka_consumergroup_lag_sum{{{topic}}}": 3,
        'kafka_topic_partition_current_offset{topic="orders",partition="0"}': 5,
        'muster_group_request_errors_total{api="Heartbeat",error="UNKNOWN_MEMBER_ID"}': 1,
        'muster_group_request_errors_total{api="OffsetCommit",error="UNKNOWN_MEMBER_ID"}': 1,
        'muster_requests_total{api="Produce"}': 1,
        'muster_request_duration_seconds_bucket{api="Produce",le="+Inf"}': 1,
    }
    assert_has(series, expected)
    assert series[f"muster_group_last_rebalance_age_seconds{{{group}}}"] >= 3600
    for files in ("journal", "records"):
        assert series[f'muster_sync_duration_seconds_sum{{files="{files}"}}'] > 0


def test_latency_covers_a_wait_and_is_sampled_in_proportion(start_broker, connect):
    broker = start_broker("--set", "group.initial.rebalance.delay.ms=100")
    connection = connect(broker.bootstrap)
    connection.join_alone("billing", 30_000)
    connection.send(struct.pack(">ihhih", 10, API_VERSIONS, 0, 0, -1) * 1000)
    wait_until(lambda: scrape(broker)['muster_requests_total{api="ApiVersions"}'] == 1000, "all")

    series = scrape(broker)
    assert 1000 - 61 < series['muster_request_duration_seconds_count{api="ApiVersions"}'] <= 1000
    assert series['muster_request_duration_seconds_bucket{api="JoinGroup",le="0.016384"}'] == 0
    assert series['muster_request_duration_seconds_count{api="JoinGroup"}'] == 1


def test_lost_nodes_show_as_unhealthy_partitions(start_broker):
    broker = start_broker("--nodes", "3", "--topic", "copied:3:3", "--topic", "single:3:1")
    broker.node(2, "crash")
    series = scrape(broker)
    assert_has(series, {"kafka_brokers": 2, "muster_offline_partitions": 1})
    assert series['kafka_topic_partition_in_sync_replica{topic="copied",partition="0"}'] == 2
    flags = [value for name, value in series.items() if "under_replicated_partition{" in name]
    assert series["muster_under_replicated_partitions"] == sum(flags) >= 3
    assert series["muster_in_sync_shrinks_total"] >= 3


def test_a_scrape_of_many_slices_is_whole(start_broker):
    broker = start_broker("--topic", "wide:1000")
    with BulkClient(broker.port, "wide") as client:
        for group in range(12):
            client.commit(f"group-{group}", range(1000), group)
    offsets = [v for k, v in scrape(broker).items() if "consumergroup_current_offset{" in k]
    assert offsets == [group for group in range(12) for _ in range(1000)]


def test_names_stay_text_and_stay_apart(start_broker, connect):
    broker = start_broker("--topic", "orders")
    for group in AWKWARD_GROUPS:
        assert connect(broker.bootstrap).commit(group, "orders", 0, 0) == 0
    names = re.findall(
        r'^kafka_consumergroup_members\{consumergroup="(.*)"\} 0$', broker.metrics(), re.M
    )
    assert names == [r"a\"} 1\\x0aforged{b=\"", r"tab\\x09", r"tab\\x5cx09", r"back\\slash", "é"]


def test_the_manual_lists_every_metric_and_the_alerts_use_no_other(start_broker):
    served = set(re.findall(r"^# TYPE (\w+)", start_broker().metrics(), re.M))

    def named_in(path):
        return set(re.findall(r"\b((?:muster|kafka)_\w+?)(?:_bucket)?\b", path.read_text()))

    assert named_in(ROOT / "docs/http.md") - {"kafka_exporter"} == served
    assert named_in(ALERTS) <= served


@pytest.mark.full
def test_promtool_accepts_the_metrics_and_the_alerts(busy, connect):
    for group in AWKWARD_GROUPS:
        connect(busy.bootstrap).commit(group, "orders", 0, 0)
    run(["promtool", "check", "metrics"], stdin=busy.metrics())
    run(["promtool", "check", "rules", ALERTS])
