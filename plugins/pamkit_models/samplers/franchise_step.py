"""The token step of the Pitman-Yor restaurant franchise: draw a topic, then a table serving it.

In a document with t tables, of which t_k serve topic k to n_k tokens, and a corpus with m tables,
of which m_k serve topic k and K topics in all, a token takes topic k in proportion to

    ((n_k - discount t_k) + (alpha + discount t) (m_k - top_discount) / (m + gamma)) p(word | k)

and a new topic to (alpha + discount t) (gamma + top_discount K) / (m + gamma) / V.
"""

from typing import NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel import (
    FAILED,
    NOWHERE,
    Tokens,
    WordCounts,
    blocks,
    inlined,
    kernel,
    load,
    mix,
    pick,
    prefetch,
    real,
    span,
    splat,
    store,
    tail,
    total,
    unchecked,
    uniform,
    uniform64,
)


class Menu(NamedTuple):
    """The corpus's restaurant. Arrays by topic are padded to `width`."""

    gamma: float
    top_discount: float
    own: int  # 1 in training; 0 for new documents, which change nothing and open no topic
    topics: int
    width: int
    first_arc: int  # topic k's arc is this plus k
    tables: Ints  # m_k
    serial: Ints
    sums: Ints  # m and K
    weight: Floats  # m_k - top_discount, or 0
    inverse: Floats  # 1 / (n_k + V beta)


class Room(NamedTuple):
    """One document's restaurant. A table is numbered like one of the document's tokens."""

    alpha: float
    discount: float
    table: Ints  # (tokens,) each token's
    size: Ints  # by table, from the document's first
    dish: Ints
    eating: Ints  # n_k
    serving: Ints  # t_k
    weight: Floats  # n_k - discount t_k
    running: Floats
    stream: Ints


@inlined
def _serve(menu: Menu, room: Room, topic: int, customers: int, tables: int) -> None:
    room.eating[topic] += customers
    room.serving[topic] += tables
    room.weight[topic] = room.eating[topic] - room.discount * room.serving[topic]


@inlined
def _order(menu: Menu, topic: int, change: int) -> None:
    before = menu.tables[topic]
    after = menu.tables[topic] = before + change
    menu.weight[topic] = after - menu.top_discount if after else 0
    menu.sums[0] += change
    menu.sums[1] += (after > 0) - (before > 0)
    if after == 0:
        menu.serial[topic] = -1


@inlined
def _emit(menu: Menu, counts: WordCounts, word: int, topic: int, change: int) -> None:
    counts.table[word * menu.width + topic] += change
    counts.totals[topic] += change
    menu.inverse[topic] = 1 / (counts.totals[topic] + counts.prior_total[topic])


@inlined
def _draw_topic(menu: Menu, room: Room, counts: WordCounts, word: int, fresh: float) -> int:
    """`fresh` is (alpha + discount t) / (m + gamma)."""
    row, sums = tail(counts.table, word * menu.width), splat(0)
    for block in blocks(0, menu.width):
        prior = load(room.weight, block) + splat(fresh) * load(menu.weight, block)
        emitted = real(load(row, block)) + load(counts.prior, block)
        sums += prior * load(menu.inverse, block) * emitted
        store(room.running, block, sums)
    new = fresh * (menu.gamma + menu.top_discount * menu.sums[1]) * menu.own
    new *= counts.prior[0] / counts.prior_total[0]
    if uniform64(room.stream) * (total(sums) + new) < new:
        topic = 0
        while menu.tables[topic]:
            topic += 1
        return topic
    for _ in span(0, 8):
        topic = pick(room.running, menu.width, sums, uniform(room.stream))
        if topic != FAILED:
            return topic
    topic = 0  # every weight has underflowed
    while not menu.tables[topic] and topic < menu.topics - 1:
        topic += 1
    return topic


