"""The `graft` command."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click

from graft import __version__
from graft.cli.terminal import EXIT_ERROR, EXIT_INTERRUPTED, show_error, tell
from graft.errors import GraftError

_NAMES = ["find", "graph", "rewrite", "server", "udf"]


class _Commands(click.Group):
    """Each is imported when it is asked for, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in [cmd_name] if cmd_name in _NAMES else _NAMES:
            self.add_command(getattr(import_module(f"graft.cli.{name}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraftError as error:
            show_error(error)
            ctx.exit(EXIT_ERROR)
        except KeyboardInterrupt:
            tell("interrupted")
            ctx.exit(EXIT_INTERRUPTED)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="graft")
def main() -> None:
    """Rewrite PyTorch and MindSpore models, and compile graph programs.

    The work is done by the server at GRAFT_URL; set GRAFT_TOKEN if it asks for one. Without
    GRAFT_URL it is the server on 127.0.0.1:8484, or else a private one that starts by itself.
    """
