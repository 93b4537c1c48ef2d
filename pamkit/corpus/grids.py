"""Tables that are rows of cells, with a header to find and layout to pass over."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pamkit.corpus.columns import (
    BATCH_ROWS,
    Columns,
    Request,
    as_text,
    fold,
    is_usual_for_text,
    quoted,
)
from pamkit.corpus.summary import counted

Row = list[Any]
HEAD_ROWS = 200
_TOTAL = re.compile(r"(grand )?totals?[\W\d]*", re.IGNORECASE)


def extent_of(row: Row) -> int:
    """Return the number of cells up to the last one that is filled."""
    extent = len(row)
    while extent and not str(row[extent - 1]).strip():
        extent -= 1
    return extent


def _filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def names_columns(row: Row, request: Request) -> bool:
    """Say whether a row has several cells, one of them a column name that is looked for."""
    return _filled(row) > 1 and not request.names.isdisjoint(map(fold, row))


def _resembles_rows_below(head: list[Row], index: int) -> bool:
    """Say whether a row has a value that recurs below it, or starts with an id like the next."""
    row, *below = (list(map(as_text, cells)) for cells in head[index:])
    shapes = [re.sub(r"\d+", "0", cells[0]) for cells in [row, *below[:1]] if cells]
    return (len(shapes) == 2 and "0" in shapes[0] and shapes[0] == shapes[1]) or any(
        cell.strip() and cell == other
        for cells in below
        for cell, other in zip(row, cells, strict=False)
    )


def _single_header_index(cells: list[str], request: Request) -> int:
    """Find the header of one column: a known name that opens a block, or the first filled row."""
    filled = [index for index, cell in enumerate(cells) if cell and not cell.startswith("# ")]
    for index in filled[:10]:
        known = fold(cells[index]) in request.names or is_usual_for_text(cells[index])
        if known and index - 1 not in filled:
            return index
    return filled[0] if filled else 0


def _header_index(head: list[Row], request: Request) -> int:
    """Find the header under any title: by a known name, or as the first row of full width."""
    extents = list(map(extent_of, head))
    filled = sorted(filter(None, extents))
    width = filled[len(filled) * 3 // 4]
    if width == 1 and not any(names_columns(row, request) for row in head[:20]):
        return _single_header_index([" ".join(map(as_text, row)).strip() for row in head], request)
    first_wide = next(index for index, extent in enumerate(extents) if extent >= max(2, width))
    for index, row in enumerate(head[: first_wide + 1]):
        if names_columns(row, request):
            return index
    # If that row is data, the header is a narrower one above it.
    if _resembles_rows_below(head, first_wide):
        while first_wide and _filled(head[first_wide - 1]) > 1:
            first_wide -= 1
    return first_wide


def _check_header(head: list[Row], index: int, request: Request) -> None:
    """Refuse a first row that is plainly a document, which would otherwise be lost."""
    cells = [as_text(cell).strip() for cell in head[index]]
    if not request.names.isdisjoint(map(fold, cells)):
        return
    sentence = any(len(cell.split()) > 3 and "?" not in cell and cell[-1] != ":" for cell in cells)
    if sentence and (_filled(cells) == 1 or _resembles_rows_below(head, index)):
        raise request.error(
            f"row {index + 1} looks like a document, not column names: {quoted(cells)}. Add a "
            "header row, or set header to its row number (0 if there is none)."
        )


def _without_total(rows: Iterator[Row], request: Request) -> Iterator[Row]:
    """Leave out a last row that is the word "Total" and numbers."""
    last = next(rows, None)
    for row in rows:
        yield last or []
        last = row
    if last is not None:
        if len(last) > 1 and _TOTAL.fullmatch(" ".join(map(as_text, last)).strip()):
            request.notes.append("Passed over the row of totals")
        else:
            yield last


def unique_names(cells: Iterable[object]) -> list[str]:
    """Name each column, including those with an empty or a repeated heading."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(as_text(cell).split()) or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def _body(rows: Iterable[Row], first: int, heading: Row, request: Request) -> Iterator[Row]:
    """Yield rows of the header's width. In a table of one column, a blank row is a document."""
    width, single = len(heading), _filled(heading) == 1 == extent_of(heading)
    blank = 0
    for number, row in enumerate(rows, first):
        extent = extent_of(row)
        if not extent and not (single and row):
            blank += 1
            continue
        if extent > width:
            raise request.error(
                f"row {number} has {extent} cells but the header has {width}. Put quotes around "
                "a text that contains the separator, or set separator or header."
            )
        if single:
            yield from [[""] * width] * blank
            blank = 0
        yield row if len(row) == width else (row + [""] * width)[:width]
    if blank and not single:
        request.notes.append(f"Passed over {counted(blank, 'blank row')}")


def table_of(rows: Iterator[Row], header: int | None, request: Request) -> Iterator[Columns]:
    """Yield the rows under the header, by column."""
    if header is not None and not 0 <= header <= HEAD_ROWS:
        raise request.error(f"header must be a row number up to {HEAD_ROWS}, or 0 for none")
    head = list(islice(rows, HEAD_ROWS))
    if not any(map(extent_of, head)) or len(head) < (header or 0):
        return
    if header is None:
        header = _header_index(head, request) + 1
        _check_header(head, header - 1, request)
        if above := sum(bool(extent_of(row)) for row in head[: header - 1]):
            request.notes.append(f"Passed over {counted(above, 'row')} above the header")
    heading = head[header - 1] if header else unique_names([""] * max(map(len, head)))
    names = unique_names(heading)
    body = _without_total(_body(chain(head[header:], rows), header + 1, heading, request), request)
    while batch := list(islice(body, BATCH_ROWS)):
        yield {
            name: list(cells)
            for name, title, cells in zip(names, heading, zip(*batch, strict=True), strict=True)
            if as_text(title).strip() or extent_of(list(cells))
        }
