"""Whether affinities are real: how often shuffled data gives one, and how long a call takes."""

import re
import timeit

from common import arguments, load, publish, table
from findings import SHUFFLES, with_taxonomy
from shuffling import shuffled_table

SHUFFLED = [
    ("completejourney", "C:GROCERY > SOFT DRINKS", 1),
    ("groceries", "L2:vegetables", 2),
    ("fruithut", "C:210", 2),
    ("hpo", "HP:0009121 Abnormal axial skeleton morphology", 4),
]
"""Each data set with a common category to name, and a level for the pairs."""


def found_in(db, name, level):
    """How many g-items are "more" and "less" with the named one, and how many pairs there are."""
    named = db.affinities(name)
    more, less = (len(named.filter(f"direction = '{each}'")) for each in ("more", "less"))
    return more, less, len(db.affinities(level=level))


def shuffles(data):
    rows = []
    for data_set, name, level in SHUFFLED:
        folder = data / data_set
        runs = [
            found_in(with_taxonomy(shuffled_table(folder, seed), folder), name, level)
            for seed in range(SHUFFLES)
        ]
        with_direction = sum(more + less > 0 for more, less, _ in runs)
        with_pair = sum(pairs > 0 for *_, pairs in runs)
        real = [f"{each:,}" for each in found_in(load(folder), name, level)]
        rows.append([data_set, *real, with_direction, with_pair])
        print(*rows[-1], flush=True)
    header = ["Data", "Real: more", "Less", "Pairs", f"Of {SHUFFLES} shuffles: with a direction"]
    return table([*header, "With a pair"], rows)


def seconds(data):
    data_set, name, level = SHUFFLED[0]
    db = load(data / data_set)
    calls = {
        "Soft drinks against all levels": lambda: db.affinities(name),
        "Soft drinks against product types": lambda: db.affinities(name, level + 1),
        "Pairs of categories": lambda: db.affinities(level=level),
        "Pairs of products": lambda: db.affinities(level="item"),
    }
    rows = [
        [title, f"{len(call()):,}", f"{timeit.timeit(call, number=1):.2f}"]
        for title, call in calls.items()
    ]
    return table(["Call", "Rows", "Seconds"], rows)


def main():
    options = arguments(__doc__).parse_args()
    for part in (shuffles, seconds):
        if re.search(options.only, part.__name__):
            publish("affinities.md", part.__name__, part(options.data), options.write)


if __name__ == "__main__":
    main()
