"""Running compiled code on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pamkit.errors import PamkitError

Result = TypeVar("Result")
MOST_BY_DEFAULT = 16


def whole_number(value: Any, name: str, least: int) -> int:
    """Check a count that the user gave."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise PamkitError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def thread_count(threads: int | None) -> int:
    """Return the number asked for, or by default the cores that this process may use."""
    if threads is not None:
        return min(whole_number(threads, "threads", 1), 4 * (os.cpu_count() or 1))
    usable = getattr(os, "sched_getaffinity", lambda _: range(os.cpu_count() or 1))
    return min(len(usable(0)), MOST_BY_DEFAULT)


def together(work: Callable[[int], Result], threads: int) -> list[Result]:
    """Run `work(0)`, `work(1)`, ... at once. No thread outlives the call, so forks are safe."""
    if threads == 1:
        return [work(0)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work, thread) for thread in range(1, threads)]
        return [work(0), *(other.result() for other in others)]
