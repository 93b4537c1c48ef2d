"""Digests of the code behind a result, so that editing a plugin or pamkit makes it stale."""

import hashlib
import json
import sys
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from pamkit import registry
from pamkit.hooks import Offer, Pattern, Process
from pamkit.spec import Spec

PRESENTATION = {"cli", "comparison", "report"}
"""The parts of pamkit that no score depends on."""


def digest(data: Any) -> str:
    """Return a short hash of JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


@cache
def package_digest(name: str) -> str:
    """Hash the Python source of an imported top-level package or module."""
    module = sys.modules[name]
    skipped = PRESENTATION if name == "pamkit" else set()
    files = [
        file
        for folder in getattr(module, "__path__", ())
        for file in Path(folder).rglob("*.py")
        if file.relative_to(folder).parts[0] not in skipped
    ] or [Path(str(module.__file__))]
    return digest(sorted(digest(file.read_text("utf-8", "replace")) for file in files))


def offer_digest(offer: Offer) -> str:
    """Hash an installed offer's package, or a registered one's own code."""
    code = getattr(offer, "function", None) or getattr(offer, "factory", None)
    installed = any(offer in plugin.offers for plugin in registry.plugins() if plugin.distribution)
    if installed and hasattr(code, "__qualname__"):
        return package_digest(code.__module__.partition(".")[0])
    return digest(_described(code))


def spec_digests(spec: Spec) -> list[str]:
    """Hash the patterns and processes that a spec names."""
    text = json.dumps(spec.to_dict())
    offers = [*registry.offers(Pattern).values(), *registry.offers(Process).values()]
    return [offer_digest(offer) for offer in offers if json.dumps(offer.name) in text]


def _described(code: Any) -> Any:
    """Return what a function or class does, without the file and line that it was typed at."""
    if isinstance(code, CodeType):
        return [code.co_code.hex(), code.co_names, [_described(part) for part in code.co_consts]]
    if isinstance(code, type):
        return [_described(part) for part in vars(code).values() if hasattr(part, "__code__")]
    if hasattr(code, "__code__"):
        captured = [cell.cell_contents for cell in code.__closure__ or ()]
        values = [repr(value) for value in captured if not callable(value)]
        return [_described(code.__code__), repr(code.__defaults__), values]
    return repr(code)
