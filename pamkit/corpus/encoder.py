"""Expressing new documents in a trained model's vocabulary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, Unpack

import numpy as np

from pamkit.corpus import inputs
from pamkit.corpus.columns import Batch, Request, fold, quoted
from pamkit.corpus.corpus import Corpus
from pamkit.corpus.details import Details
from pamkit.corpus.preprocessing import Preprocessing, check_names, needs_tokeniser
from pamkit.corpus.pruning import stop_test, summarise
from pamkit.corpus.reading import FileOptions, read_batches
from pamkit.corpus.tokenise import Packer, Tokeniser, normalise, words_of
from pamkit.corpus.tokens import Tokens, TokenWriter
from pamkit.errors import CorpusError
from pamkit.files import PathLike
from pamkit.progress import bar, notices

_UNKNOWN, _IGNORED = -1, -2


class Encoder:
    """Applies a model's preprocessing and vocabulary to new documents, each on its own.

    Keep one for repeated use: only making it costs time in proportion to the vocabulary.
    `tokeniser` is the user's function, for raw texts where the model was trained with one.
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        preprocessing: Preprocessing,
        tokeniser: Tokeniser | None = None,
    ) -> None:
        self.vocabulary, self.preprocessing, self._tokeniser = vocabulary, preprocessing, tokeniser
        self._indices = {word: index for index, word in enumerate(vocabulary)}
        self._is_stop = stop_test(preprocessing)
        if tokeniser is None and preprocessing.tokeniser == "given":
            tokeniser = self._split_like_vocabulary
        self._pack = Packer(self._index_of, preprocessing.lowercase, tokeniser)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.vocabulary, self.preprocessing, self._tokeniser)

    def _index_of(self, word: str) -> int:
        """Look a word up as given, then as the model's rules would have spelled it."""
        rules = self.preprocessing
        if word in self._indices:
            return self._indices[word]
        if rules.tokeniser == "unicode":
            if not (words := words_of(word, rules.lowercase)):
                return _IGNORED
            word = words[0] if len(words) == 1 else word
        elif rules.lowercase:
            word = normalise(word, lowercase=True)
        return self._indices.get(word, _IGNORED if self._is_stop(word) else _UNKNOWN)

    def _split_like_vocabulary(self, text: str) -> Iterator[str]:
        """Split a text for a model of ready-made words, whose rules are not known."""
        for piece in text.split():
            if piece in self._indices:
                yield piece
            else:
                for word in words_of(piece, lowercase=False):
                    yield word if word in self._indices else word.lower()

    def encode(self, data: Any) -> Corpus:
        """Encode a `Corpus`, texts, word lists or a dataframe; `summary` has the unknown share."""
        if isinstance(data, Corpus):
            if data.vocabulary is self.vocabulary and not data.is_pruned:
                return data
            self._check_rules(data)
            return self._corpus(self._translated(data), data.details, data.summary.notes)
        request = Request("the data", usual_text=self.preprocessing.text_columns)
        return self._encode_batches(inputs.any_batches(data, request), request)

    def read_batches(
        self,
        path: PathLike,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        id: str | None = None,
        size: int | None = 10_000,
        progress: bool = False,
        **options: Unpack[FileOptions],
    ) -> Iterator[Corpus]:
        """Yield a file's documents, `size` at a time (None for all), holding only those.

        Without `text`, the model's own text columns are used where the file has them.
        """
        check_names(options, FileOptions.__annotations__)
        if size is not None and size < 1:
            raise CorpusError("size must be at least 1")
        usual = self.preprocessing.text_columns
        batches, request = read_batches(path, text, label, id, usual, options)
        done = 0
        with bar("Reading", None, "documents", progress) as reading:
            for group in _grouped(batches, size, reading.update):
                corpus = self._encode_batches(group, request, done)
                done += len(corpus)
                yield corpus
        if not done:
            raise request.error("there are no documents")

    def read(
        self,
        path: PathLike,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        id: str | None = None,
        progress: bool = False,
        **options: Unpack[FileOptions],
    ) -> Corpus:
        """Encode a whole file."""
        [corpus] = self.read_batches(path, text, label, id, None, progress, **options)
        return corpus

    def _encode_batches(self, batches: Iterable[Batch], request: Request, first: int = 0) -> Corpus:
        writer, details = TokenWriter(), Details()
        for batch in batches:
            own = self.preprocessing.tokeniser == "custom"
            if own and self._tokeniser is None and not batch.word_lists:
                raise needs_tokeniser()
            writer.add_packed(map(self._pack, batch.contents))
            details.add(batch, first)
        return self._corpus(writer.finish(()).blocks(), details, tuple(request.notes))

    def _translated(self, corpus: Corpus) -> Iterator[Tokens]:
        """Yield blocks of the unpruned corpus, looking each distinct word up once."""
        unseen, table = -3, None
        for first, last in corpus.tokens.spans():
            block = corpus.unpruned(np.arange(first, last))
            if table is None:
                table = np.full(len(block.vocabulary), unseen, np.int32)
            present = np.zeros(len(table), bool)
            present[block.words] = True
            new = np.flatnonzero(present & (table == unseen))
            table[new] = [self._index_of(block.vocabulary[word]) for word in new.tolist()]
            yield Tokens(table[block.words], block.offsets, ())

    def _corpus(self, blocks: Iterable[Tokens], details: Details, notes: tuple[str, ...]) -> Corpus:
        """Take the unknown and ignored tokens out, and count them."""
        writer, unknown, ignored = TokenWriter(), 0, 0
        for block in blocks:
            unknown += int(np.count_nonzero(block.words == _UNKNOWN))
            ignored += int(np.count_nonzero(block.words == _IGNORED))
            writer.add(block.where(block.words >= 0))
        tokens = writer.finish(self.vocabulary)
        summary = replace(
            summarise(tokens), stop_tokens=ignored, unknown_tokens=unknown, notes=notes
        )
        return Corpus(tokens, details, self.preprocessing, summary)

    def _check_rules(self, corpus: Corpus) -> None:
        """Refuse a corpus whose tokenising has already lost words that the model knows."""
        ours, theirs = self.preprocessing, corpus.preprocessing
        remedy = "Make it with preprocessing=model.preprocessing."
        if ours.tokeniser == "custom" and theirs.tokeniser == "unicode":
            raise needs_tokeniser()
        if ours.tokeniser != "given" and theirs.lowercase and not ours.lowercase:
            raise CorpusError(f"the model keeps letter case, but this corpus has lost it. {remedy}")
        wanted, read = set(map(fold, ours.text_columns)), set(map(fold, theirs.text_columns))
        if wanted - read and wanted <= read | set(map(fold, corpus.metadata)):
            notices.warning(
                f"The model was trained on {quoted(ours.text_columns)}, but this corpus was read "
                f"from {quoted(theirs.text_columns)}. {remedy}"
            )


def _grouped(
    batches: Iterator[Batch], size: int | None, advance: Callable[[int], object]
) -> Iterator[Iterator[Batch]]:
    """Regroup batches into runs of `size` documents; each must be used up before the next."""

    def pieces() -> Iterator[tuple[int, Batch]]:
        done = 0
        for batch in batches:
            start = 0
            while start < len(batch.contents):
                piece = batch.cut(start, start + size - done % size) if size else batch
                yield (done // size if size else 0), piece
                advance(len(piece.contents))
                start, done = start + len(piece.contents), done + len(piece.contents)

    return (map(itemgetter(1), run) for _, run in groupby(pieces(), itemgetter(0)))


def encode(data: Any, vocabulary: Sequence[str], preprocessing: Preprocessing) -> Corpus:
    """Encode once; see `Encoder`."""
    return Encoder(vocabulary, preprocessing).encode(data)
