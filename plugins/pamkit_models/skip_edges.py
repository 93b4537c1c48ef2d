"""hPAM 2 with edges that skip a level (Mimno, Li and McCallum, 2007, section 2.5)."""

from typing import Any

from pamkit.hooks import Preset, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


def skip_edges(options: ThreeLevels) -> dict[str, Any]:
    """As hpam2, and a token may also go from the root straight to a sub-topic."""
    pairs = [("root", "super"), ("super", "sub"), ("root", "sub")]
    connections = [{"from": parent, "to": child} for parent, child in pairs]
    return three_levels(options, exits=1) | {"connections": connections}


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("skip_edges", ThreeLevels, skip_edges)]
