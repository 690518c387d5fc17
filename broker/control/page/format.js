// Values as words.

/** The API gives bytes that are not UTF-8 as an object. */
export const text = (value) =>
  typeof value === "object" && value ? JSON.stringify(value) : (value ?? "");

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const number = (value) => (value == null ? "unknown" : numbers.format(value));

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

const UNITS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
];

export function duration(ms) {
  const [size, unit] = UNITS.find(([size]) => ms >= size) ?? [1, "ms"];
  return `${number(ms / size)} ${unit}`;
}

export const words = (name) => name.replaceAll("_", " ");

export const nameOf = (member) => text(member.name);

export const byName = new Intl.Collator("en", { numeric: true }).compare;

export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
