"""What commands print: results on standard output, notices on standard error."""

import io
import json
import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import Any, TextIO, cast

LOG_SECONDS = 5.0
"""In a log, lines of progress are this far apart, or a tenth of the time so far if that is more."""


def prepare_streams() -> None:
    """Write files and pipes as UTF-8, and escape what a terminal cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def discard(stream: TextIO) -> None:
    """Send a stream whose reader has left to nowhere, so that no later write or flush fails."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Log(io.TextIOBase):
    """Standard error when it is no terminal: a progress bar becomes a few plain lines."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._stage, self._within_line = stream, "", False
        self._began = self._shown = time.monotonic()

    def write(self, text: str) -> int:
        shown = text.replace("\x1b[A", "")  # with bare newlines, how stacked bars move about
        if shown.startswith("\r"):
            shown = self._progress(shown.strip())
        if shown.strip("\n") or (shown and self._within_line):
            self._within_line = not shown.endswith("\n")
            try:
                self._stream.write(shown)
                self._stream.flush()
            except BrokenPipeError:  # Ctrl-C also stops `tee`, and the work is yet to be saved
                discard(self._stream)
        return len(text)

    def _progress(self, frame: str) -> str:
        stage, now = frame.partition(": ")[0], time.monotonic()
        if frame and stage != self._stage:
            self._stage, self._shown = stage, now
            return f"{stage}...\n"
        if frame and now - self._shown >= max(LOG_SECONDS, (now - self._began) / 10):
            self._shown = now
            return f"{frame}\n"
        return ""


class _NoticeHandler(logging.Handler):
    """Prints each notice once, above any progress bar."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        message = record.getMessage()
        if message not in self._said:
            self._said.update(message.splitlines())
            prefix = "warning: " if record.levelno >= logging.WARNING else ""
            tqdm.write(prefix + message, file=sys.stderr)


@contextmanager
def showing_notices(quiet: bool = False) -> Iterator[None]:
    """Print the library's progress and notices, or only its warnings, while the block runs."""
    from pamkit.progress import notices

    handler, level = _NoticeHandler(), notices.level
    notices.addHandler(handler)
    notices.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with redirect_stderr(sys.stderr if sys.stderr.isatty() else cast(TextIO, _Log(sys.stderr))):
            yield
    finally:
        notices.removeHandler(handler)
        notices.setLevel(level)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Give a notice if numba compiles during the block, which it does only once."""
    from numba.core import event

    from pamkit.progress import notices

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            notices.info("Compiling the sampler for this machine. Later runs will not need to.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


def print_json(result: Any) -> None:
    """Print a result for programs."""
    print(json.dumps(result, indent=2))


def print_table(rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Print rows in aligned columns."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(" " * indent + "  ".join(map(str.ljust, row, widths)).rstrip())
