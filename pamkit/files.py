"""Writing files so that a failure or a kill never leaves half of one."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pamkit.errors import PamkitError

PathLike = str | os.PathLike[str]

_BEFORE_A_SIGN = re.compile(r"(?<=[;\t\r\n])(?=[-=+@])")
_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # and their full-width forms


def _draft_of(path: Path) -> Path:
    """Create an empty file beside `path`, with its suffix so that writers know the format."""
    if path.is_dir():
        raise PamkitError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():
        raise PamkitError(f"cannot write {path}: it is not an ordinary file")
    if not path.parent.is_dir():
        raise PamkitError(f"cannot write {path}: the folder {path.parent} does not exist")
    draft = path.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise PamkitError(f"cannot write {path}: {error.strerror}") from error
    return draft


def check_writable(path: PathLike) -> None:
    """Raise now if `path` could not be written later."""
    _draft_of(Path(path).resolve()).unlink()


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = _draft_of(target)
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, even one that splits at ";".

    For cells of text only: write numbers as numbers, or negative ones gain an apostrophe too.
    """
    return "".join(map(_defused, _BEFORE_A_SIGN.split(text)))


def _defused(text: str) -> str:
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if runs else text


def csv_cell(text: str) -> str:
    """Return text as a quoted CSV cell that holds no formula."""
    return '"' + spreadsheet_safe(text).replace('"', '""') + '"'
