"""Writing the checkpoint of the rewritten model."""

from __future__ import annotations

from collections.abc import Iterator

from graft.live.weights import Pairing, listing
from graft.trial.checkpoints import Checkpoint
from graft.trial.job import Conversion
from graft.trial.reference import Reference
from graft.trial.subject import Subject


def convert(
    conversion: Conversion, subject: Subject, reference: Reference, pairing: Pairing
) -> list[str]:
    """The subject has the live edit's weights, and is left with those that it reads back.

    A tensor that the edit keeps is copied from the old file, in the type that it has there.
    Returns what the user should know.
    """
    framework, network = subject.framework, subject.network
    old = Checkpoint(framework, conversion.old)
    prefix = old.prefix(reference.stored_names.values())
    old_names = {key: prefix + name for key, name in reference.stored_names.items()}
    names = framework.stored_names(network)
    kept = {key: reference.kept[at] for key, at in pairing.sources.items() if at in reference.kept}
    table = {
        prefix + names[key]: old.table.get(old_names.get(kept.get(key, ""), ""), tensor)
        for key, tensor in framework.state(network).items()
    }
    ours = {*old_names.values(), *table}
    others = {name: value for name, value in old.table.items() if name not in ours}
    old.write({**table, **others}, conversion.staged, network, prefix)
    Checkpoint(framework, conversion.staged).load_into(network)

    computed = [key for key, source in pairing.sources.items() if source in reference.computed]
    known = {*kept, *computed}
    groups = {
        "kept": list(kept),
        "computed": computed,
        "with their initial values": [key for key in names if key not in known],
    }
    beside = [*others, *(str(name) for name in old.content if old.entry and name != old.entry)]
    return list(_told(conversion, groups, beside))


def _told(conversion: Conversion, groups: dict[str, list[str]], beside: list[str]) -> Iterator[str]:
    counts = ", ".join(f"{len(keys):,} {how}" for how, keys in groups.items() if keys)
    yield f"checkpoint: loads strictly; of its tensors {counts}"
    if fresh := groups["with their initial values"]:
        yield f"not trained yet: {listing(fresh)}"
    if beside:
        yield f"not converted, though {conversion.old} has them: {listing(beside)}"
