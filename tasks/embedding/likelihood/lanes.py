"""Sixteen single-precision numbers that a kernel handles as one, and fast functions of them.

The type is an LLVM vector, so the arithmetic uses the widest registers that the processor has,
with no reliance on loop vectorisation. Angles are `int32` turns: 2**32 is the full circle, and
differences wrap around by themselves. Everything here works only inside a kernel.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from tasks.support.jit import kernel

# Untyped, because callers leave out the first argument of what it decorates.
intrinsic: Any = extending.intrinsic

WIDTH = 16
TURN = 2.0**32

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES = LanesType()


def _repeat(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32), _FLOATS)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _binary(emit: Callable[..., Any]) -> Any:
    """An operation on two operands, each either lanes or a number for all lanes."""

    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = zip(values, signature.args, strict=True)
            return emit(builder, *(_as_lanes(context, builder, *each) for each in operands))

        return _LANES(left, right), generate

    return operation


def _unary(emit: Callable[..., Any], result: Any = _LANES) -> Any:
    @intrinsic
    def operation(_: Any, operand: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, _as_lanes(context, builder, values[0], signature.args[0]))

        return result(operand), generate

    return operation


def _define_operator(symbol: Any, instruction: str) -> None:
    operation = _binary(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
    )

    @overload(symbol)
    def _(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: operation(left, right)) if _LANES in (left, right) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _emit_total(builder: Any, lanes: Any) -> Any:
    for shift in (8, 4, 2, 1):
        partners = _INTEGERS([lane ^ shift for lane in range(WIDTH)])
        lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, partners))
    return builder.extract_element(lanes, ir.IntType(32)(0))


def _emit_best(builder: Any, lanes: Any) -> Any:
    top = lanes
    for shift in (8, 4, 2, 1):
        other = builder.shuffle_vector(top, top, _INTEGERS([lane ^ shift for lane in range(WIDTH)]))
        top = builder.select(builder.fcmp_ordered(">", top, other), top, other)
    winners = builder.bitcast(builder.fcmp_ordered("==", lanes, top), ir.IntType(WIDTH))
    first = builder.cttz(winners, ir.IntType(1)(0))
    return builder.zext(builder.and_(first, first.type(WIDTH - 1)), ir.IntType(64))


def _emit_exponent(builder: Any, lanes: Any) -> Any:
    biased = builder.lshr(builder.bitcast(lanes, _INTEGERS), _INTEGERS(23))
    return builder.sitofp(builder.sub(biased, _INTEGERS(127)), _FLOATS)


def _emit_mantissa(builder: Any, lanes: Any) -> Any:
    fraction = builder.and_(builder.bitcast(lanes, _INTEGERS), _INTEGERS(2**23 - 1))
    return builder.bitcast(builder.or_(fraction, _INTEGERS(127 << 23)), _FLOATS)


def _emit_two_to_whole(builder: Any, lanes: Any) -> Any:
    biased = builder.add(builder.fptosi(lanes, _INTEGERS), _INTEGERS(127))
    return builder.bitcast(builder.shl(biased, _INTEGERS(23)), _FLOATS)


repeated = _unary(lambda builder, lanes: lanes)
total = _unary(_emit_total, types.float32)
best_lane = _unary(_emit_best, types.int64)
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_floor = _unary(lambda builder, lanes: _call(builder, f"llvm.floor.v{WIDTH}f32", _FLOATS, lanes))
_exponent = _unary(_emit_exponent)
_mantissa = _unary(_emit_mantissa)
_two_to_whole = _unary(_emit_two_to_whole)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """The sixteen entries of a contiguous `float32` array from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _FLOATS), align=4)

    return (_LANES(array, types.intp), generate) if array.dtype == types.float32 else None


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, _FLOATS), align=4)

    return (
        (types.void(array, types.intp, lanes), generate) if array.dtype == types.float32 else None
    )


@intrinsic
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Ask the processor to start reading a contiguous array's cache line at `start`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))

    return types.void(array, types.intp), generate


@intrinsic
def arcs(_: Any, angles: Any, start: Any, other: Any) -> Any:
    """The arcs, in turns, from sixteen entries of an `int32` array of angles to one angle."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own = builder.load(_address(context, builder, signature, values, _INTEGERS), align=4)
        signed = builder.sitofp(builder.sub(own, _repeat(builder, values[2], _INTEGERS)), _FLOATS)
        size = _call(builder, f"llvm.fabs.v{WIDTH}f32", _FLOATS, signed)
        return builder.fmul(size, _FLOATS(1 / TURN))

    signature = _LANES(angles, types.intp, types.int32)
    return (signature, generate) if angles.dtype == types.int32 else None


@intrinsic
def interpolate(_: Any, table: Any, start: Any, bits: Any, angles: Any) -> Any:
    """At sixteen angles, a periodic function tabulated in `2**bits` entries from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.bitcast(
            _address(context, builder, signature, values, _FLOATS), ir.FloatType().as_pointer()
        )
        data = context.make_array(signature.args[3])(context, builder, values[3]).data
        turns = builder.load(builder.bitcast(data, _INTEGERS.as_pointer()), align=4)
        kept = _repeat(builder, values[2], _INTEGERS)
        dropped = builder.sub(_INTEGERS(32), kept)
        ends = []
        for point in (turns, builder.add(turns, builder.shl(_INTEGERS(1), dropped))):
            cells, found = builder.lshr(point, dropped), _FLOATS(None)
            for lane in map(ir.IntType(32), range(WIDTH)):
                entry = builder.load(builder.gep(first, [builder.extract_element(cells, lane)]))
                found = builder.insert_element(found, entry, lane)
            ends.append(found)
        beyond = builder.sitofp(builder.lshr(builder.shl(turns, kept), _INTEGERS(1)), _FLOATS)
        rise = builder.fmul(builder.fsub(ends[1], ends[0]), _FLOATS(2 / TURN))
        return builder.fadd(ends[0], builder.fmul(rise, beyond))

    return _LANES(table, types.intp, types.int32, angles), generate


@kernel
def chord(arc: Any) -> Any:
    """`sin(pi arc)` for arcs up to half a turn, to a relative 3e-4."""
    square = arc * arc
    return arc * (3.1412549 + square * (square * 2.3577 - 5.1535))


@kernel
def log2(x: Any) -> Any:
    """The binary logarithm of positive numbers, to 2e-4. Zero gives -127."""
    f = _mantissa(x) - 1.0
    return _exponent(x) + f * (1.4380676 + f * (f * (0.3169770 - f * 0.0803730) - 0.6746716))


@kernel
def exp2(x: Any) -> Any:
    """Two to a power, to a relative 2e-4. Powers are clipped to 100 either way."""
    clipped = smaller(larger(x, -100.0), 100.0)
    whole = _floor(clipped)
    f = clipped - whole
    return _two_to_whole(whole) * (1.0 + f * (0.6954244 + f * (0.2263080 + f * 0.0782676)))


def aligned_rows(count: int, dimensions: int = WIDTH) -> np.ndarray:
    """Rows of zeros, padded to whole lanes, that each start a cache line."""
    width = -(-dimensions // WIDTH) * WIDTH
    spare = np.zeros(count * width + WIDTH, np.float32)
    start = -spare.ctypes.data // spare.itemsize % WIDTH
    return spare[start : start + count * width].reshape(count, width)
