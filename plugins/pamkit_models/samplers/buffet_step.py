"""Redrawing documents' rows of the Indian buffet, given where their tokens are."""

import math
from typing import NamedTuple

from pamkit.arrays import Bools, Ints
from pamkit.kernel import Tokens, inlined, kernel, mix, span, tail, unchecked, uniform64


class Counter(NamedTuple):
    """The buffet while its rows are redrawn."""

    alpha: float
    sigma: float
    crowd: float  # D - 1 + delta; D + delta for new documents
    own: int  # 1 if the documents are among the holders
    topics: int
    first_arc: int  # topic k's arc is this plus k
    rows: Bools  # (documents, topics)
    holders: Ints
    order: Ints  # of the topics, at random, since their numbers depend on the chain's past
    proposals: Ints  # (documents,) draws of Poisson(lambda(1))
    eaten: Ints  # (topics,) the last document that had tokens in each
    stream: Ints


@inlined
def _log_fit(alpha: float, open_topics: int, length: int) -> float:
    """The log of the Dirichlet's normaliser, which is all that an unused open topic changes."""
    if length == 0:
        return 0.0
    return math.lgamma(alpha * open_topics) - math.lgamma(alpha * open_topics + length)


@inlined
def _flip_shared(counter: Counter, row: Bools, document: int, opened: int, length: int) -> int:
    """Redraw each entry without tokens whose topic others hold, and return how many are open."""
    alpha = counter.alpha
    here = _log_fit(alpha, opened, length)
    to_open = math.exp(_log_fit(alpha, opened + 1, length) - here)
    for rank in span(0, counter.topics):
        topic = counter.order[rank]
        was = row[topic]
        others = counter.holders[topic] - was * counter.own
        if others == 0 or counter.eaten[topic] == document:
            continue
        below = _log_fit(alpha, opened - 1, length) if was else 0.0
        gain = math.exp(here - below) if was else to_open
        on = (others - counter.sigma) * gain
        now = uniform64(counter.stream) * (on + counter.crowd - others + counter.sigma) < on
        if now != was:
            row[topic], opened = now, opened + now - was
            counter.holders[topic] += (now - was) * counter.own
            here = below if was else _log_fit(alpha, opened, length)
            to_open = gain if was else math.exp(_log_fit(alpha, opened + 1, length) - here)
    return opened


@inlined
def _renew_singletons(
    counter: Counter, row: Bools, document: int, opened: int, length: int
) -> None:
    """Propose a fresh number of the document's own unused topics, by Metropolis-Hastings."""
    wanted, held = counter.proposals[document], 0
    for topic in range(counter.topics):
        held += row[topic] & (counter.holders[topic] == 1) & (counter.eaten[topic] != document)
    if wanted == held == 0:
        return
    gain = _log_fit(counter.alpha, opened - held + wanted, length) - _log_fit(
        counter.alpha, opened, length
    )
    if math.log(1 - uniform64(counter.stream)) > gain:
        return
    for topic in span(0, counter.topics):
        if row[topic] and counter.holders[topic] == 1 and counter.eaten[topic] != document:
            row[topic], counter.holders[topic] = False, 0
    while wanted:
        topic = int(uniform64(counter.stream) * counter.topics)
        if counter.holders[topic] == 0:
            row[topic], counter.holders[topic], wanted = True, 1, wanted - 1


@kernel
def redraw_rows(given: Counter, corpus: Tokens, key: int) -> None:
    counter, tokens = unchecked(given), unchecked(corpus)
    for document in range(len(corpus.offsets) - 1):
        counter.stream[0] = mix(key, tokens.keys[document])
        start, stop = tokens.offsets[document], tokens.offsets[document + 1]
        row, opened = tail(counter.rows, document * counter.topics), 0
        for token in span(start, stop):
            counter.eaten[max(tokens.paths[token] - counter.first_arc, 0)] = document
        for topic in range(counter.topics):
            opened += row[topic]
        opened = _flip_shared(counter, row, document, opened, stop - start)
        if counter.own:
            _renew_singletons(counter, row, document, opened, stop - start)
