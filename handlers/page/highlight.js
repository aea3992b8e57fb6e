// Colours for Python, Cython and JSON. It only has to look right, so it is no parser.
import { element, fill } from "./dom.js";

const KEYWORDS = `and as assert async await break cdef cimport class continue ctypedef def del elif
  else except extern finally for from global if import in include is lambda nogil nonlocal not or
  pass raise return try while with yield`;
const TOKENS = new RegExp(
  [
    String.raw`(?<comment>#.*)`,
    String.raw`(?<string>"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)`,
    String.raw`(?<keyword>\b(?:${KEYWORDS.split(/\s+/).join("|")})\b)`,
    String.raw`(?<constant>\b(?:\d[\w.]*|True|False|None|true|false|null)\b)`,
    String.raw`(?<title>(?<=\b(?:def|class) )\w+|@\w[\w.]*)`,
  ].join("|"),
  "g",
);
// Past this, colours would make typing slow.
const LONGEST_COLOURED = 100_000;

function* pieces(text) {
  let end = 0;
  for (const token of text.length > LONGEST_COLOURED ? [] : text.matchAll(TOKENS)) {
    yield [text.slice(end, token.index)];
    yield [token[0], Object.keys(token.groups).find((kind) => token.groups[kind])];
    end = token.index + token[0].length;
  }
  yield [text.slice(end)];
}

// An element for each line of `text`.
export function colouredLines(text) {
  const lines = [element("span", "text")];
  for (const [piece, kind] of pieces(text)) {
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push(element("span", "text"));
      if (part) lines.at(-1).append(kind ? element("span", kind, part) : part);
    });
  }
  return lines;
}

// The number is an attribute, which the style sheet shows, so that a selection leaves it out.
export function numbered(number, content, className = "") {
  const row = element("div", `line ${className}`, content);
  row.dataset.number = number;
  return row;
}

export function listing(text) {
  const rows = colouredLines(text).map((line, index) => numbered(index + 1, line));
  return fill(element("div", "lines"), rows);
}
