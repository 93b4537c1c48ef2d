"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003)."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Size, hookimpl
from pamkit_models.finite import Priors, stack


class LdaOptions(Priors):
    topics: Size = Field(20, description="How many topics.")


def lda(options: LdaOptions) -> dict[str, Any]:
    """Flat topics, with no hierarchy."""
    return stack(options, {"topic": options.topics})


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("lda", LdaOptions, lda)]
