"""How far a run has come, and the bar that shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gmine_sql.errors import OptionError


class Progress(NamedTuple):
    """What a `progress` callback gets after each batch."""

    batches: int
    nodes: int
    """Counted so far."""
    waiting: int
    """Nodes known to be still to count. It is 0 at the end, and may grow before that."""
    itemsets: int
    rules: int


Callback = Callable[[Progress], object]


@contextmanager
def reporter(progress: Callback | bool | None) -> Iterator[Callback]:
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
        raise OptionError(f"progress must be True or a function; got {progress!r}.")
