// Topics with their records, and nodes with their in-sync sets.
import { get, path } from "./api.js";
import { html } from "./dom.js";
import { byName, count, number, sum, text } from "./format.js";
import {
  action,
  badge,
  card,
  empty,
  filterBox,
  filtered,
  heading,
  link,
  quiet,
  table,
} from "./parts.js";

const isHealthy = (partition) =>
  partition.leader != null && partition.in_sync.length === partition.replicas.length;

const topicLink = (name, label = name) => link({ view: "topic", name }, label);

function drawHealth(partitions) {
  if (partitions.some((each) => each.leader == null)) return badge("offline");
  return badge(partitions.every(isHealthy) ? "in_sync" : "under-replicated");
}

function drawReplicas({ replicas, in_sync, leader }) {
  return replicas.map((id) => {
    const role = id === leader ? "leader" : in_sync.includes(id) ? "in-sync" : "out-of-sync";
    return html("span", { class: `replica ${role}`, title: role }, id);
  });
}

const PARTITION_COLUMNS = {
  Partition: (each) => topicLink(each.topic, `${each.topic}-${each.partition}`),
  State: (each) => drawHealth([each]),
  Replicas: drawReplicas,
  "#Leader epoch": (each) => each.leader_epoch,
  "#Start": (each) => number(each.start_offset),
  "#High watermark": (each) => number(each.high_watermark),
  "#End": (each) => number(each.end_offset),
};

const partitionsOf = (topic) => topic.partitions.map((each) => ({ ...each, topic: topic.name }));

function drawTopics({ topics }) {
  const rows = filtered(topics, (each) => [each.name]);
  rows.sort((a, b) => a.internal - b.internal || byName(a.name, b.name));
  const list = table("topics", rows, {
    Topic: (each) => topicLink(each.name),
    State: (each) => drawHealth(each.partitions),
    "#Partitions": (each) => number(each.partitions.length),
    "#Replicas": (each) => each.partitions[0].replicas.length,
    "#Offsets": (each) => number(sum(each.partitions, (p) => p.high_watermark - p.start_offset)),
    "#Bytes": (each) => number(sum(each.partitions, (p) => p.bytes)),
  });
  return [
    heading("Topics"),
    card(
      "All topics",
      filterBox("Find a topic"),
      topics.length > 0 ? list : empty("No topics yet."),
    ),
  ];
}

function drawTopic({ topic, records }) {
  const content = (value) => (value == null ? quiet("null") : html("code", {}, text(value)));
  const list = table("records", records, {
    "#Partition": (each) => each.partition,
    "#Offset": (each) => number(each.offset),
    Time: (each) => quiet(new Date(each.timestamp).toLocaleString("sv")),
    Key: (each) => content(each.key),
    Value: (each) => content(each.value),
    "#Bytes": (each) => number(Math.max(each.value_bytes, 0)),
  });
  const settings = Object.entries(topic.settings).map(([name, value]) => `${name}=${text(value)}`);
  return [
    heading(topic.name, drawHealth(topic.partitions), quiet(settings.join(" · "))),
    card("Latest records", null, records.length > 0 ? list : empty("No records yet.")),
    card("Partitions", null, table("partitions", partitionsOf(topic), PARTITION_COLUMNS)),
  ];
}

function drawNode(node) {
  const control = (label, verb, done) =>
    action(label, path("nodes", node.id, verb), `Node ${node.id} ${done}.`);
  const copying =
    node.state === "up"
      ? control("Lag", "lag", "lags")
      : control("Catch up", "catch-up", "caught up");
  return card(
    `Node ${node.id}`,
    badge(node.state),
    html(
      "p",
      {},
      `Leads ${count(node.leads, "partition")}, and has ${number(node.in_sync)} of ${count(node.replicas, "replica")} in sync.`,
    ),
    html(
      "div",
      { class: "pager" },
      quiet(`port ${node.port}`),
      node.state === "down"
        ? control("Start", "start", "started")
        : [control("Stop", "stop", "stopped"), control("Crash", "crash", "crashed"), copying],
    ),
  );
}

function drawNodes({ nodes, topics }) {
  const partitions = topics.filter((topic) => !topic.internal).flatMap(partitionsOf);
  partitions.sort((a, b) => isHealthy(a) - isHealthy(b));
  return [
    heading("Nodes"),
    html("div", { id: "nodes" }, nodes.map(drawNode)),
    card("In-sync sets", null, table("partitions", partitions, PARTITION_COLUMNS)),
  ];
}

export const topicsView = {
  tab: "topics",
  load: async () => ({ topics: await get("topics") }),
  draw: drawTopics,
};

export const topicView = {
  tab: "topics",
  load: async (name) => ({
    topic: await get("topics", name),
    records: await get("topics", name, "records"),
  }),
  draw: drawTopic,
};

export const nodesView = {
  tab: "nodes",
  load: async () => ({ nodes: await get("nodes"), topics: await get("topics") }),
  draw: drawNodes,
};
