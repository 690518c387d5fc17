// A user's tests. tests/harness/projects.py says what each is for.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { type TestContext, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Kafka, logLevel } from "kafkajs";
import { type Broker, MusterError, start } from "muster";

function kafka(broker: Broker) {
  return new Kafka({ brokers: broker.bootstrap.split(","), logLevel: logLevel.NOTHING });
}

async function join(t: TestContext, broker: Broker) {
  const settings = { groupId: "bill/ing", heartbeatInterval: 100, maxWaitTimeInMs: 100 };
  const consumer = kafka(broker).consumer(settings);
  t.after(() => consumer.disconnect());
  await consumer.subscribe({ topics: ["orders"] });
  await consumer.run({ eachMessage: async () => {} });
  return { consumer, group: await broker.wait("bill/ing", { state: "Settled", members: 1 }) };
}

function assertEnded(broker: Broker) {
  assert.throws(() => process.kill(broker.ready.pid, 0), { code: "ESRCH" });
}

test("options", async () => {
  await using broker = await start(...(process.env.OPTIONS?.match(/\S+/g) ?? []));
  console.log(`nodes=${(await broker.nodes()).length}`);
});

test("fails", async (t) => {
  const broker = await start(t, "--topic", "orders");
  await join(t, broker);
  assert.fail("on purpose");
});

test("disposed", async (t) => {
  await using broker = await start(t, "--topic", "orders");
  await (await join(t, broker)).consumer.disconnect();
  assert.fail("on purpose");
});

test("hangs", async (t) => {
  const broker = await start(t);
  spawn("sleep", ["300"]);
  console.log(`pid=${broker.ready.pid}`);
  await setTimeout(300_000);
});

test("stops", async (t) => {
  assert.equal(createRequire(import.meta.url)("muster").start, start);
  const brokers: Broker[] = [];
  let statusInHook = "";
  await t.test("with its test", async (t) => {
    const broker = await start(t);
    brokers.push(broker);
    t.after(async () => {
      statusInHook = (await broker.health()).status;
    });
  });
  assert.equal(statusInHook, "ok");
  {
    await using broker = await start();
    brokers.push(broker);
  }
  for (const broker of brokers) {
    assertEnded(broker);
    await broker.stop();
    assert.match(await broker.report(), /does not answer.*standard input has ended/s);
  }

  // The log outgrows a pipe while the event loop is blocked. Nothing stops this broker.
  const forgotten = await start("--trace", "--topic", "orders");
  const oneByOne = ["-P", "-t", "orders", "-X", "batch.num.messages=1", "-b", forgotten.bootstrap];
  execFileSync("kcat", oneByOne, { input: "order\n".repeat(1000) });
  assert.ok(forgotten.log.length > 1 << 18);
});

test("times", async () => {
  for (let i = 0; i < 200; i++) {
    const began = performance.now();
    await using _ = await start();
    console.log(`ms=${performance.now() - began}`);
  }
});

test("controls", async (t) => {
  const broker = await start(t, "--nodes", "3", "--topic", "orders:1:3");
  assert.equal((await broker.health()).status, "ok");
  assert.match(await broker.metrics(), /kafka_brokers 3/);

  await broker.startRequests({ api: "JoinGroup" });
  const { consumer, group } = await join(t, broker);
  assert.deepEqual(group.members[0].assignment, { orders: [0] });
  assert.equal((await broker.group("bill/ing")).offsets[0].committed, null);
  assert.equal((await broker.groups())[0].members, 1);
  assert.equal((await broker.requests({ limit: 1 }))[0].request.group_id, "bill/ing");
  await broker.stopRequests();
  assert.deepEqual(await broker.requests({ api: "JoinGroup" }), []);
  const [{ sentence }] = await broker.rebalances("bill/ing");
  assert.equal((await broker.explanation("bill/ing")).rebalances[0].sentence, sentence);
  assert.ok((await broker.explain("bill/ing")).startsWith(sentence));
  assert.equal((await broker.timeline("bill/ing")).lanes[0].left_ms, null);
  assert.deepEqual(await broker.findings(), []);
  assert.ok((await broker.rebalance("bill/ing")).rebalances > group.rebalances);
  assert.deepEqual((await broker.expireMember("bill/ing", "kafkajs")).members, []);
  await consumer.disconnect();

  const producer = kafka(broker).producer({ transactionalId: "pay/ments" });
  await producer.connect();
  await (await producer.transaction()).send({ topic: "orders", messages: [{ value: "order-1" }] });
  await producer.disconnect();
  assert.equal((await broker.transactions())[0].state, "Ongoing");
  assert.equal((await broker.expireTransaction("pay/ments")).open_ms, null);
  assert.equal((await broker.records("orders", 5))[0].value, "order-1");
  assert.equal((await broker.moveTransaction("pay/ments", 2)).node, 2);
  assert.equal((await broker.moveGroup("bill/ing", 3)).node, 3);
  const { moved } = await broker.moveLeader("orders", 0);
  assert.equal((await broker.topic("orders")).partitions[0].leader, moved[0].to);
  assert.notDeepEqual((await broker.roll(0)).moved, []);
  assert.equal((await broker.node(3, "crash")).state, "down");
  assert.equal((await broker.nodes())[2].state, "down");

  assert.equal((await broker.fault({ topic: "orders", delay_ms: "2s" })).delay_ms, 2000);
  const other = await broker.fault({ client: "öther", action: "silence" });
  assert.deepEqual(await broker.faultRule(other.id), other);
  assert.deepEqual(await broker.clearFault(other.id), other);
  assert.equal((await broker.clearFaults()).length, 1);
  assert.deepEqual(await broker.faults(), []);

  assert.equal((await broker.advance("1m")).retention_skipped_ms, 0);
  assert.equal((await broker.clock()).skipped_ms, 60_000);
  await broker.reset({ keep_clients: true });
  assert.equal((await broker.clock()).skipped_ms, 60_000);
  assert.deepEqual(await broker.records("orders"), []);
  await broker.reset();
  assert.equal((await broker.topics()).length, 1);
  assert.deepEqual(await broker.advertise({ host: "localhost" }), await broker.advertised());

  const refusal = new MusterError('there is no topic "absent"', 404);
  await assert.rejects(broker.call("GET", "/v1/topics/absent"), refusal);
  // @ts-expect-error: the declarations know the actions.
  await assert.rejects(broker.fault({ action: "explode" }), { status: 400 });
});
