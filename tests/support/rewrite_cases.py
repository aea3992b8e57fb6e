"""The folders of tests/rewrite/cases, each a request beside what it must give.

A folder holds the sources, `options.json` and `expected.txt`, with the diff and the diagnostics.
Sources under `unsent/` are importable, and not sent. Any `check.py` runs on the real framework,
beside the rewritten sources.
"""

import json
import subprocess

from support import ROOT
from support.server import GRAFTD

CASES = sorted(path.parent for path in (ROOT / "tests/rewrite/cases").rglob("options.json"))


def name_of(case):
    return f"{case.parent.name}/{case.name}"


def sources_of(case):
    paths = (path.relative_to(case) for path in sorted(case.rglob("*.py")))
    return {
        str(path): (case / path).read_text()
        for path in paths
        if path.parts[0] not in ("check.py", "unsent")
    }


def run_job(files, options):
    done = subprocess.run(
        [GRAFTD.parent / "tests" / "graft-job", "rewrite"],
        input=json.dumps({"files": files, "options": options}),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    if done.returncode == 2 and done.stderr.startswith("graft-job: rules["):
        return {"refusal": done.stderr.removeprefix("graft-job: ")}
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def rewrite(case, files=None):
    return run_job(files or sources_of(case), json.loads((case / "options.json").read_text()))


def rewritten_sources(case):
    return sources_of(case) | rewrite(case).get("files", {})


def describe(reply):
    if "refusal" in reply:
        return f"refused: {reply['refusal']}"
    lines = [reply.get("diff", "")]
    for found in reply["diagnostics"]:
        lines.append(f"{found['severity']}[{found['code']}]: {found['message']}\n")
        places = found.get("sites") or [found]
        lines += [f"  {at['file']}:{at['line']}:{at['column']}\n" for at in places if at["file"]]
    return "".join(lines) + ("" if reply.get("complete", True) else "incomplete\n")