@inlined
def _draw_table(menu: Menu, room: Room, topic: int, fresh: float) -> int:
    """Draw a table that serves the topic, by its size less the discount, or a free one."""
    seated = room.eating[topic] - room.discount * room.serving[topic]
    point = uniform64(room.stream) * (seated + fresh * menu.weight[topic])
    table = 0
    if point >= seated:
        while room.size[table]:
            table += 1
        return table
    left = room.serving[topic]
    while True:
        if room.size[table] and room.dish[table] == topic:
            point, left = point - (room.size[table] - room.discount), left - 1
            if point < 0 or left == 0:
                return table
        table += 1


@inlined
def _enter(menu: Menu, room: Room, tokens: Tokens, start: int, stop: int) -> int:
    """Set up a document's tables, and return how many there are."""
    for topic in range(menu.width):
        room.eating[topic] = room.serving[topic] = 0
        room.weight[topic] = 0
    for table in range(stop - start):
        room.size[table] = 0
    tables = 0
    for token in span(start, stop):
        if tokens.paths[token] != NOWHERE:
            table, topic = room.table[token] - start, tokens.paths[token] - menu.first_arc
            opened = room.size[table] == 0
            room.size[table], room.dish[table] = room.size[table] + 1, topic
            _serve(menu, room, topic, 1, opened)
            tables += opened
    return tables


@kernel
def reseat(
    given_menu: Menu,
    given_room: Room,
    given_counts: WordCounts,
    given_tokens: Tokens,
    documents: Ints,
    resume: int,
    key: int,
    predictions: Floats,
) -> tuple[int, int]:
    """Resample the tokens of some documents, the first of them from token `resume`.

    Stops before a token for which no unused topic is left, and returns how many documents are
    done and that token. If `predictions` has rows, each document's next topic's odds are added.
    """
    menu, room = unchecked(given_menu), unchecked(given_room)
    counts, tokens = unchecked(given_counts), unchecked(given_tokens)
    for turn in range(len(documents)):
        document = documents[turn]
        start, stop = tokens.offsets[document], tokens.offsets[document + 1]
        first = max(start, resume) if turn == 0 else start
        room.stream[0] = mix(mix(key, tokens.keys[document]), first - start)
        tables = _enter(menu, room, tokens, start, stop)
        for token in span(first, stop):
            if menu.own and menu.sums[1] == menu.topics:
                return turn, token
            word = tokens.words[token]
            for block in blocks(0, menu.width):
                prefetch(counts.table, tokens.words[token + 1] * menu.width + block)
            if tokens.paths[token] != NOWHERE:
                table, topic = room.table[token] - start, tokens.paths[token] - menu.first_arc
                room.size[table] -= 1
                closed = room.size[table] == 0
                _serve(menu, room, topic, -1, -int(closed))
                tables -= closed
                if menu.own:
                    _emit(menu, counts, word, topic, -1)
                    _order(menu, topic, -int(closed))

            fresh = (room.alpha + room.discount * tables) / (menu.sums[0] + menu.gamma)
            topic = _draw_topic(menu, room, counts, word, fresh)
            table = _draw_table(menu, room, topic, fresh)

            opened = room.size[table] == 0
            room.size[table], room.dish[table] = room.size[table] + 1, topic
            room.table[token], tokens.paths[token] = start + table, menu.first_arc + topic
            _serve(menu, room, topic, 1, opened)
            tables += opened
            if menu.own:
                _emit(menu, counts, word, topic, 1)
                _order(menu, topic, opened)
        if len(predictions):
            fresh = (room.alpha + room.discount * tables) / (menu.sums[0] + menu.gamma)
            for topic in range(menu.topics):
                predictions[document, topic] += room.weight[topic] + fresh * menu.weight[topic]
    return len(documents), 0


@kernel
def seat_together(tokens: Tokens, table: Ints, first_seen: Ints) -> None:
    """Seat all of a document's tokens of one topic at one table. `first_seen` holds -1 by arc."""
    for document in range(len(tokens.offsets) - 1):
        start = tokens.offsets[document]
        for token in range(start, tokens.offsets[document + 1]):
            arc = np.uint32(tokens.paths[token, 0])
            if first_seen[arc] < start:
                first_seen[arc] = token
            table[token] = first_seen[arc]
