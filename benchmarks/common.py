"""What the benchmarks share: data sets, timing, tables and plots."""

import argparse
import gc
import os
import platform
import re
import statistics
import time
from importlib.metadata import version
from pathlib import Path

import gmine_sql

ROOT = Path(__file__).parent.parent
GENERATED = ROOT / "benchmarks" / "data"
SYNTHETIC = {
    "synthetic 10k": {"baskets": 10_000},
    "synthetic 1M": {"baskets": 1_000_000},
    "synthetic 1M wide": {"baskets": 1_000_000, "items": 10_000, "basket_size": 10},
}


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=lambda text: Path(text).resolve(),
        help="a folder with NAME/baskets.parquet and NAME/taxonomy.parquet for each real data set",
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="run the parts whose name matches this pattern")
    parser.add_argument("--write", action="store_true", help="put the results into docs/")
    return parser


def synthetic(**parameters):
    """The folder of a generated data set, which is made on first use."""
    folder = GENERATED / "-".join(f"{name}_{value}" for name, value in sorted(parameters.items()))
    if not (folder / "taxonomy.parquet").exists():
        gmine_sql.generate(folder, **parameters)
    return folder


def folder_of(name, data):
    """None for a real data set that is not there."""
    if name in SYNTHETIC:
        return synthetic(**SYNTHETIC[name])
    return data / name if data and (data / name).is_dir() else None


def load(folder, database=":memory:"):
    db = gmine_sql.connect(database)
    db.load_transactions(folder / "baskets.parquet", basket="basket_id", item="item")
    if (folder / "taxonomy.parquet").exists():
        db.load_taxonomy(folder / "taxonomy.parquet", child="child", parent="parent")
    return db


def timed(job):
    """(seconds, result). Python's cycle collector is off, since it slows the peers' many lists."""
    gc.collect()
    gc.disable()
    try:
        started = time.perf_counter()
        result = job()
        return time.perf_counter() - started, result
    finally:
        gc.enable()


def medians(jobs, repeats):
    """Run the jobs in turn, again and again. Returns each one's median seconds and last result."""
    seconds, results = {name: [] for name in jobs}, {}
    for _ in range(repeats):
        for name, job in jobs.items():
            results.pop(name, None)
            took, results[name] = timed(job)
            seconds[name].append(took)
    return {name: statistics.median(each) for name, each in seconds.items()}, results


def warm_up():
    db = load(synthetic(baskets=10_000))
    db.mine(min_support=0.01, min_confidence=0.8, counting="memory")
    db.mine(min_support=0.01, itemsets="frequent", algorithm="prutax")
    db.mine(min_support=0.1, counting="sql")


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "numba", "numpy"))
    processor = model[1] if model else platform.processor()
    return f"{os.cpu_count()} cores of {processor}, Python {platform.python_version()}, {packages}"


def table(header, rows):
    """Markdown, with all columns but the first aligned right."""
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page, section, text, write):
    """Print a result and, if asked, put it between the section's two markers in a docs page."""
    print(f"\n{section}\n{text}\n", flush=True)
    if write:
        path = ROOT / "docs" / page
        marked = re.compile(rf"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
        updated, found = marked.subn(lambda m: f"{m[1]}\n{text}\n\n{m[2]}", path.read_text())
        assert found == 1, f"{page} has no section {section}"
        path.write_text(updated)


def pyplot():
    import matplotlib

    matplotlib.use("Agg")
    import matplotlib.pyplot as plt

    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "font.size": 9})
    return plt
