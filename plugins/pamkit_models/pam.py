"""Pachinko allocation (Li and McCallum, 2006)."""

from typing import Any

from pamkit.hooks import Preset, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


def pam(options: ThreeLevels) -> dict[str, Any]:
    """Super-topics are mixtures of shared sub-topics, and only sub-topics have words."""
    return three_levels(options)


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("pam", ThreeLevels, pam)]
