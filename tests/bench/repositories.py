"""Whole repositories through the installed client, with default limits, against `ast.parse`.

P is the time that `ast.parse` takes for all of a package's files. Every run gets a new server.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conformance.oracle.packages import install
from support import ROOT
from support.bench import report, timed
from support.server import Server

# Each with its target, in P.
PACKAGES = {
    "timm==1.0.32": 3,
    "ultralytics==8.4.190": 3,
    "diffusers==0.43.0": 2,
    "transformers==5.27.1": 2,
}
SWAPS = [
    {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
    {"match": {"type": "F.relu"}, "replace": {"call": "F.gelu($0)"}},
    {"match": {"type": "nn.SiLU"}, "replace": {"layer": "nn.Hardswish()"}},
]
PATTERNS = {
    "nn.ReLU($$$A)": "nn.GELU()",
    "F.relu($X)": "F.gelu($X)",
    "nn.SiLU($$$A)": "nn.Hardswish()",
}
LLAMA = "transformers/models/llama/modeling_llama.py"
Q_PROJ = [{"match": {"type": "nn.Linear", "attr": "q_proj"}, "set_args": {"bias": True}}]
GAVE_UP = re.compile("work ran out|nested too deeply|costs too much")
PARSE = """
import ast, contextlib, pathlib, sys, time, warnings
warnings.simplefilter("ignore")
texts = [path.read_bytes() for path in pathlib.Path(sys.argv[1]).rglob("*.py")]
started = time.perf_counter()
for text in texts:
    with contextlib.suppress(SyntaxError, ValueError):
        ast.parse(text)
print(time.perf_counter() - started)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    jobs: int
    summary: str
    gave_up: int


class Bench:
    def __init__(self, scratch, rounds, flags):
        self.scratch, self.rounds, self.flags = scratch, rounds, flags
        self.programs = scratch / "client" / "bin"
        # The server embeds this Python, so P is by the same parser.
        subprocess.run(["/usr/bin/python3", "-m", "venv", scratch / "client"], check=True)
        subprocess.run([self.programs / "pip", "install", "-q", ROOT / "client"], check=True)

    def parse(self, package):
        return float(subprocess.check_output([self.programs / "python", "-c", PARSE, package]))

    def rewrite(self, folder, path, rules):
        (self.scratch / "rules.json").write_text(json.dumps(rules))
        words = ["rewrite", path, "--rules", self.scratch / "rules.json", "--format", "json"]
        done = []
        with Server() as server:
            environment = {"PATH": os.environ["PATH"], "GRAFT_URL": server.url}
            command = [self.programs / "graft", *words, *self.flags]
            seconds = timed(
                lambda: done.append(
                    subprocess.run(command, cwd=folder, env=environment, capture_output=True)
                )
            )
            jobs = re.search(rb"^graft_jobs_total (\d+)", server.get("/metrics").body, re.MULTILINE)
            megabytes = stop_and_weigh(server)
        summary = done[0].stderr.decode().splitlines()[-1]
        assert done[0].returncode in (0, 1), (done[0].stderr + done[0].stdout)[-2000:].decode()
        remarks = json.loads(done[0].stdout)["diagnostics"]
        gave_up = sum(bool(GAVE_UP.search(each["message"])) for each in remarks)
        return Run(seconds, megabytes, int(jobs[1]), summary, gave_up)

    def ast_grep(self, package):
        """The same swaps by their spelling alone, on every core. It prints the diff."""
        rules = [
            json.dumps({"id": f"r{n}", "language": "python", "rule": {"pattern": old}, "fix": new})
            for n, (old, new) in enumerate(PATTERNS.items())
        ]
        program = Path(sys.executable).with_name("ast-grep")
        command = [program, "scan", "--inline-rules", "\n---\n".join(rules), package]
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))

    def in_turns(self, **measures):
        samples = {name: [] for name in measures}
        for _ in range(self.rounds):
            for name, measure in measures.items():
                samples[name].append(measure())
        return samples

    def whole(self, package, target):
        samples = self.in_turns(
            parse=lambda: self.parse(package),
            graft=lambda: self.rewrite(package.parent, package.name, SWAPS),
            ast_grep=lambda: self.ast_grep(package),
        )
        parse, runs = statistics.median(samples["parse"]), samples["graft"]
        sizes = [path.stat().st_size for path in package.rglob("*.py")]
        source = sum(sizes) / 1e6
        print(f"{package.name}: {len(sizes):,} files, {source:.1f} MB, P = {parse:.2f} s")
        report_time("  three rules, in P", runs, parse, target)
        report("  ast-grep, in P", statistics.median(samples["ast_grep"]) / parse)
        memory = max(run.megabytes for run in runs)
        report("  the server's largest process, in MB", memory, at_most=round(200 + 20 * source))
        report("  warnings that the analysis gave up", runs[0].gave_up, at_most=0)

    def one_file(self, package):
        samples = self.in_turns(
            parse=lambda: self.parse(package),
            graft=lambda: self.rewrite(package.parent, LLAMA, Q_PROJ),
        )
        parse = statistics.median(samples["parse"])
        report_time("  q_proj in modeling_llama.py alone, in P", samples["graft"], parse, 0.4)


def report_time(what, runs, parse, target):
    seconds = statistics.median(run.seconds for run in runs)
    detail = f"{seconds:.2f} s, jobs: {runs[0].jobs}; {runs[0].summary}"
    report(what, seconds / parse, at_most=target, detail=detail)


def stop_and_weigh(server):
    """A worker that has grown is replaced, so only the kernel's account still has its peak."""
    server.process.terminate()
    _, status, usage = os.wait4(server.process.pid, 0)
    server.process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * 1024 / 1e6


def largest_package(word):
    if os.path.isdir(word):
        return Path(word).resolve()
    install(word)
    folders = [each for each in Path(sys.path[-1]).iterdir() if each.is_dir()]
    return max(folders, key=lambda each: sum(path.stat().st_size for path in each.rglob("*.py")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=PACKAGES, help="requirements, or folders")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--python", help="an environment whose libraries the client may send")
    arguments = parser.parse_args()
    flags = ["--python", arguments.python] if arguments.python else []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.rounds, flags)
        for word in arguments.packages:
            package = largest_package(word)
            bench.whole(package, PACKAGES.get(word))
            if (package.parent / LLAMA).is_relative_to(package):
                bench.one_file(package)


if __name__ == "__main__":
    main()
