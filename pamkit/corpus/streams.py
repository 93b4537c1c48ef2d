"""Opening a file, compressed or not, or standard input."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from pamkit.errors import CorpusError

STANDARD_INPUT = Path("-")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def name_of(path: Path) -> str:
    """Return what messages call the input."""
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or misnamed ({error})"
        raise CorpusError(f"cannot read {name_of(path)}: {cause}") from error


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise CorpusError(
            f"{archive.filename} must hold exactly one file, without a password: unpack it first"
        )
    return members[0]


def suffix_of(path: Path) -> str:
    """Return the extension under any compression, in lower case and without its dot."""
    if path.suffix.lower() == ".zip":
        with readable(path), zipfile.ZipFile(path) as archive:
            path = Path(_only_member(archive).filename)
    elif path.suffix.lower() in _OPENERS:
        path = Path(path.stem)
    return path.suffix.lower()[1:]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Yield the uncompressed bytes."""
    with readable(path), ExitStack() as stack:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
        elif path.suffix.lower() == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            yield stack.enter_context(archive.open(_only_member(archive)))
        else:
            yield stack.enter_context(_OPENERS.get(path.suffix.lower(), open)(path, "rb"))


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[Iterator[str]]:
    """Yield the lines, each ending in a line feed whatever the file used."""
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding or "utf-8")
        except LookupError as error:
            raise CorpusError(f'unknown encoding "{encoding}"') from error
        try:
            yield (line.removeprefix("\ufeff") for line in text)
        except UnicodeError as error:
            raise CorpusError(
                f"{name_of(path)} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or set "
                'encoding: often "cp1252" for files from Windows, "utf-16" for "Unicode text".'
            ) from error
        finally:
            text.detach()
