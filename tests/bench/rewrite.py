"""A cold rewrite of a 20 KB model file over HTTP, against a bare parse and against LibCST."""

import importlib.util
from pathlib import Path

import libcst
from libcst.metadata import MetadataWrapper, QualifiedNameProvider

from support.bench import bare_parse, cold_request, report, side_by_side, timed
from support.server import Server, job_body

SIZE = 20_000
RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]


class SwapActivation(libcst.CSTTransformer):
    """The nearest that a codemod comes: calls of ReLU, however it is imported."""

    METADATA_DEPENDENCIES = (QualifiedNameProvider,)

    def leave_Call(self, original_node, updated_node):  # noqa: N802
        names = self.get_metadata(QualifiedNameProvider, original_node.func, ())
        if any(each.name == "torch.nn.ReLU" for each in names):
            return libcst.parse_expression("nn.GELU()")
        return updated_node


def with_libcst(source):
    return MetadataWrapper(libcst.parse_module(source)).visit(SwapActivation()).code


def model_file():
    """Of torchvision's models that build a ReLU, the nearest in size."""
    folder = Path(importlib.util.find_spec("torchvision").origin).parent / "models"
    paths = [path for path in sorted(folder.rglob("*.py")) if "nn.ReLU(" in path.read_text()]
    return min(paths, key=lambda path: abs(path.stat().st_size - SIZE))


def main():
    path = model_file()
    source = path.read_text()
    body = job_body(source, {"rules": RULES})
    with Server("--workers", "2") as server:
        assert "nn.GELU()" in server.rewrite(source, rules=RULES)["code"]
        assert "nn.GELU()" in with_libcst(source)
        seconds = side_by_side(
            15,
            ours=lambda: min(cold_request(server, "/rewrite", body) for _ in range(5)),
            parse=lambda: bare_parse([path]),
            libcst=lambda: timed(lambda: with_libcst(source)),
        )
    ms = {name: f"{value * 1000:.2f} ms" for name, value in seconds.items()}
    print(f"torchvision's {path.parent.name}/{path.name}, {len(source):,} bytes, ReLU to GELU")
    report(
        "cold rewrite, in bare parses",
        seconds["ours"] / seconds["parse"],
        at_most=3,
        detail=f"{ms['ours']} against {ms['parse']}",
    )
    report(
        "cold rewrite, times as fast as LibCST",
        seconds["libcst"] / seconds["ours"],
        at_least=20,
        detail=f"LibCST takes {ms['libcst']}",
    )


if __name__ == "__main__":
    main()
