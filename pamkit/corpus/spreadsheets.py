"""Rows of an Excel or OpenDocument workbook."""

import io
from collections.abc import Iterator
from typing import IO, Any

from pamkit.corpus.columns import Request, fold, quoted
from pamkit.corpus.grids import Row, names_columns


def _likely_sheets(sheets: list[Any], request: Request) -> list[Any]:
    """Return the sheets with a known column, and those that no other outweighs."""
    named = [
        any(names_columns(row, request) for row in sheet.to_python(nrows=20)) for sheet in sheets
    ]
    sizes = [sheet.height * sheet.width for sheet in sheets]
    least = max(sizes) / (1 if any(named) else 5)
    return [
        sheet
        for sheet, known, size in zip(sheets, named, sizes, strict=True)
        if known or size >= least
    ]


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
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheets = [found for found in loaded if found.height]
    except calamine.CalamineError as error:
        raise request.error(f"cannot be read as a spreadsheet ({error})") from error
    if sheet and not names:
        raise request.error(f'there is no sheet "{sheet}". Sheets: {quoted(book.sheet_names)}')
    if len(sheets) > 1:
        sheets = _likely_sheets(sheets, request)
        if len(sheets) > 1:
            raise request.error(
                f"the sheets {quoted(found.name for found in sheets)} could each hold the "
                "documents. Set sheet to one of them."
            )
        request.notes.append(f'Read the sheet "{sheets[0].name}"')
    for found in sheets:
        for row in found.iter_rows():
            yield [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
