"""The errors that mean "the input needs mending", as opposed to a fault in pamkit."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class PamkitError(ValueError):
    """A user's mistake. The message says where, what, and how to mend it."""


class SpecError(PamkitError):
    """A spec or a preset's options cannot be compiled."""


class CorpusError(PamkitError):
    """Documents cannot be read, or leave nothing to model."""


class ModelFileError(PamkitError):
    """A saved model or checkpoint is damaged, newer than this release, or the wrong one."""


class WorkerLostError(PamkitError):
    """A cluster's worker died, and with it the present state of a chain."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return ' Did you mean "x"?' for the nearest choice, or nothing if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""


def require(module: str, purpose: str, package: str | None = None) -> ModuleType:
    """Import an optional dependency, or say which package `purpose` needs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        raise PamkitError(f"{purpose} needs {package}: pip install {package}") from error
