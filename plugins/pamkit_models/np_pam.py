"""Nonparametric PAM (Li, Blei and McCallum, 2007): an HDP at each of two levels."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Prior, hookimpl
from pamkit_models.learned import Initial, PresetOptions, learned_level, process_of


class NpPamOptions(PresetOptions):
    root_alpha: Prior = Field(0.1, description="A document's concentration on super-topics.")
    super_gamma: Prior = Field(1.0, description="Concentration of the super-topics' sticks.")
    super_alpha: Prior = Field(1.0, description="A document's concentration under a super-topic.")
    sub_concentration: Prior = Field(
        1.0, description="How closely a super-topic's sticks follow those of the whole level."
    )
    sub_gamma: Prior = Field(1.0, description="Concentration of the sub-topics' sticks.")
    initial_supers: Initial = None
    initial_subs: Initial = None


def np_pam(options: NpPamOptions) -> dict[str, Any]:
    """PAM that learns how many super-topics and sub-topics there are."""
    supers = process_of(
        options,
        "hdp",
        alpha=options.root_alpha,
        gamma=options.super_gamma,
        initial=options.initial_supers,
    )
    subs = learned_level(
        "sub",
        options,
        "hdp",
        alpha=options.super_alpha,
        gamma=options.sub_gamma,
        concentration=options.sub_concentration,
        initial=options.initial_subs,
    )
    return {"levels": [{"name": "root", "size": 1}, {"name": "super", "process": supers}, subs]}


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("np_pam", NpPamOptions, np_pam)]
