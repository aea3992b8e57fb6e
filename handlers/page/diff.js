// A unified diff of one file, with the numbers of its lines.
import { element, fill } from "./dom.js";
import { colouredLines, numbered } from "./highlight.js";

const KINDS = { "+": "added", "-": "removed", " ": "kept" };

// Rows of {kind, number, text}. A removed line has its old number, and any other its new one.
export function diffRows(diff) {
  const rows = [];
  let before, after;
  for (const line of diff.split("\n").slice(2)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const kind = KINDS[line[0]];
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (rows.length) rows.push({ kind: "gap", number: "⋯", text: "" });
    } else if (kind) {
      rows.push({ kind, number: kind === "removed" ? before : after, text: line.slice(1) });
      before += kind !== "added";
      after += kind !== "removed";
    }
  }
  return rows;
}

// From the whole texts, since a hunk may start inside a string.
export function diffListing(rows, oldText, newText) {
  const [before, after] = [oldText, newText].map(colouredLines);
  const lines = rows.map(({ kind, number, text }) => {
    const content = (kind === "removed" ? before : after)[number - 1];
    return numbered(number, content ?? element("span", "text", text), kind);
  });
  return fill(element("div", "lines"), lines);
}
