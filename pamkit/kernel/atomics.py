"""Counters that threads share, so that a round changes hands without the GIL."""

import ctypes
import sys
from typing import Any

import llvmlite.binding
from numba import types
from numba.core import cgutils

from pamkit.arrays import Ints
from pamkit.kernel.jit import inlined, primitive
from pamkit.kernel.pointers import address, call

if sys.platform == "win32":
    _system_yield = ctypes.windll.kernel32.SwitchToThread
else:
    _system_yield = ctypes.CDLL(None).sched_yield
llvmlite.binding.add_symbol("pamkit_yield", ctypes.cast(_system_yield, ctypes.c_void_p).value)


@primitive(lambda pointer, index, amount: pointer.dtype)
def fetch_add(context: Any, builder: Any, called: Any, pointer: Any, index: Any, add: Any) -> Any:
    """Add to `pointer[index]` in one indivisible step, and return what it held."""
    add = context.cast(builder, add, called.args[2], called.return_type)
    place = address(context, builder, called, pointer, index)
    return builder.atomic_rmw("add", place, add, "seq_cst")


@primitive(lambda pointer, index: pointer.dtype)
def _peek(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    return builder.load_atomic(address(context, builder, called, pointer, index), "acquire", 8)


@primitive(lambda: types.int32)
def _yield(context: Any, builder: Any, called: Any) -> Any:
    return call(builder, "pamkit_yield", cgutils.int32_t)


@inlined
def wait_for(counters: Ints, index: int, value: int) -> None:
    """Return once `counters[index]` reaches `value`, leaving the core to anyone who wants it."""
    while _peek(counters, index) < value:
        _yield()
