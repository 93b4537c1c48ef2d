"""Choosing the vocabulary."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pamkit.corpus.preprocessing import Preprocessing
from pamkit.corpus.summary import Summary, counted
from pamkit.corpus.tokenise import UNSEGMENTED, is_short, normalise
from pamkit.corpus.tokens import Remainder, Tokens, split
from pamkit.errors import CorpusError
from pamkit.progress import notices


def default_min_documents(documents: int) -> int:
    """Grow from 1, for up to 224 documents, to 5, from 2,025 on."""
    return min(5, max(1, int(math.sqrt(documents) / 10 + 0.5)))


def stop_test(rules: Preprocessing) -> Callable[[str], bool]:
    """Return a test of whether a word is a stop word, in any letter case, or too short."""
    listed, min_length = frozenset(rules.stop_words), rules.min_length
    if rules.lowercase:
        return lambda word: word in listed or is_short(word, min_length)
    return lambda word: (
        word in listed or normalise(word, lowercase=True) in listed or is_short(word, min_length)
    )


def summarise(tokens: Tokens) -> Summary:
    """Return the summary of a corpus that lost nothing."""
    return Summary(len(tokens), len(tokens.words), len(tokens.vocabulary), tokens.empty_documents)


def prune(tokens: Tokens, rules: Preprocessing) -> tuple[Tokens, Remainder, Summary]:
    """Keep the words that pass `rules`, in sorted order."""
    vocabulary = tokens.vocabulary
    counts, documents = tokens.frequencies()
    filled = len(tokens) - tokens.empty_documents
    min_documents = rules.min_documents or default_min_documents(filled)

    stop = np.fromiter(map(stop_test(rules), vocabulary), bool, len(vocabulary))
    content = ~stop & (counts > 0)
    rare = content & (documents < min_documents)
    common = content & ~rare & (documents > rules.max_share * filled)
    passed = sorted(np.flatnonzero(content & ~rare & ~common).tolist(), key=vocabulary.__getitem__)
    origins = np.array(passed, np.int32)
    origins = origins[np.sort(np.argsort(-counts[origins], kind="stable")[: rules.max_words])]

    kept, remainder = split(tokens, origins)
    summary = replace(
        summarise(kept),
        stop_tokens=int(counts[stop].sum()),
        rare_words=int(rare.sum()),
        rare_tokens=int(counts[rare].sum()),
        min_documents=min_documents,
        common_words=tuple(sorted(vocabulary[word] for word in np.flatnonzero(common).tolist())),
        surplus_words=len(passed) - len(origins),
    )
    if rules.tokeniser == "unicode":
        _warn_if_unsegmented(vocabulary[:1000])
    if not passed:
        raise _nothing_left(summary)
    return kept, remainder, summary


def _warn_if_unsegmented(words: Sequence[str]) -> None:
    if sum(bool(UNSEGMENTED.search(word)) for word in words) > len(words) / 5:
        notices.warning(
            "These texts have no spaces between words, so whole phrases were taken as words. "
            "Segment them first, or pass a tokeniser."
        )


def _nothing_left(summary: Summary) -> CorpusError:
    if not (dropped := summary.dropped()):
        return CorpusError(f"found no words in {counted(summary.documents, 'document')}")
    remedies = {
        "lower min_documents": summary.rare_words,
        "raise max_share": len(summary.common_words),
        'set stop_words to "none" and min_length to 1': summary.stop_tokens,
    }
    return CorpusError(
        f"no words are left in {counted(summary.documents, 'document')} after dropping "
        f"{'; '.join(dropped)}. To keep some, "
        f"{', or '.join(remedy for remedy, applies in remedies.items() if applies)}."
    )
