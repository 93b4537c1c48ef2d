"""Progress bars and notices, both on standard error."""

import logging
from typing import Any

from tqdm import tqdm

notices = logging.getLogger("pamkit")
"""Summaries go out at INFO and anything that a user should act on at WARNING."""


def bar(label: str, total: int | None, unit: str, show: bool) -> "tqdm[Any]":
    """Return a progress bar, to be used as a context manager; it is silent unless `show`."""
    return tqdm(
        desc=label, total=total, unit=f" {unit}", disable=not show, leave=False, mininterval=0.25
    )
