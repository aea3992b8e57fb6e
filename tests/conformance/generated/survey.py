"""Many pairs: the counts, and the failures grouped by their simplest form."""

import collections
import json
from dataclasses import dataclass, field

from conformance.generated.judge import WAYS, Judge, options_of
from conformance.generated.networks import Pair


@dataclass
class Survey:
    """`counts` are by way and outcome. `findings` has a seed, a way, a pair and its verdict for
    each failure, and `left` the same for each pair that a layer rule leaves."""

    counts: collections.Counter = field(default_factory=collections.Counter)
    findings: list = field(default_factory=list)
    left: list = field(default_factory=list)

    @classmethod
    def of(cls, judge, framework, seeds, wanted=lambda _: True):
        survey = cls()
        for seed in seeds:
            pair = Pair.of_seed(framework, seed)
            for way, verdict in judge.verdicts(pair).items() if wanted(pair) else ():
                survey.counts[way, verdict.outcome] += 1
                if verdict.failed:
                    survey.findings.append((seed, way, pair, verdict))
                elif verdict.outcome == "left" and way == "layer":
                    survey.left.append((seed, way, pair, verdict))
        return survey

    def edited_share(self, way):
        """Of the pairs in which the live edit changes something."""
        counted = [n for (w, outcome), n in self.counts.items() if w == way and outcome != "idle"]
        return self.counts[way, "edited"] / max(sum(counted), 1)

    def summary(self):
        lines = []
        for way in (*WAYS, "ways"):
            counts = [f"{n} {outcome}" for (w, outcome), n in self.counts.most_common() if w == way]
            share = f" ({self.edited_share(way):.1%} edited)" if way in WAYS else ""
            lines += [f"{way}: {', '.join(counts)}{share}"] if counts else []
        return "\n".join(lines)


def simplest(judge, pair, way, verdict):
    """A pair that no one simplification keeps at the same outcome, and its verdict."""
    for simpler in pair.simpler():
        found = judge.verdicts(simpler).get(way) if way == "ways" else judge.verdict(simpler, way)
        if found and found.outcome == verdict.outcome:
            return simplest(judge, simpler, way, found)
    return pair, verdict


def grouped(findings):
    """One paragraph for each way, outcome and action, with a line for each form."""
    groups = collections.defaultdict(lambda: collections.defaultdict(list))
    for seed, way, pair, verdict in findings:
        forms = " + ".join(sorted({step.form for step in pair.steps}))
        groups[way, verdict.outcome, pair.action][forms].append((seed, pair, verdict))
    lines = []
    for (way, outcome, action), forms in sorted(groups.items()):
        lines.append(f"{way}: {outcome}: {action}")
        for cases in sorted(forms.values(), key=len, reverse=True):
            seed, pair, verdict = min(cases, key=lambda case: len(str(case[1])))
            detail = " ".join(verdict.detail.split())[:110]
            lines.append(f"  {len(cases):3} x seed {seed}: {pair}: {detail}")
    return "\n".join(lines)


def write_pair(folder, pair, verdicts):
    """The source, and for each way the request, the result and what the server and judge said."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.py").write_text(pair.source)
    lines = [str(pair), json.dumps(pair.rule)]
    for way, verdict in verdicts.items():
        lines += ["", f"== {way}: {verdict.outcome}: {verdict.detail}"]
        if verdict.reply is None:
            continue
        request = {"source": pair.source, "options": options_of(pair, way)}
        (folder / f"{way}.json").write_text(json.dumps(request, indent=1))
        (folder / f"{way}.py").write_text(verdict.reply.get("code", ""))
        remarks = verdict.reply.get("diagnostics", [])
        lines += [f"{each.get('line')}: {each['code']}: {each['message']}" for each in remarks]
        lines += [verdict.reply.get("diff", "")] if way != "opt" else []
    (folder / "verdicts.txt").write_text("\n".join(lines) + "\n")


def check(server, framework, seeds):
    """Asserts that no result is wrong, that the ways agree, and that each edits nine in ten."""
    survey = Survey.of(Judge(server, framework), framework, seeds)
    print(survey.summary())
    assert not survey.findings, grouped(survey.findings)
    assert all(survey.edited_share(way) >= 0.9 for way in WAYS), survey.summary()
