"""Every option that pamkit gives to numba, and the disk cache."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counting (_nrt), passing records of arrays costs nothing. The price is that
# compiled code cannot allocate: its caller hands it every array.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """Compile a function that only compiled code calls, into its callers."""
    compile_ = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, compile_(function))


def kernel(function: Function) -> Function:
    """Compile, at its first call, a function that Python calls. It runs without the GIL."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable, so compile in each process
        dispatcher._cache = _FolderCache(function)
    return cast(Function, dispatcher)


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()


class _FolderCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, made stale by an edit to this package or to any file beside the function.

    On its own numba watches one file, and would run old code after an edit to a callee.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        folders = (Path(__file__).parent, Path(inspect.getfile(function)).parent)
        index = self._cache_file
        index._source_stamp = (index._source_stamp, *map(_digest, folders))


def primitive(
    result: Callable[..., Any], implements: Any = None, on: tuple[Any, ...] = ()
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an operation of compiled code from a function that emits its LLVM instructions.

    `result` maps the argument types to the result's. With `implements`, the function defines
    that Python operator for arguments of the type classes `on`. Unlike `numba.overload`, this
    compiles nothing for each signature, which keeps the first run short.
    """

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generic(self: Any, arguments: Any, keywords: Any) -> Any:
            if all(isinstance(given, kind) for given, kind in zip(arguments, on, strict=False)):
                arguments = [numba.types.unliteral(given) for given in arguments]
                return signature(result(*arguments), *arguments)
            return None

        key = implements or emit
        template = type(emit.__name__, (AbstractTemplate,), {"key": key, "generic": generic})
        infer_global(key, numba.types.Function(template))
        lower_builtin(key, *(on or [numba.types.VarArg(numba.types.Any)]))(
            lambda context, builder, called, values: emit(context, builder, called, *values)
        )
        return emit

    return decorate
