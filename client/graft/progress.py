"""A line that says what is taking time, and is gone when the work is done."""

from __future__ import annotations

import html
import sys
import threading
import time
from typing import Any

_TICK_SECONDS = 0.5
_LOG_SECONDS = 5.0
_QUIET_SECONDS = 1.0


class Progress:
    """Updated in place in a notebook or on a terminal. A log gets a line now and then."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(stderr=True)
        self._shown_at = time.monotonic()
        self._is_ticking = False
        self._status: Any = None
        self._output: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status is not None:
            self._status.stop()
        if self._output is not None:
            self._output.update({"text/plain": "", "text/html": ""}, raw=True)

    def announce(self, message: str) -> None:
        """For the start of a step that takes a while."""
        if self._console.is_jupyter:
            self._show_in_notebook(message)
        elif self._console.is_terminal:
            self._show_on_terminal(message)
        elif time.monotonic() - self._shown_at >= _LOG_SECONDS:
            print(message, file=sys.stderr, flush=True)
        else:
            return
        self._shown_at = time.monotonic()

    def tick(self, message: str) -> None:
        """For steps that may come by the thousand."""
        if not self._is_ticking:
            self._is_ticking, self._shown_at = True, time.monotonic()
        elif time.monotonic() - self._shown_at >= _TICK_SECONDS:
            self.announce(message)

    def _show_in_notebook(self, message: str) -> None:
        from IPython.display import DisplayHandle

        line = f'<span style="opacity:.65">{html.escape(message)}&hellip;</span>'
        forms = {"text/plain": message, "text/html": line}
        if self._output is None:
            self._output = DisplayHandle()  # type: ignore[no-untyped-call]
            self._output.display(forms, raw=True)
        else:
            self._output.update(forms, raw=True)

    def _show_on_terminal(self, message: str) -> None:
        from rich.text import Text

        if self._status is None:
            self._status = self._console.status(Text(message))
            self._status.start()
        else:
            self._status.update(Text(message))


class Waiting:
    """Shows `message` and the time so far while the block runs, unless that is soon over."""

    def __init__(self, message: str) -> None:
        self.message = message
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, args=[time.monotonic()], daemon=True)

    def __enter__(self) -> Waiting:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _show(self, started: float) -> None:
        if self._done.wait(_QUIET_SECONDS):
            return
        with Progress() as progress:
            while not self._done.is_set():
                progress.announce(f"{self.message} ({time.monotonic() - started:.0f} s)")
                self._done.wait(_TICK_SECONDS)
