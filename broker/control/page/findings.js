// What clients did wrong or unwisely.
import { html } from "./dom.js";
import { count, text, words } from "./format.js";
import { badge, card, empty, heading, paged, quiet } from "./parts.js";

function drawFinding(finding) {
  const where = [text(finding.subject), text(finding.client), count(finding.count, "time")];
  return html(
    "article",
    {},
    html("div", {}, badge(finding.severity)),
    html(
      "div",
      {},
      html("strong", {}, words(finding.kind)),
      " ",
      quiet(where.filter(Boolean).join(" · ")),
      html("p", {}, finding.evidence),
      html("p", { class: "quiet" }, finding.remedy),
    ),
  );
}

export function drawFindings(findings) {
  const worstFirst = findings.toSorted((a, b) => b.severity.localeCompare(a.severity));
  const [shown, pager] = paged("findings", worstFirst, 20);
  return [shown.map(drawFinding), pager];
}

function draw({ findings }) {
  const list =
    findings.length > 0 ? drawFindings(findings) : empty("The clients have behaved well.");
  return [heading("Findings"), card("Violations and advice", null, list)];
}

export const findingsView = { tab: "findings", draw };
