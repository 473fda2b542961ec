"""gmine_sql against PyFIM, side by side, from the same Parquet files."""

import multiprocessing
import re
import statistics
from functools import partial

import peers
from common import (
    ROOT,
    arguments,
    folder_of,
    load,
    machine,
    medians,
    publish,
    pyplot,
    table,
    timed,
    warm_up,
)

LINES = [
    ("completejourney", 0.02),
    ("completejourney", 0.005),
    ("groceries", 0.001),
    ("fruithut", 0.001),
    ("hpo", 0.1),
    ("hpo", 0.07),
    ("retail", 0.001),
    ("chess", 0.5),
    ("synthetic 10k", 0.001),
    ("synthetic 1M", 0.05),
    ("synthetic 1M", 0.01),
    ("synthetic 1M wide", 0.01),
]
HELD_OUT_LINES = [
    ("mushroom", 0.1),
    ("mushroom", 0.01),
    ("msweb", 0.005),
    ("msweb", 0.0005),
    ("foodmart", 0.005),
    ("foodmart", 0.0005),
    ("retail", 0.005),
    ("retail", 0.0002),
    ("chess", 0.6),
    ("chess", 0.35),
    ("fruithut", 0.01),
    ("fruithut", 0.0003),
    ("hpo", 0.15),
    ("hpo", 0.06),
    ("groceries", 0.005),
    ("groceries", 0.0005),
    ("completejourney", 0.05),
    ("completejourney", 0.003),
]
"""Each real data set as a small job and as a larger one, at thresholds that `LINES` lacks."""
FREQUENT_LINES = [("completejourney", 0.005), ("synthetic 1M", 0.01)]
COUNTING_LINES = [("groceries", 0.01), ("completejourney", 0.02), ("synthetic 1M", 0.05)]
MAXIMAL_HEADER = [
    "Data",
    "Support",
    "Maximal sets",
    "gmine_sql, s",
    "PyFIM, s",
    "Its miner",
    "Speed-up",
]


def ours(folder, support, **options):
    return load(folder).mine(min_support=support, **options)


def peer(folder, miner, min_count, target):
    extended = peers.extend(folder)
    return extended, peers.pyfim(extended, miner, min_count, target)


def report(sender, job):
    sender.send(timed(job))


