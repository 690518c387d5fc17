"""Looks at a broker through the Kafka protocol alone, as any other client would."""

import contextlib
from typing import Any

from confluent_kafka import ConsumerGroupState, ConsumerGroupTopicPartitions, KafkaException
from confluent_kafka import TopicPartition as Partition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from harness.waiting import PATIENCE_SECONDS, wait_until

# When its only broker goes down, librdkafka bootstraps again, and can strand a request for a
# coordinator on the connection that it has just retired.
OUTLIVES_RESTARTS: dict[str, Any] = {
    "metadata.recovery.strategy": "none",
    "reconnect.backoff.max.ms": 200,
}


class Observer:
    def __init__(self, bootstrap: str) -> None:
        self.admin = AdminClient(
            {
                "bootstrap.servers": bootstrap,
                "client.id": "observer",
                "log_level": 0,
                **OUTLIVES_RESTARTS,
            }
        )

    def create_topic(self, topic: str, partitions: int) -> None:
        self.admin.create_topics([NewTopic(topic, partitions)])[topic].result()

    def topics(self) -> set[str]:
        return set(self.admin.list_topics(timeout=PATIENCE_SECONDS).topics)

    def groups(self) -> set[str]:
        return {group.group_id for group in self.admin.list_consumer_groups().result().valid}

    def describe(self, group: str) -> Any:
        return self.admin.describe_consumer_groups([group])[group].result()

    def shares(self, group: str) -> list[set[int]]:
        """The partitions of each member, or nothing unless the group is stable."""
        with contextlib.suppress(KafkaException):
            description = self.describe(group)
            if description.state == ConsumerGroupState.STABLE:
                assignments = [member.assignment for member in description.members]
                return [{p.partition for p in each.topic_partitions} for each in assignments]
        return []

    def wait_until_shared(self, group: str, members: int, partitions: int) -> list[set[int]]:
        """Waits until every member has partitions, and every partition one member."""

        def settled() -> list[set[int]] | None:
            shares = self.shares(group)
            whole = sorted(p for share in shares for p in share) == list(range(partitions))
            return shares if whole and len(shares) == members and all(shares) else None

        return wait_until(settled, f"{members} members of {group} to share {partitions} partitions")

    def committed(self, group: str) -> dict[int, int]:
        """By partition, for a group that reads one topic."""
        request = [ConsumerGroupTopicPartitions(group)]
        found = self.admin.list_consumer_group_offsets(request)[group].result()
        return {partition.partition: partition.offset for partition in found.topic_partitions}

    def commit(self, group: str, topic: str, offsets: dict[int, int]) -> None:
        partitions = [Partition(topic, partition, offset) for partition, offset in offsets.items()]
        request = [ConsumerGroupTopicPartitions(group, partitions)]
        self.admin.alter_consumer_group_offsets(request)[group].result()
