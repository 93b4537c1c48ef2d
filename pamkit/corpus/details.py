"""What travels with the documents: ids, labels, other columns and excerpts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pamkit.corpus.columns import Batch, Columns, fold, quoted
from pamkit.progress import notices

EXCERPT_CHARACTERS = 400


def _excerpt(text: str) -> str:
    # A one-character ellipsis would make Python store the whole excerpt at two bytes a character.
    return text if len(text) <= EXCERPT_CHARACTERS else f"{text[: EXCERPT_CHARACTERS - 3]}..."


def warn_of_similar_labels(labels: Iterable[str | None]) -> None:
    """Labels stay as written, but two that differ only in case or a full stop are likely a slip."""
    seen: dict[str, str] = {}
    for label in filter(None, dict.fromkeys(labels)):
        if (other := seen.setdefault(fold(label).rstrip("."), label)) != label:
            notices.warning(f"The labels {quoted([other, label])} are counted as different.")
            return


def _extended(known: list[Any] | None, before: int, more: list[Any] | None, rows: int) -> Any:
    """Extend a column that earlier or later rows may lack."""
    if known is None and more is None:
        return None
    known = [None] * before if known is None else known
    known += [None] * rows if more is None else more
    return known


@dataclass
class Details:
    """A value for each document, in lists of equal length."""

    ids: list[str] = field(default_factory=list)
    labels: list[str | None] | None = None
    metadata: Columns = field(default_factory=dict)
    excerpts: list[str] | None = None

    def add(self, batch: Batch, first_row: int = 0) -> None:
        """Append a batch. Documents without ids are numbered, from `first_row` for the first."""
        before, rows = len(self.ids), len(batch.contents)
        self.ids += batch.ids or map(str, range(first_row + before, first_row + before + rows))
        self.labels = _extended(self.labels, before, batch.labels, rows)
        excerpts = None if batch.word_lists else list(map(_excerpt, batch.contents))
        self.excerpts = _extended(self.excerpts, before, excerpts, rows)
        for name in self.metadata | batch.metadata:
            known, more = self.metadata.get(name), batch.metadata.get(name)
            self.metadata[name] = _extended(known, before, more, rows)

    def take(self, documents: Sequence[int]) -> "Details":
        """Return the details of the given documents, in the given order."""

        def pick(values: list[Any] | None) -> Any:
            return None if values is None else [values[document] for document in documents]

        metadata = {name: pick(values) for name, values in self.metadata.items()}
        return Details(pick(self.ids), pick(self.labels), metadata, pick(self.excerpts))
