"""Usage: seeds.py FOLDER

Writes a first corpus for each target into FOLDER/TARGET, and a dictionary into FOLDER/words.
"""

import itertools
import json
import keyword
import re
import struct
import sys
import tarfile
from pathlib import Path
from urllib.parse import urlencode

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RULES = json.loads((HERE / "fixtures" / "rules.json").read_text())
TORCH = (HERE / "fixtures" / "torch_net.py").read_text()
MINDSPORE = (HERE / "fixtures" / "mindspore_net.py").read_text()
UDFS = [path.read_text() for path in sorted((ROOT / "examples" / "udf").glob("*.py"))]
SCHEMA = {"schema": {"vertex": {"v": [["w", "int64"]]}, "edge": {"e": [["weight", "double"]]}}}


def rewrite_seeds():
    styles = itertools.cycle(["patch", "flat", "opt"])
    for source in (TORCH, f"{MINDSPORE}\1{TORCH}"):
        yield json.dumps({"emit": ["graph", "dot", "table"], "fold": True}) + "\n" + source
        for rule in RULES:
            yield json.dumps({"rules": [rule]}) + "\n" + source
            yield json.dumps({"rules": [rule], "style": next(styles)}) + "\n" + source


def udf_seeds():
    for source in UDFS:
        yield "{}\n" + source
    yield json.dumps(SCHEMA) + "\n" + UDFS[0]


def request_seeds():
    for rule in RULES:
        body = json.dumps({"files": {"a/b.py": "", "./c.py": "x"}, "options": {"rules": [rule]}})
        yield f"POST /rewrite\napplication/json\ntext/x-diff;q=0.5, */*\n{body}"
    query = urlencode({"rules": json.dumps(RULES[:1]), "emit": "code,dot", "filename": "a.py"})
    yield f"POST /rewrite?{query}&strict\ntext/x-python\n\nx = 1"
    yield "POST /udf/compile\n\napplication/zip\n" + json.dumps({"source": "", "options": SCHEMA})
    part = '--b\r\nContent-Disposition: form-data; name="{}"; filename="a.py"\r\n\r\n{{}}\r\n'
    parts = part.format("source") + part.format("options")
    yield f"POST /rewrite\nmultipart/form-data; boundary=b\n\n{parts}--b--\r\n"
    for form in (tarfile.PAX_FORMAT, tarfile.GNU_FORMAT):
        entry = tarfile.TarInfo("é" * 60 + "/a.py").tobuf(form)
        yield b"POST /rewrite\n\n\n" + entry + bytes(1024)
    yield f"GET /artifacts/{'0a' * 32}/a%20.py\n\n*\n"


def protocol_seeds():
    def number(value):
        return struct.pack("<Q", value)

    def text(value):
        return number(len(value)) + value + b"\0"

    key = bytes(32)
    yield key + number(0) + number(1) + text(b"{}") + number(1) + text(b"a.py") + text(b"x")
    artifact = text(b"a.py") + text(b"text/x-python") + key + text(b"x")
    yield number(1) + key + number(200) + text(b"{}") + number(1) + artifact


def main(folder):
    for seeds in (rewrite_seeds, udf_seeds, request_seeds, protocol_seeds):
        corpus = folder / seeds.__name__.removesuffix("_seeds")
        corpus.mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seeds()):
            (corpus / f"seed-{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    texts = "".join([TORCH, MINDSPORE, json.dumps(RULES), *UDFS])
    words = {f" {word} " for word in keyword.kwlist} | set(re.findall(r"[.$]\w+", texts, re.ASCII))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
