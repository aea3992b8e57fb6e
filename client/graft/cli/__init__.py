"""The `graft` command."""

from __future__ import annotations

from typing import Any

import click

from graft import __version__
from graft.cli.graph import graph
from graft.cli.rewrite import rewrite
from graft.cli.terminal import EXIT_ERROR, EXIT_INTERRUPTED, tell
from graft.cli.udf import udf
from graft.errors import GraftError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraftError as error:
            tell(error.render())
            ctx.exit(EXIT_ERROR)
        except KeyboardInterrupt:
            tell("interrupted")
            ctx.exit(EXIT_INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[rewrite, graph, udf],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="graft")
def main() -> None:
    """Rewrite PyTorch and MindSpore models, and compile graph programs.

    The work is done by the server at GRAFT_URL (default: http://127.0.0.1:8484).
    Set GRAFT_TOKEN if it asks for one.
    """
