"""Prints what the installed PyTorch or MindSpore is seen to do when it runs.

    "$(tests/environments/provide torch)/bin/python" observe.py torch > torch.observed.tsv

Each row has a name from generate.py's table, a fact, and the fact's columns:

    traits     gives_view, gives_input, mutates_input or needs_result
    views      of the tensor class: its attributes that share its memory
    becomes    the class that a lazy layer turns into
    child      path, class or function, choosing argument, `sometimes` or `never` unless it is
               always called, the attributes that the owner reads, those that it derives
    keys       the switches; the keys, each with a bit for each setting of the flags that has it

A switch that is no flag ends with `=`. Setting N has flag I away from its default if N has bit I.
"""

import re
import sys
import warnings
from collections.abc import Iterator

from generate import Table
from observe_layers import layer_facts
from observe_operations import operation_traits, view_attributes
from samples import SAMPLERS

# On our samples these crash, never end, write files or wait for other processes.
UNSAFE = re.compile(
    r"assign_value|share_memory|backward|[Pp]rint|[Dd]ump|Summary|Gamma|DiceLoss|[Dd]istributed"
)


def rows(package: str) -> Iterator[tuple[str, ...]]:
    table = Table(package)
    sampler = SAMPLERS[package](table)
    yield f"{package}.Tensor", "views", " ".join(view_attributes(sampler))
    for symbol in sorted([*table.symbols.values(), *table.loose.values()], key=lambda s: s.name):
        if UNSAFE.search(symbol.name):
            continue
        if traits := operation_traits(sampler, symbol):
            yield symbol.name, "traits", " ".join(sorted(traits))
        if symbol.kind == "layer":
            yield from ((symbol.name, *fact) for fact in layer_facts(sampler, symbol))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table_output, sys.stdout = sys.stdout, sys.stderr  # some operations print
    for row in rows(sys.argv[1]):
        line = re.sub(rf"(?<![\w.]){sys.argv[1]}\b", "~", "\t".join(row))
        print(line.rstrip("\t"), file=table_output)
