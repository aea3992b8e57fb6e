"""What a trial found."""

from __future__ import annotations

import dataclasses
from typing import Any

from graft.diagnostics import Diagnostic, printable

# The codes that find fault with the rewrite. The others mean that the trial could not be made.
FAULTS = (
    "model-broken",
    "layers-remain",
    "keys-differ",
    "start-differs",
    "outputs-differ",
    "edit-not-run",
    "not-compared",
    "class-renamed",
)


@dataclasses.dataclass
class ModelReport:
    """`facts` say what was compared and what was not.

    `differences` are the outputs' largest, from the "live edit" and from the "original". `keys`
    are those "added", "removed" and "reshaped" since the original. `remaining` are the paths of
    layers that match and were not edited, and `accepted` those that a comment allows to stay.
    """

    model: str
    facts: list[str] = dataclasses.field(default_factory=list)
    diagnostics: list[Diagnostic] = dataclasses.field(default_factory=list)
    differences: dict[str, float] = dataclasses.field(default_factory=dict)
    keys: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    remaining: list[str] = dataclasses.field(default_factory=list)
    accepted: list[str] = dataclasses.field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(each.severity != "error" for each in self.diagnostics)

    def fail(self, code: str, message: str, **details: Any) -> None:
        self.diagnostics.append(Diagnostic("error", code, f"{self.model}: {message}", **details))

    def warn(self, code: str, message: str, **details: Any) -> None:
        self.diagnostics.append(Diagnostic("warning", code, f"{self.model}: {message}", **details))

    def __str__(self) -> str:
        verdict = "failed" if not self.passed else "passed"
        if self.passed and self.diagnostics:
            verdict = "passed in part"
        lines = [f"trial of {self.model}: {verdict}", *(f"  {fact}" for fact in self.facts)]
        return printable("\n".join(lines))


@dataclasses.dataclass
class TrialReport:
    """`facts` and `remarks` are about all the models together."""

    models: list[ModelReport]
    facts: list[str] = dataclasses.field(default_factory=list)
    remarks: list[Diagnostic] = dataclasses.field(default_factory=list)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for model in self.models for each in model.diagnostics] + self.remarks

    @property
    def passed(self) -> bool:
        return all(each.severity != "error" for each in self.diagnostics)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.models), *map(printable, self.facts)])

    def to_json(self) -> dict[str, Any]:
        models = [
            {
                "model": each.model,
                "passed": each.passed,
                "facts": each.facts,
                # JSON has no infinity.
                "differences": {
                    name: value if value < float("inf") else None
                    for name, value in each.differences.items()
                },
                "keys": each.keys,
                "remaining": each.remaining,
            }
            for each in self.models
        ]
        return {"passed": self.passed, "models": models, "facts": self.facts}