def attempt(job, seconds):
    """`timed(job)` from another process, or None if it takes longer than this."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=report, args=(sender, job))
    process.start()
    result = receiver.recv() if receiver.poll(seconds) else None
    process.kill()
    process.join()
    return result


def size_of_peer(*arguments):
    return len(peer(*arguments)[1])


def faster_miner(folder, min_count, target):
    """One trial of each. eclat runs here only if it does not take far longer in another process."""
    fpgrowth = timed(partial(size_of_peer, folder, "fpgrowth", min_count, target))[0]
    eclat = partial(size_of_peer, folder, "eclat", min_count, target)
    if fpgrowth > 1:
        finished = attempt(eclat, fpgrowth + 1)
        return "eclat" if finished and finished[0] < fpgrowth else "fpgrowth"
    return "eclat" if timed(eclat)[0] < fpgrowth else "fpgrowth"


def side_by_side(folder, support, target, repeats, **variants):
    """Median seconds of the peer and of each variant of our options, with the answers checked."""
    jobs = {name: partial(ours, folder, support, **options) for name, options in variants.items()}
    first = next(iter(jobs.values()))()
    min_count = first.info["min_count"]
    miner = faster_miner(folder, min_count, target)
    seconds, results = medians(
        {**jobs, "peer": partial(peer, folder, miner, min_count, target)}, repeats
    )
    extended, found = results.pop("peer")
    codes = extended.codes_of()

    def closed(items):
        return frozenset(code for item in items for code in codes[item])

    # Among all frequent sets the peer lists each g-itemset once for every choice of its ancestors.
    names = extended.names()
    theirs = {closed(names[code] for code in items): count for items, count in found}
    for run in results.values():
        assert {
            closed(items): n for items, n in run.itemsets.select("items, count").fetchall()
        } == theirs
    return seconds, miner, len(theirs)


def maximal_row(name, support, folder, repeats):
    """A row under `MAXIMAL_HEADER`, and its speed-up."""
    seconds, miner, size = side_by_side(folder, support, "m", repeats, ours={})
    speedup = seconds["peer"] / seconds["ours"]
    times = f"{seconds['ours']:.3f}", f"{seconds['peer']:.3f}"
    row = [name, support, f"{size:,}", *times, miner, f"**{speedup:.1f}x**"]
    print(*row, flush=True)
    return row, speedup


def mean_row(mean):
    return ["geometric mean", "", "", "", "", "", f"**{mean:.1f}x**"]


def maximal(lines, options):
    rows, speedups = [], {}
    for name, support, folder in lines:
        row, speedup = maximal_row(name, support, folder, options.repeats)
        speedups[f"{name} at {support}"] = speedup
        rows.append(row)
    mean = statistics.geometric_mean(speedups.values())
    rows.append(mean_row(mean))
    if options.write:
        plot(speedups, mean)
    return f"{table(MAXIMAL_HEADER, rows)}\n\nMeasured on {machine()}."


def plot(speedups, mean):
    figure, axes = pyplot().subplots(figsize=(7, 3.6), layout="constrained")
    ordered = dict(sorted(speedups.items(), key=lambda line: line[1]))
    bars = axes.barh(
        list(ordered), [each - 1 for each in ordered.values()], left=1, color="#2a6f97"
    )
    axes.bar_label(bars, [f"{each:.1f}x" for each in ordered.values()], padding=3)
    axes.axvline(mean, color="#bc4b51", linestyle="--", label=f"geometric mean, {mean:.1f}x")
    axes.set(xscale="log", xlabel="PyFIM's time over gmine_sql's", xlim=(0.4, 40))
    axes.set_xticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(ROOT / "docs" / "speed.png", dpi=110)


def held_out(lines, options):
    if not lines:
        return "These lines need the real data sets."
    rows, speedups = zip(*(maximal_row(*line, options.repeats) for line in lines))
    return table(MAXIMAL_HEADER, [*rows, mean_row(statistics.geometric_mean(speedups))])


def rules(lines, options):
    rows = []
    for name, support, folder in lines:
        if (folder / "taxonomy.parquet").exists():
            jobs = {
                each: partial(ours, folder, support, min_confidence=each) for each in (None, 0.8)
            }
            seconds, runs = medians(jobs, options.repeats)
            alone, both = seconds.values()
            found = f"{runs[0.8].info['rule_count']:,}"
            rows.append(
                [name, support, found, f"{alone:.2f}", f"{both:.2f}", f"{both / alone:.1f}x"]
            )
    return table(
        ["Data", "Support", "Essential rules", "Itemsets, s", "With rules, s", "Ratio"], rows
    )


def frequent(lines, options):
    variants = {"default": {"itemsets": "frequent"}}
    variants["prutax"] = {"itemsets": "frequent", "algorithm": "prutax"}
    rows = []
    for name, support, folder in lines:
        seconds, _, size = side_by_side(folder, support, "s", options.repeats, **variants)
        speedup = f"**{seconds['peer'] / seconds['default']:.1f}x**"
        rows.append(
            [name, support, f"{size:,}", *(f"{each:.2f}" for each in seconds.values()), speedup]
        )
    return table(
        ["Data", "Support", "Frequent sets", "Default, s", "Prutax, s", "PyFIM, s", "Speed-up"],
        rows,
    )


def counting(lines, options):
    variants = {each: {"counting": each} for each in ("auto", "memory", "sql")}
    rows = []
    for name, support, folder in lines:
        seconds, _, _ = side_by_side(folder, support, "m", options.repeats, **variants)
        rows.append([name, support, *(f"{each:.3f}" for each in seconds.values())])
    return table(["Data", "Support", "auto, s", "memory, s", "sql, s", "PyFIM, s"], rows)


def main():
    options = arguments(__doc__).parse_args()
    warm_up()
    parts = {
        maximal: LINES,
        held_out: HELD_OUT_LINES,
        rules: LINES,
        frequent: FREQUENT_LINES,
        counting: COUNTING_LINES,
    }
    for part, lines in parts.items():
        if re.search(options.only, part.__name__):
            found = [
                (*line, folder) for line in lines if (folder := folder_of(line[0], options.data))
            ]
            publish("performance.md", part.__name__, part(found, options), options.write)


if __name__ == "__main__":
    main()
