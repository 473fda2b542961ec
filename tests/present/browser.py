"""Opens reports in Chromium, and reads them as a person would."""

import csv
import re
import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium")
needs_chromium = [
    pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed"),
    pytest.mark.xdist_group("browser"),
]

OVERFLOWING = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
    const box = each.getBoundingClientRect();
    const frame = (each.closest(".plot, section") ?? document.body).getBoundingClientRect();
    return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1);
}).map((each) => each.textContent)"""


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def opened(browser, path, width=1280, touch=False):
    """A page with no network, which must raise no error, show no dialog and fetch nothing."""
    size = {"width": width, "height": 900}
    with browser.new_context(viewport=size, has_touch=touch, offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda ask: ask.url.startswith("http") and faults.append(ask.url))
        page.goto(path.as_uri())
        yield page
        assert faults == []


def drawn(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def visit(page, address):
    """Go to an address within the open page."""
    page.evaluate("(address) => { location.hash = address; }", address)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def first_number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def shown(page):
    """The number of rows that the table's heading states."""
    return first_number(page.text_content("#shown"))


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def queried(db, page, column="rule_id"):
    """The rows of the query that the page shows."""
    return {id_ for (id_,) in db.sql(page.text_content("#query")).select(column).fetchall()}


def overflowing(page):
    """Whatever reaches out of its card or its plot."""
    selector = "header dd, nav *, section :is(button, select, input, td, th, pre, text)"
    return page.evaluate(OVERFLOWING, selector)
