"""Usage: summary.py FOLDER. Totals the JUnit files below it."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case):
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


counts = Counter(
    outcome(case)
    for path in Path(sys.argv[1]).rglob("*.xml")
    for case in ElementTree.parse(path).iter("testcase")
)
skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
sys.exit(counts["failed"] > 0 or counts["passed"] == 0)
