"""Exactly-once processing with real clients, and Kafka's own tool for transactions."""

import os
import random
import time
from collections import Counter
from functools import partial

import pytest
from confluent_kafka import KafkaError, KafkaException, Producer

from harness import go, java, kafka_tool, python, run, wait_until
from harness.observer import OUTLIVES_RESTARTS, Observer
from harness.topics import read_topic
from harness.workers import CLIENTS

TOPICS = "--topic", "in:4", "--topic", "out:4"
TIMEOUT_MS = 600_000
PIPELINES = {
    "confluent-kafka": partial(python, "confluent_pipeline"),
    "franz-go": partial(go, "franzgo_pipeline"),
    "spring": partial(java, "SpringPipeline", log_level="off"),
}


def feed(broker, values):
    CLIENTS["confluent-kafka"].produce(broker.bootstrap, "in", values)


def output(broker, isolation="read_committed"):
    return sorted(
        int(message.value()) for message in read_topic(broker.bootstrap, "out", isolation)
    )


def open_transaction(broker, name="left-open"):
    settings = {"transactional.id": name, "transaction.timeout.ms": TIMEOUT_MS}
    producer = Producer({"bootstrap.servers": broker.bootstrap, **settings, **OUTLIVES_RESTARTS})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce("out", "1", partition=0)
    assert producer.flush() == 0
    return producer


@pytest.mark.parametrize(
    ("client", "version"),
    [
        ("confluent-kafka", 2),
        pytest.param("franz-go", 2, marks=pytest.mark.full),
        pytest.param("franz-go", 1, marks=pytest.mark.full),
        pytest.param("spring", 2, marks=pytest.mark.full),
    ],
)
def test_a_pipeline_that_sometimes_aborts_is_exact(start_broker, spawn, client, version):
    broker = start_broker(*TOPICS, "--set", f"transaction.version={version}")
    feed(broker, range(2000))
    pipeline = spawn(PIPELINES[client](broker.bootstrap, "in", "out", "copiers", "copier"))
    observer = Observer(broker.bootstrap)
    pipeline.wait_until(lambda: sum(observer.committed("copiers").values()) == 2000, "the copy")

    assert "aborted" in pipeline.lines
    assert output(broker) == list(range(2000))
    assert len(output(broker, "read_uncommitted")) > 2000


