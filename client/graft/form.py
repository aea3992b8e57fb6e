"""A multipart body of source files. As JSON, a large project would cost both sides a parse."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Mapping

_CHUNK_SIZE = 1 << 16
_GZIP = zlib.MAX_WBITS + 16
_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in '"\r\n'}


class Form:
    """It can be sent again, and goes in chunks: a socket's timeout is for one whole write."""

    def __init__(self, files: Mapping[str, bytes], options: bytes, *, compress: bool) -> None:
        boundary = os.urandom(16).hex()
        self.headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        opening = f"\r\n--{boundary}\r\nContent-Disposition: form-data; name="
        self._parts = [f'{opening}"options"\r\n\r\n'.encode(), options]
        for name, content in files.items():
            header = f'{opening}"files"; filename="{name.translate(_ESCAPES)}"\r\n\r\n'
            self._parts += header.encode(errors="surrogatepass"), content
        self._parts.append(f"\r\n--{boundary}--\r\n".encode())
        if compress and len(self) > _CHUNK_SIZE:
            packer = zlib.compressobj(level=1, wbits=_GZIP)
            self._parts = [*map(packer.compress, self._parts), packer.flush()]
            self.headers["Content-Encoding"] = "gzip"

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def __iter__(self) -> Iterator[bytes]:
        for part in self._parts:
            for start in range(0, len(part), _CHUNK_SIZE):
                yield part[start : start + _CHUNK_SIZE]
