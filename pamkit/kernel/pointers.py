"""Arrays without their shapes, for inner loops.

numba tests every index for being negative and carries seven fields for each array. A pointer
is one register. `unchecked(record)` turns every array in a named tuple into one; the functions
that receive it still index it as `array[i]`, flat, and are annotated as taking arrays.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from pamkit.kernel.jit import primitive


class Pointer(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Pointer({dtype})")


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Pointer) -> None:
        super().__init__(manager, kind, manager.lookup(kind.dtype).get_data_type().as_pointer())


def address(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    """Emit the address of `pointer[index]`, which are the call's first two arguments."""
    index = context.cast(builder, index, called.args[1], types.intp)
    return builder.gep(pointer, [index], inbounds=True)


@primitive(lambda pointer, index: pointer.dtype, operator.getitem, (Pointer, types.Integer))
def _get(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    place = address(context, builder, called, pointer, index)
    return context.unpack_value(builder, called.return_type, place)


@primitive(lambda *_: types.none, operator.setitem, (Pointer, types.Integer, types.Type))
def _set(context: Any, builder: Any, called: Any, pointer: Any, index: Any, value: Any) -> Any:
    dtype = called.args[0].dtype
    value = context.cast(builder, value, called.args[2], dtype)
    context.pack_value(builder, dtype, value, address(context, builder, called, pointer, index))
    return context.get_dummy_value()


@primitive(lambda pointer, index: pointer)
def tail(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    """`pointer[index:]`."""
    return address(context, builder, called, pointer, index)


def _unchecked_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([*map(_unchecked_type, kind)], kind.instance_class)
    if isinstance(kind, types.Array):
        return Pointer(kind.dtype) if kind.ndim else kind.dtype
    return kind


@primitive(_unchecked_type)
def unchecked(context: Any, builder: Any, called: Any, given: Any) -> Any:
    """Replace contiguous arrays by pointers, through named tuples; a 0-d array by its item."""

    def strip(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseNamedTuple):
            fields = map(strip, kind, cgutils.unpack_tuple(builder, value))
            return context.make_tuple(builder, _unchecked_type(kind), list(fields))
        if isinstance(kind, types.Array):
            if kind.layout != "C":
                raise TypeError(f"unchecked() needs contiguous arrays, not {kind}")
            data = context.make_array(kind)(context, builder, value).data
            return data if kind.ndim else context.unpack_value(builder, kind.dtype, data)
        return value

    return strip(called.args[0], given)


@primitive(lambda record, size: record)
def moved(context: Any, builder: Any, called: Any, record: Any, size: Any) -> Any:
    """Return a named tuple of pointers with each one `size` bytes further on."""
    size = context.cast(builder, size, called.args[1], types.intp)
    fields = [
        builder.bitcast(builder.gep(builder.bitcast(field, cgutils.voidptr_t), [size]), field.type)
        for field in cgutils.unpack_tuple(builder, record)
    ]
    return context.make_tuple(builder, called.return_type, fields)


@primitive(lambda condition, first, second: first)
def choose(context: Any, builder: Any, called: Any, condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second`, without a branch for the processor to guess wrong."""
    second = context.cast(builder, second, called.args[2], called.return_type)
    chosen = builder.select(condition, first, second)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@primitive(lambda pointer, index: types.none)
def prefetch(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    """Start bringing `pointer[index]` into the cache."""
    place = builder.bitcast(address(context, builder, called, pointer, index), cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # read, keep close, data
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, *flags)
    return context.get_dummy_value()


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call to an LLVM intrinsic or a C function."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)
