// One function's dataflow: a row for each node in the order of evaluation, and edges beside them.
import { element, fill, shape } from "./dom.js";

const ROW = 34; // pixels, as in the style sheet
const LANE = 13;
const DOT = 5;
const MOST_LANES = 12;

// The children of a branch or a loop belong to this function. Those of a call do not.
function rowsOf(nodes, depth = 0) {
  const isBlock = (node) => node.kind === "ControlFlow" || node.kind === "Python";
  return nodes.flatMap((node) => [
    { node, depth },
    ...(isBlock(node) ? rowsOf(node.children, depth + 1) : []),
  ]);
}

// Short edges come first, and each takes the lane outside all those that it overlaps.
function edgesOf(rows) {
  const places = new Map(rows.map(({ node }, index) => [node.name, index]));
  const edges = rows.flatMap(({ node }, to) =>
    node.inputs.filter((name) => places.has(name)).map((name) => ({ from: places.get(name), to })),
  );
  const taken = rows.map(() => 0);
  for (const edge of edges.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))) {
    const first = Math.min(edge.from, edge.to);
    const end = Math.max(edge.from, edge.to, first + 1);
    const outermost = taken.slice(first, end).reduce((a, b) => Math.max(a, b));
    edge.lane = edge.to === edge.from + 1 ? 0 : Math.min(outermost + 1, MOST_LANES);
    if (edge.from !== edge.to) taken.fill(Math.max(edge.lane, outermost), first, end);
  }
  return edges;
}

const middleOf = (row) => (row + 0.5) * ROW;

function edgeShape({ from, to, lane }, x) {
  const [start, end] = [middleOf(from), middleOf(to)];
  const side = x - 12 - lane * LANE;
  const turn = to > from ? 8 : -8;
  let path = `M${x} ${start}H${side + 8}q-8 0 -8 ${turn}V${end - turn}q0 ${turn} 8 ${turn}H${x - DOT - 2}`;
  if (!lane) path = `M${x} ${start}V${end - DOT - 2}`;
  if (from === to) path = `M${x} ${start + 2}c24 14 24 -18 ${DOT + 1} -6`;
  return shape("path", { d: path, class: to > from ? "edge" : "edge back", "marker-end": "url(#tip)" });
}

function drawing(rows, changedLines) {
  const edges = edgesOf(rows);
  const x = 28 + LANE * edges.reduce((most, { lane }) => Math.max(most, lane), 0);
  const tip = shape(
    "marker",
    { id: "tip", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" },
    shape("path", { d: "M0 0L6 3L0 6z" }),
  );
  const dots = rows.map(({ node }, row) => {
    const state = changedLines.has(node.line) ? "changed" : "";
    return shape("circle", { cx: x, cy: middleOf(row), r: DOT, class: `${node.kind} ${state}` });
  });
  const canvas = shape("svg", { width: x + 24, height: rows.length * ROW, "aria-hidden": true });
  return fill(canvas, [tip, ...edges.map((edge) => edgeShape(edge, x)), ...dots]);
}

function label({ node, depth }, changedLines) {
  const layers = node.kind === "CellContainer" ? node.children.map(({ name }) => name) : [];
  const row = element(
    "li",
    changedLines.has(node.line) ? "changed" : "",
    element("b", "", node.name),
    element("code", "", node.code),
    element("span", "type", layers.join(" → ") || (node.type ?? "")),
  );
  row.title = `line ${node.line}: ${node.code}\nreads ${node.inputs.join(", ") || "nothing"}`;
  row.style.paddingLeft = `${depth * 16}px`;
  return row;
}

export function graphView(graph, changedLines) {
  const rows = rowsOf(graph.nodes);
  const labels = fill(element("ol"), rows.map((row) => label(row, changedLines)));
  return [drawing(rows, changedLines), labels];
}
