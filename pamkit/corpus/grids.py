"""Tables that are rows of cells, with a header to find: delimited text and spreadsheets."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from pamkit.corpus.columns import BATCH_ROWS, Columns, Request, as_text, fold, quoted
from pamkit.corpus.summary import counted

Row = list[Any]
HEAD_ROWS = 200
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"


def _extent(row: Row) -> int:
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


def _header_index(head: list[Row], request: Request) -> int:
    """Find the first row that names a known column or is as wide as the table, past any title."""
    extents = sorted(filter(None, map(_extent, head)))
    width = extents[len(extents) * 3 // 4]
    by_width = next(index for index, row in enumerate(head) if _extent(row) >= width)
    for index, row in enumerate(head[:by_width]):
        # A header whose last columns have no names is narrow, but sits right on the table.
        nearly = index == by_width - 1 and _filled(row) > max(2, width / 2)
        if nearly or names_columns(row, request):
            return index
    return by_width


def _check_header(head: list[Row], index: int, request: Request) -> None:
    """Refuse a first row that is plainly a document, which would otherwise be lost."""
    cells = [as_text(cell).strip() for cell in head[index]]
    if not request.names.isdisjoint(map(fold, cells)):
        return
    sentence = any(len(cell.split()) > 3 and "?" not in cell and cell[-1] != ":" for cell in cells)
    recurs = any(
        cell and cell == as_text(row[column]).strip()
        for row in head[index + 1 :]
        for column, cell in enumerate(cells[: len(row)])
    )
    if sentence and (recurs or cells[0].isdigit() or _filled(cells) == 1):
        raise request.error(
            f"row {index + 1} looks like a document, not column names: {quoted(cells)}. Add a "
            "header row, or set header to its row number (0 if there is none)."
        )


def unique_names(cells: Iterable[object]) -> list[str]:
    """Name each column, including those with an empty or a repeated heading."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(as_text(cell).split()) or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def _body(rows: Iterable[Row], first: int, heading: Row, request: Request) -> Iterator[Row]:
    """Yield rows of the header's width. In a table of one column, a blank row is a document."""
    width, single = len(heading), _filled(heading) == 1 == _extent(heading)
    blank = 0
    for number, row in enumerate(rows, first):
        extent = _extent(row)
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
    if not any(map(_extent, head)) or len(head) < (header or 0):
        return
    if header is None:
        header = _header_index(head, request) + 1
        _check_header(head, header - 1, request)
        if above := sum(bool(_extent(row)) for row in head[: header - 1]):
            request.notes.append(f"Passed over {counted(above, 'row')} above the header")
    heading = head[header - 1] if header else [""] * max(map(len, head))
    names = unique_names(heading)
    body = _body(chain(head[header:], rows), header + 1, heading if header else names, request)
    while batch := list(islice(body, BATCH_ROWS)):
        yield {
            name: list(cells)
            for name, title, cells in zip(names, heading, zip(*batch, strict=True), strict=True)
            if as_text(title).strip() or _extent(list(cells))
        }


def _parse(lines: Iterable[str], separator: str, **options: Any) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def find_separator(head: Sequence[str], request: Request) -> str | None:
    """Return the separator that makes the most regular table of `head`; None for one column."""
    best, best_score = None, (False, 0.0, 0)
    for separator in _SEPARATORS:
        rows = [row for row in _parse(head, separator) if _extent(row)]
        wide = next((index for index, row in enumerate(rows) if len(row) > 1), None)
        if wide is None:
            continue
        width, regular = Counter(map(len, rows[wide:])).most_common(1)[0]
        named = any(
            names_columns(row, request) and len(max(row, key=len)) < 200 for row in rows[:20]
        )
        titled = wide > 0 and fold(rows[0][0]) not in request.names and wide < len(rows) - 1
        plausible = wide == 0 or (titled and wide <= regular >= 0.9 * (len(rows) - wide))
        score = (named and width > 1, regular / len(rows) if width > 1 else 0.0, width)
        if (plausible or score[0] or names_columns(rows[0], request)) and score > best_score:
            best, best_score = separator, score
    return best


def delimited_rows(lines: Iterator[str], separator: str | None, request: Request) -> Iterator[Row]:
    """Yield the rows of CSV or TSV text."""
    head = list(islice(lines, HEAD_ROWS))
    if head and head[0].lower().startswith("sep=") and len(head[0]) == len("sep=;\n"):
        separator, head[0] = separator or head[0][4], "\n"
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator)
    separator = separator or find_separator(head, request) or _NO_SEPARATOR
    if len(separator) != 1 or separator in '"\r\n ':
        raise request.error('separator must be one character, such as ";", or "tab"')

    # Many programs write tab-separated text without quoting, so that a quote is just a character.
    quoting: int = csv.QUOTE_MINIMAL
    if separator in ("\t", _NO_SEPARATOR):
        try:
            list(_parse(head, separator, strict=True))
        except csv.Error as error:
            if "end of data" not in str(error):
                quoting = csv.QUOTE_NONE
    number = 0
    try:
        for row in _parse(chain(head, lines), separator, strict=True, quoting=quoting):
            number += 1
            yield row
    except csv.Error as error:
        raise request.error(
            f"row {number + 1} has a quote that is not closed where its cell ends. Inside a "
            'quoted cell, write a quote twice ("").'
        ) from error


def spreadsheet_rows(stream: IO[bytes], sheet: str | None, request: Request) -> Iterator[Row]:
    """Yield the rows of the named sheet, or of the one that plainly holds the data."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        names = [
            about.name
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
            and (
                fold(about.name) == fold(sheet)
                if sheet
                else about.visible == calamine.SheetVisibleEnum.Visible
            )
        ]
        sheets = [found for found in map(book.get_sheet_by_name, names) if found.height]
    except calamine.CalamineError as error:
        raise request.error(f"cannot be read as a spreadsheet ({error})") from error
    if sheet and not names:
        raise request.error(f'there is no sheet "{sheet}". Sheets: {quoted(book.sheet_names)}')
    if len(sheets) > 1:
        heads = [found.to_python(nrows=20) for found in sheets]
        named = [
            found
            for found, head in zip(sheets, heads, strict=True)
            if any(names_columns(row, request) for row in head)
        ]
        largest = max(found.height for found in sheets)
        sheets = [
            found
            for found in sheets
            if found.height * (1 if named else 5) >= largest or found in named
        ]
        if len(sheets) > 1:
            raise request.error(
                f"the sheets {quoted(found.name for found in sheets)} could each hold the "
                "documents. Set sheet to one of them."
            )
        request.notes.append(f'Read the sheet "{sheets[0].name}"')
    for found in sheets:
        for row in found.iter_rows():
            yield [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
