const { Kafka } = require("kafkajs");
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

// Its default logger writes to standard output.
const logCreator =
  () =>
  ({ log }) =>
    console.error(log.message);
const kafka = new Kafka({ brokers, logCreator });

async function produce() {
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic, messages: input() });
  await producer.disconnect();
}

async function consume() {
  const consumer = kafka.consumer({ groupId: group });
  // After a broker restart, KafkaJS leaves a socket open that would keep the process alive.
  process.on("SIGTERM", () => consumer.disconnect().then(() => process.exit()));
  await consumer.connect();
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ partition, message }) => print(partition, message.offset, message.value),
  });
}

async function administer() {
  const admin = kafka.admin();
  await admin.connect();
  await admin.createTopics({ topics: [{ topic: scratch, numPartitions: 3 }] });
  const { topics } = await admin.fetchTopicMetadata({ topics: [scratch] });
  print("partitions", topics[0].partitions.length);
  print("groups", ...(await admin.listGroups()).groups.map((found) => found.groupId));
  const [description] = (await admin.describeGroups([group])).groups;
  print("state", description.state);
  print("members", description.members.length);
  const [{ partitions }] = await admin.fetchOffsets({ groupId: group, topics: [topic] });
  print("committed", sum(partitions.map((partition) => partition.offset)));
  await admin.deleteGroups([retiredGroup]);
  await admin.deleteTopics({ topics: [scratch] });
  await admin.disconnect();
}

main({ produce, consume, administer });
