// Starts the page, and shows the half that the address names.
import { Compile } from "./compile.js";
import { Rewrite } from "./rewrite.js";
import { ask, useToken } from "./server.js";

const byId = (id) => document.getElementById(id);
const rewrite = new Rewrite(byId("rewrite"));
const compile = new Compile(byId("compile"));

function showChosenTool() {
  const chosen = location.hash === "#compile" ? compile : rewrite;
  for (const tool of [rewrite, compile]) tool.section.hidden = tool !== chosen;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${chosen.section.id}` ? "page" : null;
  }
  scrollTo(0, 0);
  chosen.open();
}

async function showVersion() {
  const { version, parser } = await (await ask("/version")).json();
  byId("version").textContent = `${version} · parses Python ${parser} ·`;
}

// If these fail, so does the tool's own request, which says why.
function describeServer() {
  Promise.allSettled([showVersion(), rewrite.offerPacks()]);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(byId("token").value);
  byId("sign-in").hidden = true;
  describeServer();
  for (const tool of [rewrite, compile]) if (tool.opened) tool.run();
});
addEventListener("hashchange", showChosenTool);
showChosenTool();
describeServer();
