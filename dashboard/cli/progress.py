"""What a long command is doing, on one line of the terminal that any other output erases."""

from __future__ import annotations

import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from dashboard.cli.output import printable
from metrics.core.activity import doing, listening
from metrics.messages import Message

QUIET_SECONDS = 0.5
"""A command that ends sooner shows nothing."""
_LINES_A_SECOND = 10
"""Of one kind. A line for each of thousands of small files would flood a remote terminal."""


class _Line:
    def __init__(self, terminal: TextIO) -> None:
        self._terminal, self._start, self._width = terminal, time.monotonic(), 0
        self._shown: Counter[tuple[int, str]] = Counter()

    def show(self, what: Message) -> None:
        seconds = time.monotonic() - self._start
        kind = int(seconds), what.template
        if seconds >= QUIET_SECONDS and self._shown[kind] < _LINES_A_SECOND:
            from rich.cells import set_cell_size

            self._shown[kind] += 1
            # A line that wraps could not be written over.
            self._width = shutil.get_terminal_size().columns - 1
            text = set_cell_size(f"{seconds:3.0f} s  {printable(str(what))}", self._width)
            print(text, end="\r", file=self._terminal, flush=True)

    def erase(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=self._terminal, flush=True)
            self._width = 0


class _AfterErasing:
    def __init__(self, stream: TextIO, line: _Line) -> None:
        self._stream, self._line = stream, line

    def write(self, text: str) -> int:
        self._line.erase()
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def status_line() -> Iterator[None]:
    """On a terminal alone, so that a log stays clean."""
    if not sys.stderr.isatty():
        yield
        return
    line = _Line(sys.stderr)
    out: Any = _AfterErasing(sys.stdout, line)
    errors: Any = _AfterErasing(sys.stderr, line)
    try:
        with listening(line.show), redirect_stdout(out), redirect_stderr(errors):
            yield
    finally:
        line.erase()


def show_progress(share: float) -> None:
    doing(Message("Working out the intervals: {share:.0%}", share=share))
