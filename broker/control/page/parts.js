// The pieces that views are made of. app.js acts on their data- attributes.
import { html } from "./dom.js";
import { number, text, words } from "./format.js";

/** What the reader has picked in this view: a filter, a time span, the page of each list. */
export const choices = new Map();

export const link = (place, ...content) =>
  html("a", { href: `#${new URLSearchParams(place)}` }, content);

export const quiet = (...content) => html("span", { class: "quiet" }, content);

export const empty = (...content) => html("p", { class: "empty" }, content);

export const action = (label, url, done) =>
  html("button", { type: "button", "data-post": url, "data-done": done }, label);

export const choice = (label, name, value, attributes) =>
  html(
    "button",
    { type: "button", "data-choice": name, "data-value": value, ...attributes },
    label,
  );

const TONES = {
  good: ["Stable", "stable", "up", "in_sync"],
  bad: ["violation", "down", "offline", "interrupted"],
  plain: ["Empty", "empty", "no_rebalance"],
};

export function badge(state) {
  const tone = Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? "busy";
  return html("span", { class: `badge ${tone}` }, words(state));
}

export const heading = (title, ...beside) =>
  html("div", { class: "heading" }, html("h1", {}, title), beside);

export const card = (title, tools, ...content) =>
  html("section", {}, html("div", { class: "bar" }, html("h2", {}, title), tools), content);

export const figure = (label, value, ...more) =>
  html("div", { class: "figure" }, quiet(label), html("strong", {}, value), more);

export const filterBox = (placeholder) =>
  html("input", { type: "search", placeholder, "aria-label": placeholder, name: "filter" });

export function filtered(items, namesOf) {
  const wanted = (choices.get("filter") ?? "").toLowerCase();
  return items.filter((item) =>
    namesOf(item).some((name) => text(name).toLowerCase().includes(wanted)),
  );
}

/** One page of a list, and the buttons that turn it. */
export function paged(name, items, size) {
  const last = Math.max(Math.ceil(items.length / size) - 1, 0);
  const page = Math.min(Number(choices.get(name) ?? 0), last);
  const shown = items.slice(page * size, (page + 1) * size);
  const range = `${number(page * size + 1)}–${number(page * size + shown.length)}`;
  const pager = html(
    "div",
    { class: "pager" },
    quiet(`${range} of ${number(items.length)}`),
    choice("Previous", name, page - 1, { disabled: page === 0 }),
    choice("Next", name, page + 1, { disabled: page === last }),
  );
  return [shown, last > 0 && pager];
}

/** `columns` maps each title to a function from a row to its cell. A leading # aligns it right. */
export function table(name, rows, columns, size = 25) {
  const [shown, pager] = paged(name, rows, size);
  const line = (tag, content) =>
    html(
      "tr",
      {},
      Object.entries(columns).map(([title, cell]) =>
        html(
          tag,
          { class: title.startsWith("#") && "number" },
          content(title.replace("#", ""), cell),
        ),
      ),
    );
  const head = html(
    "thead",
    {},
    line("th", (title) => title),
  );
  const body = html(
    "tbody",
    {},
    shown.map((row) => line("td", (_, cell) => cell(row))),
  );
  return [html("div", { class: "scroller" }, html("table", { id: name }, head, body)), pager];
}
