"""Screens the items of nodes in sparse data, where nearly all pairs of g-items are infrequent."""

import numpy as np

from gmine_sql.count.batch import Batch, Screened
from gmine_sql.kernels import tallies
from gmine_sql.kernels.arrays import Ints, Items, Ragged, offsets
from gmine_sql.kernels.bitmaps import Bitmaps
from gmine_sql.kernels.threads import Threads

SECONDS_PER_TALLY = 8e-10
TALLIES_PER_LISTED_BIT = 10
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
    threads: Threads,
) -> Screened | None:
    """Tally what the baskets of each head's rarest g-item hold, if that is the cheaper way.

    The other way takes `seconds` for each count of the batch.
    """
    baskets, bits = int(singles[0]), int(singles[1:].sum())
    members = batch.rarest(singles)
    work = singles[members] * (2 * bits / baskets + 4)  # Long baskets are met more often.
    saved = batch.sizes * seconds / SECONDS_PER_TALLY - work
    rows, spare = np.flatnonzero(saved > 0), spare - BYTES_PER_LISTED_BIT * (bits + baskets)
    if saved[rows].sum() < TALLIES_PER_LISTED_BIT * bits or spare < 0 or baskets >= 1 << 31:
        return None

    holders = Ragged(offsets(np.append(0, singles[1:])), np.empty(bits, np.int32))
    threads.share(
        lambda items: tallies.list_holders(bitmaps, holders, items.start, items.stop),
        holders.starts,
        TALLIES_PER_LISTED_BIT * SECONDS_PER_TALLY,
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

    found = threads.share(partners_of, offsets(work[rows].astype(np.int64)), SECONDS_PER_TALLY)
    return Screened(rows[sizes >= 0], Ragged(offsets(sizes[sizes >= 0]), np.concatenate(found)))
