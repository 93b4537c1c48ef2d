"""Hierarchical PAM, model 1 (Mimno, Li and McCallum, 2007, section 2.4)."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Prior, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


class Hpam1Options(ThreeLevels):
    level_prior: Prior = Field(10.0, description="Prior of each path's distribution over levels.")


def hpam1(options: Hpam1Options) -> dict[str, Any]:
    """Every node has a topic, and each path learns how often each of its levels emits."""
    distribution = {"prior": options.level_prior}
    return three_levels(options, emits=True) | {"level_distribution": distribution}


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("hpam1", Hpam1Options, hpam1)]
