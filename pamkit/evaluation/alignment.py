"""Matching two models' nodes, and the scores that rest on a matching."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from pamkit.arrays import Floats
from pamkit.errors import PamkitError
from pamkit.evaluation.blocks import spans
from pamkit.model import Model, Node


@dataclass(frozen=True, eq=False)
class Alignment(Mapping[str, str]):
    """A mapping from the first model's node ids to those of their matches in the second."""

    matches: dict[str, str]
    similarity: dict[str, float]
    """By the first model's id: the Bhattacharyya coefficient of the pair's words, from 0 to 1."""
    levels: dict[str, str]
    """The levels that were paired."""
    unmatched: tuple[list[str], list[str]]
    """The ids left over, in the first model and in the second."""

    def __getitem__(self, id: str) -> str:
        return self.matches[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)


def align(first: Model, second: Model, levels: Mapping[str, str] | None = None) -> Alignment:
    """Match nodes one to one within each pair of levels, for the greatest total similarity.

    Words are matched by spelling, so the vocabularies may differ. `levels` pairs the first model's
    level names with the second's. By default equal names are paired if one model has all of the
    other's; otherwise the bottom levels are paired, and the rest from the top.
    """
    from scipy.optimize import linear_sum_assignment

    if not (isinstance(first, Model) and isinstance(second, Model)):
        raise PamkitError("align takes two models, from pamkit.fit, load or simulate")
    levels = _paired(first.levels, second.levels) if levels is None else dict(levels)
    if len(set(levels.values())) < len(levels):
        raise PamkitError("a level can be paired only once")
    matches, similarity = {}, {}
    for ours, theirs in levels.items():
        rows, columns = first.nodes(ours), second.nodes(theirs)
        table = _similarities(first, rows, second, columns)
        for row, column in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            matches[rows[row].id] = columns[column].id
            similarity[rows[row].id] = min(1.0, float(table[row, column]))
    taken = set(matches.values())
    unmatched = (
        [node.id for node in first.nodes() if node.id not in matches],
        [node.id for node in second.nodes() if node.id not in taken],
    )
    return Alignment(matches, similarity, levels, unmatched)


def _paired(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    if set(ours) <= set(theirs) or set(theirs) <= set(ours):
        return {level: level for level in ours if level in theirs}
    return dict(zip(ours[:-1], theirs[:-1], strict=False)) | {ours[-1]: theirs[-1]}


def _similarities(first: Model, rows: list[Node], second: Model, columns: list[Node]) -> Floats:
    """Return sum_w sqrt(p(w) q(w)) for each pair of nodes, over the words that both models have."""
    index = {word: position for position, word in enumerate(second.vocabulary)}
    shared = np.array(
        [(k, index[word]) for k, word in enumerate(first.vocabulary) if word in index]
    )
    if not len(shared):
        raise PamkitError("the two models have no word in common")
    ours, theirs = _mixtures(first, rows), _mixtures(second, columns)
    table = np.zeros((len(rows), len(columns)))
    for some in spans(len(shared), max(*ours.shape, *theirs.shape)):
        left = np.sqrt(ours @ first.lexicon.topic_word(shared[some, 0]))
        table += left @ np.sqrt(theirs @ second.lexicon.topic_word(shared[some, 1])).T
    return table


def _mixtures(model: Model, nodes: list[Node]) -> Any:
    """Return the sparse (nodes, topics) weights that give each node's words."""
    from scipy.sparse import lil_array

    weights = lil_array((len(nodes), len(model.topics)))
    for row, node in enumerate(nodes):
        topics, shares = model.hierarchy.mixture(node.index)
        weights[row, topics] = shares
    return weights.tocsr()


def edge_overlap(first: Model, second: Model, alignment: Alignment) -> float:
    """Return the part of the tokens' steps along edges that two aligned models share, up to 1."""
    ours, theirs = (
        {edge: keys["share"] for edge, keys in model.graph.edges.items()}
        for model in (first, second)
    )
    common = sum(
        min(share, theirs.get((alignment.get(parent, ""), alignment.get(child, "")), 0))
        for (parent, child), share in ours.items()
    )
    steps = max(sum(ours.values()), sum(theirs.values()))
    return float(common / steps) if steps else 1.0


def agreement(models: Sequence[Model]) -> dict[str, float]:
    """Return, by level, how alike several fits of one spec are: 1 if they found the same nodes.

    This is the similarity of a node to its match, or 0 without one, weighted by its tokens and
    averaged over every pair of models.
    """
    if isinstance(models, Model) or len(models) < 2:
        raise PamkitError("agreement needs a list of at least two models")
    scores = defaultdict(list)
    for first, second in combinations(models, 2):
        alignment = align(first, second)
        backward = {alignment[id]: value for id, value in alignment.similarity.items()}
        for ours, theirs in alignment.levels.items():
            sides = (first.nodes(ours), alignment.similarity), (second.nodes(theirs), backward)
            weighed = [(found.get(n.id, 0), n.share) for nodes, found in sides for n in nodes]
            if total := sum(share for _, share in weighed):
                scores[ours].append(sum(value * share for value, share in weighed) / total)
    return {level: fmean(values) for level, values in scores.items()}
