"""The report on a run of over 200,000 rules agrees with the database, at three widths."""

import json
import re

import pytest

import gmine_sql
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
WIDTHS = [390, 1024, 1280]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    gmine_sql.generate(folder, baskets=2000, items=100, roots=8, patterns=40, basket_size=6, seed=1)
    with gmine_sql.connect() as db:
        db.load_transactions(folder / "baskets.parquet")
        db.load_taxonomy(folder / "taxonomy.parquet")
        assert db.mine(min_count=9, min_confidence=0.5).info["rule_count"] > 200_000
        yield db


@pytest.fixture(scope="module")
def file(db, tmp_path_factory):
    return db.run(1).report(tmp_path_factory.mktemp("report") / "large.html")


@pytest.fixture(scope="module")
def large_page(file):
    with chromium() as browser, opened(browser, file) as page:
        yield drawn(page)


@pytest.fixture
def page(large_page):
    visit(large_page, "")
    return large_page


def rules_where(db, *conditions):
    query = f"SELECT rule_id FROM gmine.rules WHERE {' AND '.join(conditions)}"
    return {rule_id for (rule_id,) in db.sql(query).fetchall()}


def mentioning(test):
    return f"rule_id IN (SELECT rule_id FROM gmine.rule_items WHERE {test})"


def test_the_file_is_small_and_holds_the_whole_run(db, file, page):
    info = db.run(1).info
    sizes = [2000, len(db.run(1).findings), info["rule_count"], info["itemset_count"]]
    assert file.stat().st_size < 15e6
    assert [first_number(text) for text in texts(page, "#sizes dd")] == sizes
    assert shown(page) == info["rule_count"]
    assert page.is_hidden("#lacking")


@pytest.mark.parametrize("width", WIDTHS)
def test_counts_filters_and_the_download_agree_with_the_database(db, page, width):
    page.set_viewport_size({"width": width, "height": 900})
    bar = page.locator("#taxonomy button").nth(WIDTHS.index(width))
    category = bar.locator("bdi").text_content()
    bar.click()
    assert shown(page) == len(rules_where(db, mentioning(f"under = '{category}'")))

    page.select_option("#chosen select", "left")
    on_left = mentioning(f"under = '{category}' AND side = 'antecedent'")
    assert shown(page) == len(rules_where(db, on_left))

    page.select_option("#range-measure", "lift")
    page.fill("#range-low", "2.5")
    page.click("#range button")
    page.select_option("#range-measure", "confidence")
    page.fill("#range-low", "60")
    page.fill("#range-high", "75")
    page.press("#range-high", "Enter")
    page.fill("#search", "C13")
    searched = mentioning("regexp_matches(under_label, '\\bc13')")
    page.select_option("#sort", "lift")
    expected = rules_where(db, on_left, searched, "lift >= 2.5", "confidence BETWEEN 0.6 AND 0.75")
    rows = downloaded(page)
    assert shown(page) == len(rows) == len(expected) > 20
    assert {int(row["rule_id"]) for row in rows} == queried(db, page) == expected
    lifts = [float(row["lift"]) for row in rows]
    assert lifts == sorted(lifts, reverse=True)
    assert [*map(float, texts(page, "td[data-title=Lift]"))] == pytest.approx(lifts[:20], abs=0.006)
    assert page.locator("tbody tr:has(mark)").count() == 20
    assert overflowing(drawn(page)) == []

    page.click("#clear")
    assert shown(page) == db.run(1).info["rule_count"]
    assert overflowing(drawn(page)) == []
    page.click("#back")
    page.wait_for_url(re.compile("highest=lift"))
    assert shown(page) == len(expected)


def test_every_measure_is_that_of_the_view_and_is_explained(db, page):
    visit(page, "min_count=40")
    rows = {int(row["rule_id"]): row for row in downloaded(page)}
    view = db.sql("FROM gmine.rules WHERE count >= 40")
    figures = {name for name, kind in zip(view.columns, view.types) if kind in ("DOUBLE", "BIGINT")}
    figures -= {"run_id", "rule_id"}
    assert len(rows) == len(view) > 10_000
    assert len(texts(page, "#range-measure option")) == len(figures)
    assert set(texts(page, "#sort option")[1:]) <= set(texts(page, "#glossary dt"))
    for values in view.fetchall():
        rule = dict(zip(view.columns, values))
        row = rows[rule["rule_id"]]
        for name in ("antecedent_labels", "consequent_labels"):
            assert json.loads(row[name]) == rule[name]
        for name in figures - {"p_value"}:
            assert (float(row[name]) if row[name] else None) == rule[name], name
        assert abs(float(row["p_value"]) - rule["p_value"]) <= 1e-9 * rule["p_value"] + 1e-300


def test_a_cell_of_the_plot_selects_the_rules_that_it_counts(db, page):
    plot = drawn(page).locator("#scatter .nsewdrag")
    corner = {"x": 4, "y": plot.bounding_box()["height"] - 4}
    plot.hover(position=corner, force=True)
    counted = first_number(page.text_content("#scatter .hovertext"))
    plot.click(position=corner, force=True)
    page.wait_for_url(re.compile("min_confidence"))
    assert shown(page) == counted == len(queried(db, page))


def test_paper_has_every_column_and_no_controls(page):
    visit(page, "min_interest=1&min_leverage=0")
    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    try:
        page.wait_for_selector("#scatter svg[width='680']")
        assert page.locator("tbody tr:first-child td:visible").count() == 9
        assert overflowing(page) == []
        assert page.is_hidden("#download")
    finally:
        page.emulate_media(media="screen")
