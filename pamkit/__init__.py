"""Hierarchical topic models on any pachinko allocation DAG.

Names are imported on first use, so that the command line starts without NumPy or numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pamkit.corpus import Corpus as Corpus
    from pamkit.errors import PamkitError as PamkitError
    from pamkit.registry import register as register
    from pamkit.spec import Spec as Spec
    from pamkit.spec import preset as preset

__version__ = "0.1.0"

_HOMES = {
    "Corpus": "corpus",
    "PamkitError": "errors",
    "Spec": "spec",
    "preset": "spec",
    "register": "registry",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pamkit' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pamkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
