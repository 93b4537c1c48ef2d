"""The options and levels that the presets of fixed size share."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Learn, Options, Prior, Size

SUPER_BETA = 0.4
"""The fixed beta of super-topics' exits, unless `beta` or `learn` is given.

With a learned one they sharpen into ordinary topics, which documents borrow across branches.
"""


class Priors(Options):
    """A prior that is not given stays out of the spec, and so gets the sampler's default."""

    alpha: Prior | None = Field(None, description="Starting prior of every edge and exit.")
    beta: Prior | None = Field(None, description="Starting prior of every topic's words.")
    learn: Learn | None = Field(None, description="Which of alpha and beta are learned.")


class ThreeLevels(Priors):
    """A root, super-topics and sub-topics."""

    super_topics: Size = Field(10, description="Nodes of the middle level.")
    sub_topics: Size = Field(20, description="Nodes of the bottom level.")


def stack(options: Priors, sizes: dict[str, int], **own_topics: Any) -> dict[str, Any]:
    """Return a spec of a root above levels of the given sizes.

    `own_topics` are the keys, if any, that give topics to the levels above the last.
    """
    levels: list[dict[str, Any]] = [
        {"name": name, "size": size} for name, size in {"root": 1, **sizes}.items()
    ]
    for level in levels[:-1]:
        level.update(own_topics, alpha=options.alpha)
    for level in levels if own_topics else levels[-1:]:
        level["beta"] = options.beta
    for level in levels if options.learn is not None else ():
        level["learn"] = options.learn
    return {"levels": levels}


def three_levels(options: ThreeLevels, **own_topics: Any) -> dict[str, Any]:
    """Return a spec of the levels root, super and sub."""
    spec = stack(options, {"super": options.super_topics, "sub": options.sub_topics}, **own_topics)
    if "exits" in own_topics and options.beta is None and options.learn is None:
        spec["levels"][1].update(beta=SUPER_BETA, learn=["alpha"])
    return spec
