// What each member of a group was doing, with the rebalances behind it.
import { path } from "./api.js";
import { html, svg } from "./dom.js";
import { byName, count, duration, nameOf, text } from "./format.js";
import {
  action,
  card,
  choice,
  choices,
  empty,
  filterBox,
  filtered,
  paged,
  quiet,
} from "./parts.js";

const ACTIVITIES = ["consuming", "waiting", "silent"];
const SPANS = { All: 0, "1 min": 60_000, "5 min": 300_000, "1 h": 3_600_000 };
const SHORTEST_SPAN_MS = 10_000;
const LABEL_SHARE = 0.025;
const LANES_PER_PAGE = 20;
const OVERVIEW_COLUMNS = 240;
const TICK_STEPS_MS = [2, 5, 10, 15, 30, 60, 120, 300, 900, 1800, 3600, 10_800, 21_600, 86_400].map(
  (seconds) => seconds * 1000,
);

const percent = (share) => `${(share * 100).toFixed(2)}%`;

function periodsOf(lane, now) {
  return lane.periods.map(({ activity, from_ms }, index) => ({
    activity,
    from: from_ms,
    to: lane.periods[index + 1]?.from_ms ?? lane.left_ms ?? now,
  }));
}

/** A member that takes up the name of one that has left continues its row. */
function rowsOf({ lanes, now_ms }) {
  const rows = [];
  const vacant = [];
  for (const lane of lanes) {
    const name = nameOf(lane);
    const periods = periodsOf(lane, now_ms);
    const index = vacant.findIndex(
      (row) => row.name === name && row.lane.left_ms <= periods[0].from,
    );
    const row = index >= 0 ? vacant.splice(index, 1)[0] : { name, periods: [] };
    if (index < 0) rows.push(row);
    row.lane = lane;
    row.periods.push(...periods);
    row.activity = lane.left_ms ? "left" : periods.at(-1).activity;
    if (lane.left_ms) vacant.push(row);
  }
  return rows.sort((a, b) => byName(a.name, b.name));
}

function scaleFor(rows, now) {
  const earliest = rows.reduce(
    (ms, row) => Math.min(ms, row.periods[0].from),
    now - SHORTEST_SPAN_MS,
  );
  const span = Number(choices.get("span")) || now - earliest;
  const start = now - span;
  return { start, now, span, share: (ms) => Math.max(ms - start, 0) / span };
}

function block(scale, from, to, kind, title) {
  const width = Math.max(scale.share(to) - scale.share(from), 0.001);
  const place = { x: percent(scale.share(from)), width: percent(width), height: "100%" };
  return to >= scale.start && svg("rect", { class: kind, ...place }, svg("title", {}, title));
}

const line = (label, picture, last) =>
  html("div", { class: "lane" }, label, picture, last ?? html("span", {}));

function drawRow(row, scale, group, held) {
  const { lane, name, periods } = row;
  const blocks = periods.map(({ activity, from, to }) =>
    block(scale, from, to, activity, `${activity} for ${duration(to - from)}`),
  );
  const expire = action(
    "Expire",
    path("groups", group.group, "members", text(lane.member_id), "expire"),
    `Expired ${name}.`,
  );
  return line(
    html(
      "span",
      { class: lane.left_ms ? "name quiet" : "name", title: text(lane.member_id) },
      name,
    ),
    svg("svg", { class: "periods", role: "img", "aria-label": row.activity }, blocks),
    html("span", { class: "holds" }, lane.left_ms ? quiet("left") : [quiet(held), expire]),
  );
}

/** All members at once, as a stack of how many were doing what. */
function drawOverview(rows, scale) {
  const columns = Array.from({ length: OVERVIEW_COLUMNS }, () => ({
    consuming: 0,
    waiting: 0,
    silent: 0,
  }));
  const columnAt = (ms) => Math.round(scale.share(ms) * OVERVIEW_COLUMNS);
  for (const { activity, from, to } of rows.flatMap((row) => row.periods)) {
    for (const column of columns.slice(columnAt(from), columnAt(to))) column[activity]++;
  }
  const floors = columns.map(() => rows.length);
  const layers = ACTIVITIES.map((activity) => {
    const bars = columns.map((column, x) => {
      floors[x] -= column[activity];
      return `M${x} ${floors[x]}h1v${column[activity]}h-1z`;
    });
    return svg("path", { class: activity, d: bars.join("") });
  });
  const frame = { viewBox: `0 0 ${OVERVIEW_COLUMNS} ${rows.length}`, preserveAspectRatio: "none" };
  return line(
    html("strong", {}, "All members"),
    svg("svg", { class: "overview", ...frame }, layers),
  );
}

function drawRebalances(rebalances, scale) {
  const marks = rebalances.map(({ generation, started_ms, ended_ms, sentence, outcome }, index) => {
    const share = scale.share(started_ms);
    const hasRoom =
      scale.share(rebalances[index + 1]?.started_ms ?? Infinity) - share > LABEL_SHARE;
    const isLabelled = hasRoom && started_ms >= scale.start && outcome !== "no_rebalance";
    return [
      block(scale, started_ms, ended_ms ?? scale.now, "rebalance", sentence),
      isLabelled && svg("text", { x: percent(share), dx: 4, y: 13 }, generation),
    ];
  });
  return line(quiet("Rebalances"), svg("svg", { class: "marks" }, marks));
}

function drawAxis(scale) {
  const step = TICK_STEPS_MS.find((ms) => ms * 7 > scale.span) ?? scale.span / 4;
  const ticks = Array.from({ length: Math.floor(scale.span / step) + 1 }, (_, index) =>
    svg(
      "text",
      { x: percent(1 - (index * step) / scale.span), y: 14 },
      index > 0 ? `−${duration(index * step)}` : "now",
    ),
  );
  return line(html("span", {}), svg("svg", { class: "axis" }, ticks));
}

function drawTools() {
  const span = Number(choices.get("span") ?? 0);
  return [
    html(
      "span",
      { class: "legend" },
      ACTIVITIES.map((each) => html("span", { class: each }, each)),
    ),
    html(
      "span",
      { class: "switch" },
      Object.entries(SPANS).map(([label, ms]) =>
        choice(label, "span", ms, { "aria-pressed": `${ms === span}` }),
      ),
    ),
    filterBox("Find a member"),
  ];
}

function heldBy(member) {
  return member?.assignment
    ? count(Object.values(member.assignment).flat().length, "partition")
    : "";
}

export function drawTimeline(group, timeline, rebalances) {
  const rows = rowsOf(timeline);
  if (rows.length === 0)
    return card("Timeline", null, empty("No member has joined since muster started."));
  const scale = scaleFor(rows, timeline.now_ms);
  const members = new Map(group.members.map((member) => [text(member.member_id), member]));
  const matching = filtered(rows, (row) => [row.name, row.lane.member_id, row.activity]);
  const [shown, pager] = paged("lanes", matching, LANES_PER_PAGE);
  return card(
    "Timeline",
    drawTools(),
    drawRebalances(rebalances, scale),
    rows.length > LANES_PER_PAGE && drawOverview(rows, scale),
    html(
      "div",
      { id: "lanes" },
      shown.map((row) => drawRow(row, scale, group, heldBy(members.get(text(row.lane.member_id))))),
    ),
    drawAxis(scale),
    pager,
  );
}
