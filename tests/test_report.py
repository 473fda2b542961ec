"""The report, as a file and in a headless browser."""

import html
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import gmine_sql
from tests.helpers import FIXTURES, loaded

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
WATCH = "<script>const errors = []; onerror = (message) => errors.push(message);</script>"
ASK = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((each) => each.textContent);
const search = (text) => { all("#search")[0].value = text; all("#search")[0].oninput(); };
const click = (title) => all("button").find((each) => each.textContent === title).click();
const use = () => { %s };
setTimeout(() => { document.body.textContent = JSON.stringify({ ...use(), errors }); }, 500);
</script>"""

needs_browser = pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")


def in_browser(page, script):
    """Open a report, use it by a script, and return what the script returns."""
    head, _, tail = page.read_text(encoding="utf-8").rpartition("</body>")
    copy = page.with_name("probed.html")
    copy.write_text(head.replace("<body>", "<body>" + WATCH, 1) + ASK % script + tail, "utf-8")
    profile = f"--user-data-dir={page.parent / 'profile'}"
    command = [BROWSER, *FLAGS, profile, "--virtual-time-budget=5000", "--dump-dom", copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert found.pop("errors") == []
    return found


@pytest.fixture(scope="module")
def shop():
    with gmine_sql.connect() as db:
        db.load_transactions(FIXTURES / "shop" / "sales.csv")
        db.load_taxonomy(FIXTURES / "shop" / "taxonomy.csv")
        yield db


@needs_browser
def test_plots_draw_and_the_table_searches_sorts_and_grows(shop, tmp_path):
    run = shop.mine(min_support=0.05, min_confidence=0.6, rules="strong")
    seen = in_browser(
        run.report(tmp_path / "report.html"),
        """
        const seen = { points: all("#scatter .point").length, graph: texts("#graph text") };
        seen.tiles = texts("#taxonomy text");
        seen.fetched = performance.getEntriesByType("resource").length;
        seen.first = texts("#shown")[0];
        click("Show more");
        click("Baskets");
        seen.falling = texts("#rows td:nth-child(4)").map(Number);
        click("Show more");
        click("Baskets");
        seen.rising = texts("#rows td:nth-child(4)").map(Number);
        search("DAIRY wine");
        seen.found = all("#rows tr").length;
        return seen;
        """,
    )
    counts = sorted(count for (count,) in run.rules.select("count").fetchall())
    under = f"SELECT rule_id FROM gmine.rule_items WHERE run_id = {run.id} AND under ="
    matching = shop.sql(f"{under} 'Dairy' INTERSECT {under} 'Wine'").fetchall()
    assert seen["points"] == len(counts)
    assert {"red wine", "brie"} <= set(seen["graph"])
    assert "Drinks 59.2%" in seen["tiles"]
    assert seen["fetched"] == 0
    assert seen["first"] == f"Showing 50 of {len(counts)} rules."
    assert (seen["rising"], seen["falling"]) == (counts[:50], counts[::-1][:50])
    assert seen["found"] == len(matching) > 0


@needs_browser
def test_names_stay_text_and_a_cut_is_stated(tmp_path):
    names = [
        "</script><i>",
        "<!--<script>",
        "<b>x</b>&lt;",
        '<a href="#">y</a>',
        "$title %{x}",
        "😀",
    ]
    db = loaded([names[:2], names[2:4], names[4:]] * 30)
    run = db.mine(min_count=5, min_confidence=1, run_name="<u>night</u>")
    seen = in_browser(
        run.report(tmp_path / "report.html", max_rules=5),
        """return {
            table: texts("#rows span"), graph: texts("#graph text"), tiles: texts("#taxonomy text"),
            title: texts("h1")[0], shown: texts("#shown")[0],
            markup: all("body :is(i, b, u, a)").length,
        };""",
    )
    assert set(seen["table"]) == set(names) <= set(seen["graph"])
    assert {f"{name} 33.3%" for name in names} <= set(seen["tiles"])
    assert "<u>night</u>" in seen["title"]
    assert seen["markup"] == 0
    assert "holds 5 of the run's 6" in seen["shown"]


@needs_browser
@pytest.mark.parametrize(("support", "sections"), [(0.05, ["Taxonomy"]), (1, [])])
def test_a_run_with_no_rules_shows_what_it_has(shop, tmp_path, support, sections):
    page = shop.mine(min_support=support).report(tmp_path / "report.html")
    seen = in_browser(page, 'return { titles: texts("section:not([hidden]) h2") };')
    assert seen["titles"] == ["Most frequent maximal itemsets", *sections]


def test_a_missing_plotly_names_the_extra(shop, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly.offline", None)
    with pytest.raises(gmine_sql.GmineError, match=r"\.\[report\]"):
        shop.mine(min_support=0.5).report(tmp_path / "report.html")
    assert list(tmp_path.iterdir()) == []
