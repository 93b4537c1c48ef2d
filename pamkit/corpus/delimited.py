"""Rows of CSV and TSV text, whatever the separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import Any

from pamkit.corpus.columns import Request, fold
from pamkit.corpus.grids import HEAD_ROWS, Row, extent_of, names_columns

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_NOT_A_TABLE = (False, 0.0, 0)
_CODE_FENCE = re.compile(r"```\w*\s*")


def _parse(lines: Iterable[str], separator: str, **options: Any) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def _regularity(rows: list[Row], request: Request) -> tuple[bool, float, int]:
    """Score a parse: whether it has a known header, its share of equal rows, and their width."""
    titles = next((index for index, row in enumerate(rows) if len(row) > 1), len(rows))
    if not (table := rows[titles:]):
        return _NOT_A_TABLE
    width, equal = Counter(map(len, table)).most_common(1)[0]
    named = names_columns(table[0], request) or any(
        len(row) == width and names_columns(row, request) for row in table[:20]
    )
    # Lines above the table are a title, unless they are the top of one column with stray commas.
    if titles and not named:
        ragged = width == 1 or equal < max(2, titles, 0.9 * len(table))
        if ragged or fold(rows[0][0]) in request.names:
            return _NOT_A_TABLE
    return named, equal / len(rows) if width > 1 else 0.0, width


def find_separator(head: Sequence[str], request: Request) -> str | None:
    """Return the separator that makes the most regular table of `head`; None for one column."""
    scores = {
        separator: _regularity(list(filter(extent_of, _parse(head, separator))), request)
        for separator in _SEPARATORS
    }
    best = max(scores, key=scores.__getitem__)
    return None if scores[best] == _NOT_A_TABLE else best


def delimited_rows(lines: Iterator[str], separator: str | None, request: Request) -> Iterator[Row]:
    """Yield the rows of CSV or TSV text."""
    head = list(islice(lines, HEAD_ROWS))
    if head and head[0].lower().startswith("sep=") and len(head[0]) == len("sep=;\n"):
        separator, head[0] = separator or head[0][4], "\n"
    if head and _CODE_FENCE.fullmatch(head[0]):
        lines = takewhile(lambda line: not _CODE_FENCE.fullmatch(line), chain(head[1:], lines))
        head = ["\n", *islice(lines, HEAD_ROWS)]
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
