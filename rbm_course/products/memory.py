"""Moves `Lanes` between registers and arrays.

A place is `array, row, column`, and the lanes run down from there through adjacent memory.
A vector has only column 0.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from rbm_course.products.lanes import INDEX, Lanes, broadcast, call_llvm, primitive, shuffle, suffix

SQUARE = 8  # the side of the blocks that are transposed in registers
_INT = ir.IntType(64)


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, column: Any) -> Any:
    struct = context.make_array(kind)(context, builder, array)
    across = builder.mul(column, builder.extract_value(struct.strides, kind.ndim - 1))
    offset = builder.add(builder.mul(row, _INT(kind.dtype.bitwidth // 8)), across)
    return cgutils.pointer_add(builder, struct.data, offset)


def _first_lanes(context: Any, builder: Any, limit: Any, count: int) -> Any:
    limits = broadcast(context, builder, limit, types.int64, Lanes(types.int32, count))
    return builder.icmp_signed("<", limits.type([*range(count)]), limits)


def _read(context: Any, builder: Any, address: Any, lanes: Lanes, limit: Any) -> Any:
    vector = context.get_value_type(lanes)
    pointer = builder.bitcast(address, vector.as_pointer())
    result = cgutils.alloca_once(builder, vector)
    whole = builder.icmp_signed(">=", limit, _INT(lanes.count))
    with builder.if_else(whole, likely=True) as (if_whole, if_part):
        with if_whole:
            builder.store(builder.load(pointer, align=1), result)
        with if_part:
            arguments = INDEX(1), _first_lanes(context, builder, limit, lanes.count), vector(None)
            name = f"llvm.masked.load.{suffix(lanes)}.p0"
            builder.store(call_llvm(builder, name, vector, pointer, *arguments), result)
    return builder.load(result)


def _write(context: Any, builder: Any, address: Any, lanes: Lanes, limit: Any, value: Any) -> None:
    pointer = builder.bitcast(address, value.type.as_pointer())
    whole = builder.icmp_signed(">=", limit, _INT(lanes.count))
    with builder.if_else(whole, likely=True) as (if_whole, if_part):
        with if_whole:
            builder.store(value, pointer, align=1)
        with if_part:
            mask = _first_lanes(context, builder, limit, lanes.count)
            name = f"llvm.masked.store.{suffix(lanes)}.p0"
            call_llvm(builder, name, ir.VoidType(), value, pointer, INDEX(1), mask)


@primitive
def lanes_in(typing: Any, array: Any, n_bytes: Any) -> Any:
    """How many of the array's numbers fill `n_bytes`, as a compile-time constant."""
    count = n_bytes.literal_value * 8 // array.dtype.bitwidth
    return types.literal(count)(array, n_bytes), lambda *_: _INT(count)


@primitive
def load(typing: Any, array: Any, row: Any, column: Any, count: Any, limit: Any) -> Any:
    """Read `count` lanes. Those past the first `limit` are zero, and touch no memory."""
    lanes = Lanes(array.dtype, count.literal_value)

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values[:3])
        return _read(context, builder, address, lanes, values[4])

    return lanes(array, types.int64, types.int64, count, types.int64), write


@primitive
def store(typing: Any, array: Any, row: Any, column: Any, lanes: Any, limit: Any) -> Any:
    """Write the lanes, but no more than the first `limit`."""
    assert lanes.dtype.bitwidth == array.dtype.bitwidth

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, *values[:3])
        _write(context, builder, address, lanes, values[4], values[3])

    return types.void(array, types.int64, types.int64, lanes, types.int64), write


@primitive
def copy_square_transposed(typing: Any, source: Any, target: Any, row: Any, column: Any) -> Any:
    """Copy the square at `source[column, row]` to `target[row, column]`, transposed."""
    lanes = Lanes(source.dtype, SQUARE)

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source_value, target_value, top, left = values
        vectors = []
        for step in map(_INT, range(SQUARE)):
            address = _address(context, builder, source, source_value, left, builder.add(top, step))
            vectors.append(_read(context, builder, address, lanes, _INT(SQUARE)))
        for size in 4, 2, 1:  # swap the off-diagonal quarters, then theirs, then theirs
            keep = [lane + (SQUARE - size) * bool(lane & size) for lane in range(SQUARE)]
            for upper in (index for index in range(SQUARE) if not index & size):
                pair = vectors[upper], vectors[upper + size]
                vectors[upper] = shuffle(builder, *pair, keep)
                vectors[upper + size] = shuffle(builder, *pair, [lane + size for lane in keep])
        for step, vector in zip(map(_INT, range(SQUARE)), vectors, strict=True):
            address = _address(context, builder, target, target_value, top, builder.add(left, step))
            _write(context, builder, address, lanes, _INT(SQUARE), vector)

    return types.void(source, target, types.int64, types.int64), write


@primitive
def scratch(typing: Any, dtype: Any, rows: Any, columns: Any) -> Any:
    """An uninitialised column-major matrix on the stack, aligned to a cache line."""
    kind = types.Array(dtype.dtype, 2, "A")
    shape = rows.literal_value, columns.literal_value
    itemsize = dtype.dtype.bitwidth // 8

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), shape[0] * shape[1])
        data.align = 64
        array = context.make_array(kind)(context, builder)
        sides, strides = [*map(_INT, shape)], [_INT(itemsize), _INT(itemsize * shape[0])]
        context.populate_array(
            array, data=data, shape=sides, strides=strides, itemsize=itemsize, meminfo=None
        )
        return array._getvalue()

    return kind(dtype, rows, columns), write
