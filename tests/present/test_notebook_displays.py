"""What a real Jupyter kernel shows for affinities, scores and a profile."""

from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.xdist_group("notebook")

JAM = "<img src=x> $jam$"
SETUP = f"""
import duckdb, gmine_sql
formatter = get_ipython().display_formatter.formatters["text/html"]
formatter.for_type(duckdb.DuckDBPyRelation, lambda relation: "<p>the user's own</p>")
db = gmine_sql.connect()
sales = db.sql('''
    SELECT i, nullif(i // 30, 4) AS week, ['north', '<b>'][i % 2 + 1] AS store, unnest(
        [['tea', '{JAM}'], ['tea', '{JAM}'], ['ham'], ['ham'], ['{JAM}']][i % 5 + 1]
    ) AS item
    FROM range(150) AS baskets(i)''')
db.load_transactions(sales, basket="i", item="item", keep=["week", "store"])
rule = ("tea", "{JAM}")
"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """Runs a cell, and gives the HTML of its result as a tree."""
    pytest.importorskip("ipykernel")
    manager = pytest.importorskip("jupyter_client.manager")
    with pytest.MonkeyPatch.context() as patch:
        for variable in "IPYTHONDIR", "JUPYTER_DATA_DIR":
            patch.setenv(variable, str(tmp_path_factory.mktemp("jupyter")))
        with manager.run_kernel() as kernel:

            def run(cell):
                outputs = []
                kernel.execute_interactive(cell, output_hook=outputs.append, timeout=120)
                assert not [each["content"] for each in outputs if each["msg_type"] == "error"]
                results = [each for each in outputs if each["msg_type"] == "execute_result"]
                return results and ElementTree.fromstring(
                    results[0]["content"]["data"]["text/html"]
                )

            run(SETUP)
            yield run


def text(node):
    return "".join(node.itertext())


def rows(page, columns):
    return [[text(cell) for cell in row][:columns] for row in page.iterfind(".//tbody/tr")]


def test_affinities_have_a_table_for_each_direction(shown):
    page = shown("db.affinities('tea')")
    assert rows(page, 4) == [[JAM, "60", "36.0", "1.67"], ["ham", "0", "24.0", "0.00"]]
    assert "More often with tea" in text(page) and "Less often with tea" in text(page)
    more, less = (float(dot.get("cx")) for dot in page.iter("circle"))
    assert less < float(page.find(".//line").get("x1")) < more
    assert page.find(".//img") is None


def test_affinities_with_no_direction_say_so(shown):
    page = shown("db.affinities('tea', where='basket_no < 5')")
    assert "none is with tea more or less often" in text(page) and not rows(page, 1)


def test_pairs_state_their_limit(shown):
    cell = """
twins = gmine_sql.connect()
twins.load_transactions([[f"a{i % 25}", f"b{i % 25}"] for i in range(500)])
twins.affinities()"""
    page = shown(cell)
    assert "Pairs that go together (the first 20 of 25)" in text(page)
    assert len(rows(page, 1)) == 20 and rows(page, 2)[0] == ["a0 + b0", "20"]


@pytest.mark.parametrize(
    ("by", "last"),
    [
        ("week", "3"),
        ("week / 2", "1.5"),
        ("DATE '2024-01-01' + week::INT", "2024-01-04"),
        ("TIMESTAMPTZ '2024-01-01' + to_days(week::INT)", "2024-01-04"),
    ],
)
def test_ordered_segments_are_a_trend(shown, by, last):
    page = shown(f"db.score([rule] * 12, by={by!r})")
    assert rows(page, 2) == [[f"tea → {JAM}", "60"]] * 10
    assert "(the first 10 of 12)" in text(page) and "NULL or infinite are not drawn" in text(page)
    confidence = page.find(".//svg")
    assert len(confidence.find("polyline").get("points").split()) == 4
    ticks = [text(tick) for tick in confidence.iter("text")]
    assert ticks[0] == "100%" and ticks[-1].startswith(last)


def test_other_segments_are_a_table(shown):
    page = shown("db.score([rule] * 16, by='store')")
    assert rows(page, 5)[0] == [f"tea → {JAM}", "<b>", "30", "30", "100.0%"]
    assert "(the first 30 of 32 rows)" in text(page) and page.find(".//polyline") is None


def test_scores_without_segments_rules_or_baskets(shown):
    assert rows(shown("db.score([([], 'tea')])"), 3) == [["Any basket → tea", "150", "60"]]
    assert rows(shown("db.score([], by='week')"), 1) == []
    never = shown("db.score([(['tea', 'ham'], rule[1])], by='week')")
    assert rows(never, 2)[0][1] == "0" and never.find(".//polyline") is None


def test_a_profile_is_a_table(shown):
    page = shown("db.profile()")
    assert "150 baskets, with 1.4 items on average" in text(page)
    assert rows(page, 3)[:2] == [["0.5", "75", "1"], ["0.2", "30", "3"]]


def test_a_result_stays_a_relation_and_others_keep_their_display(shown):
    shown("found = db.affinities('tea'); found")
    shown("assert isinstance(found, duckdb.DuckDBPyRelation) and len(found.fetchall()) == 2")
    assert text(shown("found.select('item')")) == "the user's own"
