"""Screens the items of nodes in sparse data, where nearly all pairs of g-items are infrequent."""

import numpy as np

from gmine_sql.count.batch import Batch, Screened
from gmine_sql.count.costs import Costs
from gmine_sql.kernels import tallies
from gmine_sql.kernels.arrays import Ints, Items, Ragged, offsets
from gmine_sql.kernels.bitmaps import Bitmaps
from gmine_sql.kernels.threads import Threads

BYTES_PER_LISTED_BIT = 8
BYTES_PER_PARTNER = 64
"""With the driver's arrays for it."""


def screen_pairs(
    bitmaps: Bitmaps,
    singles: Ints,
    batch: Batch,
    floor: Ints,
    seconds: float,
    spare: int,
    costs: Costs,
    threads: Threads,
) -> Screened | None:
    """Tally what the baskets of each head's rarest g-item hold, if that is the cheaper way.

    The other way takes `seconds` for each count of the batch.
    """
    baskets, bits = int(singles[0]), int(singles[1:].sum())
    members = batch.rarest(singles)
    work = singles[members] * (2 * bits / baskets + 4)  # Long baskets are met more often.
    saved = batch.sizes * seconds - work * costs.per_tally
    rows, spare = np.flatnonzero(saved > 0), spare - BYTES_PER_LISTED_BIT * (bits + baskets)
    if saved[rows].sum() < costs.listing_per_lifted_row * bits or spare < 0 or baskets >= 1 << 31:
        return None

    holders = Ragged(offsets(np.append(0, singles[1:])), np.empty(bits, np.int32))
    threads.share(
        lambda items: tallies.list_holders(bitmaps, holders, items.start, items.stop),
        holders.starts,
        costs.listing_per_lifted_row,
    )
    held, sizes = Ragged(*tallies.turned(holders, baskets)), np.full(len(rows), -1)

    def partners_of(some: slice) -> Items:
        share = (some.stop - some.start) / len(rows)
        partners = np.empty(
            min(int(share * spare / BYTES_PER_PARTNER), bits + len(singles)), np.int32
        )
        chosen = rows[some]
        tallies.frequent_partners(
            holders, held, members[chosen], floor[chosen], partners, sizes[some]
        )
        return partners[: np.maximum(sizes[some], 0).sum()]

    found = threads.share(partners_of, offsets(work[rows].astype(np.int64)), costs.per_tally)
    return Screened(rows[sizes >= 0], Ragged(offsets(sizes[sizes >= 0]), np.concatenate(found)))
