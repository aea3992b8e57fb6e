"""Judges the generated pairs of a range of seeds, and groups the failures."""

import argparse
import fnmatch
import sys
from importlib import import_module
from pathlib import Path

from conformance.generated.judge import Judge
from conformance.generated.survey import Survey, grouped, simplest, write_pair
from support.server import Server


def seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def parse():
    parser = argparse.ArgumentParser(prog="tests/conformance/generate", description=__doc__)
    parser.add_argument("framework", choices=["torch", "mindspore"])
    parser.add_argument("seeds", type=seeds, help="a seed, or FIRST:END")
    parser.add_argument("--action", default="*", metavar="GLOB", help="only these actions")
    parser.add_argument("--form", default="*", metavar="GLOB", help="only pairs with such a form")
    parser.add_argument("--left", action="store_true", help="also list the pairs that are left")
    parser.add_argument("--whole", action="store_true", help="do not simplify the pairs: faster")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write each into DIR/SEED-WAY")
    return parser.parse_args()


def main():
    given = parse()
    import_module(f"conformance.oracle.{given.framework}_peer")  # for its settings of threads

    def wanted(pair):
        forms = [step.form for step in pair.steps]
        return fnmatch.fnmatch(pair.action, given.action) and fnmatch.filter(forms, given.form)

    with Server("--workers", "1") as server:
        judge = Judge(server, given.framework)
        survey = Survey.of(judge, given.framework, given.seeds, wanted)
        findings = survey.findings + (survey.left if given.left else [])
        if not given.whole:
            findings = [(s, way, *simplest(judge, p, way, v)) for s, way, p, v in findings]
        for seed, way, pair, _ in findings if given.out else []:
            write_pair(given.out / f"{seed}-{way}", pair, judge.verdicts(pair))
    print(grouped(findings), survey.summary(), sep="\n\n")
    return bool(survey.findings)


sys.exit(main())
