"""One story of stopped, lagging and killed nodes, told to Apache Kafka and to muster."""

import signal

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from harness import run_muster
from harness.real_kafka import kafka_nodes

pytestmark = pytest.mark.full

# A paused broker leaves the in-sync set well before the controller gives it up.
SETTINGS = ["replica.lag.time.max.ms=4000", "broker.session.timeout.ms=15000"]
REPLICAS = {"all": [2, 1, 3], "pair": [1, 3], "alone": [3]}

ALL_UP = """
  retry p: Produce@12 name=all node=2 -> base_offset=0
  retry p: Produce@12 node=1 name=pair -> base_offset=0
"""

NODE_2_STOPPED = """
  retry c: Metadata node=1 name=all -> leader_id=1 leader_epoch=1 isr_nodes=[1 3] offline_replicas=[2]
    brokers=[{node_id=1} {node_id=3}]
  retry p: Produce@12 node=1 name=all -> base_offset=1
  p: Produce@12 name=all node=3 -> NOT_LEADER_OR_FOLLOWER current_leader={leader_id=1}
  c: Fetch@12 node=1 topic=all current_leader_epoch=0 -> FENCED_LEADER_EPOCH
  c: ListOffsets node=1 name=all current_leader_epoch=0 -> FENCED_LEADER_EPOCH
  c: ListOffsets node=1 name=all timestamp=-2 -> offset=0 leader_epoch=0
  c: ListOffsets node=1 name=all -> offset=2 leader_epoch=1
  c: OffsetForLeaderEpoch node=1 topic=all leader_epoch=0 -> leader_epoch=0 end_offset=1
  c: Fetch@12 node=1 topic=all last_fetched_epoch=0 fetch_offset=2
    -> diverging_epoch={epoch=0 end_offset=1}
  admin: ElectLeaders node=1 topic=all partitions=0 -> partition_result=[{PREFERRED_LEADER_NOT_AVAILABLE
    error_message="Preferred leader was not available."}]
"""

NODE_3_LAGS = """
  p: Produce@12 node=1 name=pair timeout_ms=100 -> REQUEST_TIMED_OUT base_offset=1
  p: Produce@12 node=1 name=pair timeout_ms=8000 -> $as_the_set_shrinks base_offset=2
  retry c: Metadata node=1 name=pair -> isr_nodes=[1]
  p: Produce@12 node=1 name=pair -> NOT_ENOUGH_REPLICAS base_offset=-1 log_start_offset=0
    error_message=null
  p: Produce@12 node=1 name=pair acks=1 -> base_offset=3
  c: Fetch@12 node=1 topic=pair fetch_offset=2 -> records=[] high_watermark=1
"""

NODE_3_KILLED = """
  retry c: Metadata node=1 name=alone -> partitions=[{LEADER_NOT_AVAILABLE leader_id=-1 leader_epoch=1
    isr_nodes=[] offline_replicas=[3]}]
  p: Produce@12 node=1 name=alone -> NOT_LEADER_OR_FOLLOWER current_leader={leader_id=-1}
  c: Fetch@12 node=1 topic=alone -> NOT_LEADER_OR_FOLLOWER
  c: ListOffsets node=1 name=alone -> NOT_LEADER_OR_FOLLOWER
  admin: ElectLeaders node=1 topic=alone partitions=0 election_type=1 -> partition_result=[{
    ELIGIBLE_LEADERS_NOT_AVAILABLE
    error_message="Eligible topic partition leaders are not available."}]
  c: DescribeTopicPartitions node=1 name=alone -> * eligible_leader_replicas=[3]
"""


def tell_story(bootstrap, folder, act, as_the_set_shrinks):
    first_node, differences = bootstrap.split(",")[0], []

    def expect(steps):
        text = "scenario story" + steps.replace("$as_the_set_shrinks", as_the_set_shrinks)
        (folder / "story.scenario").write_text(text)
        result = run_muster("check", first_node, "-n", "-f", folder / "story.scenario")
        if "1 passed" not in result.stdout:
            differences.append(result.stdout + result.stderr)

    admin = AdminClient({"bootstrap.servers": first_node, "log_level": 0})
    config = {"min.insync.replicas": "2"}
    topics = [NewTopic(t, 1, replica_assignment=[on], config=config) for t, on in REPLICAS.items()]
    for creation in admin.create_topics(topics).values():
        creation.result()
    expect(ALL_UP)
    for node, action, steps in [
        (2, "stop", NODE_2_STOPPED),
        (3, "lag", NODE_3_LAGS),
        (3, "crash", NODE_3_KILLED),
    ]:
        act(node, action)
        expect(steps)
    assert not differences, "\n".join(differences)


def test_kafka(tmp_path):
    signals = {"stop": signal.SIGTERM, "lag": signal.SIGSTOP, "crash": signal.SIGKILL}
    with kafka_nodes(3, SETTINGS) as (bootstrap, nodes):

        def act(node, action):
            nodes[node - 1].process.send_signal(signals[action])
            if action != "lag":
                nodes[node - 1].wait()

        tell_story(bootstrap, tmp_path, act, "REQUEST_TIMED_OUT")


def test_muster(start_broker, tmp_path):
    broker = start_broker("--nodes", "3", "--set", SETTINGS[0])
    tell_story(broker.bootstrap, tmp_path, broker.node, "NOT_ENOUGH_REPLICAS_AFTER_APPEND")
