"""Sixteen float32 values as one value. LLVM makes AVX-512, AVX2 or NEON of it.

`+`, `-`, `*` and `/` work lane by lane. Arrays that are read this way are padded to a multiple
of `LANES`, and a *block* is one aligned run of that many entries.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model
from numpy.typing import DTypeLike

from pamkit.arrays import Array
from pamkit.kernel.jit import primitive
from pamkit.kernel.pointers import address, call

LANES = 16
_HALF = LANES // 2
_INT = cgutils.int32_t
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)


def padded(size: Any) -> Any:
    """Round up to whole blocks."""
    return -(-size // LANES) * LANES


def aligned(size: int, dtype: DTypeLike) -> Array:
    """Return zeros that start on a cache line, so that no block straddles two."""
    raw = np.zeros(size * np.dtype(dtype).itemsize + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][: len(raw) - 64].view(dtype)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, {types.float32: _FLOATS, types.int32: _INTS}[kind.dtype])


_floats = Lanes(types.float32)


def _order(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(indices)), list(indices))


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    """Emit a rearrangement of lanes, with zero where the order has None."""
    indices = [vector.type.count if lane is None else lane for lane in order]
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), _order(indices))


def _repeat(builder: Any, value: Any, count: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), None)
    return _shuffle(builder, builder.insert_element(empty, value, _INT(0)), [0] * count)


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), cgutils.intp_t)


def _lowest(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, cgutils.true_bit)


@primitive(lambda pointer, index: Lanes(pointer.dtype))
def load(context: Any, builder: Any, called: Any, pointer: Any, index: Any) -> Any:
    """Read `pointer[index : index + LANES]`, of float32 or int32."""
    place = address(context, builder, called, pointer, index)
    vector = context.get_value_type(called.return_type)
    return builder.load(builder.bitcast(place, vector.as_pointer()), align=4)


@primitive(lambda *_: types.none)
def store(context: Any, builder: Any, called: Any, pointer: Any, index: Any, value: Any) -> Any:
    """Write `pointer[index : index + LANES]`."""
    place = address(context, builder, called, pointer, index)
    builder.store(value, builder.bitcast(place, value.type.as_pointer()), align=4)
    return context.get_dummy_value()


@primitive(lambda *_: _floats)
def gather(context: Any, builder: Any, called: Any, pointer: Any, indices: Any, at: Any) -> Any:
    """Read `pointer[indices[at : at + LANES]]`."""
    result = ir.Constant(_FLOATS, None)
    for lane in range(LANES):  # on many processors this beats their own gather instruction
        index = builder.load(builder.gep(indices, [builder.add(at, at.type(lane))]))
        value = builder.load(builder.gep(pointer, [builder.zext(index, cgutils.intp_t)]))
        result = builder.insert_element(result, value, _INT(lane))
    return result


@primitive(lambda value: _floats)
def splat(context: Any, builder: Any, called: Any, value: Any) -> Any:
    """Put one number in every lane."""
    return _repeat(builder, context.cast(builder, value, called.args[0], types.float32))


@primitive(lambda counts: _floats)
def real(context: Any, builder: Any, called: Any, counts: Any) -> Any:
    """Convert integer lanes to float32."""
    return builder.sitofp(counts, _FLOATS)


@primitive(lambda keys, key: types.intp)
def matching(context: Any, builder: Any, called: Any, keys: Any, key: Any) -> Any:
    """An integer with bit i set where `keys[i] == key`, for integer lanes."""
    key = _repeat(builder, context.cast(builder, key, called.args[1], types.int32))
    return _bits(builder, builder.icmp_signed("==", keys, key))


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    def emit(context: Any, builder: Any, called: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=("contract",))

    for implemented in operators:
        primitive(lambda *_: _floats, implemented, (Lanes, Lanes))(emit)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv,), "fdiv")


@primitive(lambda left, right: left)
def larger(context: Any, builder: Any, called: Any, left: Any, right: Any) -> Any:
    """The larger of two float32 values, or of each pair of lanes, in one instruction."""
    flags = ("nnan", "nsz")
    return builder.select(
        builder.fcmp_ordered(">", left, right, flags=flags), left, right, flags=flags
    )


@primitive(lambda values: _floats)
def magnitude(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """The absolute value of each lane."""
    return call(builder, f"llvm.fabs.v{LANES}f32", _FLOATS, values)


@primitive(lambda values: types.UniTuple(_floats, 2))
def split_exponent(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """Write each positive lane as m * 2 ** e with m in [1, 2); return m and e."""
    bits, one = builder.bitcast(values, _INTS), _repeat(builder, _INT(127 << 23))
    mantissa = builder.or_(builder.and_(bits, _repeat(builder, _INT((1 << 23) - 1))), one)
    exponent = builder.ashr(builder.sub(bits, one), _repeat(builder, _INT(23)))
    parts = [builder.bitcast(mantissa, _FLOATS), builder.sitofp(exponent, _FLOATS)]
    return context.make_tuple(builder, called.return_type, parts)


@primitive(lambda left, right: types.intp)
def exceeding(context: Any, builder: Any, called: Any, left: Any, right: Any) -> Any:
    """An integer with bit i set where `left[i] > right[i]`."""
    return _bits(builder, builder.fcmp_ordered(">", left, right))


@primitive(lambda bits: types.intp)
def lowest_bit(context: Any, builder: Any, called: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return _lowest(builder, context.cast(builder, bits, called.args[0], types.intp))


@primitive(lambda bits: types.intp)
def count_bits(context: Any, builder: Any, called: Any, bits: Any) -> Any:
    """The number of set bits."""
    return builder.ctpop(bits)


def _halves(builder: Any, values: Any) -> tuple[Any, Any]:
    size = values.type.count
    return _shuffle(builder, values, range(size // 2)), _shuffle(
        builder, values, range(size // 2, size)
    )


def _running_sums(builder: Any, values: Any) -> Any:
    """Emit the prefix sums of half a block, crossing a 128-bit boundary only once."""
    for step in (1, 2):
        order = [lane - step if lane % 4 >= step else None for lane in range(_HALF)]
        values = builder.fadd(values, _shuffle(builder, values, order))
    return builder.fadd(values, _shuffle(builder, values, [None] * 4 + [3] * 4))


@primitive(lambda values: types.float32)
def total(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """The sum of the lanes."""
    while values.type.count > 1:
        values = builder.fadd(*_halves(builder, values))
    return builder.extract_element(values, _INT(0))


@primitive(lambda weights, fraction: types.Tuple((types.intp, types.float32)))
def locate(context: Any, builder: Any, called: Any, weights: Any, fraction: Any) -> Any:
    """Lay the lanes' weights end to end and go `fraction` of the way along.

    Returns the lane there and the distance into it, which is never negative but through
    rounding may reach the lane's weight.
    """
    low, high = _halves(builder, weights)
    ends = _running_sums(builder, builder.fadd(low, high))
    whole = _shuffle(builder, ends, [_HALF - 1] * _HALF)
    point = builder.fmul(whole, _repeat(builder, fraction, _HALF))
    beyond = _bits(builder, builder.fcmp_ordered(">", ends, point))
    pair = _lowest(builder, builder.or_(beyond, beyond.type(1 << _HALF - 1)))
    inside = builder.fsub(point, _shuffle(builder, ends, [None, *range(_HALF - 1)]))
    in_high = builder.fcmp_ordered(">=", inside, low)
    inside = builder.fsub(inside, builder.select(in_high, low, ir.Constant(low.type, None)))
    half = builder.lshr(builder.mul(_bits(builder, in_high), pair.type(_HALF)), pair)
    lane = builder.or_(pair, builder.and_(half, pair.type(_HALF)))
    found = [lane, builder.extract_element(inside, pair)]
    return context.make_tuple(builder, called.return_type, found)


@primitive(lambda left, right: types.boolean)
def at_most(context: Any, builder: Any, called: Any, left: Any, right: Any) -> Any:
    """`left <= right` for non-negative float32, compared as integers. NaN exceeds everything."""
    return builder.icmp_unsigned("<=", builder.bitcast(left, _INT), builder.bitcast(right, _INT))


class _Span(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, step: int) -> None:
        self.step = step
        super().__init__(f"Span({step})", types.intp)


@register_model(_Span)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Span) -> None:
        fields = [("next", types.EphemeralPointer(types.intp)), ("stop", types.intp)]
        super().__init__(manager, kind, fields)


def _begin(context: Any, builder: Any, called: Any, *bounds: Any) -> Any:
    start, stop = (
        context.cast(builder, bound, kind, types.intp)
        for bound, kind in zip(bounds, called.args, strict=True)
    )
    iterator = context.make_helper(builder, called.return_type)
    iterator.next, iterator.stop = cgutils.alloca_once_value(builder, start), stop
    return iterator._getvalue()


@primitive(lambda start, stop: _Span(LANES))
def blocks(context: Any, builder: Any, called: Any, start: Any, stop: Any) -> Any:
    """`range(start, stop, LANES)`, which LLVM does not unroll: most such loops are short."""
    return _begin(context, builder, called, start, stop)


@primitive(lambda start, stop: _Span(1))
def span(context: Any, builder: Any, called: Any, start: Any, stop: Any) -> Any:
    """`range(start, stop)`, which LLVM does not unroll."""
    return _begin(context, builder, called, start, stop)


@lower_builtin("iternext", _Span)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _advance(context: Any, builder: Any, called: Any, values: Any, result: Any) -> None:
    iterator = context.make_helper(builder, called.args[0], values[0])
    index = builder.load(iterator.next)
    valid = builder.icmp_signed("<", index, iterator.stop)
    result.set_valid(valid)
    result.yield_(index)
    with builder.if_then(valid):
        following = builder.add(index, index.type(called.args[0].step))
        # An empty piece of assembly hides the number of turns from the optimiser.
        same = ir.FunctionType(index.type, [index.type])
        builder.store(builder.asm(same, "", "=r,0", [following], False), iterator.next)
