"""The experiments of both papers, with their tables and plots."""

import random
import re
from functools import cache, partial
from math import nan
from typing import NamedTuple

from common import (
    ROOT,
    arguments,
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

OPTIONS = arguments(__doc__).parse_args()
PUBLISHED = {"algorithm": "published", "batch_size": 1, "sigma": -1}
"""Without PHDB, as in most of the paper's experiments: each frequency takes a scan."""
LATTICE = {"algorithm": "lattice"}
BASIC = {"algorithm": "basic", "itemsets": "frequent"}
COLOURS = {"MFGI_class": "C0", "EGR_class": "C0", "default": "C2", "Basic": "C1", "lattice": "C1"}
TABLE_6 = {
    0.3: (12, 44),
    0.2: (35, 115),
    0.1: (152, 517),
    0.075: (206, 969),
    0.05: (340, 2122),
    0.025: (947, 7645),
}
"""By support, the paper's maximal g-itemsets and false positives."""
CONFIDENCES = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


class Cost(NamedTuple):
    scans: float
    frequencies: float
    seconds: float


@cache
def table_4(**changes):
    return load(synthetic(**{"baskets": 10_000, **changes}))


@cache
def binary_tree(size):
    """§7.1's data: 1,000 baskets of 2 to 5 random leaves of a complete binary tree."""
    rng, db = random.Random(0), gmine_sql.connect()
    leaves = range(size // 2 + 1, size + 1)
    db.load_transactions([rng.sample(leaves, rng.randint(2, 5)) for _ in range(1000)])
    db.load_taxonomy([(node, node // 2) for node in range(2, size + 1)])
    return db


@cache
def cost(db, **options):
    """What `mine` takes, or NaNs where the algorithm refuses the job. Slow jobs are timed once."""
    job = partial(db.mine, counting="memory", **options)
    try:
        seconds, run = timed(job)
    except gmine_sql.LimitError:
        return Cost(nan, nan, nan)
    if seconds < 0.5:
        seconds = medians({"job": job}, OPTIONS.repeats)[0]["job"]
    batches = db.sql(f"FROM gmine.batches WHERE run_id = {run.id} AND counts > 0")
    return Cost(*batches.aggregate("count(*), sum(counts)").fetchall()[0], seconds)


def cells(taken):
    return [f"{taken.scans:,}", f"{taken.frequencies:,}", f"{taken.seconds:.3f}"]


def phdb(num, sigma):
    options = {**PUBLISHED, "batch_size": num, "sigma": sigma}
    return cost(table_4(), min_support=0.05, **options)


@cache
def published_info(**thresholds):
    return table_4().mine(counting="memory", **PUBLISHED, **thresholds).info


def full_lattice(size):
    """What MFGI_lattice would count from the very top: all but the sets below a maximal one."""
    itemsets = 1
    for _ in range(size.bit_length() - 1):
        itemsets = (1 + itemsets) ** 2
    frequent, maximal = (
        binary_tree(size).mine(min_support=0.3, itemsets=kind).info["itemset_count"]
        for kind in ("frequent", "maximal")
    )
    return itemsets - frequent + maximal


def table_3():
    paper = {
        15: (("2,645", "668", "3.9"), ("33", "92", "1.2")),
        31: (("3,600,000", "450,000", "30,000"), ("83", "243", "1.5")),
    }
    rows, unknown = [], ["", "", ""]
    for size, (lattice, mfgi_class) in paper.items():
        db = binary_tree(size)
        ours = partial(cost, db, min_support=0.3)
        nodes = len(db.mine(min_support=0.3, trace=True, **PUBLISHED).trace)
        rows += [
            [f"{size}: full lattice, calculated", "", "", f"{full_lattice(size):,}", "", *lattice],
            [f"{size}: MFGI_class", nodes, *cells(ours(**PUBLISHED)), *mfgi_class],
            [f"{size}: lattice of the frequent g-items", "", *cells(ours(**LATTICE)), *unknown],
            [f"{size}: default", "", *cells(ours()), *unknown],
        ]
    header = ["G-items: search", "Nodes", "Scans", "Frequencies", "Seconds"]
    return table([*header, "Paper: nodes", "Frequencies", "Seconds"], rows)


def table_5():
    paper = {1: 1, 5: 2.5, 10: 4.4, 20: 6.2, 50: 11.7, 100: 12.3}
    rows = []
    for num, theirs in paper.items():
        rows.append([num, theirs])
        for taken in (phdb(num, -1), phdb(num, 1)):
            rows[-1] += [f"**{phdb(1, -1).scans / taken.scans:.1f}**", *cells(taken)]
    columns = ["Scans", "Frequencies", "Seconds"]
    header = ["*num*", "Paper: speed-up", "σ = -1: speed-up", *columns, "σ = 1: speed-up", *columns]
    scans, frequencies, seconds = cells(cost(table_4(), min_support=0.05))
    default = f"The default search takes {scans} scans, {frequencies} frequencies and {seconds} s."
    return f"{table(header, rows)}\n\n{default}"


def table_6():
    rows = []
    for support, theirs in TABLE_6.items():
        info = published_info(min_support=support)
        rows.append([support])
        for true, false in ((info["itemset_count"], info["false_positives"]), theirs):
            rows[-1] += [f"{true:,}", f"{false:,}", f"{false / true:.1f}"]
    rest = ["False positives", "Ratio"]
    return table(["Support", "Maximal sets", *rest, "Paper: maximal sets", *rest], rows)


def figure_20():
    runs = [published_info(min_support=0.3, min_confidence=each) for each in CONFIDENCES]
    rows = [
        [name, *(f"{info[f'{name.lower()}_pruning']:,}" for info in runs)]
        for name in ("MINCONF", "MAXCONF", "Implication")
    ]
    return table(["Confidence", *CONFIDENCES], rows)


def prutax():
    data = {"baskets": 100_000, "items": 10_000, "roots": 64, "fanout": 5}
    data |= {"basket_size": 10, "patterns": 2000}
    jobs = [
        ("3a: support 0.01", 0.01, {}, ""),
        ("3a: support 0.005", 0.005, {}, ""),
        ("3b: 16 roots", 0.01, {"roots": 16}, ""),
        ("3b: 250 roots", 0.01, {"roots": 250}, ""),
        ("3c: fanout 2.5", 0.01, {"fanout": 2.5}, "nearly 6"),
        ("3d: depth ratio 4", 0.01, {"depth_ratio": 4}, "nearly 5"),
    ]
    rows = []
    for name, support, changes, theirs in jobs:
        job = partial(cost, table_4(**data | changes), min_support=support, itemsets="frequent")
        slow, fast = job(algorithm="cumulate"), job(algorithm="prutax")
        ratio = f"{slow.seconds / fast.seconds:.1f}"
        rows.append([name, *cells(slow)[1:], *cells(fast)[1:], ratio, theirs])
    header = ["Figure", "Cumulate: frequencies", "Seconds", "Prutax: frequencies", "Seconds"]
    return table([*header, "Speed-up", "Paper"], rows)


def panels(rows, columns):
    size = (3.3 * columns, 2.5 * rows)
    return pyplot().subplots(rows, columns, figsize=size, layout="constrained")


def save(figure, name):
    if OPTIONS.write:
        figure.savefig(ROOT / "docs" / "experiments" / f"{name}.png", dpi=90)


def draw(axes, xs, lines, **settings):
    for label, ys in lines.items():
        print(settings.get("title"), settings["ylabel"], label, xs, [round(y, 3) for y in ys])
        axes.plot(xs, ys, marker="o", markersize=3, label=label, color=COLOURS.get(label))
    axes.set(yscale="log", **settings)
    if len(lines) > 1 and "title" in settings:
        axes.legend(frameon=False)


def draw_costs(column, title, xlabel, xs, lines, xscale="linear"):
    """Three panels, one above the other. `lines` has each label's `Cost` at each x."""
    for axes, unit in zip(column, Cost._fields):
        ys = {label: [getattr(each, unit) for each in costs] for label, costs in lines.items()}
        heading = {"title": title} if unit == "scans" else {}
        draw(axes, xs, ys, xlabel=xlabel, ylabel=unit, xscale=xscale, **heading)


def compare(name, searches, experiments, **defaults):
    """A column of panels for each experiment, which varies a threshold or the data."""
    figure, axes = panels(3, len(experiments))
    for column, (title, varied, xs) in zip(axes.T, experiments):
        lines = {label: [] for label in searches}
        for x in xs:
            db = table_4() if varied in defaults else table_4(**{varied: x})
            thresholds = defaults | {varied: x} if varied in defaults else defaults
            for label, options in searches.items():
                lines[label].append(cost(db, **thresholds, **options))
        draw_costs(column, title, varied, xs, lines, "log" if varied == "baskets" else "linear")
    save(figure, name)


def itemset_figures():
    experiments = [
        ("Fig. 11a", "levels", [2, 3, 4, 5, 6, 7]),
        ("Fig. 11b", "min_support", list(TABLE_6)),
        ("Fig. 14", "baskets", [10**4, 10**5, 10**6]),
    ]
    searches = {"MFGI_class": PUBLISHED, "Basic": BASIC, "default": {}}
    compare("itemsets", searches, experiments, min_support=0.05)


def rule_figures():
    experiments = [
        ("Fig. 16", "min_confidence", CONFIDENCES[::2]),
        ("Fig. 17", "min_support", [0.3, 0.25, 0.2, 0.15, 0.1]),
        ("Fig. 18", "levels", [3, 4, 5, 6, 7]),
        ("Fig. 19", "baskets", [10**4, 10**5, 10**6]),
    ]
    searches = {"EGR_class": PUBLISHED, "lattice": LATTICE, "default": {}}
    compare("rules", searches, experiments, min_support=0.3, min_confidence=0.8)


def figure_12():
    figure, axes = panels(3, 2)
    sigmas = [-1, -0.8, -0.6, -0.4, -0.2, 0, 0.5, 1]
    for column, (part, num) in zip(axes.T, {"a": 100, "b": 7}.items()):
        lines = {
            "MFGI_class": [phdb(num, sigma) for sigma in sigmas],
            "default": [cost(table_4(), min_support=0.05)] * len(sigmas),
        }
        draw_costs(column, f"Fig. 12{part}: num = {num}", "σ", sigmas, lines)
    save(figure, "sigma")


def figure_15():
    figure, axes = panels(1, 1)
    lines = {
        "here": [published_info(min_support=each)["itemset_count"] for each in TABLE_6],
        "paper": [true for true, _ in TABLE_6.values()],
    }
    draw(axes, list(TABLE_6), lines, title="Fig. 15", xlabel="min_support", ylabel="maximal sets")
    save(figure, "maximal")


if __name__ == "__main__":
    warm_up()
    for part in (table_3, table_5, table_6, figure_20, prutax):
        if re.search(OPTIONS.only, part.__name__):
            publish("experiments.md", part.__name__, part(), OPTIONS.write)
    for part in (figure_12, figure_15, itemset_figures, rule_figures):
        if re.search(OPTIONS.only, part.__name__):
            part()
