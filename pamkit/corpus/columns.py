"""Deciding which columns of a table hold the text, the label and the id."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pamkit.errors import CorpusError, did_you_mean

BATCH_ROWS = 1000
Columns = dict[str, list[Any]]
"""Some rows of a table, by column."""

_TEXT_NAMES = {
    *("abstract", "answer", "body", "comment", "content", "description", "document"),
    *("feedback", "message", "response", "review", "text", "token"),
}


def fold(name: object) -> str:
    """Return a column's name without its letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def is_usual_for_text(name: object) -> bool:
    """Recognise a name that people often give to their text column."""
    return fold(name).removesuffix("s") in _TEXT_NAMES


def is_missing(value: object) -> bool:
    """Recognise None and the missing values of dataframes; the text "NA" is not one."""
    if isinstance(value, str):
        return False
    return value is None or type(value).__name__ == "NAType" or (value != value) is True


def as_text(value: object) -> str:
    """Return a cell as it would be typed: nothing if it is missing, and 7 for 7.0."""
    if isinstance(value, str):
        # JSON can hold half of an emoji, which could not be written out again.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        raise CorpusError("found bytes where text is expected: decode them first")
    if is_list(value):
        return " ".join(map(as_text, value))  # type: ignore[call-overload]
    return str(value)


def as_label(value: object) -> str | None:
    """Return a label without its outer spaces, or None for an empty one."""
    return unicodedata.normalize("NFC", as_text(value).strip()) or None


def is_list(value: object) -> bool:
    """Recognise a list, a tuple or a one-dimensional array."""
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


@dataclass
class Batch:
    """Some documents, each a text or a word list, with what travels beside them."""

    contents: list[Any]
    word_lists: bool = False
    ids: list[str] | None = None
    labels: list[str | None] | None = None
    metadata: Columns = field(default_factory=dict)
    text_columns: tuple[str, ...] = ()

    def cut(self, start: int, stop: int) -> "Batch":
        """Return a range of the documents."""
        return replace(
            self,
            contents=self.contents[start:stop],
            ids=self.ids and self.ids[start:stop],
            labels=self.labels and self.labels[start:stop],
            metadata={name: values[start:stop] for name, values in self.metadata.items()},
        )


@dataclass
class Request:
    """The columns that the user named, and the notes that reading leaves for the summary."""

    source: str
    text: str | Sequence[str] | None = None
    label: str | None = None
    id: str | None = None
    usual_text: tuple[str, ...] = ()
    """A model's text columns, used where the table has them all."""
    notes: list[str] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        if self.text is None:
            return []
        return list(map(str, self.text)) if is_list(self.text) else [str(self.text)]

    @property
    def names(self) -> set[str]:
        """The folded names that mark a row as the header."""
        named = [*self.texts, *self.usual_text, self.label or "label", self.id or "id", "text"]
        return set(map(fold, named))

    def error(self, problem: str) -> CorpusError:
        return CorpusError(f"{self.source}: {problem}")


def quoted(names: Iterable[str]) -> str:
    """List names for a message, cutting long ones and long lists."""
    shown = [f'"{name}"' if len(name) <= 60 else f'"{name[:57]}..."' for name in names]
    return ", ".join(shown[:30]) + (f" and {len(shown) - 30} more" if shown[30:] else "")


def _find(name: str, columns: Columns) -> str | None:
    if name in columns:
        return name
    return next((column for column in columns if fold(column) == fold(name)), None)


def _require(name: str, columns: Columns, request: Request) -> str:
    if (found := _find(name, columns)) is None:
        raise request.error(
            f'there is no column "{name}".{did_you_mean(str(name), columns)} '
            f"Columns found: {quoted(columns)}"
        )
    return found


def _prose(cells: list[Any]) -> tuple[int, int]:
    """Count a column's letters: in cells of three words or more, and in all unless they repeat."""
    texts = [as_text(cell) for cell in cells if isinstance(cell, str) or is_list(cell)]
    in_phrases = in_all = 0
    for text in texts:
        words = text.split(maxsplit=2000)[:2000]
        letters = sum(len(word) for word in words if not word.isascii() or word[0].isalpha())
        in_all += letters
        in_phrases += letters if len(words) > 2 else 0
    filled = list(filter(None, texts))
    return in_phrases, in_all if len(set(filled)) > len(filled) / 2 else 0


def _obvious_text(columns: Columns, taken: set[str | None], request: Request) -> str:
    """Return the column called "text", or else the one with far more prose than any other."""
    free = [name for name in columns if name not in taken]
    if named := _find("text", columns):
        return named
    if len(free) == 1:
        return free[0]
    counts = {name: _prose(columns[name]) for name in free}
    measure = 0 if any(in_phrases for in_phrases, _ in counts.values()) else 1
    most = max((count[measure] for count in counts.values()), default=0)
    rivals = [name for name in free if counts[name][measure] * 3 > most]
    conventional = [name for name in rivals or free if is_usual_for_text(name)]
    for candidates in rivals, conventional:
        if len(candidates) == 1:
            return candidates[0]
    problem = f"{quoted(rivals)} could each be the text" if rivals else "no column holds text"
    raise request.error(
        f"{problem}. Name one or several with --text (text= in Python). "
        f"Columns found: {quoted(columns)}"
    )


def _text_columns(columns: Columns, taken: set[str | None], request: Request) -> tuple[str, ...]:
    usual = request.usual_text
    names = request.texts or (usual if all(_find(name, columns) for name in usual) else ())
    found = tuple(_require(name, columns, request) for name in names)
    return found or (_obvious_text(columns, taken, request),)


def _holds_word_lists(cells: list[Any]) -> bool:
    """Tell lists of words from texts, and from lists of sentences."""
    if not all(is_list(cell) or not as_text(cell) for cell in cells):
        return False
    items = [item for cell in cells if is_list(cell) for item in cell[:20]]
    return sum(as_text(item).count(" ") for item in items) < len(items)


def _describe(texts: tuple[str, ...], label: str | None, id_: str | None) -> str:
    roles = [("text", texts), ("labels", label and [label]), ("ids", id_ and [id_])]
    return "Read " + ", ".join(f"{role} from {quoted(names)}" for role, names in roles if names)


def batches_of(table: Iterable[Columns], request: Request) -> Iterator[Batch]:
    """Yield a table's rows as documents. The first rows decide which column is the text."""
    texts: tuple[str, ...] = ()
    label = id_ = None
    for columns in table:
        if not texts:
            label, id_ = (
                None if name is None else _require(name, columns, request)
                for name in (request.label, request.id)
            )
        label, id_ = label or _find("label", columns), id_ or _find("id", columns)
        if not texts:
            texts = _text_columns(columns, {label, id_}, request)
            word_lists = len(texts) == 1 and _holds_word_lists(columns[texts[0]])
            if texts != ("text",) or len(columns) > 1:
                request.notes.append(_describe(texts, label, id_))

        blank = [None] * max(map(len, columns.values()))
        parts = [columns.get(name, blank) for name in texts]
        if word_lists:
            contents = [cell if is_list(cell) else as_text(cell).split() for cell in parts[0]]
        else:
            contents = [
                "\n".join(filter(None, map(as_text, cells))) for cells in zip(*parts, strict=True)
            ]
        yield Batch(
            contents,
            word_lists,
            ids=[as_text(cell).strip() for cell in columns.get(id_, blank)] if id_ else None,
            labels=list(map(as_label, columns.get(label, blank))) if label else None,
            metadata={name: columns[name] for name in columns if name not in (*texts, label, id_)},
            text_columns=texts,
        )
