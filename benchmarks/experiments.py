"""The experiments of both papers, with their tables and plots."""

import random
import re
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from common import (
    ROOT,
    arguments,
    folder_of,
    load,
    medians,
    publish,
    pyplot,
    synthetic,
    table,
    timed,
    warm_up,
)

import gmine_sql
from gmine_sql.search.nodes import Nodes

OPTIONS = arguments(__doc__).parse_args()
FREQUENT = {"itemsets": "frequent"}
PRUTAX_DATA = {
    "baskets": 100_000,
    "items": 10_000,
    "roots": 64,
    "fanout": 5,
    "basket_size": 10,
    "patterns": 2000,
}


@cache
def table_4(**changes):
    return load(synthetic(**{"baskets": 10_000, **changes}))


def seconds(db, **options):
    """Of `mine` alone, or NaN where a baseline refuses the job."""
    job = partial(db.mine, counting="memory", **options)
    try:
        first = timed(job)[0]
    except gmine_sql.LimitError:
        return np.nan
    return first if first > 0.5 else medians({0: job}, OPTIONS.repeats)[0][0]


def work(db, **options):
    """A run's (batches, nodes, counts)."""
    run = db.mine(counting="memory", **options)
    query = f"FROM gmine.batches WHERE run_id = {run.id} AND counts > 0"
    return db.sql(query).aggregate("count(*), sum(nodes), sum(counts)").fetchall()[0]


def panels(name, columns, rows=1):
    figure, axes = pyplot().subplots(
        rows, columns, figsize=(3.3 * columns, 2.7 * rows), layout="constrained"
    )
    yield from axes.flat
    if OPTIONS.write:
        figure.savefig(ROOT / "docs" / "experiments" / f"{name}.png", dpi=90)


def draw(axes, title, xlabel, xs, lines, ylabel="seconds", **scales):
    for label, measure in lines.items():
        ys = [measure(x) for x in xs]
        print(title, label, dict(zip(xs, np.round(ys, 3).tolist())), flush=True)
        axes.plot(xs, ys, marker="o", markersize=3, label=label)
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel, **{"yscale": "log", **scales})
    if axes.get_yscale() == "linear":
        axes.set_ylim(0, axes.get_ylim()[1] * 1.1)
    if axes.get_xscale() == "log" and max(xs) < 1:
        axes.set_xticks(xs[::2], xs[::2])
        axes.set_xticks([], minor=True)
    if len(lines) > 1:
        axes.legend(frameon=False)


def compare(algorithms, job):
    """A line for each algorithm. `job(x)` gives the database and the options at x."""

    def line(options):
        return lambda x: seconds(job(x)[0], **job(x)[1], **options)

    return {name: line(options) for name, options in algorithms.items()}


