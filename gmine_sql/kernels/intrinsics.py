"""The two operations on bits that Numba lacks, written in LLVM's portable terms."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE = 8
"""The words in a cache line, and in one vector."""


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_typing: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def common_bits(_typing: Any, one: Any, _at: Any, other: Any, _from: Any, _lines: Any) -> Any:
    """`common_bits(one, at, other, from, lines)`: the bits that two runs of whole lines share.

    The runs start at flat positions of two arrays. Left to vectorise a plain loop, the compiler
    adds checks and a scalar remainder that cost more than a short run itself.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(64), LINE)

        def call(name: str, result: Any, argument: Any) -> Any:
            kind = ir.FunctionType(result, [vector])
            function = cgutils.get_or_insert_function(
                builder.module, kind, f"llvm.{name}.v{LINE}i64"
            )
            return builder.call(function, [argument])

        def lines(index: int) -> Any:
            array = context.make_array(signature.args[index])(context, builder, values[index])
            return builder.bitcast(
                builder.gep(array.data, [values[index + 1]]), vector.as_pointer()
            )

        runs, total = (lines(0), lines(2)), cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, values[4]) as loop:
            a, b = (builder.load(builder.gep(run, [loop.index]), align=8) for run in runs)
            bits = call("ctpop", vector, builder.and_(a, b))
            builder.store(builder.add(builder.load(total), bits), total)
        return call("vector.reduce.add", ir.IntType(64), builder.load(total))

    return types.int64(one, types.int64, other, types.int64, types.int64), generate
