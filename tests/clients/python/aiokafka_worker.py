"""aiokafka. tests/harness/workers.py describes the command line."""

import asyncio
import signal
import sys
from itertools import chain

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic


async def produce(bootstrap, topic):
    pairs = [line.rstrip(b"\n").split(b":", 1) for line in sys.stdin.buffer]
    async with AIOKafkaProducer(bootstrap_servers=bootstrap) as producer:
        await asyncio.gather(*[await producer.send(topic, value, key) for key, value in pairs])


async def consume(bootstrap, topic, group):
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    async with AIOKafkaConsumer(
        topic, bootstrap_servers=bootstrap, group_id=group, auto_offset_reset="earliest"
    ) as consumer:
        while not stopping.is_set():
            for record in chain(*(await consumer.getmany(timeout_ms=100)).values()):
                print(record.partition, record.offset, record.value.decode())


async def administer(bootstrap, topic, group):
    admin = AIOKafkaAdminClient(bootstrap_servers=bootstrap)
    await admin.start()
    scratch = f"{topic}-scratch"
    await admin.create_topics([NewTopic(scratch, 3, 1)])
    print("partitions", len((await admin.describe_topics([scratch]))[0]["partitions"]))
    print("groups", *(name for name, *_ in await admin.list_consumer_groups()))
    description = (await admin.describe_consumer_groups([group]))[0].to_object()["groups"][0]
    print("state", description["state"])
    print("members", len(description["members"]))
    offsets = await admin.list_consumer_group_offsets(group)
    print("committed", sum(committed.offset for committed in offsets.values()))
    await admin.delete_topics([scratch])
    await admin.close()


asyncio.run(globals()[sys.argv[1]](*sys.argv[2:]))