@cache
def binary_tree(size):
    """§7.1's data: 1,000 baskets of 2 to 5 random leaves of a complete binary tree."""
    rng, db = random.Random(0), gmine_sql.connect()
    db.load_transactions(
        [
            rng.sample(range(size // 2 + 1, size + 1), rng.randint(2, min(5, size // 2 + 1)))
            for _ in range(1000)
        ]
    )
    db.load_taxonomy([(node, node // 2) for node in range(2, size + 1)])
    return db


def table_3():
    paper = {15: ("668", "3.9", "92", "1.2"), 31: ("450,000", "30,000", "243", "1.5")}
    rows = []
    for size, theirs in paper.items():
        ours = []
        for algorithm in ("lattice", "classification"):
            options = {"min_support": 0.3, "algorithm": algorithm}
            ours += [
                f"{work(binary_tree(size), **options)[2]:,}",
                f"{seconds(binary_tree(size), **options):.3f}",
            ]
        rows.append([size, *(f"{mine} ({other})" for mine, other in zip(ours, theirs))])
    return table(["G-items", "Lattice: counts", "seconds", "MFGI_class: counts", "seconds"], rows)


def table_5():
    paper = {1: 1, 5: 2.5, 10: 4.4, 20: 6.2, 50: 11.7, 100: 12.3}
    scans = {size: work(table_4(), min_support=0.05, batch_size=size)[0] for size in paper}
    rows = [[size, scans[size], f"{scans[1] / scans[size]:.1f} ({paper[size]})"] for size in paper]
    return table(["`batch_size`", "Batches", "Speed-up"], rows)


def table_6():
    paper = {
        0.3: (12, 44),
        0.2: (35, 115),
        0.1: (152, 517),
        0.075: (206, 969),
        0.05: (340, 2122),
        0.025: (947, 7645),
    }
    rows = []
    for support, (true, false) in paper.items():
        info = table_4().mine(min_support=support).info
        found, wrong = info["itemset_count"], info["false_positives"]
        rows.append(
            [
                support,
                f"{found} ({true})",
                f"{wrong} ({false})",
                f"{wrong / found:.1f} ({false / true:.1f})",
            ]
        )
    return table(["Support", "Maximal sets", "False positives", "Ratio"], rows)


def itemset_figures():
    algorithms = {"MFGI_class": {}, "Basic": {"algorithm": "basic", **FREQUENT}}
    axes = panels("itemsets", 4, 2)
    draw(
        next(axes),
        "Fig. 11a",
        "levels",
        [2, 3, 4, 5, 6, 7],
        compare(algorithms, lambda x: (table_4(levels=x), {"min_support": 0.05})),
    )
    supports = [0.3, 0.2, 0.1, 0.05, 0.025, 0.01, 0.005]
    draw(
        next(axes),
        "Fig. 11b",
        "support",
        supports,
        compare(algorithms, lambda x: (table_4(), {"min_support": x})),
        xscale="log",
    )
    for part, size in (("a", 100), ("b", 7)):
        scans = {
            "": lambda x, size=size: work(table_4(), min_support=0.05, batch_size=size, sigma=x)[0]
        }
        draw(
            next(axes),
            f"Fig. 12{part}: batch_size {size}",
            "sigma",
            [-1, -0.8, -0.5, 0, 0.5, 1],
            scans,
            "batches",
            yscale="linear",
        )

    with patch.object(Nodes, "settle", autospec=True, side_effect=Nodes.settle) as settle:
        table_4().mine(min_support=0.05)
    shares = np.concatenate([call.args[0].support for call in settle.call_args_list]) / 10_000
    under = {"": lambda x: np.mean(shares < x)}
    draw(
        next(axes),
        "Fig. 13",
        "share of baskets in the filter",
        [0.05, 0.075, 0.1, 0.15, 0.25, 0.5],
        under,
        "share of nodes below",
        yscale="linear",
    )
    sizes = [10**4, 10**5, 10**6, 10**7]
    draw(
        next(axes),
        "Fig. 14",
        "baskets",
        sizes,
        {"": lambda x: seconds(table_4(baskets=x), min_support=0.05)},
        xscale="log",
    )
    totals = {"maximal": "itemset_count", "false positives": "false_positives"}
    lines = {
        name: lambda x, key=key: table_4().mine(min_support=x).info[key]
        for name, key in totals.items()
    }
    draw(next(axes), "Fig. 15", "support", supports[:5], lines, "g-itemsets", xscale="log")
    next(axes).axis("off")
    next(axes, None)


def rule_figures():
    algorithms = {"EGR_class": {}, "EGR_lattice": {"algorithm": "lattice"}}
    axes, confidences = panels("rules", 3, 2), [0.3, 0.5, 0.7, 0.9]

    def job(support=0.3, confidence=0.8, **data):
        return table_4(**data), {"min_support": support, "min_confidence": confidence}

    draw(
        next(axes),
        "Fig. 16",
        "confidence",
        confidences,
        compare(algorithms, lambda x: job(confidence=x)),
    )
    draw(
        next(axes),
        "Fig. 17",
        "support",
        [0.3, 0.25, 0.2, 0.15, 0.1, 0.05],
        compare(algorithms, job),
    )
    draw(
        next(axes),
        "Fig. 18",
        "levels",
        [3, 4, 5, 6, 7],
        compare(algorithms, lambda x: job(0.2, levels=x)),
    )
    draw(
        next(axes),
        "Fig. 19",
        "baskets",
        [10**4, 10**5, 10**6, 10**7],
        compare({"": {}}, lambda x: job(baskets=x)),
        xscale="log",
    )
    prunings = {name: f"{name.lower()}_pruning" for name in ("MINCONF", "MAXCONF", "implication")}
    lines = {
        name: lambda x, key=key: table_4().mine(**job(confidence=x)[1]).info[key]
        for name, key in prunings.items()
    }
    draw(next(axes), "Fig. 20", "confidence", confidences, lines, "times fired", yscale="linear")
    next(axes).axis("off")
    next(axes, None)


def msweb_figures():
    db, axes = load(folder_of("msweb", OPTIONS.data)), panels("msweb", 3, 2)
    supports = [0.025, 0.05, 0.075, 0.1, 0.2, 0.4]
    jobs = [
        ("Fig. 21", "support", supports, "itemset_count", lambda x: {"min_support": x}),
        (
            "Fig. 22a",
            "support",
            supports,
            "rule_count",
            lambda x: {"min_support": x, "min_confidence": 0.2},
        ),
        (
            "Fig. 22b",
            "confidence",
            [0.2, 0.4, 0.6, 0.8],
            "rule_count",
            lambda x: {"min_support": 0.075, "min_confidence": x},
        ),
    ]
    for title, xlabel, xs, _, options in jobs:
        draw(
            next(axes),
            title,
            xlabel,
            xs,
            {"": lambda x, options=options: seconds(db, **options(x))},
            yscale="linear",
        )
    for title, xlabel, xs, key, options in jobs:
        found = {"": lambda x, key=key, options=options: db.mine(**options(x)).info[key]}
        draw(next(axes), title, xlabel, xs, found, key.replace("_count", "s"), yscale="linear")
    next(axes, None)


def prutax_figures():
    algorithms = {name: {"algorithm": name.lower(), **FREQUENT} for name in ("Prutax", "Cumulate")}
    axes = panels("prutax", 3, 2)

    def job(support=0.01, **data):
        return table_4(**{**PRUTAX_DATA, **data}), {"min_support": support}

    draw(
        next(axes),
        "Fig. 3a",
        "support",
        [0.02, 0.01, 0.005, 0.0025],
        compare(algorithms, job),
        xscale="log",
    )
    draw(
        next(axes),
        "Fig. 3b",
        "roots",
        [16, 32, 64, 128, 250],
        compare(algorithms, lambda x: job(roots=x)),
    )
    draw(
        next(axes),
        "Fig. 3c",
        "fanout",
        [2.5, 5, 10, 25],
        compare(algorithms, lambda x: job(fanout=x)),
    )
    draw(
        next(axes),
        "Fig. 3d",
        "depth ratio",
        [0.5, 1, 2, 4],
        compare(algorithms, lambda x: job(depth_ratio=x)),
    )
    for name in ("groceries", "completejourney"):
        db = load(folder_of(name, OPTIONS.data))
        lines = compare(algorithms, lambda x, db=db: (db, {"min_support": x}))
        draw(next(axes), f"Fig. 4 on {name}", "support", [0.03, 0.02, 0.01, 0.006], lines)
    next(axes, None)


if __name__ == "__main__":
    warm_up()
    for part in (table_3, table_5, table_6):
        if re.search(OPTIONS.only, part.__name__):
            publish("experiments.md", part.__name__, part(), OPTIONS.write)
    for part in (
        itemset_figures,
        rule_figures,
        *(msweb_figures, prutax_figures) * bool(OPTIONS.data),
    ):
        if re.search(OPTIONS.only, part.__name__):
            part()
