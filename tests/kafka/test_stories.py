"""Rules that no built-in scenario can hold, since they take a restart, minutes, or a name outside
the run's prefix. Apache Kafka and muster are told the same stories."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import Program
from harness.real_kafka import CHECK_SETTINGS, await_start, kafka_nodes
from harness.scenarios import play

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]

NAMES = """
  set t=kept group=classic txn=open p.txn=open p.transactional=true
"""

BEFORE_THE_RESTART = """
  c: CreateTopics name=$t num_partitions=2 replication_factor=1
  retry c: ListOffsets partition_index[]=(0 1)
  c: Metadata
  pair a b name[]=(range sticky) session_timeout_ms=600000 rebalance_timeout_ms=600000
  a: OffsetCommit committed_offset=7
  arrive late
  gone: JoinGroup@3 group_id=emptied
  gone: LeaveGroup group_id=emptied
  m: ConsumerGroupHeartbeat group_id=modern member_id=m member_epoch=0 rebalance_timeout_ms=60000
    topic_partitions=[] subscribed_topic_names=$t -> member_epoch=2 partitions=[0 1]
  retry p: InitProducerId transaction_timeout_ms=600000
  p: Produce base_sequence=0
  p: TxnOffsetCommit partition_index=1 committed_offset=9
"""

AFTER_THE_RESTART = """
  retry c: Metadata
  retry c: DescribeGroups -> group_state=Stable client_id[]=[a b] member_assignment[]=[a b]
    members=[{client_id=a member_id=?a.member} *]
  a: Heartbeat generation_id=2
  # Only the protocol in use was stored.
  d: JoinGroup name=sticky -> INCONSISTENT_GROUP_PROTOCOL
  c: OffsetFetch -> committed_offset=7
  c: OffsetFetch partition_indexes=1 require_stable=true -> UNSTABLE_OFFSET_COMMIT

  retry c: DescribeGroups groups=emptied -> group_state=Empty
  gone: JoinGroup@3 group_id=emptied -> generation_id=3

  retry c: ConsumerGroupDescribe group_ids=modern -> group_state=Stable
  m: ConsumerGroupHeartbeat group_id=modern member_id=m member_epoch=2
    -> member_epoch=2 assignment=null

  retry c: DescribeTransactions -> transaction_state=Ongoing producer_id=?p.producer
    producer_epoch=?p.epoch
  retry p: Produce base_sequence=0 -> base_offset=0
  p: EndTxn
  retry c: OffsetFetch partition_indexes=1 require_stable=true -> committed_offset=9
  retry c: Fetch isolation_level=1 -> last_stable_offset=2 aborted_transactions=[]
"""

THE_EMPTY_GROUP_ID = """
  topic t
  set group=""
  retry a: OffsetCommit committed_offset=7
  a: OffsetFetch -> committed_offset=7
  a: DescribeGroups -> group_state=Empty
  a: DeleteGroups
  a: OffsetFetch -> committed_offset=-1
"""

# 127 times 258 is 32766.
THE_LAST_EPOCH = f"""
  transactional p
  set first=$p.producer
  for %a in [{"x " * 127}] for %b in [{"x " * 258}] p: InitProducerId
  check p.producer=$first p.epoch=32766
  p: InitProducerId -> producer_id!=$first producer_epoch=0
"""

A_NEWCOMER_WAITS_FIVE_MINUTES = """
  solo a session_timeout_ms=600000 rebalance_timeout_ms=600000
  arrive b
  b: -> UNKNOWN_MEMBER_ID elapsed_ms>=300000 elapsed_ms<360000
"""


def tell_stories(address, restart):
    assert play(address, NAMES + BEFORE_THE_RESTART) == ""
    restart()
    assert play(address, NAMES + AFTER_THE_RESTART) == ""
    with ThreadPoolExecutor() as background:
        patience = ("--timeout-ms", 400_000)
        wait = background.submit(play, address, A_NEWCOMER_WAITS_FIVE_MINUTES, *patience)
        assert play(address, THE_EMPTY_GROUP_ID) == ""
        assert play(address, THE_LAST_EPOCH) == ""
        assert wait.result() == ""


def test_kafka():
    with (
        kafka_nodes(1, ["broker.session.timeout.ms=9000"]) as (address, [node]),
        ExitStack() as stack,
    ):

        def restart():
            node.kill()
            successor = Program(node.process.args)
            stack.callback(successor.kill)
            await_start(successor)

        tell_stories(address, restart)


def test_muster(start_broker):
    broker = start_broker(CHECK_SETTINGS, durable=True)
    tell_stories(broker.bootstrap, broker.restart)
