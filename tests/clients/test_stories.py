"""The same story for every client, on its default settings."""

import pytest
from confluent_kafka import ConsumerGroupState

from harness import wait_until
from harness.observer import Observer
from harness.workers import CLIENTS, records

QUICK = {"java", "confluent-kafka", "kcat"}
PARTITIONS = 6
BATCH = 120
LONGEST_DEFAULT_SESSION_MS = 60_000


class Story:
    def __init__(self, name, broker, spawn):
        self.name, self.client, self.broker, self.spawn = name, CLIENTS[name], broker, spawn
        self.topic, self.group = f"orders-{name}", f"billing-{name}"
        self.observer = Observer(broker.bootstrap)
        self.observer.create_topic(self.topic, PARTITIONS)
        self.consumers = []
        self.sent = 0

    def join(self):
        command = self.client.consumer(self.broker.bootstrap, self.topic, self.group)
        self.consumers.append(self.spawn(command))
        return self.consumers[-1]

    def settle(self, members):
        return self.observer.wait_until_shared(self.group, members, PARTITIONS)

    def produce(self):
        """Returns the values of a new batch, and forgets what was consumed before it."""
        for consumer in self.consumers:
            consumer.lines.clear()
        batch = [f"order-{number}" for number in range(self.sent, self.sent + BATCH)]
        self.client.produce(self.broker.bootstrap, self.topic, batch)
        self.sent += BATCH
        return batch

    def consume(self, batch):
        """Waits until the batch is read and committed, and returns every value read meanwhile."""

        def values():
            return [record.value for record in records(*self.consumers)]

        wait_until(lambda: set(values()) >= set(batch), "the whole batch")
        wait_until(lambda: self.committed() == self.sent, "the batch to be committed")
        return values()

    def committed(self):
        return sum(max(offset, 0) for offset in self.observer.committed(self.group).values())

    def violations(self):
        kinds = {each["kind"] for each in self.broker.findings() if each["severity"] == "violation"}
        # It commits what it delivers, a fetch from its earlier assignment included.
        return kinds - {"commit_not_owned"} if self.name == "platformatic" else kinds

    def restart_broker(self):
        assert self.violations() == set()
        self.broker.restart()
        self.observer = Observer(self.broker.bootstrap)

    def three_consumers_share_the_topic(self):
        for _ in range(3):
            self.join()
        shares = self.settle(members=3)
        # @platformatic/kafka still delivers a fetch that it began under its earlier assignment.
        self.consume(self.produce())

        batch = self.produce()
        assert sorted(value for value in self.consume(batch) if value in batch) == sorted(batch)
        read = [{r.partition for r in records(each) if r.value in batch} for each in self.consumers]
        assert sorted(map(sorted, read)) == sorted(map(sorted, shares))

    def one_crashes_and_the_others_take_over(self):
        self.consumers.pop().kill()
        batch = self.produce()
        self.broker.advance(LONGEST_DEFAULT_SESSION_MS)
        self.settle(members=2)
        # The rebalance may repeat records that were uncommitted, but none of an earlier batch.
        assert set(self.consume(batch)) == set(batch)

    def they_carry_on_after_the_broker_crashes(self):
        self.restart_broker()
        assert self.committed() == self.sent
        batch = self.produce()
        assert set(self.consume(batch)) == set(batch)
        self.settle(members=2)

    def its_admin_client_sees_the_group(self):
        scratch, retired = f"{self.topic}-scratch", f"{self.group}-retired"
        self.observer.commit(retired, self.topic, {0: 1})
        facts = self.client.administer(self.broker.bootstrap, self.topic, self.group)
        assert {self.group, retired} <= set(facts.pop("groups"))
        assert facts.pop("state")[0].lower() == "stable"
        assert facts == {"partitions": ["3"], "members": ["2"], "committed": [str(self.sent)]}
        wait_until(lambda: scratch not in self.observer.topics(), "the topic to be deleted")
        if self.name != "aiokafka":  # It has no call that deletes a group.
            assert retired not in self.observer.groups()

    def a_new_consumer_resumes_where_they_left(self):
        while self.consumers:
            assert self.consumers.pop().stop() == 0
        assert self.observer.describe(self.group).state == ConsumerGroupState.EMPTY
        batch = self.produce()
        self.restart_broker()
        self.join()
        assert sorted(self.consume(batch)) == sorted(batch)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in QUICK else pytest.mark.full) for name in CLIENTS],
)
def test_story(name, start_broker, spawn):
    story = Story(name, start_broker(durable=True), spawn)
    story.three_consumers_share_the_topic()
    story.one_crashes_and_the_others_take_over()
    story.they_carry_on_after_the_broker_crashes()
    if name != "kcat":  # It has no admin client.
        story.its_admin_client_sees_the_group()
    story.a_new_consumer_resumes_where_they_left()
    assert story.violations() == set()
