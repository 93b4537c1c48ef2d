"""Function words: a short English list, other languages on request, or the user's own."""

import os
from collections.abc import Iterable
from pathlib import Path

from pamkit.corpus.streams import open_text
from pamkit.corpus.tokenise import normalise
from pamkit.errors import CorpusError, did_you_mean, require
from pamkit.files import PathLike

StopWords = PathLike | Iterable[str] | None

_GRAMMAR = """
    a an the this that these those such same other others another
    all any both each either neither every few many more most much less several some none enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    one ones anybody anyone anything everybody everyone everything
    nobody nothing somebody someone something
    who whom whose what which when where why how whoever whatever whichever whenever wherever
    am is are was were be been being have has had having do does did doing done
    get gets got getting let
    can cannot could may might must ought shall should will would
    about above across after against along among amongst around as at before behind below beside
    besides between beyond by despite down during except for from in inside into of off on onto
    out outside over per since than through throughout till to toward towards under unlike until
    up upon via versus vs with within without like
    and or nor but so yet if unless because although though while whereas whether
    also else hence however instead moreover furthermore nevertheless otherwise then therefore thus
    here there now once again already always ever never often sometimes still anyway
    no not yes only just even too very quite rather really almost perhaps maybe well etc re
"""
_NEGATED = "ai are ca could did does do had has have is must need should was were wo would"
_SUBJECTS = "i you he she it we they that there who what"

ENGLISH = frozenset(
    [
        *_GRAMMAR.split(),
        *(f"{verb}{ending}" for verb in _NEGATED.split() for ending in ("n't", "nt")),
        *(f"{word}'{verb}" for word in _SUBJECTS.split() for verb in ("d", "ll", "re", "s", "ve")),
        *(f"{verb}'ve" for verb in ("could", "might", "must", "should", "would")),
        *("i'm", "im", "ive", "let's", "thats", "youre", "theyre"),
    ]
)


def _named(name: str) -> Iterable[str]:
    """Return the list for a language's name or code, or "none"."""
    name = name.strip().lower()
    if name in ("none", ""):
        return ()
    if name in ("english", "en"):
        return ENGLISH
    lists = require(
        "stop_words", f'"{name}" is not a file, and a stop list other than English', "stop-words"
    )
    languages = lists.AVAILABLE_LANGUAGES
    if name not in languages and name not in lists.LANGUAGE_MAPPING:
        raise CorpusError(
            f'stop words: "{name}" is neither a file nor a known language.'
            f"{did_you_mean(name, languages)} Languages: {', '.join(sorted(languages))}"
        )
    return list(lists.get_stop_words(name))


def resolve(choice: StopWords, lowercase: bool) -> set[str]:
    """Return the words of a list, or of languages and files separated by commas."""
    words: list[str] = []
    if isinstance(choice, str | os.PathLike):
        whole = os.fspath(choice)
        for part in [whole] if Path(whole).is_file() else whole.split(","):
            if Path(part.strip()).is_file():
                with open_text(Path(part.strip()), None) as lines:
                    for line in lines:
                        words += line.partition("#")[0].replace(",", " ").split()
            else:
                words += _named(part)
    elif choice is not None:
        words += map(str, choice)
    return {normalise(word.strip(), lowercase) for word in words}
