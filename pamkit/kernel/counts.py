"""The corpus-wide counts of words in topics, as dense rows or as sorted lists."""

from pamkit.arrays import Array, Ints
from pamkit.kernel.atomics import fetch_add
from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import blocks, count_bits, exceeding, load, real, span, splat
from pamkit.kernel.pointers import unchecked
from pamkit.kernel.records import Network, Tokens, WordCounts


@inlined
def _add_to_list(counts: WordCounts, width: int, word: int, topic: int, amount: int) -> None:
    """Change one count of a word's list, which stays sorted and free of zeros.

    The order is then a function of the counts alone, and so are the draws.
    """
    row, table, topics = counts.rows[word], counts.table, counts.topics
    slot = stop = row.stop + 0
    slot -= stop - row.start
    for block in blocks(row.start, stop):
        slot += count_bits(exceeding(splat(topic), real(load(topics, block))))
    if slot == stop or topics[slot] != topic:
        for entry in span(slot, stop):
            source = stop - 1 - (entry - slot)
            table[source + 1], topics[source + 1] = table[source], topics[source]
        table[slot], topics[slot] = amount, topic
        row.stop = stop + 1
        return
    table[slot] += amount
    if table[slot] == 0:
        for entry in span(slot, stop - 1):
            table[entry], topics[entry] = table[entry + 1], topics[entry + 1]
        table[stop - 1], topics[stop - 1] = 0, width
        row.stop = stop - 1


@inlined
def _add(counts: WordCounts, sparse: bool, width: int, word: int, topic: int, amount: int) -> None:
    if sparse:
        _add_to_list(counts, width, word, topic, amount)
    else:
        counts.table[word * width + topic] += amount


@inlined
def commit(
    counts: WordCounts,
    sparse: bool,
    width: int,
    turns: Array,
    turn_count: int,
    log: Array,
    first_word: int,
    last_word: int,
    total_changes: Ints,
) -> None:
    """Apply the logged moves of a range of words. Threads may take different ranges at once."""
    for turn in span(0, turn_count):
        start = turns[turn].log_start
        for entry in span(start, start + turns[turn].changes):
            word, old, new = log[entry].word, log[entry].old, log[entry].new
            if first_word <= word < last_word:
                _add(counts, sparse, width, word, old, -1)
                _add(counts, sparse, width, word, new, 1)
                total_changes[old] -= 1
                total_changes[new] += 1
    for topic in span(0, width):
        if total_changes[topic]:
            fetch_add(counts.totals, topic, total_changes[topic])
            total_changes[topic] = 0


@kernel
def count_tokens(net: Network, counts: WordCounts, tokens: Tokens, start: int, stop: int) -> None:
    """Add a range of tokens to the counts."""
    target, arcs = unchecked(counts), unchecked(net.arcs)
    for token in range(start, stop):
        topic = arcs[tokens.paths[token, 0]].column
        _add(target, net.shape.sparse, net.width, tokens.words[token], topic, 1)
        target.totals[topic] += 1


@kernel
def close_gaps(turns: Array, log: Ints) -> int:
    """Move a round's logged changes to the front of the log, and return their number."""
    size, entries = 0, unchecked(log)
    for turn in turns:
        for entry in span(turn.log_start, turn.log_start + turn.changes):
            entries[size] = entries[entry]
            size += 1
    return size
