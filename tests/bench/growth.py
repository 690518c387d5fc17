"""Times every API, route and subcommand beside 100, 1,000 and 10,000 of everything.

Figures are the broker's processor time in µs. The last column is how much of the growth from the
middle size to the largest the job does not explain: near 1 is good, and 10 is a scan.
"""

import struct
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from bench.meter import REPEATS, Meter, Request
from bench.servers import scratch_directory
from harness import BrokerUnderTest
from harness.crowd import allow_many_connections
from harness.frames import FETCH, Wire, array, request, text
from harness.ports import reserved_ports

SIZES = [100, 1000, 10000]
HOUR_MS = 3_600_000
OPTIONS = [
    "--no-fsync",
    f"--set=group.consumer.session.timeout.ms={HOUR_MS}",
    f"--set=group.consumer.max.session.timeout.ms={HOUR_MS}",
]
TOPIC_RESOURCE, EARLIEST, LARGEST_TIMESTAMP = 2, -2, -3


def _named(name: str, *partitions: Request) -> list[Request]:
    return [{"name": name, "partitions": list(partitions)}]


def _produce(topic: str, partitions: range = range(1), txn: str | None = None, **batch: Any) -> Any:
    records = [{**batch, "transactional": txn is not None, "records": [{"value": "v"}]}]
    data = [{"index": index, "records": records} for index in partitions]
    return {
        "transactional_id": txn,
        "acks": -1,
        "timeout_ms": HOUR_MS,
        "topic_data": [{"name": topic, "partition_data": data}],
    }


def _fetch(topic: str, partitions: range, offset: int, most_bytes: int = 200) -> list[Request]:
    place = {"fetch_offset": offset, "partition_max_bytes": most_bytes}
    return [{"topic": topic, "partitions": [{"partition": i, **place} for i in partitions]}]


def _offsets(topic: str, partitions: range = range(1)) -> list[Request]:
    return _named(topic, *({"partition_index": index} for index in partitions))


def _create(meter: Meter, replicas: int = 1) -> None:
    def topic(name: str, count: int = 1) -> Request:
        return {"topics": [{"name": name, "num_partitions": count, "replication_factor": replicas}]}

    meter.each("CreateTopics v7", (topic(f"t{i}") for i in range(meter.size)))
    meter.each("CreateTopics v7: wide", [topic("wide", meter.size)], grows=True)


def _hold_faults_and_fetches(meter: Meter, held: ExitStack) -> None:
    """Neither has to do with the requests that follow."""
    rules = iter(range(meter.size))
    meter.do(
        "POST /v1/faults",
        lambda: meter.broker.fault(api="Produce", topic=f"no{next(rules)}", delay_ms=1),
        grows=False,
        repeats=meter.size // 10,
    )
    topics = array(text("t9") + array(struct.pack(">iqi", 0, 0, 1000)))
    fetch = request(FETCH, 4, struct.pack(">iiiib", -1, HOUR_MS, 1, 1000, 0) + topics)
    meter.do(
        "Fetch v4: parking",
        lambda: held.enter_context(Wire(meter.broker.port)).send(fetch),
        grows=False,
        repeats=meter.size // 10,
    )


