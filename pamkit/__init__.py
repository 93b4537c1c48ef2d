"""Hierarchical topic models on any pachinko allocation DAG.

Names are imported on first use, so that the command line starts without NumPy or numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pamkit.comparison import compare as compare
    from pamkit.corpus import Corpus as Corpus
    from pamkit.errors import PamkitError as PamkitError
    from pamkit.evaluation import align as align
    from pamkit.evaluation import evaluate as evaluate
    from pamkit.model import Model as Model
    from pamkit.model import Node as Node
    from pamkit.model import Topic as Topic
    from pamkit.model import load as load
    from pamkit.registry import register as register
    from pamkit.sampling import Chain as Chain
    from pamkit.sampling import Interrupted as Interrupted
    from pamkit.sampling import fit as fit
    from pamkit.simulation import simulate as simulate
    from pamkit.spec import Spec as Spec
    from pamkit.spec import preset as preset

__version__ = "0.1.0"

_HOMES = {
    "Chain": "sampling",
    "Corpus": "corpus",
    "Interrupted": "sampling",
    "Model": "model",
    "Node": "model",
    "Topic": "model",
    "align": "evaluation",
    "compare": "comparison",
    "evaluate": "evaluation",
    "fit": "sampling",
    "simulate": "simulation",
    "load": "model",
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
