"""A cold `opt` rewrite of mindcv's resnet.py, beside mindspore.rewrite on a built ResNet-18."""

import ast
from pathlib import Path

from mindcv.models import resnet
from mindspore import rewrite

from support.bench import cold_request, report, side_by_side, timed
from support.server import Server, job_body


def main():
    source = Path(resnet.__file__).read_text()
    network = resnet.resnet18()
    body = job_body(source, {"style": "opt"})

    with Server("--workers", "1") as server:
        code = server.rewrite(source, style="opt")["code"]
        classes = {node.name for node in ast.parse(code).body if isinstance(node, ast.ClassDef)}
        assert {"ResNetOpt", "BasicBlockOpt"} <= classes
        seconds = side_by_side(
            9,
            graft=lambda: cold_request(server, "/rewrite", body),
            peer=lambda: timed(lambda: rewrite.SymbolTree.create(network).get_code()),
        )

    report(
        "opt style on resnet.py: speed over mindspore.rewrite",
        seconds["peer"] / seconds["graft"],
        at_least=50,
        detail=f"{seconds['graft'] * 1e3:.1f} ms against {seconds['peer'] * 1e3:.0f} ms",
    )


if __name__ == "__main__":
    main()