def _transactions(meter: Meter) -> None:
    """Leaves as many aborted transactions in t2 as there are of everything."""
    ids = [f"x{i}" for i in range(meter.size)]
    wanted = ({"transactional_id": name, "transaction_timeout_ms": 900_000} for name in ids)
    given = meter.each("InitProducerId v4", wanted, replies=True)
    whos = [{key: reply[key] for key in ["producer_id", "producer_epoch"]} for reply in given]
    txns = [{"transactional_id": name, **who} for name, who in zip(ids, whos, strict=True)]
    adding = ({**txn, "topics": [{"name": "t2", "partitions": [0]}]} for txn in txns)
    meter.each(
        "AddPartitionsToTxn v3", ({f"v3_and_below_{k}": v for k, v in a.items()} for a in adding)
    )
    meter.each(
        "Produce v11: in a transaction",
        (_produce("t2", txn=t, base_sequence=0, **who) for t, who in zip(ids, whos, strict=True)),
    )
    meter.each("AddOffsetsToTxn v3", ({**txn, "group_id": "g1"} for txn in txns))
    meter.each(
        "TxnOffsetCommit v3", ({**t, "group_id": "g1", "topics": _offsets("t2")} for t in txns)
    )
    meter.ask(
        "OffsetFetch v7: beside open transactions",
        group_id="g1",
        topics=[{"name": "t3", "partition_indexes": [0]}],
        require_stable=True,
    )
    meter.ask("ListTransactions v2", grows=True)
    meter.ask("DescribeTransactions v0", transactional_ids=["x1"])
    meter.get("/v1/transactions", grows=True)
    meter.command("transaction list", grows=True)
    meter.post("/v1/transactions/x0/expire")
    meter.each("EndTxn v3", txns[1:])
    marker = {**whos[1], "topics": [{"name": "t3", "partition_indexes": [0]}]}
    meter.ask("WriteTxnMarkers v1", markers=[marker])


