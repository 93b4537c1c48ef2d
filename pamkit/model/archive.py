"""The container of saved models and checkpoints: a zip of one JSON header and NumPy arrays.

Nothing is compressed, so a file never takes much more memory than its own size.
"""

import json
import math
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike
from pydantic import BaseModel, ConfigDict, ValidationError

from pamkit import __version__
from pamkit.arrays import Array, Bools, Floats, Ints
from pamkit.errors import ModelFileError
from pamkit.files import PathLike, atomic

FORMAT = 1
HEADER = "header.json"

Kind = Literal["model", "checkpoint"]
Shape = Sequence[int | None]
"""None stands for any length."""

_CHUNK_BYTES = 1 << 22
_HOW_TO_USE = {
    "model": "Open it with `pamkit topics` or pamkit.load.",
    "checkpoint": "Go on from it with `pamkit fit --checkpoint` or Chain.load.",
}


class Record(BaseModel):
    """A part of a header."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)


SomeRecord = TypeVar("SomeRecord", bound=Record)


class DamageError(Exception):
    """Something in an archive is not as the format has it. `reading` adds which file."""


def ensure(condition: Any, damage: str) -> None:
    """Refuse the file that is being read, unless `condition` holds."""
    if not condition:
        raise DamageError(damage)


def narrowed(values: Ints) -> Ints:
    """Return whole numbers in the smallest signed type that holds them."""
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    return values.astype(np.min_scalar_type(-largest - 1), copy=False)


def write(path: PathLike, kind: Kind, header: Record, arrays: Mapping[str, Array]) -> None:
    """Write an archive atomically. The same contents give the same bytes."""
    stamp = {"pamkit": __version__, "format": FORMAT, "kind": kind}
    text = json.dumps(stamp | header.model_dump(), separators=(",", ":"), allow_nan=False)
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), text)
        for name, array in arrays.items():
            portable = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
            member = zipfile.ZipInfo(f"{name}.npy")
            member.file_size = array.nbytes  # from which zipfile sees whether it needs ZIP64
            with archive.open(member, "w") as stream:
                npy.write_array(stream, portable, version=(1, 0), allow_pickle=False)


@dataclass(frozen=True)
class Contents:
    """What an archive holds. Each method returns a part only once it has checked it."""

    fields: dict[str, Any]
    arrays: dict[str, Array]

    def header(self, record: type[SomeRecord]) -> SomeRecord:
        try:
            return record.model_validate(self.fields)
        except ValidationError as error:
            place = ".".join(map(str, error.errors(include_input=False)[0]["loc"]))
            raise DamageError(f"{place[:60]!r} in its header is not valid") from None

    def array(self, name: str, shape: Shape, kinds: str) -> Array:
        ensure(name in self.arrays, f"{name!r} is missing")
        array = self.arrays[name]
        ensure(array.dtype.kind in kinds, f"{name!r} has the wrong type")
        fits = all(size in (None, found) for size, found in zip(shape, array.shape, strict=False))
        ensure(fits and array.ndim == len(shape), f"{name!r} has the wrong shape")
        return array

    def _within(self, name: str, array: Array, least: float, most: float) -> Array:
        inside = array.size == 0 or (least <= array.min().item() and array.max().item() <= most)
        ensure(inside, f"{name!r} has a value out of range")
        return array

    def flags(self, name: str, shape: Shape) -> Bools:
        return self.array(name, shape, "b")

    def integers(
        self, name: str, shape: Shape, least: int, most: int, dtype: DTypeLike | None = np.int64
    ) -> Ints:
        """With `dtype` None, they stay as narrow as they were stored."""
        return np.asarray(self._within(name, self.array(name, shape, "i"), least, most), dtype)

    def reals(
        self, name: str, shape: Shape, least: float, most: float, dtype: DTypeLike = np.float64
    ) -> Floats:
        return np.asarray(self._within(name, self.array(name, shape, "f"), least, most), dtype)


@contextmanager
def reading(path: PathLike, kind: Kind) -> Iterator[Contents]:
    """Yield an archive's contents, and turn any damage that the block finds into one message."""
    try:
        with Path(path).open("rb") as file:
            contents = _read(file, os.fspath(path), kind)
        yield contents
    except DamageError as damage:
        raise ModelFileError(f"{path} is damaged: {damage}.") from None


def _read(file: IO[bytes], path: str, kind: Kind) -> Contents:
    foreign = ModelFileError(f"{path} is not a pamkit {kind}.")
    opening, size = file.read(30 + len(HEADER)), os.fstat(file.fileno()).st_size
    try:
        with zipfile.ZipFile(file) as archive:
            if HEADER not in archive.namelist():
                raise foreign
            members = archive.infolist()
            ensure(
                all(each.compress_type == zipfile.ZIP_STORED for each in members), "it was repacked"
            )
            claimed = sum(max(each.file_size, each.compress_size) for each in members)
            ensure(claimed <= size, "it claims more bytes than it has")
            fields = json.loads(archive.read(HEADER))
            if not isinstance(fields, dict) or "pamkit" not in fields:
                raise foreign
            _check_stamp(fields, path, kind)
            arrays = {
                each.filename.removesuffix(".npy"): _read_array(archive, each, size)
                for each in members
                if each.filename != HEADER
            }
            return Contents(fields, arrays)
    except (DamageError, ModelFileError, MemoryError):
        raise
    except Exception:  # zipfile, json and NumPy have a dozen kinds of error for bad bytes
        if opening.endswith(HEADER.encode()):
            raise DamageError("it was cut short or altered") from None
        raise foreign from None


def _check_stamp(fields: Mapping[str, Any], path: str, kind: Kind) -> None:
    number, found = fields.get("format"), fields.get("kind")
    ensure(type(number) is int and number >= 1, "it has no format number")
    if fields["format"] > FORMAT:
        raise ModelFileError(
            f"{path} comes from a newer pamkit: it has format {number}, and pamkit {__version__} "
            f"reads up to format {FORMAT}. Upgrade pamkit-topics."
        )
    ensure(found in list(_HOW_TO_USE), "it is neither a model nor a checkpoint")
    if found != kind:
        raise ModelFileError(f"{path} is a {found}, not a {kind}. {_HOW_TO_USE[str(found)]}")


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int) -> Array:
    """Read plain numbers, taking memory only for bytes that are there. zipfile checks their CRC."""
    damage = f"{member.filename[:60]!r} is not a plain array of numbers"
    with archive.open(member) as stream:
        ensure(npy.read_magic(stream) == (1, 0), damage)
        shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
        ensure(dtype.kind in "biuf" and dtype.itemsize <= 8 and not fortran_order, damage)
        ensure(all(0 <= length <= most for length in shape), damage)
        ensure(math.prod(shape) * dtype.itemsize == member.file_size - stream.tell(), damage)
        array = np.empty(shape, dtype)
        raw = array.reshape(-1).view(np.uint8)
        for start in range(0, len(raw), _CHUNK_BYTES):
            stop = min(len(raw), start + _CHUNK_BYTES)
            raw.data[start:stop] = stream.read(stop - start)
    ensure(dtype.kind != "b" or raw.max(initial=0) <= 1, damage)
    return array.astype(dtype.newbyteorder("="), copy=False)
