"""The report on small runs: its answers, its cuts, its names, and the ways to use it."""

import json
import re
import sys
from urllib.parse import urlencode

import pytest

import gmine_sql
from tests.helpers import loaded
from tests.present.browser import (
    chromium,
    downloaded,
    drawn,
    first_number,
    needs_chromium,
    opened,
    overflowing,
    queried,
    shown,
    texts,
    visit,
)

pytestmark = needs_chromium

HOSTILE = [
    ["</script><i>", "<!--<script>"],
    ["<img src=x onerror=alert(1)>", '<a href="#">y</a>&lt;'],
    ["$title %{x} $& {run}", "it's'); DROP TABLE x; --"],
    ["=1+1", "a;=2&b#c\r\nd"],
    ["חלב", "خبز"],
    ["\u202eback\u2069", "__proto__"],
    ["Crème brûlée", "BERRIES " + "long" * 40],
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def run(shop):
    return shop.mine(min_support=0.05, min_confidence=0.6, rules="strong")


def test_keyboard_and_touch_drive_one_selection(browser, run, tmp_path):
    with opened(browser, run.report(tmp_path / "shop.html"), width=390, touch=True) as page:
        first = run.summary().findings[0]
        stated = texts(drawn(page), "#findings p")[0]
        assert re.sub("[\u2068\u2069]", "", stated) == f"{first.evidence}."
        assert "bought" not in page.inner_text("body")

        page.keyboard.press("Tab")
        page.keyboard.type("wines")
        page.keyboard.press("Enter")
        assert page.text_content("#about-title:focus") == "Wine"
        assert "under Wine" in " ".join(texts(page, "td mark"))
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Space")
        assert page.url.endswith("#either_exact=Wine")
        assert page.is_visible("#chosen input:focus")
        exact = "list_contains(antecedent || consequent, 'Wine')"
        assert shown(page) == len(run.rules.filter(exact)) > 0

        page.tap("#taxonomy button:has-text('red wine')")
        assert texts(page, "#breadcrumb button") == ["Everything", "Drinks", "Wine", "red wine"]
        assert texts(page, "#companions .more .name")[0] == "brie"
        drawn(page).locator("#graph .annotation", has_text="brie").locator("rect").tap(force=True)
        page.wait_for_url(re.compile("either=brie"))
        page.go_back()
        assert drawn(page).text_content("#about-title") == "red wine"
        assert overflowing(page) == []


def test_a_cut_page_is_fair_and_each_answer_says_what_it_lacks(browser, shop, run, tmp_path):
    members = f"FROM gmine.rule_items WHERE run_id = {run.id}"
    queues = shop.sql(f"SELECT list(rule_id) {members} GROUP BY item, side").fetchall()
    with opened(browser, run.report(tmp_path / "cut.html", max_rules=len(queues))) as page:
        held = {int(row["rule_id"]) for row in downloaded(drawn(page))}
        assert len(held) == len(queues) < len(run.rules)
        assert all(held.intersection(queue) for (queue,) in queues)
        for address, test in {
            "": "true",
            "either=Dairy": "under = 'Dairy'",
            "left=Drinks": "under = 'Drinks' AND side = 'antecedent'",
            "right_exact=Drinks": "item = 'Drinks' AND side = 'consequent'",
        }.items():
            visit(page, address)
            rows = shop.sql(f"SELECT rule_id {members} AND {test}").fetchall()
            expected = {rule_id for (rule_id,) in rows}
            assert queried(shop, page) == expected
            assert shown(page) == len(expected & held)
            assert f"lack {len(expected - held):,} rules" in page.inner_text("#lacking")
        visit(page, "either=Dairy&min_lift=1.5")
        bound = first_number(page.inner_text("#lacking").partition("lack up to")[2])
        assert 0 < len(queried(shop, page) - held) <= bound


def test_names_stay_text_everywhere(browser, tmp_path):
    db = loaded(HOSTILE * 30, schema="my results")
    run = db.mine(min_count=5, min_confidence=1, run_name="<u>night</u>")
    names = {name for pair in HOSTILE for name in pair}
    with opened(browser, run.report(tmp_path / "names.html"), width=390) as page:
        assert set(texts(drawn(page), "td .name")) == names
        assert "<u>night</u>" in page.text_content("h1")
        assert overflowing(page) == []
        rows = downloaded(page)
        assert {name for row in rows for name in json.loads(row["antecedent_labels"])} == names
        assert not any(re.search(r"(^|;)[=+@]", cell) for row in rows for cell in row.values())

        for name in names:
            visit(page, urlencode({"left": name}))
            assert page.text_content("#about-title") == name
            query = db.sql(page.text_content("#query"))
            assert query.select("antecedent").fetchall() == [([name],)]
        visit(page, urlencode({"either": HOSTILE[1][0]}))
        drawn(page).locator("#scatter .point").first.hover(force=True)
        for plotted in ("#graph", "#scatter .hovertext"):
            letters = re.sub(r"[\s\u200e\u2068\u2069]", "", page.text_content(plotted))
            assert all(name.replace(" ", "") in letters for name in HOSTILE[1])
        assert page.locator("body :is(i, u, a, img)").count() == 0

        visit(page, urlencode({"left": "חלב"}))
        parts = page.locator(".claim").first.locator(".name, .arrow").all()
        lefts = [part.bounding_box()["x"] for part in parts]
        assert lefts == sorted(lefts)

        for typed, found in {"CREME brulees": "Crème brûlée", "berry": HOSTILE[-1][1]}.items():
            visit(page, urlencode({"search": typed}))
            assert set(texts(page, "td mark")) == {found}
        visit(page, "highest=interest")
        assert set(texts(page, "td[data-title=Interest]")) == {"unknown"}
        visit(page, "either=<i>&min_constructor=1&highest=__proto__&min_lift=1;DROP")
        assert (shown(page), queried(db, page)) == (0, set())
        assert "is not in this run" in page.text_content("#chosen")


def test_a_run_without_rules_browses_its_itemsets(browser, tmp_path):
    db = loaded([["ale", "nuts"], ["lager"], ["nuts"]] * 5, [("ale", "Beer"), ("lager", "Beer")])
    run = db.mine(min_count=5, itemsets="frequent")
    db.load_taxonomy([("ale", "Drinks")], if_exists="append")
    with opened(browser, run.report(tmp_path / "itemsets.html")) as page:
        assert shown(drawn(page)) == len(run.itemsets)
        page.click("#taxonomy button:has-text('Beer')")
        found = {int(row["itemset_id"]) for row in downloaded(page)}
        with_beer = run.itemsets.filter("items <> ['nuts']").select("itemset_id").fetchall()
        assert found == queried(db, page, "itemset_id") == {id_ for (id_,) in with_beer}
        assert "have changed since the run" in page.inner_text("#companions")


def test_an_empty_run_says_so(browser, shop, tmp_path):
    empty = shop.mine(min_support=1, min_confidence=0.5)
    with opened(browser, empty.report(tmp_path / "empty.html")) as page:
        assert "Nothing is frequent" in drawn(page).inner_text("main")


def test_plot_draws_inline_with_no_network(browser, run, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8>{run.plot()._repr_html_()}", encoding="utf-8")
    with opened(browser, notebook, width=1024) as page:
        frame = drawn(page.query_selector("iframe").content_frame())
        assert frame.locator("section:visible").count() == 3
        assert frame.locator("#scatter .point").count() == len(run.rules)
        frame.click("#taxonomy button:has-text('Dairy')")
        assert 0 < drawn(frame).locator("#scatter .point").count() < len(run.rules)
        frame.click("#back")
        assert drawn(frame).locator("#scatter .point").count() == len(run.rules)


@pytest.mark.parametrize("package", ["plotly", "itables"])
def test_a_missing_library_names_the_extra(run, tmp_path, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(gmine_sql.GmineError, match=rf"{package}.*\.\[report\]"):
        run.report(tmp_path / "report.html")
    assert list(tmp_path.iterdir()) == []
