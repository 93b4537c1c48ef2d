"""Tables whose values carry their column's name: JSON, Parquet and dataframes."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from pamkit.corpus.columns import BATCH_ROWS, Columns, Request, fold
from pamkit.corpus.grids import unique_names
from pamkit.errors import require


def table_of_records(records: Iterable[Any], request: Request) -> Iterator[Columns]:
    """Yield records by column. Keys may be absent, or differ in letter case between records."""
    spellings: dict[str, str] = {}
    names: dict[Any, str] = {}
    records = iter(records)
    while batch := list(islice(records, BATCH_ROWS)):
        columns: Columns = {}
        for row, record in enumerate(batch):
            if record is None or isinstance(record, str | list):
                record = {"text": record}
            if not isinstance(record, Mapping):
                raise request.error(f"expected an object or a text, but found {record!r:.60}")
            for key, value in record.items():
                if key not in names:
                    names[key] = spellings.setdefault(fold(key), str(key).strip())
                if names[key] not in columns:
                    columns[names[key]] = [None] * len(batch)
                if value is not None:
                    columns[names[key]][row] = value
        yield columns or {"text": [None] * len(batch)}


def _parse(text: str, first_line: int, request: Request) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise request.error(f"{where} is not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise request.error(
            f"line {first_line} is nested too deeply or has a huge number"
        ) from error


def is_json_value(line: str) -> bool:
    """Say whether a line is a whole JSON value."""
    try:
        json.loads(line, strict=False)
    except (RecursionError, ValueError):
        return False
    return True


def _records_in(whole: Any, request: Request) -> Iterable[Any]:
    """Return the records of a file that is one JSON value."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    values = list(whole.values())
    if any(fold(key) in request.names and isinstance(whole[key], str) for key in whole):
        return [whole]
    lists = [value for value in values if isinstance(value, list) and value]
    tables = [value for value in lists if isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if not tables and len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return (dict(zip(whole, row, strict=True)) for row in zip(*lists, strict=True))
    if all(isinstance(value, dict) for value in values):
        # pandas writes {column: {row number: value}}; others write {id: record}.
        if all(row.isdigit() for value in values for row in value):
            rows = dict.fromkeys(chain.from_iterable(values))
            return ({name: whole[name].get(row) for name in whole} for row in rows)
        return ({"id": key} | record for key, record in whole.items())
    if not lists and all(isinstance(value, str) and " " in value for value in values):
        return ({"id": key, "text": text} for key, text in whole.items())
    if lists:
        raise request.error("cannot tell which list holds the documents: write one list of objects")
    return [whole]


def json_records(lines: Iterator[str], request: Request) -> Iterator[Any]:
    """Yield the records of JSON Lines, as they come, or of one JSON value."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace() and line)
    head = list(islice(filled, 2))
    if len(head) == 2 and is_json_value(head[0][1]):
        for number, line in chain(head, filled):
            yield _parse(line, number, request)
    elif head:
        text = "\n" * (head[-1][0] - len(head)) + "".join(line for _, line in head) + "".join(lines)
        yield from _records_in(_parse(text, 1, request), request)


def parquet_table(stream: IO[bytes], request: Request) -> Iterator[Columns]:
    """Yield the rows of a Parquet file, by column."""
    arrow = require("pyarrow", "reading Parquet")
    parquet = require("pyarrow.parquet", "reading Parquet")
    try:
        file = parquet.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        for batch in file.iter_batches(BATCH_ROWS):
            yield batch.to_pydict()
    except arrow.ArrowException as error:
        raise request.error(f"cannot be read as Parquet ({error})") from error


def is_frame(data: object) -> bool:
    """Recognise a dataframe, an Arrow table or a dict of columns."""
    return isinstance(data, Mapping) or any(
        hasattr(type(data), name) for name in ("columns", "column_names")
    )


def as_list(column: Any) -> list[Any]:
    """Return a column's values as Python objects."""
    for method in "to_pylist", "to_list", "tolist":
        if hasattr(column, method) and getattr(column, "shape", None) != ():
            return list(getattr(column, method)())
    return list(column)


def frame_table(frame: Any, request: Request) -> Iterator[Columns]:
    """Yield a dataframe's rows, by column."""
    if not is_frame(frame) or not hasattr(frame, "__len__"):
        raise request.error(f"expected a dataframe held in memory, not a {type(frame).__name__}")
    if hasattr(frame, "reset_index"):
        if frame.index.name is not None and frame.index.name not in frame.columns:
            frame = frame.reset_index()
        named = list(frame.items())
    else:
        keys = frame if isinstance(frame, Mapping) else getattr(frame, "column_names", None)
        named = [(key, frame[key]) for key in (frame.columns if keys is None else keys)]
    if not all(hasattr(cells, "__len__") and not isinstance(cells, str) for _, cells in named):
        raise request.error("a dict must map each column's name to a list of values")
    columns = [as_list(cells) for _, cells in named]
    if len(set(map(len, columns))) > 1:
        raise request.error("the columns differ in length")
    names = unique_names(key for key, _ in named)
    for first in range(0, len(columns[0]) if columns else 0, BATCH_ROWS):
        rows = slice(first, first + BATCH_ROWS)
        yield {name: cells[rows] for name, cells in zip(names, columns, strict=True)}
