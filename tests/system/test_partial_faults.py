"""A rule for one partition, topic or group fails that alone, in each API that can say so."""

import pytest

from harness.scenarios import check

E = "POLICY_VIOLATION"
MIXED = f"[{{NONE %s=0}} {{{E} %s=1}}]"


def mixed(array, index="partition_index"):
    return f"{array}={MIXED % (index, index)}"


BY_PARTITION = {
    "Produce": f"""
        a: Produce index[]=(0 1) value=x -> {mixed("partition_responses", "index")}
        a: ListOffsets partition_index[]=(0 1) timestamp=-1 -> offset[]=(1 0)""",
    "Fetch": f"""
        a: Produce value=x
        a: Fetch partition[]=(0 1) -> {mixed("partitions")} value[]=(x)""",
    "ListOffsets": f"a: ListOffsets partition_index[]=(0 1) timestamp=-1 -> {mixed('partitions')}",
    "OffsetForLeaderEpoch": f"""
        a: OffsetForLeaderEpoch topic=$t partition[]=(0 1) -> {mixed("partitions", "partition")}""",
    "DeleteRecords": f"""
        for %i in [0 1] a: Produce index=%i value=x
        a: DeleteRecords partition_index[]=(0 1) offset=1 -> {mixed("partitions")}
        a: ListOffsets partition_index[]=(0 1) timestamp=-2 -> offset[]=(1 0)""",
    "DescribeProducers": f"""
        a: DescribeProducers name=$t partition_indexes=(0 1) -> {mixed("partitions")}""",
    "ElectLeaders": f"""
        a: ElectLeaders topic=$t partitions=(0 1)
          -> partition_result=[{{ELECTION_NOT_NEEDED}} {{{E} partition_id=1}}]""",
    "OffsetCommit": f"""
        a: OffsetCommit partition_index[]=(0 1) committed_offset=7 -> {mixed("partitions")}
        a: OffsetFetch partition_indexes=(0 1) -> committed_offset[]=(7 -1)""",
    "OffsetFetch": f"""
        a: OffsetCommit partition_index[]=(0 1) committed_offset=7
        a: OffsetFetch partition_indexes=(0 1) -> {mixed("partitions")}
          committed_offset[]=(7 -1)""",
    "OffsetDelete": f"""
        a: OffsetCommit partition_index[]=(0 1) committed_offset=7
        a: OffsetDelete partition_index[]=(0 1) -> {mixed("partitions")}
        a: OffsetFetch partition_indexes=(0 1) -> committed_offset[]=(-1 7)""",
    "AddPartitionsToTxn": f"""
        versions AddPartitionsToTxn 0-3
        transactional a
        a: AddPartitionsToTxn partitions=(0 1)
          -> partition_error_code[]=(OPERATION_NOT_ATTEMPTED {E})""",
    "TxnOffsetCommit": f"""
        versions TxnOffsetCommit 5+
        transactional a
        a: TxnOffsetCommit partition_index[]=(0 1) -> {mixed("partitions")}""",
    "WriteTxnMarkers": f"""
        a: WriteTxnMarkers name=$t partition_indexes=(0 1) -> {mixed("partitions")}""",
}
BY_TOPIC = {
    "Metadata": f"""
        a: Metadata name[]=(t bad) allow_auto_topic_creation=true
          -> topics=[{{NONE name=t}} {{{E} name=bad}}]
        a: DescribeTopicPartitions name=bad -> UNKNOWN_TOPIC_OR_PARTITION""",
    "DescribeTopicPartitions": f"""
        a: DescribeTopicPartitions name[]=(t bad) -> topics=[{{NONE name=t}} {{{E} name=bad}}]""",
    "CreateTopics": f"""
        a: CreateTopics name[]=($prefix bad) num_partitions=1 replication_factor=1
          -> topics=[{{NONE name=$prefix}} {{{E} name=bad}}]
        a: Metadata@12 name[]=($prefix bad) -> topics=[{{NONE}} {{UNKNOWN_TOPIC_OR_PARTITION}}]""",
    "CreatePartitions": f"""
        topic u
        a: CreatePartitions name[]=($u bad) count=2 assignments=null
          -> results=[{{NONE name=$u}} {{{E} name=bad}}]""",
    "DeleteTopics": f"""
        topic u
        a: DeleteTopics@5 topic_names=($u bad) -> responses=[{{NONE name=$u}} {{{E} name=bad}}]""",
}


@pytest.fixture
def play(start_broker, tmp_path):
    def play(text, *rules):
        broker = start_broker("--topic", "t")
        for rule in rules:
            broker.fault(**{"error": E, **rule})
        head = "include transactions/common\n" if "transactional" in text else ""
        lines = text.replace("\n      ", "\n")
        (file := tmp_path / "it.scenario").write_text(
            f"{head}scenario it\n  topic t 3\n  {lines}\n"
        )
        results = check(broker.bootstrap, "-f", file)
        assert results.passed, results.output
        assert not results.failed, results.output

    return play


@pytest.mark.parametrize("api", BY_PARTITION)
def test_one_partition(play, api):
    play(BY_PARTITION[api], {"api": api, "partition": 1, "client": "a"})


@pytest.mark.parametrize("api", BY_TOPIC)
def test_one_topic(play, api):
    play(BY_TOPIC[api], {"api": api, "topic": "bad"})


def test_one_group(play):
    text = f"a: DeleteGroups groups_names=(g bad) -> results=[{{GROUP_ID_NOT_FOUND}} {{{E}}}]"
    play(text, {"api": "DeleteGroups", "group": "bad"})


def test_rules_for_different_partitions_act_together_and_for_the_same_one_in_turn(play):
    rules = [(1, "MESSAGE_TOO_LARGE"), (1, "CORRUPT_MESSAGE"), (2, "INVALID_RECORD")]
    text = """
        versions Produce 13
        a: Produce index[]=(0 1 2) value=x -> error_code[]=(NONE MESSAGE_TOO_LARGE INVALID_RECORD)
        a: Produce index[]=(0 1 2) value=x -> error_code[]=(NONE CORRUPT_MESSAGE NONE)"""
    play(text, *({"api": "Produce", "partition": at, "error": e, "count": 1} for at, e in rules))


def test_an_error_of_the_whole_group_stays_where_clients_look(play):
    text = "a: OffsetFetch@7 partition_indexes=(0 1) -> error_code=NOT_COORDINATOR topics=[]"
    play(text, {"api": "OffsetFetch", "partition": 1, "error": "NOT_COORDINATOR"})
