"""The report's size, and how long it takes to write, open and filter in Chromium."""

import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

from common import arguments, folder_of, load, machine, publish, table, timed
from playwright.sync_api import sync_playwright

RUNS = [("completejourney", 0.005, 0.5), ("hpo", 0.1, 0.8)]
"""Each data set with its support and confidence."""

# A task that is queued from an animation frame runs once that frame has been painted.
SECONDS_TO_SHOW = """async (change) => {
    const painted = new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const started = performance.now();
    select(change);
    await painted;
    return (performance.now() - started) / 1000;
}"""


def drawn(page):
    page.wait_for_selector("body[aria-busy=false]")


def seconds_to_show(page, change):
    seconds = page.evaluate(SECONDS_TO_SHOW, change)
    drawn(page)
    return seconds


def visit(browser, file):
    """Seconds to open, to open with plots, for the slowest filter, and to sort."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(
            """new MutationObserver(() => {
                if (document.querySelector("tbody td")) window.opened ??= performance.now();
                if (document.body?.ariaBusy === "false") window.plotted ??= performance.now();
            }).observe(document, { subtree: true, attributes: true });"""
        )
        page.goto(file.as_uri())
        drawn(page)
        opening = page.evaluate("[opened / 1000, plotted / 1000]")
        commonest = page.locator("#taxonomy bdi").first.text_content()
        filters = [
            {"search": commonest[:1]},
            {"search": "", "chosen": [{"label": commonest, "side": "either", "exact": False}]},
            {"ranges": {"lift": {"low": 1.5}}},
            {"chosen": [], "ranges": {}},
        ]
        slowest = max(seconds_to_show(page, change) for change in filters)
        return *opening, slowest, seconds_to_show(page, {"sort": "lift"})


def main():
    options, rows = arguments(__doc__).parse_args(), []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, support, confidence in RUNS:
            if (folder := folder_of(name, options.data)) is None:
                continue
            with load(folder) as db:
                run = db.mine(min_support=support, min_confidence=confidence)
                writing, file = timed(partial(run.report, Path(scratch, f"{name}.html")))
            visits = [visit(browser, file) for _ in range(options.repeats)]
            rows.append(
                [
                    f"{name}, support {support}, confidence {confidence}",
                    f"{run.info['rule_count']:,}",
                    f"{file.stat().st_size / 1e6:.1f} MB",
                    f"{writing:.1f} s",
                    *(f"{statistics.median(seconds):.2f} s" for seconds in zip(*visits)),
                ]
            )
        setting = f"On {machine()}, Chromium {browser.version.partition('.')[0]}."
    header = ["Run", "Rules", "File", "Written in", "Opens", "With plots", "Filter", "Sort"]
    publish("report.md", "report", f"{table(header, rows)}\n\n{setting}", options.write)


if __name__ == "__main__":
    main()
