"""One story of stopped, lagging and killed nodes, told to Apache Kafka and to muster."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from harness.real_kafka import CHECK_SETTINGS, kafka_nodes
from harness.scenarios import play

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]

# A paused broker leaves the in-sync set well before the controller gives it up.
SETTINGS = [
    "replica.lag.time.max.ms=4000",
    "broker.session.timeout.ms=15000",
    "min.insync.replicas=2",
]
REPLICAS = {"all": [2, 1, 3], "pair": [1, 3], "alone": [3]}
# Where the two differ, as docs/cluster.md says.
KAFKAS_ANSWERS = {"as_the_set_shrinks": "REQUEST_TIMED_OUT", "after_the_move": "Stable"}
OUR_ANSWERS = {
    "as_the_set_shrinks": "NOT_ENOUGH_REPLICAS_AFTER_APPEND",
    "after_the_move": "PreparingRebalance",
}

ALL_UP = """
  retry p: Produce@12 name=all node=2 -> base_offset=0
  retry p: Produce@12 node=1 name=pair -> base_offset=0
"""

A_JOIN_IS_PARKED = """
  found a session_timeout_ms=600000 rebalance_timeout_ms=600000
  a: SyncGroup assignments=[{member_id=$a.member assignment=x}]
  a: OffsetCommit@9 name=all committed_offset=7
  arrive b
  b: -> NOT_COORDINATOR
"""

NODE_2_STOPPED = """
  retry c: Metadata node=1 name=all -> leader_id=1 leader_epoch=1 isr_nodes=[1 3]
    offline_replicas=[2] brokers=[{node_id=1} {node_id=3}]
  retry p: Produce@12 node=1 name=all -> base_offset=1
  p: Produce@12 name=all node=3 -> NOT_LEADER_OR_FOLLOWER current_leader={leader_id=1}
  c: Fetch@12 node=1 topic=all current_leader_epoch=0 -> FENCED_LEADER_EPOCH
  c: ListOffsets node=1 name=all current_leader_epoch=0 -> FENCED_LEADER_EPOCH
  c: ListOffsets node=1 name=all timestamp=-2 -> offset=0 leader_epoch=0
  c: ListOffsets node=1 name=all -> offset=2 leader_epoch=1
  c: OffsetForLeaderEpoch node=1 topic=all leader_epoch=0 -> leader_epoch=0 end_offset=1
  c: Fetch@12 node=1 topic=all last_fetched_epoch=0 fetch_offset=2
    -> diverging_epoch={epoch=0 end_offset=1}
  admin: ElectLeaders node=1 topic=all partitions=0 -> partition_result=[{
    PREFERRED_LEADER_NOT_AVAILABLE error_message="The preferred leader was not available."}]
  retry c: FindCoordinator node=1 -> node_id!=2 node_id=?coordinator
  retry c: DescribeGroups node=$coordinator -> group_state=$after_the_move client_id=a
    member_id=?a.member
  c: OffsetFetch@9 node=$coordinator name=all -> committed_offset=7
  a: OffsetCommit@9 node=$coordinator name=all generation_id_or_member_epoch=1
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
  retry c: Metadata node=1 name=alone -> partitions=[{LEADER_NOT_AVAILABLE leader_id=-1
    leader_epoch=1 isr_nodes=[] offline_replicas=[3]}]
  p: Produce@12 node=1 name=alone -> NOT_LEADER_OR_FOLLOWER current_leader={leader_id=-1}
  c: Fetch@12 node=1 topic=alone -> NOT_LEADER_OR_FOLLOWER
  c: ListOffsets node=1 name=alone -> NOT_LEADER_OR_FOLLOWER
  admin: ElectLeaders node=1 topic=alone partitions=0 election_type=1 -> partition_result=[{
    ELIGIBLE_LEADERS_NOT_AVAILABLE
    error_message="Eligible topic partition leaders are not available."}]
  c: DescribeTopicPartitions node=1 name=alone -> * eligible_leader_replicas=[3]
  retry c: OffsetCommit@9 node=1 group_id=another name=all -> COORDINATOR_NOT_AVAILABLE
"""


def group_coordinated_by(node, address):
    for group in (f"group-{number}" for number in range(4)):
        assert play(address, f"  retry a: FindCoordinator@4 coordinator_keys={group}") == ""
        if (
            play(address, f"  a: FindCoordinator@4 coordinator_keys={group} -> node_id={node}")
            == ""
        ):
            return group
    raise AssertionError(f"node {node} coordinates no group")


def create_topics(address):
    admin = AdminClient({"bootstrap.servers": address, "log_level": 0})
    topics = [NewTopic(t, 1, replica_assignment=[on]) for t, on in REPLICAS.items()]
    for creation in admin.create_topics(topics).values():
        creation.result()


def tell_story(bootstrap, act, own_answers):
    address, differences = bootstrap.split(",")[0], []
    create_topics(address)
    group = group_coordinated_by(2, address)

    def expect(steps):
        for name, answer in own_answers.items():
            steps = steps.replace(f"${name}", answer)
        differences.append(play(address, f"  set group={group}{steps}", "--timeout-ms", 60000))

    expect(ALL_UP)
    with ThreadPoolExecutor() as background:
        parked = background.submit(expect, A_JOIN_IS_PARKED)
        expect("\n  rebalancing [* *]")
        act(2, "stop")
        parked.result()
    expect(NODE_2_STOPPED)
    act(3, "lag")
    expect(NODE_3_LAGS)
    act(3, "crash")
    expect(NODE_3_KILLED)
    assert not any(differences), "".join(differences)


def test_kafka():
    signals = {"stop": signal.SIGTERM, "lag": signal.SIGSTOP, "crash": signal.SIGKILL}
    with kafka_nodes(3, SETTINGS) as (bootstrap, nodes):

        def act(node, action):
            nodes[node - 1].process.send_signal(signals[action])
            if action != "lag":
                nodes[node - 1].wait()

        tell_story(bootstrap, act, KAFKAS_ANSWERS)


def test_muster(start_broker):
    settings = [word for setting in SETTINGS for word in ("--set", setting)]
    broker = start_broker(CHECK_SETTINGS, "--nodes", "3", *settings)
    tell_story(broker.bootstrap, broker.node, OUR_ANSWERS)
