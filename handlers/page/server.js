// Requests to graftd, and the curl lines that do the same.

let token = "";

// A reply that is not a result. `diagnostics` are the server's, if it gave any.
export class Refusal extends Error {
  constructor(message, diagnostics = []) {
    super(message);
    this.diagnostics = diagnostics;
  }
}

export function useToken(text) {
  token = text.trim();
}

// Relative to the page, which a proxy may serve under a prefix.
function addressOf(route) {
  return new URL(`.${route}`, document.baseURI).href;
}

export async function ask(route, settings = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(addressOf(route), { ...settings, headers }).catch((error) => {
    throw new Refusal(`The server cannot be reached: ${error.message}`);
  });
  if (response.ok) return response;
  if (response.status === 401) document.getElementById("sign-in").hidden = false;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered ${response.status}.`;
  throw new Refusal(
    response.status === 401 ? "Enter a token that this server accepts." : message,
    problem.diagnostics,
  );
}

// `options` is JSON as it was typed: to parse and write it here would turn 1.0 into 1.
export async function submit(route, file, source, options, signal) {
  const body = new FormData();
  body.append("source", new Blob([source]), file);
  if (options) body.append("options", options);
  return (await ask(route, { method: "POST", body, signal })).json();
}

function quoted(word) {
  return /^[\w@=:./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function curlLine({ route, accept, file, options, output }) {
  const lines = [
    `curl -sS --fail-with-body ${quoted(addressOf(route))}`,
    token && '-H "Authorization: Bearer $GRAFT_TOKEN"',
    `-H 'Accept: ${accept}' -F source=@${file}`,
    // With -F, curl would give a meaning to a semicolon in the rules.
    options && `--form-string ${quoted(`options=${options.replace(/\n\s*/g, " ")}`)}`,
    output && `-o ${quoted(output)}`,
  ];
  return lines.filter(Boolean).join(" \\\n    ");
}
