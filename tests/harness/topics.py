"""Reading a whole topic, outside any group."""

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Message, TopicPartition

from harness.waiting import PATIENCE_SECONDS


def read_topic(
    bootstrap: str, topic: str, isolation: str = "read_committed", start: int = OFFSET_BEGINNING
) -> list[Message]:
    """Everything that is visible now, with checksums verified."""
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": "never-joined",
            "isolation.level": isolation,
            "enable.partition.eof": True,
            "enable.auto.commit": False,
            "check.crcs": True,
            "fetch.wait.max.ms": 10,
        }
    )
    try:
        unfinished = set(consumer.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, index, start) for index in unfinished])
        messages = []
        while unfinished:
            message = consumer.poll(PATIENCE_SECONDS)
            assert message is not None, f"partitions {unfinished} of {topic} never ended"
            if (error := message.error()) is None:
                messages.append(message)
            else:
                assert error.code() == KafkaError._PARTITION_EOF, error
                unfinished -= {message.partition()}
        return messages
    finally:
        consumer.close()
