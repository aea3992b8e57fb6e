// The half of the page that compiles a graph program.
import { save } from "./dom.js";
import { listing } from "./highlight.js";
import { ask, submit } from "./server.js";
import { Tool, exampleText } from "./tool.js";

const EXAMPLES = [
  { title: "Shortest paths", source: "sssp_pregel.py" },
  { title: "Routes, with records", source: "paths_with_predecessor.py" },
  { title: "PageRank", source: "pagerank.py" },
  { title: "Connected components", source: "components.py" },
  { title: "Shortest paths in PIE", source: "sssp_pie.py" },
];

export class Compile extends Tool {
  constructor(section) {
    super(section, "program.py", EXAMPLES);
    this.part("download").addEventListener("click", () => {
      this.#download().catch((error) => this.tell("error", error.message));
    });
  }

  async textsOf({ source }) {
    return [await exampleText(source)];
  }

  request(signal) {
    return submit("/udf/compile", this.file, this.source.text, "", signal);
  }

  verdict(reply) {
    const model = reply.model === "pie" ? "PIE" : "Pregel";
    return ["done", `Compiled ${reply.class}, a ${model} program.`];
  }

  show(reply) {
    const lines = listing(reply.code.trimEnd());
    this.showCard("cython", [lines]);
    // The user's own methods come after the declarations.
    const first = [...lines.children].find((line) => line.textContent.includes(` ${reply.class}_`));
    if (first) this.part("cython").scrollTop = first.offsetTop - lines.offsetTop - 8;
    this.showCurl({ route: "/udf/compile", accept: "application/zip", output: `${reply.class}.gar` });
  }

  async #download() {
    const { artifacts, class: name } = this.reply;
    const bundle = artifacts.find((each) => each.name.endsWith(".gar"));
    save(await (await ask(bundle.url)).blob(), `${name}.gar`);
  }
}
