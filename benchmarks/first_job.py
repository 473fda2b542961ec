"""The whole process of the first `gmine mine` after installing, against a whole PyFIM script.

The script finds maximal itemsets and no rules, so the columns with rules are a bound in its favour.
"""

import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import peers
from common import ROOT, arguments, folder_of, machine, medians, publish, synthetic, table, timed

import gmine_sql

LINES = [
    ("completejourney", 0.003, "fpgrowth"),
    ("hpo", 0.06, "fpgrowth"),
    ("fruithut", 0.0001, "fpgrowth"),
    ("synthetic 1M", 0.05, "eclat"),
    ("synthetic 500k", 0.01, "fpgrowth"),
]
"""Jobs that take the script about 3 to 5 s, each with the faster of PyFIM's miners."""

PEER = """
import gc, sys
gc.disable()
from pathlib import Path
import peers
print(len(peers.pyfim(peers.extend(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]), "m")))
"""


def install(site):
    """This checkout, as pip installs it. The dependencies are those of the running Python."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, ROOT], check=True)


def gmine(site, *words):
    """Every call is a first one, since it has an empty folder for Numba's own cache."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "PYTHONPATH": str(site), "NUMBA_CACHE_DIR": cache}
        command = [sys.executable, site / "bin" / "gmine", *map(str, words)]
        done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Compiling" not in done.stderr, words


def script(folder, miner, min_count):
    command = [sys.executable, "-c", PEER, folder, miner, str(min_count)]
    return int(subprocess.check_output(command, cwd=ROOT / "benchmarks"))


def checked_min_count(site, words, folder, miner):
    """Run both sides once, untimed, and check that they find the same sets with the same counts."""
    with tempfile.TemporaryDirectory() as scratch:
        gmine(site, *words, "--db", file := Path(scratch, "run.duckdb"))
        with gmine_sql.connect(file) as db:
            min_count = db.run().info["min_count"]
            ours = db.run().itemsets.select("items, count").fetchall()
    extended = peers.extend(folder)
    codes = extended.codes_of()
    closed = {frozenset(code for item in items for code in codes[item]): n for items, n in ours}
    theirs = peers.pyfim(extended, miner, min_count, "m")
    assert closed == {frozenset(items): n for items, n in theirs}
    return min_count


def side_by_side(site, folder, support, miner, repeats):
    """Median seconds of the script, of our itemsets, and of those with rules."""
    words = ["mine", folder / "baskets.parquet", "--taxonomy", folder / "taxonomy.parquet"]
    words += ["--min-support", support]
    jobs = {
        "script": partial(script, folder, miner, checked_min_count(site, words, folder, miner)),
        "itemsets": partial(gmine, site, *words),
        "rules": partial(gmine, site, *words, "--min-confidence", 0.8),
    }
    return medians(jobs, repeats)[0].values()


def first_jobs(site, options):
    rows, speedups = [], []
    for name, support, miner in LINES:
        is_half = name == "synthetic 500k"
        folder = synthetic(baskets=500_000) if is_half else folder_of(name, options.data)
        if folder and re.search(options.only, name):
            peer, *ours = side_by_side(site, folder, support, miner, options.repeats)
            speedups.append([peer / each for each in ours])
            cells = [cell for each in ours for cell in (f"{each:.2f}", f"**{peer / each:.1f}x**")]
            rows.append([name, support, f"{peer:.2f}", *cells])
            print(*rows[-1], flush=True)
    alone, both = (f"**{statistics.geometric_mean(each):.1f}x**" for each in zip(*speedups))
    rows.append(["geometric mean", "", "", "", alone, "", both])
    header = ["Data", "Support", "PyFIM script, s", "`gmine mine`, s", "Speed-up"]
    return table([*header, "With rules at 0.8, s", "Speed-up"], rows)


def small_jobs(site, options):
    readme = (ROOT / "README.md").read_text().replace("\\\n", "")
    example = shlex.split(re.search(r"gmine (mine fixtures.*)", readme)[1])
    jobs = {
        "`gmine --help`": partial(gmine, site, "--help"),
        "The README's example": partial(gmine, site, *example),
    }
    return [[name, f"{took:.2f}"] for name, took in medians(jobs, options.repeats)[0].items()]


def main():
    options = arguments(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch)
        building = ["Building and installing the wheel", f"{timed(partial(install, site))[0]:.0f}"]
        large = first_jobs(site, options)
        small = table(["Command", "Seconds"], [*small_jobs(site, options), building])
    text = f"{large}\n\n{small}\n\nMeasured on {machine()}."
    publish("performance.md", "start", text, options.write)


if __name__ == "__main__":
    main()
