"""The operations on bits that Numba lacks, written in LLVM's portable terms.

Left to vectorise a plain loop, the compiler adds checks and a scalar remainder that cost more than
a short run of words itself. A run is given as an array and a flat position in it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from gmine_sql.kernels.jit import prefetch

LINE = 8
"""The words in a cache line, and in one vector."""
MOVES = 6
"""Moves by 1, 2, 4, 8, 16 and 32 places can take a bit anywhere in its word."""

_VECTOR = ir.VectorType(ir.IntType(64), LINE)


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_typing: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_typing: Any, array: Any, _at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        place = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To read, to keep, and of data.
        kind = ir.FunctionType(ir.VoidType(), [place.type, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, *flags])

    return types.void(array, types.int64), generate


@overload(prefetch, jit_options={"forceinline": True}, strict=False)  # type: ignore[untyped-decorator]
def _compiled_prefetch(array: Any, at: Any) -> Any:
    return lambda array, at: _prefetch(array, at)


@intrinsic  # type: ignore[untyped-decorator]
def common_bits(_typing: Any, one: Any, _at: Any, other: Any, _from: Any, _lines: Any) -> Any:
    """`common_bits(one, at, other, from, lines)`: the bits that two runs of whole lines share."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        runs = [_run(context, builder, signature, values, index) for index in (0, 2)]
        total = cgutils.alloca_once_value(builder, _VECTOR(None))
        with cgutils.for_range(builder, values[4]) as loop:
            both = builder.and_(*(_load(builder, run, loop.index) for run in runs))
            bits = _call(builder, "ctpop", _VECTOR, both)
            builder.store(builder.add(builder.load(total), bits), total)
        return _call(builder, "vector.reduce.add", ir.IntType(64), builder.load(total))

    return types.int64(one, types.int64, other, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def narrow(_typing: Any, filters: Any, _at: Any, other: Any, _from: Any, _lines: Any) -> Any:
    """`narrow(filters, at, other, from, lines)`: write what two runs share after the first."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        runs = [_run(context, builder, signature, values, index) for index in (0, 2)]
        after = builder.gep(runs[0], [values[4]])
        with cgutils.for_range(builder, values[4]) as loop:
            both = builder.and_(*(_load(builder, run, loop.index) for run in runs))
            builder.store(both, builder.gep(after, [loop.index]), align=8)

    return types.void(filters, types.int64, other, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def squeeze_line(
    _typing: Any, source: Any, _at: Any, plan: Any, _from: Any, target: Any, _to: Any, _step: Any
) -> Any:
    """`squeeze_line(source, at, plan, from, target, to, step)`: add some bits of a line to another.

    The plan's lines lie `step` lines apart: the bits to keep, those that each move takes to the
    right, and how far to the left the words are then shifted.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        line, steps, out = (_run(context, builder, signature, values, i) for i in (0, 2, 4))
        keep, *moves, shift = (
            _load(builder, steps, builder.mul(values[6], values[6].type(i)))
            for i in range(MOVES + 2)
        )
        bits = builder.and_(builder.load(line, align=8), keep)
        for move, chosen in enumerate(moves):
            moving = builder.and_(bits, chosen)
            moved = builder.lshr(moving, _VECTOR([1 << move] * LINE))
            bits = builder.or_(builder.xor(bits, moving), moved)
        bits = builder.or_(builder.shl(bits, shift), builder.load(out, align=8))
        builder.store(bits, out, align=8)

    position = types.int64
    return types.void(source, position, plan, position, target, position, position), generate


def _run(context: Any, builder: Any, signature: Any, values: Any, index: int) -> Any:
    array = context.make_array(signature.args[index])(context, builder, values[index])
    return builder.bitcast(builder.gep(array.data, [values[index + 1]]), _VECTOR.as_pointer())


def _load(builder: Any, run: Any, line: Any) -> Any:
    return builder.load(builder.gep(run, [line]), align=8)


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LINE}i64")
    return builder.call(function, [argument])
