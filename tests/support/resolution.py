"""What the resolver finds in a source, through graft-resolve."""

import json
import subprocess
import textwrap

from support.server import GRAFTD

TOOL = GRAFTD.parent / "tests" / "graft-resolve"


def short(name):
    """`torch.nn.ReLU()` is `ReLU()`; a constant or a `<kind>` stays."""
    return name.rpartition(".")[2] if name[0].isalpha() and "(t" not in name else name


class Resolution:
    def __init__(self, files, *flags):
        if isinstance(files, str):
            files = {"net.py": files}
        self.files = {path: textwrap.dedent(text) for path, text in files.items()}
        request = json.dumps({"files": self.files})
        done = subprocess.run(
            [TOOL, *flags], input=request, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        self.__dict__.update(json.loads(done.stdout))

    def line(self, position):
        path, line, _ = position.rsplit(":", 2)
        return self.files[path].splitlines()[int(line) - 1].strip()

    def call(self, text):
        (call,) = (call for call in self.calls if call["text"] == text)
        return call

    def callees(self, text):
        """Of the one call whose callee is spelled so, but for what outside callers may pass."""
        return {short(name) for name in self.call(text)["callees"]} - {"<external>"}

    def built_of(self, name, speculative=False):
        return [
            each
            for each in self.constructions
            if short(each["class"]) == name and (speculative or not each["speculative"])
        ]

    def only(self, name):
        (construction,) = self.built_of(name)
        return construction

    def uses_of_class(self, name):
        """The kinds of consumer of each place that names it, by that line."""
        return {
            self.line(naming["at"]): {use["kind"] for use in naming["uses"]}
            for naming in self.namings
            if short(naming["name"]) == name
        }
