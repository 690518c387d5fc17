"""Kafka's own tools for topics, settings and records."""

import json

import pytest

from harness import kafka_tool, run
from harness.producing import Sender

pytestmark = pytest.mark.full

TOPICS = "org.apache.kafka.tools.TopicCommand"
CONFIGS = "org.apache.kafka.tools.ConfigCommand"
OFFSETS = "org.apache.kafka.tools.GetOffsetShell"
DELETE_RECORDS = "org.apache.kafka.tools.DeleteRecordsCommand"
LOG_DIRS = "org.apache.kafka.tools.LogDirsCommand"


def use(broker, tool, arguments, **keywords):
    command = kafka_tool(tool, "--bootstrap-server", broker.bootstrap, *arguments.split())
    return run(command, **keywords).stdout


def test_kafka_topics(start_broker):
    broker = start_broker("--nodes", 3)
    create = "--create --topic t --partitions 2 --replication-factor 3 --config retention.ms=5000"
    assert "Created topic t." in use(broker, TOPICS, create)
    assert "Topic 't' already exists." in use(broker, TOPICS, create, check=False)
    use(broker, TOPICS, "--alter --topic t --partitions 4")

    summary, *partitions = use(broker, TOPICS, "--describe").splitlines()
    assert "PartitionCount: 4\tReplicationFactor: 3" in summary
    assert "retention.ms=5000" in summary
    assert len(partitions) == 4
    assert "Leader: 1\tReplicas: 1,2,3\tIsr: 1,2,3" in partitions[0]

    use(broker, TOPICS, "--delete --topic t")
    assert use(broker, TOPICS, "--list").strip() == ""


@pytest.mark.parametrize(
    ("entity", "setting"),
    [
        ("--topic t", "retention.ms=5000"),
        ("--group g", "consumer.session.timeout.ms=50000"),
        ("--broker 1", "message.max.bytes=5000"),
        ("--broker-defaults", "log.retention.ms=5000"),
    ],
)
def test_kafka_configs(start_broker, entity, setting):
    broker = start_broker("--topic", "t", durable=True)
    assert "Completed updating" in use(broker, CONFIGS, f"--alter {entity} --add-config {setting}")
    broker.restart()
    assert f"  {setting} sensitive=false" in use(broker, CONFIGS, f"--describe {entity}")


def test_offsets_deleted_records_and_sizes(start_broker, tmp_path):
    broker = start_broker("--topic", "t:2", durable=True)
    sender = Sender(broker.bootstrap, "t")
    for timestamp in 10, 40, 20, 30:
        sender.producer.produce("t", "v", partition=0, timestamp=timestamp)
    sender.finish()
    assert use(broker, OFFSETS, "--topic t").split() == ["t:0:4", "t:1:0"]
    assert use(broker, OFFSETS, "--topic t --time max-timestamp").split() == ["t:0:1"]
    size = broker.call("GET", "/v1/topics/t")["partitions"][0]["bytes"]
    assert f'"partition":"t-0","size":{size},' in use(broker, LOG_DIRS, "--describe")

    order = {"version": 1, "partitions": [{"topic": "t", "partition": 0, "offset": 2}]}
    (file := tmp_path / "offsets.json").write_text(json.dumps(order))
    assert "low_watermark: 2" in use(broker, DELETE_RECORDS, f"--offset-json-file {file}")
    assert use(broker, OFFSETS, "--topic t --time earliest").split() == ["t:0:2", "t:1:0"]
    assert use(broker, OFFSETS, "--topic t --time 25").split() == ["t:0:3"]
