"""From a path to batches of documents, whatever the format."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypedDict

from pamkit.corpus import delimited, grids, records, spreadsheets
from pamkit.corpus.columns import Batch, Columns, Request, batches_of
from pamkit.corpus.streams import STANDARD_INPUT, name_of, open_bytes, open_text, suffix_of
from pamkit.corpus.summary import counted
from pamkit.errors import did_you_mean
from pamkit.files import PathLike

_FORMATS = {
    **dict.fromkeys(["csv", "tsv", "tab", "psv"], "csv"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json"),
    **dict.fromkeys(["excel", "xlsx", "xlsm", "xlsb", "xls", "ods"], "excel"),
    **dict.fromkeys(["parquet", "pq"], "parquet"),
    "lines": "lines",
}
_TEXT_SUFFIXES = ("txt", "text", "md", "rst")
_OTHER_SUFFIXES = {"pdf", "doc", "docx", "odt", "rtf", "html", "htm", "xml", "tar", "tgz", "zst"}
_OTHER_SUFFIXES |= {"yaml", "yml", "pamkit", "sav", "dta", "rds", "pkl", "png", "jpg"}


class FileOptions(TypedDict, total=False):
    """The keywords that say how a file is written, where that cannot be seen."""

    format: str | None
    encoding: str | None
    separator: str | None
    header: int | None
    sheet: str | None


def _lines(lines: Iterator[str]) -> Iterator[str]:
    """Yield a document for each line, blank ones too, up to the last that is filled."""
    blank = 0
    for line in lines:
        if line.strip():
            yield from [""] * blank
            yield line.rstrip("\n")
            blank = 0
        else:
            blank += 1


def _guess_format(head: list[str], is_text_file: bool, request: Request) -> str:
    """Tell JSON, a table and plain lines apart, where no extension does."""
    filled = [line.strip() for line in head if line.strip()]
    if not filled:
        return "lines"
    opening = "".join("".join(filled[:2])[:100].split())
    if opening.startswith(('{"', '[{"', '["', "[{")):
        return "json"
    if request.texts or filled[0].casefold() in request.names:
        return "csv"
    if separator := delimited.find_separator(head, request):
        rows = [[cell.strip('" ') for cell in line.split(separator)] for line in filled]
        terse = [row for row in rows[:10] if all(len(cell.split()) <= 2 for cell in row)]
        if any(grids.names_columns(row, request) for row in terse):
            return "csv"
        regular = len(rows) > 1 and all(len(row) >= len(rows[0]) > 1 for row in rows[:5])
        if regular and rows[0] in terse and (separator == "\t" or not is_text_file):
            return "csv"
    return "lines"


def _folder(folder: Path, encoding: str | None, request: Request) -> Iterator[dict[str, str]]:
    """Yield a record for each text file; the first subfolder on its path is its label."""
    files = sorted(path.relative_to(folder).parts for path in folder.rglob("*") if path.is_file())
    visible = [parts for parts in files if not any(part.startswith(".") for part in parts)]
    # Names such as 0001 and mail.17 have no real extension.
    texts = [
        parts
        for parts in visible
        if not parts[-1].lower().endswith(".zip")
        and ((suffix := suffix_of(Path(parts[-1]))) in ("", *_TEXT_SUFFIXES) or suffix.isdigit())
    ]
    if not texts:
        raise request.error("the folder holds no text files (.txt, .md, .rst, or no extension)")
    if others := len(visible) - len(texts):
        request.notes.append(f"Passed over {counted(others, 'file')} of other kinds")
    labelled = any(len(parts) > 1 for parts in texts)
    for parts in texts:
        with open_text(folder.joinpath(*parts), encoding) as lines:
            record = {"id": "/".join(parts), "text": "".join(lines)}
        yield record | ({"label": parts[0] if parts[1:] else ""} if labelled else {})


def _table(path: Path, options: FileOptions, request: Request) -> Iterator[Columns]:
    encoding, header = options.get("encoding"), options.get("header")
    if path != STANDARD_INPUT and path.is_dir():
        yield from records.table_of_records(_folder(path, encoding, request), request)
        return
    asked = (options.get("format") or "").lower().removeprefix(".")
    suffix = "lines" if asked in _TEXT_SUFFIXES else asked or suffix_of(path)
    if (asked or suffix in _OTHER_SUFFIXES) and suffix not in _FORMATS:
        raise request.error(
            f'cannot read the format "{suffix}".{did_you_mean(asked, _FORMATS)} '
            "The formats are csv, tsv, excel, json, jsonl, parquet and lines."
        )
    kind = _FORMATS.get(suffix, "csv" if options.get("separator") or header else None)

    if kind in ("excel", "parquet"):
        with open_bytes(path) as stream:
            if kind == "parquet":
                yield from records.parquet_table(stream, request)
            else:
                rows = spreadsheets.spreadsheet_rows(stream, options.get("sheet"), request)
                yield from grids.table_of(rows, header, request)
        return
    with open_text(path, encoding) as lines:
        if kind is None:
            head = list(islice(lines, grids.HEAD_ROWS))
            kind, lines = _guess_format(head, suffix in _TEXT_SUFFIXES, request), chain(head, lines)
        if kind == "csv":
            rows = delimited.delimited_rows(lines, options.get("separator"), request)
            yield from grids.table_of(rows, header, request)
        elif kind == "json":
            yield from records.table_of_records(records.json_records(lines, request), request)
        else:
            yield from records.table_of_records(_lines(lines), request)


def read_batches(
    path: PathLike,
    text: str | Sequence[str] | None,
    label: str | None,
    id: str | None,
    usual_text: tuple[str, ...],
    options: FileOptions,
) -> tuple[Iterator[Batch], Request]:
    """Return the documents at `path`, read as they are asked for, and the request's notes."""
    source = Path(path).expanduser()
    request = Request(name_of(source), text, label, id, usual_text)
    return batches_of(_table(source, options, request), request), request
