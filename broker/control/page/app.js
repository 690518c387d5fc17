// Picks the view from the address, keeps it fresh, and carries out the reader's clicks.
import { call, get, path, Refusal, takeToken } from "./api.js";
import { nodesView, topicsView, topicView } from "./cluster.js";
import { html, show } from "./dom.js";
import { findingsView } from "./findings.js";
import { count, duration } from "./format.js";
import { groupView } from "./group.js";
import { groupsView } from "./groups.js";
import { noteLag } from "./lag.js";
import { choices } from "./parts.js";

const VIEWS = new Map([
  ["groups", groupsView],
  ["group", groupView],
  ["topics", topicsView],
  ["topic", topicView],
  ["nodes", nodesView],
  ["findings", findingsView],
]);
const TABS = ["groups", "topics", "nodes", "findings"];
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;
// A large broker is asked less often, so that watching it takes little of its time.
const PAUSE_PER_LOAD_TIME = 10;
const OUTCOME_MS = 5000;

const find = (selector) => document.querySelector(selector);
let view, name, data, refreshTimer, outcomeTimer;
let latestRefresh = 0;

function draw() {
  const findingCount = data?.findings.length;
  const tabs = TABS.map((tab) =>
    html(
      "a",
      { href: `#view=${tab}`, "aria-current": tab === view.tab && "page" },
      tab,
      tab === "findings" && findingCount > 0 && html("span", { class: "badge busy" }, findingCount),
    ),
  );
  show(find("nav"), tabs);
  show(find("main"), data ? view.draw(data).filter(Boolean) : []);
  find("#skipped").textContent = data?.clock.skipped_ms
    ? `${duration(data.clock.skipped_ms)} skipped`
    : "";
}

const reasonFor = (error) => (error instanceof Refusal ? error.message : "muster does not answer.");

async function load() {
  const [groups, findings, clock, own] = await Promise.all([
    get("groups"),
    get("findings"),
    get("clock"),
    view.load?.(name),
  ]);
  noteLag(groups);
  return { groups, findings, clock, ...own };
}

async function refresh() {
  const thisRefresh = ++latestRefresh;
  const started = performance.now();
  clearTimeout(refreshTimer);
  const result = await load().catch((error) => error);
  if (thisRefresh !== latestRefresh) return;

  const pause = (performance.now() - started) * PAUSE_PER_LOAD_TIME;
  refreshTimer = setTimeout(
    refresh,
    Math.min(Math.max(pause, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS),
  );
  find("#trouble").textContent = result instanceof Error ? reasonFor(result) : "";
  if (!(result instanceof Error)) data = result;
  draw();
}

function followAddress() {
  takeToken();
  const place = new URLSearchParams(location.hash.slice(1));
  view = VIEWS.get(place.get("view")) ?? groupsView;
  name = place.get("name") ?? "";
  data = null;
  choices.clear();
  draw();
  refresh();
}

async function act(url, body, describe) {
  find("#outcome").textContent = await call("POST", url, body).then(describe, reasonFor);
  clearTimeout(outcomeTimer);
  outcomeTimer = setTimeout(() => find("#outcome").replaceChildren(), OUTCOME_MS);
  refresh();
}

find("main").addEventListener("click", ({ target }) => {
  const { post, done, choice, value } = target.dataset;
  if (post) act(post, undefined, () => done);
  if (choice) {
    choices.set(choice, value);
    draw();
  }
});

find("main").addEventListener("input", ({ target }) => {
  choices.set(target.name, target.value);
  draw();
});

find("#skip").addEventListener("submit", (event) => {
  event.preventDefault();
  const [option] = event.target.elements.ms.selectedOptions;
  act(
    path("clock", "advance"),
    { ms: option.value },
    ({ fired }) => `Skipped ${option.text}: ${count(fired.length, "deadline")} fired.`,
  );
});

addEventListener("hashchange", followAddress);
followAddress();
