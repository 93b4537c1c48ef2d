"""From Python objects to batches of documents or to token arrays, checking their shape."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np

from pamkit.arrays import Array
from pamkit.corpus.columns import BATCH_ROWS, Batch, Request, as_text, batches_of, is_missing
from pamkit.corpus.records import as_list, frame_table, is_frame, table_of_records
from pamkit.corpus.tokenise import UNSEGMENTED
from pamkit.corpus.tokens import Tokens, check_lengths, offsets_of
from pamkit.errors import CorpusError

_SHAPES = (
    'Pass a list of texts, such as ["first text", "second text"], or a list of word lists, '
    'such as [["first", "text"], ["second", "text"]].'
)


def _wrong_shape(found: str, advice: str = "") -> CorpusError:
    return CorpusError(f"expected documents, but found {found}. {_SHAPES}{advice}")


def _is_word_list(document: object) -> bool:
    return isinstance(document, Iterable) and not isinstance(document, str | bytes | Mapping)


def _documents(data: Any) -> Iterator[Any]:
    if isinstance(data, str | bytes | os.PathLike):
        raise _wrong_shape("one string", " To read a file, use Corpus.read(path).")
    if hasattr(data, "tocsr"):
        raise _wrong_shape("a matrix", " For counts, use Corpus.from_matrix(matrix, vocabulary).")
    if is_frame(data):
        raise _wrong_shape("a table", " For a dataframe, use Corpus.from_frame(frame).")
    if not isinstance(data, Iterable):
        raise _wrong_shape(f"an object of type {type(data).__name__}")
    return iter(as_list(data) if hasattr(data, "shape") or hasattr(data, "to_pylist") else data)


def listed_batches(data: Any, word_lists: bool) -> Iterator[Batch]:
    """Yield texts, or word lists, in batches; a missing value is an empty document."""
    documents = _documents(data)
    while batch := list(islice(documents, BATCH_ROWS)):
        for document in batch:
            fits = _is_word_list(document) if word_lists else isinstance(document, str | Real)
            if not fits and not is_missing(document):
                raise _wrong_shape(
                    f"{document!r:.40} in place of a {'word list' if word_lists else 'text'}",
                    " Corpus.from_tokens takes word lists, and Corpus.from_texts texts.",
                )
        if word_lists:
            yield Batch([() if is_missing(words) else words for words in batch], word_lists=True)
        else:
            yield Batch(list(map(as_text, batch)))


def _is_one_word(item: object) -> bool:
    return isinstance(item, str) and len(item.split()) == 1 and not UNSEGMENTED.search(item)


def any_batches(data: Any, request: Request) -> Iterator[Batch]:
    """Yield the documents of a dataframe, records, texts or word lists, whichever `data` is."""
    if is_frame(data):
        return batches_of(frame_table(data, request), request)
    documents = _documents(data)
    head: list[Any] = []
    for document in documents:
        head.append(document)
        if not is_missing(document) and not _is_one_word(document):
            break
    else:
        # A dataframe's column is a column of texts, however short they are.
        if len(head) > 1 and all(map(_is_one_word, head)) and not hasattr(data, "to_frame"):
            raise _wrong_shape(
                "one flat list of words",
                " For one document pass [words]; for one-word texts, Corpus.from_texts(texts).",
            )
    documents = chain(head, documents)
    if head and isinstance(head[-1], Mapping):
        return batches_of(table_of_records(documents, request), request)
    if head and isinstance(head[0], int):
        raise _wrong_shape("numbers")
    return listed_batches(documents, word_lists=bool(head) and _is_word_list(head[-1]))


def per_document(values: Any, name: str, documents: int) -> list[Any]:
    """Return `values` as a list, which must have one for each document."""
    listed = as_list(values) if _is_word_list(values) else [values]
    if len(listed) != documents or not _is_word_list(values):
        raise CorpusError(f"{name} must be a list of {documents:,} values, one for each document")
    return listed


def _vocabulary(vocabulary: Any) -> list[str]:
    """Return the words in order, from a list, {index: word} or {word: index}."""
    if isinstance(vocabulary, Mapping):
        pairs = [pair[::-1] if isinstance(pair[0], str) else pair for pair in vocabulary.items()]
        by_index = dict(pairs)
        if set(by_index) != set(range(len(pairs))):
            raise CorpusError("the vocabulary must number its words from 0, without gaps")
        vocabulary = [by_index[index] for index in range(len(pairs))]
    words = as_list(vocabulary) if _is_word_list(vocabulary) else []
    if not words or not all(isinstance(word, str) for word in words):
        raise CorpusError("the vocabulary must be a list of strings, with at least one")
    if len(set(words)) < len(words):
        raise CorpusError(f'the vocabulary repeats "{Counter(words).most_common(1)[0][0]}"')
    return words


def _integers(values: Any, name: str) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise CorpusError(f"{name} must be a flat array of integers")
    return array


def array_tokens(words: Any, offsets: Any, vocabulary: Any) -> Tokens:
    """Check the three arrays; those already of the right type are not copied."""
    words, names = _integers(words, "words"), _vocabulary(vocabulary)
    offsets = np.ascontiguousarray(_integers(offsets, "offsets"), np.int64)
    lengths = np.diff(offsets)
    if not len(lengths) or offsets[0] != 0 or offsets[-1] != len(words) or lengths.min() < 0:
        raise CorpusError(f"offsets must rise from 0 to the number of tokens, {len(words):,}")
    check_lengths(lengths)
    if len(words) and not 0 <= words.min() <= words.max() < len(names):
        raise CorpusError(f"word indices must be from 0 to {len(names) - 1:,}, as the vocabulary's")
    return Tokens(np.ascontiguousarray(words, np.int32), offsets, names)


def _counted_tokens(words: Array, counts: Array, ends: Array, vocabulary: Any) -> Tokens:
    """Repeat each word by its count; document d has the entries from `ends[d]` to `ends[d + 1]`."""
    counts = counts.astype(np.float64)
    if not np.all(np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))):
        raise CorpusError("counts must be whole numbers, 0 or more: not tf-idf or other weights")
    lengths = np.diff(np.concatenate([[0], np.cumsum(counts)])[ends])
    check_lengths(lengths)
    repeated = np.repeat(words, counts.astype(np.int64))
    return array_tokens(repeated, offsets_of(lengths.astype(np.int64)), vocabulary)


def matrix_tokens(matrix: Any, vocabulary: Any) -> Tokens:
    """Expand a documents x words matrix of counts."""
    from scipy import sparse

    try:
        rows = sparse.csr_array(matrix).sorted_indices()
    except (TypeError, ValueError) as error:
        raise CorpusError(f"expected a documents x words matrix of counts ({error})") from error
    names = _vocabulary(vocabulary)
    if rows.shape[1:] != (len(names),):
        raise CorpusError(
            f"the matrix has shape {rows.shape} but the vocabulary has {len(names):,} words: "
            "it needs a row for each document and a column for each word"
        )
    return _counted_tokens(rows.indices, rows.data, rows.indptr, names)


def bag_tokens(bags: Iterable[Sequence[tuple[int, float]]], vocabulary: Any) -> Tokens:
    """Expand documents that are lists of (word index, count)."""
    try:
        pairs = [np.array([(word, count) for word, count in bag], np.float64) for bag in bags]
    except (TypeError, ValueError) as error:
        raise CorpusError("each document must be a list of (word index, count) pairs") from error
    flat = np.concatenate([np.empty((0, 2)), *(bag.reshape(-1, 2) for bag in pairs)])
    ends = offsets_of(np.array(list(map(len, pairs)), np.int64))
    return _counted_tokens(flat[:, 0].astype(np.int64), flat[:, 1], ends, vocabulary)
