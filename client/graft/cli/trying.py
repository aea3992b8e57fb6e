"""The options of `graft rewrite` that try its result."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from graft.connection import Client
    from graft.project.rewrite import Outcome
    from graft.project.settings import Settings
    from graft.trial.job import Conversion, Model

_ORDER = "graft.order"


class OrderedCommand(click.Command):
    """Remembers the order of its options, since an --input belongs to the --model before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_ORDER] = [each.name for each in order]
        return super().parse_args(ctx, args)


def models_of(calls: Sequence[str], inputs: Sequence[str]) -> list[Model]:
    """A model with no inputs of its own takes the next one's, or else the last that were given."""
    from graft.trial.models import model_of

    groups: list[list[str]] = [[]]
    words = iter(inputs)
    for name in click.get_current_context().meta[_ORDER]:
        if name == "models":
            groups.append([])
        elif name == "inputs":
            groups[-1].append(next(words))
    return [
        model_of(call, next(filter(None, [*groups[index:], *groups[index::-1]]), None))
        for index, call in enumerate(calls, 1)
    ]


def try_outcome(
    outcome: Outcome,
    client: Client,
    settings: Settings,
    models: Sequence[Model],
    python: str,
    conversion: Conversion | None,
) -> None:
    """Adds the trial's report and diagnostics to the outcome."""
    from graft.trial.expectation import expectation_of
    from graft.trial.job import Job
    from graft.trial.running import files_of, import_roots, run_trial

    texts: dict[Any, str] = {change.file.path: change.text for change in outcome.changes}
    files, roots = [], []
    for sent in outcome.submissions:
        files += files_of(
            sent, {n: texts[f.path] for n, f in sent.files.items() if f.path in texts}
        )
        roots += import_roots(sent)
    expectation = expectation_of(settings.options, client.get)
    job = Job(models, files, [os.getcwd(), *roots], expectation, conversion)
    outcome.trial = run_trial(job, python, strict=bool(settings.options.get("strict")))
    outcome.diagnostics += outcome.trial.diagnostics