def _records(meter: Meter) -> None:
    size = meter.size
    meter.each("Produce v11", [_produce("t0")] * size)
    meter.each(
        "Produce v11: new producers",
        (_produce("t1", producer_id=i, producer_epoch=0, base_sequence=0) for i in range(size)),
    )
    meter.ask("Produce v11: wide", True, **_produce("wide", range(size)))
    meter.ask("Fetch v12", topics=_fetch("t0", range(1), size // 2))
    meter.ask("Fetch v12: wide", True, topics=_fetch("wide", range(size), 0))
    meter.ask(
        "Fetch v12: past aborted transactions",
        isolation_level=1,
        topics=_fetch("t2", range(1), 2 * size - 2),
    )
    opening = {"session_epoch": 0, "topics": _fetch("wide", range(size), 3)}
    session = meter.each("Fetch v12: new session", [opening], True, replies=True)[0]["session_id"]
    meter.each(
        "Fetch v12: in a wide session",
        ({"session_id": session, "session_epoch": epoch} for epoch in range(1, REPEATS)),
    )
    for name, timestamp in [
        ("earliest", EARLIEST),
        ("latest time", LARGEST_TIMESTAMP),
        ("by time", 1),
    ]:
        meter.ask(
            f"ListOffsets v9: {name}", replica_id=-1, topics=_named("t0", {"timestamp": timestamp})
        )
    meter.ask("OffsetForLeaderEpoch v4", topics=[{"topic": "t0", "partitions": [{}]}])
    meter.ask("DescribeProducers v0", True, topics=[{"name": "t1", "partition_indexes": [0]}])
    meter.each("DeleteRecords v2", ({"topics": _named("t0", {"offset": i})} for i in range(50)))
    meter.get("/v1/topics", grows=True)
    meter.get("/v1/topics/t0")
    meter.get("/v1/topics/t1/records")


def _offsets_and_classic_groups(meter: Meter) -> None:
    size = meter.size
    meter.ask("FindCoordinator v4", coordinator_keys=["g1"])
    meter.each(
        "OffsetCommit v8", ({"group_id": f"g{i}", "topics": _offsets("t0")} for i in range(size))
    )
    meter.ask("OffsetCommit v8: wide", True, group_id="g0", topics=_offsets("wide", range(size)))
    meter.ask("OffsetFetch v7", group_id="g0", topics=[{"name": "wide", "partition_indexes": [5]}])
    meter.ask("OffsetFetch v7: wide", True, group_id="g0", topics=None)
    meter.ask("OffsetDelete v0", group_id="g0", topics=_offsets("wide"))
    joining = {
        "session_timeout_ms": 1_800_000,
        "rebalance_timeout_ms": HOUR_MS,
        "protocol_type": "other",
        "protocols": [{"name": "only"}],
    }
    joined = meter.each(
        "JoinGroup v3", ({"group_id": f"j{i}", **joining} for i in range(size)), replies=True
    )
    members = [
        {"group_id": f"j{i}", "member_id": reply["member_id"]} for i, reply in enumerate(joined)
    ]
    meter.each("SyncGroup v3", ({**member, "generation_id": 1} for member in members))
    meter.each("Heartbeat v3", ({**member, "generation_id": 1} for member in members))
    meter.each("LeaveGroup v2", members[-50:])
    meter.each("DeleteGroups v2", ({"groups_names": [m["group_id"]]} for m in members[-50:]))
    meter.do(
        "A classic group forms, and one more joins",
        lambda: meter.load("rebalance", members=size, session_ms=1_800_000, stay=1),
        grows=True,
    )
    meter.ask("DescribeGroups v5", groups=["j1"])
    meter.ask("ListGroups v5", grows=True)


def _consumer_groups(meter: Meter) -> None:
    def joining(group: str, member: int, **subscription: object) -> Request:
        return {
            "group_id": group,
            "member_id": f"m{member}",
            "rebalance_timeout_ms": HOUR_MS,
            "topic_partitions": [],
            **subscription,
        }

    call = "ConsumerGroupHeartbeat v1"
    members = range(meter.size // 10)
    joins = (joining("big", member, subscribed_topic_names=["wide"]) for member in members)
    last = meter.each(f"{call}: joining a wide topic", joins, grows=True, replies=True)[-1]
    beat = {"group_id": "big", "member_id": last["member_id"], "member_epoch": last["member_epoch"]}
    meter.each(
        f"{call}: joining alone",
        (joining(f"c{i}", 0, subscribed_topic_names=[f"t{i}"]) for i in members),
    )
    meter.each(
        f"{call}: a new pattern",
        (joining(f"p{i}", 0, subscribed_topic_regex=f"t{i}") for i in range(10)),
        grows=True,
    )
    meter.each(call, [beat] * REPEATS)
    meter.ask("ConsumerGroupDescribe v1", group_ids=["c1"])
    meter.ask("ConsumerGroupDescribe v1: wide", True, group_ids=["big"])


def _administration(meter: Meter) -> None:
    resource = {"resource_type": TOPIC_RESOURCE, "resource_name": "t5"}
    change = {**resource, "configs": [{"name": "retention.ms", "value": "-1"}]}
    spare = [f"t{i}" for i in range(50, 100)]
    meter.ask("ApiVersions v2")
    meter.ask("SaslHandshake v1", refused=True, mechanism="PLAIN")
    meter.ask("SaslAuthenticate v2", refused=True)
    meter.ask("Metadata v12", topics=[{"name": "t0"}])
    meter.ask("Metadata v12: all", True, topics=None)
    meter.ask("DescribeCluster v1")
    meter.ask("DescribeTopicPartitions v0", topics=[{"name": "t0"}])
    meter.ask("DescribeTopicPartitions v0: a page of all", response_partition_limit=50)
    meter.ask("DescribeConfigs v4", resources=[resource | {"configuration_keys": None}])
    meter.ask("AlterConfigs v2", resources=[change])
    meter.ask("IncrementalAlterConfigs v1", resources=[change])
    meter.ask("ListConfigResources v1", grows=True)
    meter.ask("DescribeLogDirs v4", topics=[{"topic": "t0", "partitions": [0]}])
    meter.ask("DescribeLogDirs v4: all", True, topics=None)
    meter.ask("ListPartitionReassignments v0")
    meter.ask(
        "ElectLeaders v2", refused=True, topic_partitions=[{"topic": "t0", "partitions": [0]}]
    )
    meter.each(
        "CreateTopics v7: beside groups",
        (
            {"topics": [{"name": f"{name}b", "num_partitions": 1, "replication_factor": 1}]}
            for name in spare
        ),
    )
    meter.each(
        "CreatePartitions v3",
        ({"topics": [{"name": name, "count": 2, "assignments": None}]} for name in spare),
    )
    meter.each("DeleteTopics v5", ({"topic_names": [name]} for name in spare))


def _real_client(meter: Meter) -> None:
    settings: dict[str, Any] = {"bootstrap.servers": meter.broker.bootstrap}
    admin = AdminClient(settings)

    def produce() -> None:
        producer = Producer(settings)
        for index in range(meter.size):
            producer.produce("wide", b"v", partition=index)
        assert producer.flush(300) == 0

    def consume() -> None:
        consumer = Consumer({**settings, "group.id": "real"})
        consumer.assign([TopicPartition("wide", index, 3) for index in range(meter.size)])
        assert len(consumer.consume(meter.size, 300)) == meter.size
        consumer.close()

    meter.do("librdkafka: list topics", admin.list_topics, grows=True)
    meter.do("librdkafka: list groups", lambda: admin.list_consumer_groups().result(), grows=True)
    meter.do("librdkafka: produce to a wide topic", produce, grows=True)
    meter.do("librdkafka: consume it", consume, grows=True)


def _controls(meter: Meter) -> None:
    for path in ["/health", "/", "/v1/clock", "/v1/advertised", "/v1/findings", "/v1/faults/1"]:
        meter.get(path)
    for path in ["/v1/groups", "/v1/nodes", "/v1/faults", "/metrics"]:
        meter.get(path, grows=True)
    for part in ["", "/rebalances", "/timeline", "/explanation"]:
        meter.get(f"/v1/groups/c1{part}")
        meter.get(f"/v1/groups/big{part}", grows=True)
    meter.get("/v1/groups/j1/wait", state="Stable")
    meter.get("/v1/requests")
    for line in ["groups", "groups big", "explain big", "node", "fault"]:
        meter.command(line, grows=True)
    for line in ["wait j1", "findings", "requests", "advertise", "member expire c2 m0"]:
        meter.command(line)
    meter.post("/v1/groups/j2/rebalance")
    meter.post("/v1/groups/big/members/m0/expire", grows=True)
    meter.post("/v1/clock/advance", grows=True, ms=1)
    meter.command(f"dump {meter.broker.data_dir}", grows=True)
    meter.broker.restart()
    meter.rows["Start after kill -9", True] = meter.cpu_us()
    meter.command("clock advance 8d", grows=True)
    meter.post("/v1/reset", grows=True, erase=True)


def _nodes(meter: Meter) -> None:
    for action in ["lag", "catch-up", "stop", "start", "crash"]:
        meter.post(f"/v1/nodes/2/{action}", grows=True)
    meter.command("node start 2", grows=True)
    meter.post("/v1/topics/wide/partitions/0/move")
    meter.post("/v1/groups/g/move")
    meter.post("/v1/transactions/x/move")
    meter.post("/v1/nodes/roll", grows=True)


def _measure(size: int) -> dict[tuple[str, bool], float]:
    with ExitStack() as held:
        ports = held.enter_context(reserved_ports())
        with BrokerUnderTest("--nodes=3", ports=ports) as broker:
            of_nodes = Meter(broker, size)
            _create(of_nodes, replicas=3)
            _nodes(of_nodes)
        directory = Path(held.enter_context(scratch_directory()))
        meter = Meter(
            held.enter_context(BrokerUnderTest(*OPTIONS, ports=ports, data_dir=directory)), size
        )
        _create(meter)
        _hold_faults_and_fetches(meter, held)
        for part in [
            _transactions,
            _records,
            _offsets_and_classic_groups,
            _consumer_groups,
            _administration,
            _real_client,
            _controls,
        ]:
            part(meter)
        return of_nodes.rows | meter.rows


def main() -> None:
    allow_many_connections()
    sizes = [int(word) for word in sys.argv[1:]] or SIZES
    columns = [_measure(size) for size in sizes]
    print("| Work | Grows |", " | ".join(f"{size:,}" for size in sizes), "| Excess |")
    print("|---|---|" + "---:|" * (len(sizes) + 1))
    for name, grows in columns[0]:
        figures = [column[name, grows] for column in columns]
        excess = figures[-1] / max(figures[-2], 1) / (sizes[-1] / sizes[-2] if grows else 1)
        cells = " | ".join(f"{figure:,.0f}" for figure in figures)
        print(f"| {name} | {'yes' * grows} | {cells} | {excess:.1f} |")


if __name__ == "__main__":
    main()
