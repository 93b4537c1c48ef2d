"""The record of how texts became words, which a saved model carries."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pamkit.corpus import stop_words
from pamkit.corpus.tokenise import Tokeniser, normalise
from pamkit.errors import CorpusError, did_you_mean


class Preprocessing(BaseModel):
    """Tokenising and pruning rules, as plain data. The defaults take word lists as given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tokeniser: Literal["unicode", "custom", "given"] = "given"
    """Pamkit's own rules, the user's function (which is not stored), or ready-made word lists."""
    lowercase: bool = False
    min_length: int = Field(default=0, ge=0)
    stop_words: tuple[str, ...] = Field(default=(), repr=False)
    min_documents: int | None = Field(default=1, ge=1)
    """None follows the number of documents."""
    max_share: float = Field(default=1.0, gt=0, le=1)
    max_words: int | None = Field(default=None, ge=1)
    text_columns: tuple[str, ...] = ()


class TextOptions(TypedDict, total=False):
    """The keywords that choose a `Preprocessing`."""

    preprocessing: Preprocessing | None
    """A model's or another corpus's rules to start from."""
    tokeniser: Tokeniser | None
    lowercase: bool
    min_length: int
    stop_words: stop_words.StopWords
    extra_stop_words: Iterable[str] | None
    min_documents: int | None
    max_share: float
    max_words: int | None


def check_names(options: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a keyword that nothing reads."""
    known = list(known)
    for name in options:
        if name not in known:
            raise CorpusError(f'unknown option "{name}".{did_you_mean(name, known)}')


def needs_tokeniser() -> CorpusError:
    """Return the error for raw texts where the user's own tokeniser is missing."""
    return CorpusError(
        "this model's texts were split by your own tokeniser, which is not stored. Pass word "
        "lists, or a Corpus made with tokeniser=THE_SAME_FUNCTION."
    )


def choose(options: Mapping[str, Any], word_lists: bool) -> Preprocessing:
    """Return the rules that `options` ask for; word lists are otherwise left as they are."""
    check_names(options, TextOptions.__annotations__)
    changes = dict(options)
    base, function = changes.pop("preprocessing", None), changes.pop("tokeniser", None)
    extra = changes.pop("extra_stop_words", None) or ()
    if function is not None and not callable(function):
        raise CorpusError("tokeniser must be a function from a text to a list of words")

    fields: dict[str, Any] = {}
    if base is not None and (word_lists or base.tokeniser != "given"):
        fields = base.model_dump()
        if base.tokeniser == "custom" and function is None and not word_lists:
            raise needs_tokeniser()
    elif not word_lists:
        fields = {"tokeniser": "unicode", "stop_words": "english", "min_documents": None}
        if function is None:
            fields |= {"lowercase": True, "min_length": 2}
    if function is not None:
        fields["tokeniser"] = "custom"
    fields |= changes

    lowercase = bool(fields.get("lowercase"))
    extra = extra.replace(",", " ").split() if isinstance(extra, str) else extra
    listed = stop_words.resolve(fields.get("stop_words"), lowercase)
    fields["stop_words"] = sorted(listed | {normalise(word, lowercase) for word in extra})
    try:
        return Preprocessing(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise CorpusError(f"{first['loc'][0]}={first['input']!r}: {first['msg']}") from error
