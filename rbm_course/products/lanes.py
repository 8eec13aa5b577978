"""`Lanes`: a few numbers held in vector registers, with NumPy-like arithmetic.

LLVM lowers them for whatever CPU it finds, and a scalar stands for that value in every lane.
Each function here runs at compile time: it gets types, and returns a signature and a code writer.
"""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

INDEX = ir.IntType(32)
# Nothing here allocates, so it can do without reference counts.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
inner: Any = numba.njit(**OPTIONS, **_INLINED)  # declares a function that only compiled code calls
primitive: Any = intrinsic(prefer_literal=True)  # declares one that writes its own LLVM code


class Lanes(types.Type):
    """Numba's type for `count` values of one dtype."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's built-in functions."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def suffix(lanes: Lanes) -> str:
    """Spell a vector type as the names of LLVM's functions do, such as v8f64."""
    return f"v{lanes.count}{'f' if lanes.dtype in types.real_domain else 'i'}{lanes.dtype.bitwidth}"


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """Pick lanes by position from two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(order))(order))


def broadcast(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    """Repeat a scalar in every lane; pass a vector through."""
    if isinstance(kind, Lanes):
        return value
    scalar = context.cast(builder, value, kind, lanes.dtype)
    vector = builder.insert_element(context.get_value_type(lanes)(None), scalar, INDEX(0))
    return shuffle(builder, vector, vector, [0] * lanes.count)


def _operands(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    return [
        broadcast(context, builder, *pair, kinds[0]) for pair in zip(values, kinds, strict=True)
    ]


def _define(function: Any, on_floats: str, on_integers: str) -> None:
    @type_callable(function)
    def choose_type(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Lanes) else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Number)
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = on_floats if signature.return_type.dtype in types.real_domain else on_integers
        return getattr(builder, name)(*_operands(context, builder, values, signature.args))


_define(operator.add, "fadd", "add")
_define(operator.mul, "fmul", "mul")
_define(operator.and_, "", "and_")
_define(operator.or_, "", "or_")


@primitive
def zeros(typing: Any, dtype: Any, count: Any) -> Any:
    """`count` lanes that all hold 0."""
    lanes = Lanes(dtype.dtype, count.literal_value)
    return lanes(dtype, count), lambda context, *_: context.get_value_type(lanes)(None)


@primitive
def lane_count(typing: Any, lanes: Any) -> Any:
    """How many lanes there are, as a compile-time constant."""
    return types.literal(lanes.count)(lanes), lambda *_: ir.IntType(64)(lanes.count)


@primitive
def fma(typing: Any, lanes: Any, factor: Any, addend: Any) -> Any:
    """`lanes * factor + addend`, in one instruction where the CPU has it."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, values, signature.args)
        return call_llvm(builder, f"llvm.fmuladd.{suffix(lanes)}", operands[0].type, *operands)

    return lanes(lanes, factor, addend), write


@inner
def divided(lanes: Any, divisor: float) -> Any:
    """`lanes / divisor`, by a corrected reciprocal: as exact as dividing, and much faster."""
    rough = lanes * (1 / divisor)
    return fma(fma(rough, -divisor, lanes), 1 / divisor, rough)


@primitive
def differs(typing: Any, lanes: Any, value: Any) -> Any:
    """`lanes != value` for floats, as a truth value in each lane. NaN differs from everything."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fcmp_unordered("!=", *_operands(context, builder, values, signature.args))

    return Lanes(types.boolean, lanes.count)(lanes, value), write


@primitive
def where(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose lane by lane, as `numpy.where` does."""
    return if_true(condition, if_true, if_false), lambda _, builder, __, args: builder.select(*args)


@primitive
def to_float(typing: Any, lanes: Any, dtype: Any) -> Any:
    """Convert integers below 2^31 to a float dtype."""
    result = Lanes(dtype.dtype, lanes.count)

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = builder.trunc(values[0], ir.VectorType(INDEX, lanes.count))
        return builder.sitofp(narrow, context.get_value_type(result))

    return result(lanes, dtype), write


@primitive
def as_bits(typing: Any, condition: Any) -> Any:
    """Pack up to 64 truth values into an integer, the first lane lowest."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(condition.count)), ir.IntType(64))

    return types.int64(condition), write


@primitive
def count_bits(typing: Any, lanes: Any) -> Any:
    """The number of bits that are set in each lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call_llvm(builder, f"llvm.ctpop.{suffix(lanes)}", values[0].type, *values)

    return lanes(lanes), write


@primitive
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set, or 64 if none is."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit)


@primitive
def sum_of_lanes(typing: Any, lanes: Any) -> Any:
    """Add up the lanes, half onto half."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = ([*range(start, start + half)] for start in (0, half))
            vector = builder.fadd(*(shuffle(builder, vector, vector, part) for part in (low, high)))
        return builder.extract_element(vector, INDEX(0))

    return lanes.dtype(lanes), write
