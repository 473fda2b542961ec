"""How the baskets are cut into slabs and blocks. No other module decides that.

Basket number n is bit `n % 64` of word `n // 64`. A *block* is `words_per_block` words in a row,
and is one row of the SQL counter's table for each g-item. A *slab* is the range of basket numbers
that one query reads. Slabs end where blocks end, since a block that two slabs shared would get two
rows. With two words to a block and baskets 100 to 400, slabs of one block each are:

>>> Layout(first_basket=100, last_basket=400, words_per_block=2, blocks_per_slab=1).slabs
[(100, 127), (128, 255), (256, 383), (384, 400)]
"""

from dataclasses import dataclass
from typing import Self

from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan

BASKETS_PER_WORD = 64


@dataclass(frozen=True)
class Layout:
    first_basket: int
    last_basket: int
    words_per_block: int
    blocks_per_slab: int

    @classmethod
    def of(cls, engine: Engine, plan: Plan) -> Self:
        first, last = engine.first_basket, engine.last_basket
        words = last // BASKETS_PER_WORD - first // BASKETS_PER_WORD + 1
        width = min(plan.sizes.words_per_block or engine.words_per_block, words)
        numbers = plan.rows_per_slab(engine.is_local) / max(engine.items_per_basket, 1)
        if not engine.is_local:  # It spreads the baskets evenly over a far wider range of numbers.
            numbers *= (last - first + 1) / engine.baskets
        return cls(first, last, width, max(int(numbers) // (BASKETS_PER_WORD * width), 1))

    def slabs_for_blocks(self, engine: Engine) -> list[tuple[int, int]]:
        """The slabs in which an engine makes the SQL counter's blocks."""
        return self.slabs if engine.lays_out_by_slab else [(self.first_basket, self.last_basket)]

    @property
    def slabs(self) -> list[tuple[int, int]]:
        """Ranges of basket numbers, with both ends included."""
        block = BASKETS_PER_WORD * self.words_per_block
        step = block * self.blocks_per_slab
        starts = range(self.first_basket // block * block, self.last_basket + 1, step)
        return [
            (max(start, self.first_basket), min(start + step - 1, self.last_basket))
            for start in starts
        ]
