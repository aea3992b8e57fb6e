// A plain text area that lies, transparent, over a coloured copy of its text.
import { element } from "./dom.js";
import { listing } from "./highlight.js";

export class Editor {
  #area = element("textarea");
  #copy = listing("");

  constructor(frame, onEdit) {
    const settings = { spellcheck: "false", autocapitalize: "off", autocomplete: "off", wrap: "off" };
    for (const [name, value] of Object.entries(settings)) this.#area.setAttribute(name, value);
    this.#area.setAttribute("aria-label", frame.dataset.label);
    this.#area.addEventListener("input", () => {
      this.#draw();
      onEdit();
    });
    frame.append(element("div", "sheet", this.#copy, this.#area));
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#draw();
    this.#area.closest(".editor").scrollTo(0, 0);
  }

  #draw() {
    const copy = listing(this.text);
    copy.ariaHidden = "true";
    this.#copy.replaceWith(copy);
    this.#copy = copy;
    this.#area.scrollTo(0, 0); // the frame scrolls, so that both move together
  }

  mark(diagnostics) {
    this.#draw();
    for (const { line, severity } of diagnostics) {
      this.#copy.children[line - 1]?.classList.add("marked", severity);
    }
  }

  // The server counts characters, and a text area counts UTF-16 units.
  #offset(line, column) {
    const lines = this.text.split("\n");
    const before = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    return before + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
  }

  select({ line, column, end_line, end_column }) {
    const start = this.#offset(line, column ?? 1);
    this.#area.setSelectionRange(start, end_line ? this.#offset(end_line, end_column) : start);
    this.#area.focus({ preventScroll: true });
    this.#copy.children[line - 1]?.scrollIntoView({ block: "center" });
  }
}
