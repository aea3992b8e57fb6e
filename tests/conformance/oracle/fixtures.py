"""Fixture files that hold many small sources, each under a line `# --- NAME`."""

import re
from pathlib import Path


def read_sections(name):
    """The text before the first section, and the sections by name."""
    text = (Path(__file__).parents[1] / "fixtures" / name).read_text()
    header, *parts = re.split(r"^# --- (\w+)\n", text, flags=re.MULTILINE)
    return header, dict(zip(parts[::2], parts[1::2], strict=True))
