// Lag over time. muster keeps no such history, so this is what the page has seen while open.
import { svg } from "./dom.js";
import { number, text } from "./format.js";

const SPAN_MS = 300_000;
const HEIGHT = 100;

let samplesByGroup = new Map();

export function noteLag(groups) {
  const now = performance.now();
  samplesByGroup = new Map(
    groups.map(({ group, lag }) => {
      const kept = samplesByGroup.get(text(group))?.filter(({ at }) => at > now - SPAN_MS) ?? [];
      return [text(group), [...kept, { at: now, lag }]];
    }),
  );
}

export function lagChart(group) {
  const samples = samplesByGroup.get(text(group)) ?? [];
  if (samples.length < 2) return svg("svg", { class: "lag" });
  const width = Math.round(samples.at(-1).at - samples[0].at);
  const peak = Math.max(...samples.map(({ lag }) => lag));
  const points = samples
    .map(
      ({ at, lag }) => `${Math.round(at - samples[0].at)},${HEIGHT - (HEIGHT * lag) / (peak || 1)}`,
    )
    .join(" ");
  return svg(
    "svg",
    { class: "lag", viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none" },
    svg("title", {}, `At most ${number(peak)} in the last ${Math.round(width / 1000)} s`),
    svg("polygon", { points: `0,${HEIGHT} ${points} ${width},${HEIGHT}` }),
    svg("polyline", { points }),
  );
}
