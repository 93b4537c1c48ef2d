"""hPAM 2 with a separate decision to emit (Mimno, Li and McCallum, 2007, section 2.5)."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Prior, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


class GatedOptions(ThreeLevels):
    stop: Prior = Field(1.0, description="Prior count for emitting at a node.")
    go: Prior = Field(2.0, description="Prior count for going on to a child.")


def gated(options: GatedOptions) -> dict[str, Any]:
    """As hpam2, but a beta-binomial decides whether to emit before a child is chosen."""
    return three_levels(options, exits=1, gate={"stop": options.stop, "go": options.go})


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("gated", GatedOptions, gated)]
