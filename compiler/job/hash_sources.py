"""Usage: hash_sources.py OUTPUT.c DEPFILE ROOT FOLDER...

Writes C that defines `compiler_build`, a hash of every file that can shape a reply. It is part of
each cache key, so a changed compiler never serves an older one's results.
"""

import hashlib
import sys
from pathlib import Path


def main(output: str, depfile: str, root: str, *folders: str) -> None:
    paths = sorted(
        path
        for folder in folders
        for path in Path(root, folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    )
    digest = hashlib.sha256()
    for path in paths:
        digest.update(f"{path.relative_to(root)}\0".encode())
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    Path(output).write_text(f'const char compiler_build[] = "{digest.hexdigest()[:16]}";\n')
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in paths)
    Path(depfile).write_text(f"{output}: {inputs}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
