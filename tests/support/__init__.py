"""What the tests and benchmarks share. It uses only the standard library, to run in any peer's
environment."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
