"""How far a run has come, and the bar that shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message


class Progress(NamedTuple):
    """What the `progress` function of `mine` gets after each batch.

    Attributes:
        batches: How many batches have been counted.
        nodes: How many nodes of the search have been counted.
        waiting: The nodes known to be still to count. It is 0 at the end, and may grow before that.
        itemsets: How many itemsets have been found.
        rules: How many rules have been found.

    Example:
        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
        >>> steps = []
        >>> _ = db.mine(min_count=2, progress=steps.append)
        >>> steps[-1].waiting, steps[-1].itemsets
        (0, 1)
    """

    batches: int
    nodes: int
    waiting: int
    itemsets: int
    rules: int


Callback = Callable[[Progress], object]


@contextmanager
def reporter(progress: Callback | bool | None) -> Iterator[Callback]:
    """The function to tell of each batch: the user's, one that draws a bar, or an idle one."""
    if callable(progress):
        yield progress
    elif progress is True:
        from tqdm import tqdm

        layout = "{desc} {bar} {n_fmt}/{total_fmt} nodes [{elapsed}{postfix}]"
        with tqdm(desc="Mining", total=1, bar_format=layout, unit_scale=True, leave=False) as bar:

            def draw(now: Progress) -> None:
                bar.total = now.nodes + now.waiting
                bar.set_postfix_str(f"{now.itemsets:,} itemsets, {now.rules:,} rules", False)
                bar.update(now.nodes - bar.n)

            yield draw
    elif progress is None or progress is False:
        yield lambda _: None
    else:
        raise OptionError(
            Message("{progress} must be True or a function; got {got!r}.", got=progress)
        )
