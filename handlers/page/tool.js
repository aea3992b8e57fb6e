// What both halves of the page share: a source, its examples, and a job that follows each edit.
import { showDiagnostics } from "./diagnostics.js";
import { copyOnClick, element, fill } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, curlLine } from "./server.js";

const TYPING_PAUSE = 400;

export async function exampleText(name) {
  return (await ask(`/page/${name}`)).text();
}

// A subclass has `textsOf(example)`, `request(signal)`, `verdict(reply)` and `show(reply)`.
export class Tool {
  #timer;
  #editors = [];
  #typed = new Map(); // by editor, kept while the user looks at an example
  #running = new AbortController();

  constructor(section, file, examples) {
    Object.assign(this, { section, file, examples });
    this.source = this.addEditor("source");
    const choices = examples.map(({ title }) => element("option", "", title));
    fill(this.part("examples"), [...choices, new Option("Your own", "")]);
    this.part("examples").addEventListener("change", () => this.#loadExample());
    this.part("run").addEventListener("click", () => this.run());
    section.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
    });
    copyOnClick(this.part("copy-curl"), () => this.part("curl").textContent);
    copyOnClick(this.part("copy-code"), () => this.reply.code);
  }

  part(name) {
    return this.section.querySelector(`.${name}`);
  }

  addEditor(name) {
    const editor = new Editor(this.part(name), () => {
      this.#typed.set(editor, editor.text);
      this.edited();
    });
    this.#editors.push(editor);
    return editor;
  }

  open() {
    this.opened ??= this.#loadExample();
  }

  async #loadExample() {
    const example = this.examples[this.part("examples").selectedIndex];
    const signal = this.#begin();
    try {
      const texts = example ? await this.textsOf(example) : this.#editors.map((each) => this.#typed.get(each));
      if (signal.aborted) return;
      this.#editors.forEach((editor, index) => (editor.text = texts[index] ?? editor.text));
      this.run();
    } catch (error) {
      this.#fail(error);
    }
  }

  edited() {
    this.part("examples").value = "";
    this.#begin();
    this.#timer = setTimeout(() => this.run(), TYPING_PAUSE);
  }

  // The reply to an earlier text must never be shown for a later one.
  #begin() {
    clearTimeout(this.#timer);
    this.#running.abort();
    this.#running = new AbortController();
    this.part("results").ariaBusy = "true";
    return this.#running.signal;
  }

  async run() {
    const signal = this.#begin();
    if (!this.source.text.trim()) return this.#finish("idle", "Paste some source, or pick an example.");
    try {
      const reply = await this.request(signal);
      if (signal.aborted) return;
      this.reply = reply;
      this.#finish(...this.verdict(reply), reply.diagnostics);
      this.show(reply);
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }

  #fail({ message, diagnostics = [] }) {
    const isExplained = diagnostics.some(({ severity }) => severity === "error");
    this.#finish("error", isExplained ? "There is no result, because of these errors." : message, diagnostics);
  }

  #finish(tone, message, diagnostics = []) {
    for (const card of this.section.querySelectorAll(".results .card")) card.hidden = true;
    this.tell(tone, message);
    showDiagnostics(this.part("diagnostics"), diagnostics, this.source, this.file);
    this.part("results").ariaBusy = "false";
  }

  tell(tone, message) {
    this.part("status").className = `status ${tone}`;
    this.part("status").textContent = message;
  }

  showCard(name, children) {
    fill(this.part(name), children);
    this.part(`${name}-card`).hidden = false;
  }

  showCurl(request) {
    this.showCard("curl", [curlLine({ ...request, file: this.file })]);
  }
}
