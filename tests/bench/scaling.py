"""Time and memory of a cold rewrite for ten times the files, the classes, a registry's classes, the
statements in one function, or the rules.

Each request gets a new server. Memory is the job's peak, above that of an empty job."""

import subprocess
import sys
import tempfile
from pathlib import Path

from support.bench import bare_parse, cold_request, report, side_by_side
from support.server import GRAFTD, Server, job_body

HEAD = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"

CLASS = """

class Block{n}(nn.Module):
    def __init__(self, width, norm=nn.BatchNorm2d):
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1)
        self.tail = nn.Sequential(norm(width), nn.ReLU(inplace=True), nn.Dropout(0.1))

    def forward(self, x):
        y = self.tail(self.conv(x))
        return F.relu(x + y)
"""

WORK = {
    "layers": {
        "rules": [
            {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
            {"match": {"type": "nn.Conv2d"}, "insert_after": {"call": "torch.tanh($0)"}},
        ]
    },
    "calls": {
        "rules": [{"match": {"type": "F.relu"}, "replace": {"call": "$0 * torch.sigmoid($0)"}}]
    },
    "flat and graph": {"style": "flat", "emit": ["code", "diff", "graph"]},
}


def many_files(count):
    files = {"pkg/m0.py": HEAD + CLASS.format(n=0)}
    for n in range(1, count):
        parent = f"from .m{n // 2} import Block{n // 2}\n"
        factory = f"\n\ndef pair(w):\n    return nn.Sequential(Block{n // 2}(w), Block{n}(w))\n"
        files[f"pkg/m{n}.py"] = HEAD + parent + CLASS.format(n=n) + factory
    return files


def many_classes(count):
    return HEAD + "".join(CLASS.format(n=n) for n in range(count))


def many_statements(count):
    built = "".join(
        f"        self.conv{n} = nn.Conv2d(4, 4, 1)\n        self.act{n} = nn.ReLU()\n"
        for n in range(count)
    )
    called = "".join(
        f"        x = F.relu(self.act{n}(self.conv{n}(x)) + x)\n" for n in range(count)
    )
    return (
        f"{HEAD}\n\nclass Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
        f"{built}\n    def forward(self, x):\n{called}        return x\n"
    )


REGISTRY = """
BLOCKS = {}


def register(cls):
    BLOCKS[cls.__name__] = cls
    return cls


class Net(nn.Module):
    def __init__(self, kind):
        super().__init__()
        self.block = BLOCKS[kind](4, norm=nn.InstanceNorm2d)

    def forward(self, x):
        return self.block(x)
"""


def many_registered(count):
    registered = CLASS.replace("class Block", "@register\nclass Block")
    return HEAD + REGISTRY + "".join(registered.format(n=n) for n in range(count))


def many_rules(count):
    """Each edits one class of the same file."""
    swap = WORK["layers"]["rules"][0]
    rules = [{**swap, "match": {"type": "nn.ReLU", "class": f"Block{n}"}} for n in range(count)]
    return job_body(many_classes(SMALL), {"rules": rules})


SHAPES = {
    "files": many_files,
    "classes": many_classes,
    "registered": many_registered,
    "statements": many_statements,
}
SMALL = 200


def peak_kilobytes(body):
    """A worker that has grown is replaced, and its peak goes with it. So the job runs by itself."""
    command = ["/usr/bin/time", "--format=%M", GRAFTD.parent / "tests" / "graft-job", "rewrite"]
    return int(subprocess.run(command, input=body, check=True, capture_output=True).stderr)


def memory(body):
    return peak_kilobytes(body) - peak_kilobytes(job_body("x = 1\n", {}))


def first_request(body):
    """A worker keeps the pages of a small job and not of a large one, so both start with none."""
    with Server("--workers", "1") as server:
        server.rewrite(CLASS.format(n=0))
        return cold_request(server, "/rewrite", body)


def compare(what, small, large, most_memory=12):
    kilobytes = memory(small), memory(large)
    seconds = side_by_side(
        5, small=lambda: first_request(small), large=lambda: first_request(large)
    )
    report(
        f"10 times the {what}: time",
        seconds["large"] / seconds["small"],
        at_most=12,
        detail=f"{seconds['small'] * 1000:.0f} to {seconds['large'] * 1000:.0f} ms",
    )
    report(
        f"10 times the {what}: memory",
        kilobytes[1] / kilobytes[0],
        at_most=most_memory,
        detail=f"{kilobytes[0] / 1024:.1f} to {kilobytes[1] / 1024:.1f} MB",
    )


def parse_seconds(source):
    with tempfile.TemporaryDirectory() as folder:
        texts = source.values() if isinstance(source, dict) else [source]
        paths = [Path(folder, f"{n}.py") for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return bare_parse(paths, repeats=3)


def report_parser(shape):
    """CPython's parser slows as a file outgrows the caches, and it is half of a rewrite's time."""
    small, large = (parse_seconds(SHAPES[shape](count)) for count in (SMALL, 10 * SMALL))
    report(f"10 times the {shape}, a bare parse: time", large / small)


def compare_sizes(shape):
    report_parser(shape)
    for work, options in WORK.items():
        bodies = (job_body(SHAPES[shape](count), options) for count in (SMALL, 10 * SMALL))
        compare(f"{shape}, {work}", *bodies)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*SHAPES, "rules"]:
        if name == "rules":
            compare("rules", many_rules(SMALL // 10), many_rules(SMALL), most_memory=1.2)
        else:
            compare_sizes(name)