@pytest.mark.full
def test_each_payment_arrives_once_through_kills(start_broker, spawn):
    payments, kills = 100_000, 50
    seed = int(os.getenv("SEED", str(random.getrandbits(32))))
    print(f"SEED={seed}")
    chance = random.Random(seed)
    broker = start_broker(*TOPICS, durable=True)

    def start(name):
        return spawn(PIPELINES[name](broker.bootstrap, "in", "out", "payers", name))

    # One worker speaks each transaction protocol.
    workers = {name: start(name) for name in ("confluent-kafka", "franz-go")}

    def outcomes():
        """Also restarts a worker that gave up, as a supervisor would."""
        for name, worker in workers.items():
            if worker.process.poll() is not None:
                workers[name] = start(name)
        return {worker: len(worker.lines) for worker in workers.values()}

    def wait_for_work(before):
        def has_worked():
            return any(count > before.get(worker, 0) for worker, count in outcomes().items())

        wait_until(has_worked, "a transaction to end", longest_pause=0.002)

    settings = {"enable.idempotence": True, "log_level": 0, **OUTLIVES_RESTARTS}
    feeder = Producer({"bootstrap.servers": broker.bootstrap, **settings})
    victims = ["broker", "broker", *workers]
    for number in range(kills):
        before = outcomes()
        for payment in range(payments * number // kills, payments * (number + 1) // kills):
            feeder.produce("in", str(payment), str(payment))
        wait_for_work(before)
        time.sleep(chance.uniform(0, 0.02))
        victim = chance.choice(victims) if number > 0 else "broker"
        if victim == "broker":
            broker.restart()
        else:
            workers[victim].kill()
    assert feeder.flush(90) == 0
    fed = sorted(int(message.value()) for message in read_topic(broker.bootstrap, "in"))
    assert fed == list(range(payments))

    observer = Observer(broker.bootstrap)
    wait_until(
        lambda: outcomes() and sum(observer.committed("payers").values()) == payments, "the rest"
    )
    wait_until(lambda: len(output(broker)) >= payments, "the last markers")
    assert output(broker) == list(range(payments))


@pytest.mark.full
def test_streams_counts_words_exactly_across_a_kill(start_broker, spawn, tmp_path):
    broker = start_broker(*TOPICS)
    chance = random.Random(1)
    lines = [" ".join(chance.choices("abcdefghij", k=5)) for _ in range(4000)]
    command = java("WordCount", broker.bootstrap, "in", "out", tmp_path, "only")

    def counts():
        return {m.key().decode(): int(m.value()) for m in read_topic(broker.bootstrap, "out")}

    feed(broker, lines[:3000])
    first = spawn(command)
    first.wait_until(counts, "a first count")
    feed(broker, lines[3000:])
    first.kill()

    expected = Counter(" ".join(lines).split())
    spawn(command).wait_until(lambda: sum(counts().values()) >= expected.total(), "every word")
    assert counts() == expected


def test_an_open_transaction_continues_after_a_kill(start_broker):
    broker = start_broker(*TOPICS, durable=True)
    producer = open_transaction(broker)
    broker.restart()
    assert output(broker) == []
    producer.produce("out", "2", partition=1)
    producer.commit_transaction()
    broker.restart()
    assert output(broker) == [1, 2]


@pytest.mark.parametrize("how", ["skip", "expire"])
def test_a_transaction_times_out_on_command(start_broker, how):
    broker = start_broker(*TOPICS)
    producer = open_transaction(broker, "a/b")
    (listed,) = broker.call("GET", "/v1/transactions")
    assert (listed["transactional_id"], listed["state"]) == ("a/b", "Ongoing")
    assert listed["partitions"] == ["out-0"]

    if how == "skip":
        (fired,) = broker.call("POST", "/v1/clock/advance", {"ms": TIMEOUT_MS})["fired"]
        assert (fired["kind"], fired["subject"]) == ("transaction_timeout", "a/b")
    else:
        broker.command("transaction", "expire", "a/b")
    with pytest.raises(KafkaException) as failure:
        producer.commit_transaction()
    assert failure.value.args[0].code() == KafkaError._FENCED
    assert output(broker) == []
    assert broker.call("GET", "/v1/transactions")[0]["state"] == "CompleteAbort"


@pytest.mark.full
def test_kafka_transactions_lists_describes_and_aborts(start_broker):
    broker = start_broker(*TOPICS)
    producer = open_transaction(broker)

    def tool(*arguments):
        server = "--bootstrap-server", broker.bootstrap
        text = run(kafka_tool("org.apache.kafka.tools.TransactionsCommand", *server, *arguments))
        header, *rows = [line.split() for line in text.stdout.splitlines()] or [[]]
        return [dict(zip(header, row, strict=True)) for row in rows]

    (listed,) = tool("list")
    assert (listed["TransactionalId"], listed["TransactionState"]) == ("left-open", "Ongoing")
    (described,) = tool("describe", "--transactional-id", "left-open")
    assert described["TopicPartitions"] == "out-0"
    partition = "--topic", "out", "--partition", "0"
    (writer,) = tool("describe-producers", *partition)
    assert writer["ProducerId"] == listed["ProducerId"] == described["ProducerId"]
    assert writer["CurrentTransactionStartOffset"] == "0"

    tool("abort", *partition, "--start-offset", "0")
    CLIENTS["confluent-kafka"].produce(broker.bootstrap, "out", range(2, 20))
    assert output(broker) == list(range(2, 20))
    producer.abort_transaction()
