"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003)."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Size, hookimpl
from pamkit_models.finite import Priors, stack

FEW_TOPICS, BROAD_BETA = 20, 0.1
"""Up to so many topics, this fixed beta follows themes better than a learned one."""


class LdaOptions(Priors):
    topics: Size = Field(20, description="How many topics.")


def lda(options: LdaOptions) -> dict[str, Any]:
    """Flat topics, with no hierarchy."""
    if options.topics <= FEW_TOPICS and options.beta is None and options.learn is None:
        options = options.model_copy(update={"beta": BROAD_BETA, "learn": ("alpha",)})
    return stack(options, {"topic": options.topics})


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("lda", LdaOptions, lda)]
