const { Admin, Consumer, Producer, stringSerializers } = require("@platformatic/kafka");
const {
  brokers,
  topic,
  group,
  scratch,
  retiredGroup,
  input,
  print,
  sum,
  main,
} = require("./worker");

const connection = { clientId: "platformatic", bootstrapBrokers: brokers };

async function produce() {
  const producer = new Producer({ ...connection, serializers: stringSerializers });
  await producer.send({ messages: input().map((message) => ({ topic, ...message })) });
  await producer.close();
}

async function consume() {
  const consumer = new Consumer({ ...connection, groupId: group });
  process.on("SIGTERM", () => consumer.close(true));
  const stream = await consumer.consume({
    topics: [topic],
    mode: "committed",
    fallbackMode: "earliest",
  });
  stream.on("data", (message) => print(message.partition, message.offset, message.value));
}

async function administer() {
  const admin = new Admin(connection);
  await admin.createTopics({ topics: [scratch], partitions: 3 });
  const { topics } = await admin.metadata({ topics: [scratch] });
  print("partitions", topics.get(scratch).partitionsCount);
  print("groups", ...(await admin.listGroups()).keys());
  const description = (await admin.describeGroups({ groups: [group] })).get(group);
  print("state", description.state);
  print("members", description.members.size);
  const [offsets] = await admin.listConsumerGroupOffsets({ groups: [group] });
  print("committed", sum(offsets.topics[0].partitions.map((at) => at.committedOffset)));
  await admin.deleteGroups({ groups: [retiredGroup] });
  await admin.deleteTopics({ topics: [scratch] });
  await admin.close();
}

main({ produce, consume, administer });
