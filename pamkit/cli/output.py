"""What commands print: results on standard output, notices on standard error."""

import io
import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


def prepare_streams() -> None:
    """Write files and pipes as UTF-8, and escape what a terminal cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)  # keeps progress bars whole


@contextmanager
def showing_notices() -> Iterator[None]:
    """Print the library's notices while the block runs."""
    from pamkit.progress import notices

    handler, level = _NoticeHandler(), notices.level
    notices.addHandler(handler)
    notices.setLevel(logging.INFO)
    try:
        yield
    finally:
        notices.removeHandler(handler)
        notices.setLevel(level)


def print_json(result: Any) -> None:
    """Print a result for programs."""
    print(json.dumps(result, indent=2))


def print_table(rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Print rows in aligned columns."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(" " * indent + "  ".join(map(str.ljust, row, widths)).rstrip())
