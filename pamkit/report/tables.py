"""A table of named columns, and writing it as CSV or Parquet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pamkit.errors import PamkitError, require
from pamkit.files import PathLike, atomic, csv_cell
from pamkit.report.text import escape

FORMATS = ("csv", "parquet")
_CELLS_AT_ONCE = 500_000
_ROWS_SHOWN = 200


class Table(dict[str, Any]):
    """Columns by name, which `pandas.DataFrame` and `polars.DataFrame` accept.

    Numbers are NumPy arrays, with NaN where unknown; texts are lists, with None.
    """

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(next(iter(self.values())))

    def rows(self) -> list[dict[str, Any]]:
        """Return a dict for each row, with None for an unknown value."""
        columns = [[None if v != v else v for v in _listed(values)] for values in self.values()]
        return [dict(zip(self, row, strict=True)) for row in zip(*columns, strict=True)]

    def write(self, path: PathLike) -> None:
        """Write a .csv or .parquet file, atomically."""
        format = format_of(path)
        with atomic(path) as draft:
            write_parts(draft, format, [self])

    def _shown(self) -> list[list[str]]:
        first = Table({name: values[:_ROWS_SHOWN] for name, values in self.items()})
        return [list(map(_readable, row.values())) for row in first.rows()]

    def __repr__(self) -> str:
        lines = [list(self), *self._shown()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return f"{text}\n({self.height:,} rows)"

    def _repr_html_(self) -> str:
        def line(cells: Iterable[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line(row, "td") for row in self._shown())
        return f"<table>{line(self, 'th')}{body}</table><p>{self.height:,} rows</p>"


def format_of(path: PathLike) -> str:
    """Return the format that a table's name asks for."""
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise PamkitError(f"cannot write {path}: a table's name ends in .csv or .parquet")
    return format


def _listed(values: Any) -> list[Any]:
    return list(values.tolist() if isinstance(values, np.ndarray) else values)


def _readable(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)


def _cells(values: Any) -> list[str]:
    if not isinstance(values, np.ndarray):
        return [csv_cell(text) if text else "" for text in values]
    if values.dtype.kind != "f":
        return list(map(str, values.tolist()))
    return [f"{value:.7g}" if value == value else "" for value in values.tolist()]


def write_parts(path: Path, format: str, parts: Iterable[Table]) -> None:
    """Write tables with the same columns, one after another, as one file."""
    (_write_csv if format == "csv" else _write_parquet)(path, iter(parts))


def _write_csv(path: Path, parts: Iterator[Table]) -> None:
    # Without the byte-order mark, Excel misreads every letter beyond ASCII.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        for number, part in enumerate(parts):
            if not number:
                file.write(",".join(_cells(part)) + "\n")
            step = 1 + _CELLS_AT_ONCE // len(part)
            for first in range(0, part.height, step):
                columns = (_cells(values[first : first + step]) for values in part.values())
                file.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))


def _write_parquet(path: Path, parts: Iterator[Table]) -> None:
    arrow, parquet = (require(name, "Parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def converted(part: Table) -> Any:
        return arrow.table(
            {
                name: values if isinstance(values, np.ndarray) else arrow.array(values, "string")
                for name, values in part.items()
            }
        )

    first = converted(next(parts))
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(converted(part))
