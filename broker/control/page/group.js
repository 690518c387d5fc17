// One group: its timeline, its rebalances and who holds what.
import { get, path } from "./api.js";
import { html } from "./dom.js";
import { drawFindings } from "./findings.js";
import { duration, nameOf, number, text, words } from "./format.js";
import { protocolOf } from "./groups.js";
import { lagChart } from "./lag.js";
import {
  action,
  badge,
  card,
  empty,
  figure,
  filtered,
  heading,
  paged,
  quiet,
  table,
} from "./parts.js";
import { drawTimeline } from "./timeline.js";

const HUE_COUNT = 10;
const TILES_PER_PAGE = 120;

async function load(name) {
  const [group, timeline, explanation] = await Promise.all([
    get("groups", name),
    get("groups", name, "timeline"),
    get("groups", name, "explanation"),
  ]);
  return { group, timeline, explanation };
}

function drawFigures(group) {
  return html(
    "div",
    { class: "figures" },
    figure("Members", number(group.members.length)),
    figure("Partitions held", number(group.assigned_partitions)),
    figure("Rebalances", number(group.rebalances)),
    figure("Member-seconds lost", number(group.member_seconds_lost)),
    figure("Lag", number(group.lag), lagChart(group.group)),
  );
}

function drawCause(rebalance) {
  const others = rebalance.also.length > 0 ? "and others" : "";
  const reason = text(rebalance.detail ?? rebalance.client_reason);
  return html(
    "span",
    { title: rebalance.sentence },
    html("strong", {}, words(rebalance.cause)),
    " ",
    text(rebalance.name),
    " ",
    others,
    " ",
    quiet(reason),
  );
}

function drawRebalances({ rebalances, totals, now_ms }) {
  const span = (ms) => (ms ? duration(ms) : quiet("–"));
  const list = table(
    "rebalances",
    rebalances.toReversed(),
    {
      "#Generation": (each) => each.generation,
      Cause: drawCause,
      Outcome: (each) => badge(each.outcome),
      "#Began": (each) =>
        quiet(`${duration(Math.max(Math.round((now_ms - each.started_ms) / 1000), 1) * 1000)} ago`),
      "#Detect": (each) => span(each.detect_ms),
      "#Join": (each) => span(each.join_ms),
      "#Sync": (each) => span(each.sync_ms),
      Slowest: (each) => text(each.slowest_name),
      "#Moved": (each) => number(each.partitions_moved),
      "#Member-seconds": (each) => (each.ended_ms ? number(each.member_seconds_lost) : quiet("–")),
    },
    6,
  );
  return card(
    "Rebalances",
    null,
    html("p", { class: "quiet" }, totals),
    rebalances.length > 0 && list,
  );
}

function drawMap({ members, offsets }) {
  const holders = new Map(
    members.map((member, index) => [
      text(member.member_id),
      { name: nameOf(member), hue: index % HUE_COUNT },
    ]),
  );
  const holderOf = (offset) => holders.get(text(offset.member_id));
  const matching = filtered(offsets, (each) => [holderOf(each)?.name, each.member_id, each.topic]);
  const [shown, pager] = paged("map", matching, TILES_PER_PAGE);
  const tiles = shown.map((each) =>
    html(
      "div",
      {
        class: holderOf(each) ? `tile hue-${holderOf(each).hue}` : "tile",
        title: `${each.topic}-${each.partition}: committed ${each.committed ?? "nothing"}, ends at ${each.end_offset}`,
      },
      quiet(`${each.topic}-${each.partition}`),
      html("strong", {}, holderOf(each)?.name ?? "nobody"),
      quiet(`lag ${number(each.lag)}`),
    ),
  );
  const map =
    tiles.length > 0 ? html("div", { id: "map" }, tiles) : empty("No partitions to show.");
  return card("Partitions", null, map, pager);
}

function draw({ group, timeline, explanation, findings }) {
  const own = findings.filter((finding) => finding.subject === group.group);
  return [
    heading(
      group.group,
      badge(group.state),
      quiet(`${protocolOf(group)} · generation ${group.generation}`),
      action("Force a rebalance", path("groups", group.group, "rebalance"), "Forced a rebalance."),
    ),
    html("p", { id: "status" }, group.status),
    drawFigures(group),
    drawTimeline(group, timeline, explanation.rebalances),
    drawRebalances(explanation),
    drawMap(group),
    own.length > 0 && card("Findings", null, drawFindings(own)),
  ];
}

export const groupView = { tab: "groups", load, draw };
