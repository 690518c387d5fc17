// The list of groups.
import { html } from "./dom.js";
import { byName, number, text } from "./format.js";
import { lagChart } from "./lag.js";
import { badge, card, empty, filterBox, filtered, heading, link, quiet, table } from "./parts.js";

export const protocolOf = (group) =>
  [group.type === "consumer" ? "KIP-848" : group.type, text(group.protocol)]
    .filter(Boolean)
    .join(" · ");

function draw({ groups }) {
  const rows = filtered(groups, (each) => [each.group, each.state]);
  rows.sort((a, b) => byName(text(a.group), text(b.group)));
  const list = table("groups", rows, {
    Group: ({ group }) =>
      typeof group === "string" ? link({ view: "group", name: group }, group || '""') : text(group),
    State: (each) => badge(each.state),
    Protocol: (each) => quiet(protocolOf(each)),
    "#Members": (each) => number(each.members),
    "#Partitions": (each) => number(each.assigned_partitions),
    "#Rebalances": (each) => number(each.rebalances),
    "#Lag": (each) => number(each.lag),
    "Lag over time": (each) => lagChart(each.group),
  });
  const hint = empty("No groups yet. Start a consumer with a ", html("code", {}, "group.id"), ".");
  return [
    heading("Groups"),
    card("All groups", filterBox("Find a group"), groups.length > 0 ? list : hint),
  ];
}

export const groupsView = { tab: "groups", draw };
