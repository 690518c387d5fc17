// muster with node:test and KafkaJS. Needs muster on PATH.
const assert = require("node:assert");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const { test } = require("node:test");
const { Kafka } = require("kafkajs");

async function startMuster(t, ...options) {
  const muster = spawn("muster", ["--memory", "--port", "0", ...options], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => muster.kill());
  const [readyLine] = await once(createInterface(muster.stdout), "line");
  const { bootstrap, control } = JSON.parse(readyLine);
  async function call(method, path, body) {
    const reply = await fetch(control + path, { method, body: JSON.stringify(body) });
    assert.ok(reply.ok, await reply.text());
  }
  return { kafka: new Kafka({ brokers: bootstrap.split(",") }), call };
}

test("a lost reply makes a plain producer send its order twice", async (t) => {
  const { kafka, call } = await startMuster(t, "--topic", "orders");
  const [consumer, producer, seen] = [kafka.consumer({ groupId: "billing" }), kafka.producer(), []];
  try {
    await Promise.all([consumer.connect(), producer.connect()]);
    await consumer.subscribe({ topics: ["orders"], fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => seen.push(`${message.value}`) });
    await call("GET", "/v1/groups/billing/wait?state=Settled&members=1");

    await call("POST", "/v1/faults", { api: "Produce", action: "lose_reply", count: 1 });
    await producer.send({ topic: "orders", messages: [{ value: "order-1" }] });

    await call("GET", "/v1/groups/billing/wait?lag=0");
    assert.deepEqual(seen, ["order-1", "order-1"]);
  } finally {
    await Promise.all([consumer.disconnect(), producer.disconnect()]);
  }
});
