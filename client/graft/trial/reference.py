"""What the first process of a trial hands to the second."""

from __future__ import annotations

import contextlib
import dataclasses
from typing import Any

from graft.live.edit import LiveEdit
from graft.live.weights import Layout
from graft.trial.measures import Spread
from graft.trial.subject import FAILURES, Subject

# The original is built from another seed than its edits, which shows what is random.
SEED, ORIGINAL_SEED = 0, 1


@dataclasses.dataclass
class Behaviour:
    """A network's state and outputs. Those are by `training`, for the modes in which it runs.

    In the `unsteady` modes, a second run gives other outputs. In `random`, another seed does.
    """

    layout: Layout
    values: dict[str, Any]
    outputs: dict[bool, list[Any]] = dataclasses.field(default_factory=dict)
    unsteady: set[bool] = dataclasses.field(default_factory=set)
    random: set[bool] = dataclasses.field(default_factory=set)

    @classmethod
    def of(cls, subject: Subject, live: LiveEdit | None = None) -> Behaviour:
        found = cls(subject.layout(live), subject.copies(subject.state()))
        if subject.inputs:
            found._run(subject, False)
            with contextlib.suppress(*FAILURES):
                found._run(subject, True)
        return found

    def _run(self, subject: Subject, training: bool) -> None:
        """Each run starts from `values`, as that of the rewritten model will."""

        def run(**options: int) -> list[Any]:
            subject.assign(subject.state(), self.values)
            return subject.run(training, **options)

        outputs = self.outputs[training] = run()
        if all(map(subject.framework.equal, run(seed=3), outputs)):
            return
        self.random.add(training)
        if not all(map(subject.framework.equal, run(), outputs)):
            self.unsteady.add(training)


@dataclasses.dataclass(frozen=True)
class EditedLayer:
    """One that the live edit has changed, as it was. `place` is where the source builds it."""

    description: str
    place: dict[str, Any]
    was_called: bool
    is_accepted: bool


@dataclasses.dataclass
class Reference:
    """`live` is None if there is no live edit, and then `obstacle` says why.

    The rest is by the keys and paths of the live edit. `drawn` are random tensors that no
    checkpoint has. `starts` tell how the constructor initialises the layers that the edit keeps.
    `kept` gives the original's key for the same tensor, and `computed` come from `weights`.
    `own_classes` are the names of the layers' classes, where a file of the rewrite defines them.
    """

    inputs: Any
    original: Behaviour
    stored_names: dict[str, str]
    is_differentiable: bool
    live: Behaviour | None = None
    obstacle: str | None = None
    edit_count: int = 0
    edited: dict[str, EditedLayer] = dataclasses.field(default_factory=dict)
    drawn: dict[str, Any] = dataclasses.field(default_factory=dict)
    starts: dict[str, Spread] = dataclasses.field(default_factory=dict)
    kept: dict[str, str] = dataclasses.field(default_factory=dict)
    computed: set[str] = dataclasses.field(default_factory=set)
    own_classes: dict[str, str] = dataclasses.field(default_factory=dict)
