"""The cost model: what each way of counting takes, and the sizes in which work is done.

No figure here changes an answer. They were measured on two cores, and only their ratios matter.
Tests set them to reach, with little data, the paths that large data takes.
"""

from dataclasses import dataclass

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints


@dataclass(frozen=True)
class Costs:
    """Estimated seconds. A *word* is 64 baskets of one bitmap, and an *extended row* is one g-item
    of one basket, with ancestors counted too."""

    loading_kernels: float = 0.5
    """Importing Numba and loading the compiled code, once in a process."""
    sql_per_word: float = 4e-9
    sql_per_extended_row: float = 1.2e-7
    """Laying the baskets out in blocks, and the dozen queries of a run at a high threshold."""
    sql_per_laid_out_word: float = 2e-8
    """What each word of the blocks adds to that. In sparse data nearly all of them are empty."""
    sql_per_joined_pair: float = 3e-8
    """Two g-items of one basket, in the self-join."""
    interpreted_per_count: float = 1e-5
    """What the search spends on one count while its kernels run as plain Python."""
    streamed_per_word: float = 1.5e-10
    handover_per_extended_row: float = 1e-8
    memory_per_word: float = 5e-11
    memory_per_count: float = 8e-9
    """What a count costs beyond its words, in the counter and in the search."""
    per_tally: float = 8e-10
    """Adding one to the tally of a pair, in the pair screen."""
    listing_per_extended_row: float = 8e-9
    """What making lists of the baskets takes beyond making bitmaps of them."""
    bitmaps_per_word: float = 3e-9
    bitmaps_per_extended_row: float = 3e-9
    """Making bitmaps from lists."""
    subtree_over_root: float = 4
    """About how many times the time of its root's batch a whole subtree takes."""
    counted_share: float = 0.25
    """About how many of a node's g-items are counted at all, when parents are counted first."""

    def of_tallies(self, counts: Ints, baskets: int, extended_rows: int) -> Floats:
        """Walking the baskets of g-items with these counts. Long baskets are met more often."""
        per_basket = (2 * extended_rows / max(baskets, 1) + 8) * self.per_tally
        return counts.astype(np.float64) * per_basket

    def per_pair(self, baskets: int, has_taxonomy: bool) -> float:
        """What a pair that is not screened takes on bitmaps."""
        share = self.counted_share if has_taxonomy else 1
        return baskets / 64 * self.memory_per_word * share + self.memory_per_count

    def of_making_bitmaps(self, items: int, baskets: int, extended_rows: int) -> float:
        words = items * baskets / 64
        return words * self.bitmaps_per_word + extended_rows * self.bitmaps_per_extended_row


@dataclass(frozen=True)
class Sizes:
    """How the baskets and the work are cut up."""

    least_rows_per_slab: int = 1 << 18
    most_rows_per_slab: int = 1 << 20
    most_rows_per_remote_slab: int = 1 << 23
    """A remote engine is slow to start a query, so it gets fewer and larger ones."""
    words_per_block: int | None = None
    """The width of the SQL counter's blocks. By default the engine chooses."""
    words_per_tile: int = 256
    """The memory counter takes this many words of every bitmap at a time, to stay in the cache."""
    least_streamed_baskets: int = 2048
    """Where fewer baskets fit in memory at a time, SQL is faster than streaming them."""
    least_screened_items: int = 256
    """Nodes with fewer g-items than this are never put to the pair screen."""
    words_worth_a_lookup: int = 4096
    """With bitmaps this long, looking a g-itemset up costs much less than counting it twice."""
    least_counts_per_thread: int = 1 << 16
    """A smaller batch is not worth a thread."""
    nodes_before_forecast: int = 1 << 19
    """After so many nodes, a run looks whether its itemsets can fit `max_patterns` at all."""
    spare_itemsets_for_top_k: int = 1 << 19
    """A search for the `top_k` threshold starts again higher up after this many more than 2k."""
