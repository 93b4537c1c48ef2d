"""The checks that a plugin's author runs from pytest. `check_model` runs them all."""

from typing import Any

from pamkit.spec import SpecLike, resolve
from pamkit.testing.enumeration import can_enumerate, check_against_enumeration, enumerate_posterior
from pamkit.testing.geweke import check_by_geweke
from pamkit.testing.keeping import check_repeatable, check_saving
from pamkit.testing.monte_carlo import assert_agree

__all__ = [
    "assert_agree",
    "check_against_enumeration",
    "check_by_geweke",
    "check_model",
    "check_repeatable",
    "check_saving",
    "enumerate_posterior",
]


def check_model(spec: SpecLike, *, samples: int = 4000, seed: int = 0, **settings: Any) -> None:
    """Raise `AssertionError` unless a spec or preset samples correctly, repeatably and durably.

    `settings` are a preset's options; small sizes make for a sharper test. A finite graph is held
    to its enumerated posterior, and any other to a Geweke test. The bounds come from the Monte
    Carlo error of `samples` sweeps, so a correct sampler fails for about one seed in a thousand.
    """
    spec = resolve(spec, settings)
    check = check_against_enumeration if can_enumerate(spec) else check_by_geweke
    check(spec, samples=samples, seed=seed)
    check_repeatable(spec, seed)
    check_saving(spec, seed)
