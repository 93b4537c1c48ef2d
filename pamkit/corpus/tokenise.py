"""Turning texts into words, and words into packed indices."""

import html
import re
import string
import struct
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import regex

from pamkit.corpus.tokens import MAX_DOCUMENT_TOKENS
from pamkit.errors import CorpusError

Tokeniser = Callable[[str], Iterable[str]]
Key = TypeVar("Key")

MAX_CHARACTERS = 16 * MAX_DOCUMENT_TOKENS
_MAX_REMEMBERED = 500_000

# Marks belong to a word (Hindi vowels), as do inner apostrophes and joiners (Persian).
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['\u200c\u200d][\p{L}\p{M}\p{N}]+)*")
_LETTER = regex.compile(r"\p{L}")
_CLITIC = regex.compile(
    r"'s$|^(?:[cdjlmnst]|qu|un|all|dall|dell|nell|sull)'(?=..)", regex.IGNORECASE
)
_LIGATURE_OR_WIDE = regex.compile(r"[\ufb00-\ufb06\uff01-\uff9f]+")
_TYPOGRAPHY = str.maketrans({"\u2019": "'", "\u02bc": "'", "\u00ad": None})
UNSEGMENTED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{7}")
"""Matches a run that is too long to be one word, in a script written without spaces."""

_TAG = re.compile(
    r"</?(?:a|b|blockquote|body|br|code|div|em|font|h[1-6]|hr|html|i|img|li|ol|p|pre|span|strong"
    r"|sub|sup|table|tbody|td|th|tr|u|ul)(?:\s[^<>=]{1,99}=[^<>]{0,999})?\s?/?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,20};")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LINK = re.compile(r"https?://[!-~]+")

_WORD_BYTES = (string.ascii_letters + string.digits + "'").encode()
_SPACED = bytes(byte if byte > 127 or byte in _WORD_BYTES else 32 for byte in range(256))
_pack = struct.Struct("i").pack


def normalise(text: str, lowercase: bool) -> str:
    """Give each word one spelling: composed accents, plain apostrophes, no ligatures."""
    if text.isascii():
        return text.lower() if lowercase else text
    text = _LIGATURE_OR_WIDE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    return text.replace("\u0130", "i").lower() if lowercase else text


def without_markup(text: str) -> str:
    """Take out common HTML tags, terminal colours and links, and decode HTML entities."""
    for sign, markup in ("<", _TAG), ("\x1b", _COLOUR_CODE), ("/", _LINK):
        if sign in text:
            text = markup.sub(" ", text)
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


def words_of(text: str, lowercase: bool = True) -> list[str]:
    """Return the runs of letters and digits that hold a letter, without possessives or elisions."""
    text = normalise(text, lowercase)
    if text.isalpha():
        return [text]
    words = (_CLITIC.sub("", word) if "'" in word else word for word in _WORD.findall(text))
    return [word for word in words if _LETTER.search(word)]


def is_short(word: str, min_length: int) -> bool:
    """Only scripts with letter case have a shortest word: one Chinese character is a word."""
    return len(word) < min_length and word.lower() != word.upper()


class _Memo(dict[Key, bytes]):
    """Remembers a function's results; a hit never leaves C."""

    def __init__(self, compute: Callable[[Key], bytes]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> bytes:
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class Packer:
    """Turns a text or a word list into the bytes of its int32 word indices.

    A text is first cut at ASCII spaces and punctuation, which no word spans. Most pieces have been
    seen before, so the Unicode rules of `words_of` run once for each distinct piece.
    """

    def __init__(
        self, index_of: Callable[[str], int], lowercase: bool, tokeniser: Tokeniser | None
    ) -> None:
        def pack_word(word: Any) -> bytes:
            if not isinstance(word, str):
                raise TypeError(f"found {word!r}")
            return _pack(index_of(str(word)))

        def pack_piece(piece: bytes) -> bytes:
            if piece.isalnum():
                return b"" if piece.isdigit() else _pack(index_of(piece.decode()))
            words = words_of(piece.decode(), lowercase)
            return b"".join([_pack(index_of(word)) for word in words])

        self._word, self._piece = _Memo(pack_word).__getitem__, _Memo(pack_piece).__getitem__
        self._tokeniser, self._spaced = tokeniser, _SPACED.lower() if lowercase else _SPACED

    def __call__(self, document: str | Iterable[str]) -> bytes:
        if isinstance(document, str):
            if len(document) > MAX_CHARACTERS:
                raise CorpusError(
                    f"a text has over {MAX_CHARACTERS:,} characters, and documents are limited to "
                    f"{MAX_DOCUMENT_TOKENS:,} tokens. Split it into shorter documents."
                )
            if self._tokeniser is None:
                plain = without_markup(document).encode(errors="replace")
                pieces = plain.translate(self._spaced).split()
                return _join(list(map(self._piece, pieces)))
            document = self._tokeniser(document)
            if isinstance(document, str):
                raise CorpusError("the tokeniser must return a list of words, not one string")
        try:
            return _join(list(map(self._word, document)))
        except TypeError as error:
            raise CorpusError(
                f"a word list must hold strings ({error}). For word counts use "
                "Corpus.from_gensim or Corpus.from_matrix, and for indices Corpus.from_arrays."
            ) from error


def _join(parts: list[bytes]) -> bytes:
    """Join in slices, since `bytes.join` takes 80 bytes of scratch memory for each part."""
    step = 1 << 16
    if len(parts) <= step:
        return b"".join(parts)
    return b"".join([b"".join(parts[at : at + step]) for at in range(0, len(parts), step)])
