"""Usage: embed.py OUTPUT.c SYMBOL FILE...

Writes C that defines `const EmbeddedFile SYMBOL[]`, a row for each file.
"""

import sys
from pathlib import Path

SPELLINGS = [
    chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
    for byte in range(256)
]


def literal(data: bytes) -> str:
    lines = data.splitlines(keepends=True) or [b""]
    return "\n".join('"' + "".join(SPELLINGS[byte] for byte in line) + '"' for line in lines)


def row(path: Path) -> str:
    data = path.read_bytes()
    return f"{{{literal(path.name.encode())}, {{\n{literal(data)}, {len(data)}}}}},\n"


def main(output: str, symbol: str, *files: str) -> None:
    rows = "".join(row(Path(file)) for file in files)
    Path(output).write_text(
        f'#include "compiler/base/embedded.h"\nconst EmbeddedFile {symbol}[] = {{\n{rows}{{0}}}};\n'
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
