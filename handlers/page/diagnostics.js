// The server's errors, warnings and notes, each with its line of source.
import { element, fill } from "./dom.js";

function excerpt(text, { line, column, end_line, end_column }) {
  const characters = [...text];
  const start = (column ?? 1) - 1;
  const end = Math.max(end_line === line ? end_column - 1 : characters.length, start + 1);
  const part = (from, to) => characters.slice(from, to).join("");
  const marked = element("mark", "", part(start, end) || " ");
  return element("pre", "", part(0, start).trimStart(), marked, part(end));
}

function item(diagnostic, editor, lines) {
  const { severity, code, message, hint, line } = diagnostic;
  const head = element("p", "head", element("b", "", severity), element("code", "", code));
  const row = element("li", severity, head, element("p", "", message));
  if (lines) {
    const link = element("button", "link", `line ${line}`);
    link.addEventListener("click", () => editor.select(diagnostic));
    head.append(link);
    row.append(excerpt(lines[line - 1] ?? "", diagnostic));
  }
  if (hint) row.append(element("p", "hint", `Hint: ${hint}`));
  return row;
}

export function showDiagnostics(list, diagnostics, editor, file) {
  const isPlaced = (each) => each.line && each.file === file;
  const lines = editor.text.split("\n");
  fill(list, diagnostics.map((each) => item(each, editor, isPlaced(each) && lines)));
  editor.mark(diagnostics.filter(isPlaced));
}
