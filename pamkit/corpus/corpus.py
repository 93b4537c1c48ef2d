"""The `Corpus`, and the ways to make one."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count
from typing import TYPE_CHECKING, Any, Unpack, cast, overload

import numpy as np

from pamkit.arrays import Ints
from pamkit.corpus import inputs, pruning
from pamkit.corpus.columns import Batch, Request, as_label, as_text, batches_of
from pamkit.corpus.details import Details, warn_of_similar_labels
from pamkit.corpus.preprocessing import Preprocessing, TextOptions, check_names, choose
from pamkit.corpus.reading import FileOptions, read_batches
from pamkit.corpus.records import frame_table
from pamkit.corpus.summary import Summary, counted
from pamkit.corpus.tokenise import Packer, normalise
from pamkit.corpus.tokens import Remainder, Tokens, TokenWriter, split
from pamkit.errors import CorpusError
from pamkit.files import PathLike
from pamkit.progress import bar

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Values = Iterable[Any] | None


class ReadOptions(TextOptions, FileOptions, total=False):
    """The keywords of `Corpus.read`."""


class Corpus:
    """Documents as word indices. Every input row is a document, in order, even if it is empty.

    Attributes:
        words: (tokens,) int32 indices into `vocabulary`, in reading order.
        offsets: (documents + 1,) int64; document d is `words[offsets[d]:offsets[d + 1]]`.
        vocabulary: The distinct words; sorted, unless they were given in an order.
        ids: Each document's id; its row number, from 0, if it has none.
        labels: Each document's label or None; None if the corpus has no labels.
        metadata: The other columns, with their values as written.
        excerpts: The start of each text; None if the corpus was not made from texts.
        preprocessing: How the texts became words.
        summary: What was dropped; print it.
    """

    def __init__(
        self,
        tokens: Tokens,
        details: Details,
        preprocessing: Preprocessing,
        summary: Summary,
        remainder: Remainder | None = None,
    ) -> None:
        """Use `read` or one of the `from_` methods instead."""
        self.words, self.offsets, self.vocabulary = tokens.words, tokens.offsets, tokens.vocabulary
        self.ids, self.metadata, self.excerpts = details.ids, details.metadata, details.excerpts
        self.labels = details.labels
        self.preprocessing, self.summary, self._remainder = preprocessing, summary, remainder

    @staticmethod
    def read(
        path: PathLike,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        id: str | None = None,
        progress: bool = False,
        **options: Unpack[ReadOptions],
    ) -> "Corpus":
        """Read a file, a folder of text files, or standard input ("-").

        `text`, `label` and `id` name columns; several text columns are joined. Without them, an
        obvious text column is found, and columns called "label" and "id" are used.
        """
        check_names(options, ReadOptions.__annotations__)
        rest = dict(options)
        layout = {name: rest.pop(name, None) for name in FileOptions.__annotations__}
        usual = _usual_text(options)
        batches, request = read_batches(path, text, label, id, usual, cast(FileOptions, layout))
        return _build(batches, rest, request, progress)

    @staticmethod
    def from_frame(
        frame: Any,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        id: str | None = None,
        progress: bool = False,
        **options: Unpack[TextOptions],
    ) -> "Corpus":
        """As `read`, for a pandas, polars or Arrow table, or a dict of columns."""
        request = Request("the dataframe", text, label, id, _usual_text(options))
        return _build(batches_of(frame_table(frame, request), request), options, request, progress)

    @staticmethod
    def from_texts(
        texts: Iterable[str | None],
        labels: Values = None,
        ids: Values = None,
        metadata: Mapping[str, Values] | None = None,
        progress: bool = False,
        **options: Unpack[TextOptions],
    ) -> "Corpus":
        """Tokenise and prune texts."""
        batches = inputs.listed_batches(texts, word_lists=False)
        return _build(batches, options, Request("the texts"), progress)._with(labels, ids, metadata)

    @staticmethod
    def from_tokens(
        documents: Iterable[Iterable[str]],
        labels: Values = None,
        ids: Values = None,
        metadata: Mapping[str, Values] | None = None,
        **options: Unpack[TextOptions],
    ) -> "Corpus":
        """Take word lists as given: nothing is changed or pruned unless an option asks for it."""
        batches = inputs.listed_batches(documents, word_lists=True)
        return _build(batches, options, Request("the word lists"))._with(labels, ids, metadata)

    @staticmethod
    def from_arrays(
        words: Any, offsets: Any, vocabulary: Any, labels: Values = None, ids: Values = None
    ) -> "Corpus":
        """Wrap arrays like this class's own, without a copy if they are int32 and int64."""
        return _as_given(inputs.array_tokens(words, offsets, vocabulary))._with(labels, ids)

    @staticmethod
    def from_matrix(
        matrix: Any, vocabulary: Any, labels: Values = None, ids: Values = None
    ) -> "Corpus":
        """Take a documents x words matrix of counts, sparse or dense, and its columns' words."""
        return _as_given(inputs.matrix_tokens(matrix, vocabulary))._with(labels, ids)

    @staticmethod
    def from_gensim(bow: Any, id2word: Any, labels: Values = None, ids: Values = None) -> "Corpus":
        """Take a gensim bag-of-words corpus and its dictionary."""
        return _as_given(inputs.bag_tokens(bow, id2word))._with(labels, ids)

    @staticmethod
    def sample() -> "Corpus":
        """Return the docstrings of the installed NumPy, SciPy and NetworkX, by subpackage."""
        from pamkit.corpus import sample

        ids, labels, texts = zip(*sample.docstrings(), strict=True)
        return Corpus.from_texts(texts, labels, ids, extra_stop_words=sample.BOILERPLATE)

    def _with(
        self, labels: Values, ids: Values, metadata: Mapping[str, Values] | None = None
    ) -> "Corpus":
        if labels is not None:
            self.labels = list(map(as_label, inputs.per_document(labels, "labels", len(self))))
        if ids is not None:
            self.ids = list(map(as_text, inputs.per_document(ids, "ids", len(self))))
        for name, values in (metadata or {}).items():
            self.metadata[name] = inputs.per_document(values, f'metadata "{name}"', len(self))
        return self

    @property
    def tokens(self) -> Tokens:
        """`words`, `offsets` and `vocabulary` as one record."""
        return Tokens(self.words, self.offsets, self.vocabulary)

    @property
    def details(self) -> Details:
        """`ids`, `labels`, `metadata` and `excerpts` as one record."""
        return Details(self.ids, self.labels, self.metadata, self.excerpts)

    @property
    def is_pruned(self) -> bool:
        """Whether `unpruned` has any tokens to put back."""
        return self._remainder is not None and len(self._remainder.dropped.words) > 0

    def unpruned(self, documents: Ints) -> Tokens:
        """Return the given documents with their stop words and pruned words back in place."""
        if self._remainder is None:
            return self.tokens.take(documents)
        return self._remainder.restore(self.tokens, documents)

    def subset(self, indices: Any, prune: bool = False) -> "Corpus":
        """Return the documents chosen by indices, a slice or a mask, with the same vocabulary.

        With `prune`, the vocabulary is chosen afresh from those documents alone, as if the others
        had never been read: use it for the training part of a split.
        """
        try:
            if isinstance(indices, slice):
                documents = np.arange(*indices.indices(len(self)))
            else:
                chosen = np.asarray(list(indices))
                documents = np.arange(len(self))[chosen if chosen.size else slice(0)].ravel()
        except (IndexError, TypeError) as error:
            raise CorpusError(f"cannot select from {len(self):,} documents: {error}") from error
        details, tokens = self.details.take(documents.tolist()), self.unpruned(documents)
        remainder = None
        if prune:
            tokens, remainder, summary = pruning.prune(tokens, self.preprocessing)
        else:
            if self._remainder is not None:
                tokens, remainder = split(tokens, self._remainder.origins)
            summary = pruning.summarise(tokens)
        return Corpus(tokens, details, self.preprocessing, summary, remainder)

    def counts(self) -> "csr_array[np.int32]":
        """Return the documents x vocabulary matrix of word counts."""
        from scipy import sparse

        blocks: list[Any] = [sparse.csr_array((0, len(self.vocabulary)), dtype=np.int32)]
        for block in self.tokens.blocks():
            entries = (
                np.ones(len(block.words), np.int32),
                block.words,
                block.offsets.astype(np.int32),
            )
            matrix = sparse.csr_array(entries, (len(block), len(self.vocabulary)), copy=True)
            matrix.sum_duplicates()
            blocks.append(matrix)
        return sparse.csr_array(sparse.vstack(blocks, format="csr"))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that training reads: words, offsets, vocabulary and labels."""
        digest = hashlib.sha256(
            json.dumps([len(self), list(self.vocabulary), self.labels]).encode()
        )
        digest.update(self.offsets.astype("<i8", copy=False).data)
        digest.update(self.words.astype("<i4", copy=False).data)
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> list[str]: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "list[str] | Corpus":
        if not isinstance(index, int | np.integer):
            return self.subset(index)
        document = range(len(self))[index]
        words = self.words[self.offsets[document] : self.offsets[document + 1]]
        return [self.vocabulary[word] for word in words.tolist()]

    def __iter__(self) -> Iterator[list[str]]:
        return (self[document] for document in range(len(self)))

    def __repr__(self) -> str:
        sizes = {"document": len(self), "token": len(self.words), "word": len(self.vocabulary)}
        if self.labels is not None:
            sizes["label"] = len(set(self.labels) - {None})
        return f"<Corpus of {', '.join(counted(size, noun) for noun, size in sizes.items())}>"


def as_corpus(data: Any) -> Corpus:
    """Return a `Corpus` as it is, or make one from texts, word lists or a dataframe."""
    if isinstance(data, Corpus):
        return data
    request = Request("the data")
    return _build(inputs.any_batches(data, request), {}, request)


def _usual_text(options: TextOptions) -> tuple[str, ...]:
    base = options.get("preprocessing")
    return base.text_columns if base else ()


def _as_given(tokens: Tokens) -> Corpus:
    details = Details(list(map(str, range(len(tokens)))))
    return Corpus(tokens, details, Preprocessing(), pruning.summarise(tokens))


def _build(
    batches: Iterator[Batch], options: Mapping[str, Any], request: Request, progress: bool = False
) -> Corpus:
    """Tokenise batch after batch into one array, then choose the vocabulary."""
    with bar("Reading", None, "documents", progress) as reading:
        if (first := next(batches, None)) is None:
            raise request.error("there are no documents")
        rules = choose(options, first.word_lists)
        rules = rules.model_copy(update={"text_columns": first.text_columns})
        indices: defaultdict[str, int] = defaultdict(count().__next__)
        index_of = indices.__getitem__
        if rules.lowercase and (first.word_lists or rules.tokeniser == "custom"):
            index_of = lambda word: indices[normalise(word, lowercase=True)]  # noqa: E731
        pack = Packer(index_of, rules.lowercase, options.get("tokeniser"))
        writer, details = TokenWriter(), Details()
        for batch in chain([first], batches):
            writer.add_packed(map(pack, batch.contents))
            details.add(batch)
            reading.update(len(batch.contents))
        del pack
        try:
            tokens, remainder, summary = pruning.prune(writer.finish(list(indices)), rules)
        except CorpusError as error:
            raise request.error(". ".join([str(error).rstrip("."), *request.notes])) from None
    if details.labels is not None and not any(details.labels):
        details.labels = None
    warn_of_similar_labels(details.labels or ())
    return Corpus(tokens, details, rules, replace(summary, notes=tuple(request.notes)), remainder)
