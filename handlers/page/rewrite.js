// The half of the page that rewrites a model.
import { diffListing, diffRows } from "./diff.js";
import { copyOnClick, counted, element, fill } from "./dom.js";
import { graphView } from "./graph.js";
import { Refusal, ask, submit } from "./server.js";
import { Tool, exampleText } from "./tool.js";

const SWAP = `[
  {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
  {"match": {"type": "torch.nn.functional.relu"},
   "replace": {"call": "torch.nn.functional.gelu($0)"}}
]`;
const use = (pack) => `{"use": ${JSON.stringify(pack)}}`;

const EXAMPLES = [
  { title: "Swap ReLU for GELU", source: "torch_net.py", rules: SWAP },
  { title: "Fuse convolutions and norms", source: "torch_net.py", rules: use("fuse-conv-bn") },
  { title: "Strip dropout", source: "torch_net.py", ruleFile: "strip_dropout.json" },
  { title: "Ban a layer", source: "torch_net.py", ruleFile: "forbid_layer.json" },
  { title: "A site that must be left", source: "configurable_net.py", rules: SWAP },
  { title: "A MindSpore model", source: "mindspore_net.py", ruleFile: "swap_activation.json" },
];

// As in a rule file: a list of rules, one rule, or all the options.
function optionsOf(text) {
  if (!text) return "";
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`The rules are not JSON: ${error.message}`);
  }
  if (Array.isArray(value)) return `{"rules": ${text}}`;
  return value?.match || value?.use ? `{"rules": [${text}]}` : text;
}

export class Rewrite extends Tool {
  #packs = [];

  constructor(section) {
    super(section, "model.py", EXAMPLES);
    this.rules = this.addEditor("rules");
    this.part("functions").addEventListener("change", () => this.#showGraph());
    copyOnClick(this.part("copy-diff"), () => this.reply.diff);
  }

  textsOf({ source, rules, ruleFile }) {
    return Promise.all([exampleText(source), rules ?? exampleText(ruleFile)]);
  }

  async offerPacks() {
    this.#packs = (await (await ask("/packs")).json()).packs;
    const buttons = this.#packs.map(({ name, summary }) => {
      const button = element("button", "pack", name);
      button.title = summary;
      button.addEventListener("click", () => {
        this.rules.text = use(name);
        this.edited();
        this.run();
      });
      return button;
    });
    fill(this.part("packs"), buttons);
    this.#showChosenPack();
  }

  #showChosenPack() {
    const chosen = this.#packs.find(({ name }) => use(name) === this.rules.text.trim());
    for (const button of this.part("packs").children) {
      button.ariaPressed = String(button.textContent === chosen?.name);
    }
    this.part("pack-summary").textContent = chosen?.summary ?? "";
  }

  request(signal) {
    this.#showChosenPack();
    this.options = optionsOf(this.rules.text.trim());
    return submit("/rewrite?emit=code,diff,graph", this.file, this.source.text, this.options, signal);
  }

  verdict({ changed, complete, rules }) {
    const sites = counted(rules.reduce((sum, { matches }) => sum + matches, 0), "site");
    if (!complete) {
      const done = changed ? "The edits below are exact, but a" : "A";
      return ["warning", `${done} site had to be left as it is.`];
    }
    if (changed) return ["done", rules.length ? `Rewritten: the rules matched ${sites}.` : "Rewritten."];
    return ["idle", rules.length ? `Nothing changed. The rules matched ${sites}.` : "No rules yet."];
  }

  show({ code, complete, diff, graphs }) {
    const rows = diffRows(diff);
    if (rows.length) this.showCard("diff", [diffListing(rows, this.source.text, code)]);
    this.changedLines = new Set(rows.filter(({ kind }) => kind === "added").map(({ number }) => number));
    if (graphs.length) this.#offerGraphs(graphs);
    const route = complete ? "/rewrite" : "/rewrite?partial";
    this.showCurl({ route, accept: "text/x-diff", options: this.options });
  }

  // It stays on the same function while the user types.
  #offerGraphs(graphs) {
    const choice = this.part("functions");
    const names = graphs.map((graph) => [graph.class, graph.function].filter(Boolean).join("."));
    const earlier = names.indexOf(choice.value);
    fill(choice, names.map((name) => element("option", "", name)));
    choice.selectedIndex = Math.max(earlier, 0);
    this.#showGraph();
  }

  #showGraph() {
    const graph = this.reply.graphs[this.part("functions").selectedIndex];
    this.showCard("graph", graphView(graph, this.changedLines));
  }
}
