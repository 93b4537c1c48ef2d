"""Plain notices about a fit that should not be trusted yet."""

from collections.abc import Iterator

import numpy as np

from pamkit.model import Model

DOMINANT = 0.9
"""A level has collapsed if one node has more than this share of its tokens."""

BYPASSED = 0.01
"""A level has collapsed if less than this share of all tokens passes through it."""

CLIMB = 0.1
"""The rise in joint log-likelihood, in nats a token, that counts as climbing. Good fits creep."""

FEWEST_SWEEPS = 50


def diagnose(model: Model) -> list[str]:
    """Return a sentence or two for each sign of a poor fit; an ordinary one has none."""
    return [*_collapsed_levels(model), *_climbing(model)]


def _collapsed_levels(model: Model) -> Iterator[str]:
    remedy = "Try another seed, the clustered start or a smaller beta."
    for level, written in zip(model.levels[1:], model.run.spec["levels"][1:], strict=True):
        nodes = model.nodes(level)
        meant_to_be_one = len(nodes) == 1 and f"nodes:{level}" not in model.trace
        passing = sum(node.share for node in nodes)
        if passing < BYPASSED:
            yield f'Level "{level}" has collapsed: {passing:.1%} of the tokens reach it. {remedy}'
        elif not (meant_to_be_one or written.get("observed")):
            largest = max(nodes, key=lambda node: node.share)
            if (part := largest.share / passing) > DOMINANT:
                cause = f"{largest.id} has {part:.0%} of its tokens"
                yield f'Level "{level}" has collapsed: {cause}. {remedy}'


def _climbing(model: Model) -> Iterator[str]:
    """Compare the last quarter of the trace with the one before, allowing for its noise."""
    if not len(trace := model.trace.get("log_likelihood", ())):
        return
    if model.run.sweeps < FEWEST_SWEEPS:
        yield f"The chain is still climbing: it has run {model.run.sweeps} sweeps. Run more."
        return
    quarter = max(1, len(trace) // 4)
    recent = np.asarray(trace[-2 * quarter :]) / model.documents.lengths.sum()
    rise = recent[quarter:].mean() - recent[:quarter].mean()
    if rise > max(CLIMB, 3 * np.diff(recent).std()):
        yield (
            f"The chain is still climbing: the joint log-likelihood rose by {rise:.2f} a token in "
            f"the last quarter of its {model.run.sweeps:,} sweeps. Run more."
        )
