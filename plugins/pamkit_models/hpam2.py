"""Hierarchical PAM, model 2 (Mimno, Li and McCallum, 2007, section 2.4)."""

from typing import Any

from pamkit.hooks import Preset, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


def hpam2(options: ThreeLevels) -> dict[str, Any]:
    """Every node has a topic, and a token may exit at any node on its way down."""
    return three_levels(options, exits=1)


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("hpam2", ThreeLevels, hpam2)]
