"""Amounts and customers, from the source's cells to the findings, against plain SQL."""

import pytest

import gmine_sql
from gmine_sql import InputError, OptionError

SALES = """
    CREATE TABLE sales AS
    WITH drawn AS (
        SELECT range // 4 AS basket, 'p' || hash(range) % 30 AS item FROM range(12000)
    ),
    planted AS (
        FROM drawn
        UNION ALL SELECT basket, 'p2' FROM drawn WHERE item = 'p1' AND basket % 5 > 0
        UNION ALL SELECT basket, 'p' || 20 + basket % 3 FROM drawn WHERE item = 'p7'
    )
    SELECT
        *,
        basket % 4 AS store,
        nullif(hash(basket) % 400, 0) AS household,
        nullif(row_number() OVER (ORDER BY basket, item) % 41 - 3, 9) / 10 AS spent
    FROM planted
"""
PLAIN_FIGURES = """
    WITH supporting AS (
        SELECT basket, min(household) AS household, sum(spent) FILTER (ancestor = $right) AS spent
        FROM sales JOIN gmine.closure USING (item)
        WHERE {where} AND list_contains($both, ancestor)
        GROUP BY basket
        HAVING count(DISTINCT ancestor) = len($both)
    )
    SELECT count(*), count(DISTINCT household), sum(spent) FROM supporting
"""
COLUMNS = {"basket": "basket", "item": "item", "value": "spent"}


def rows(*cells):
    return [dict(zip(["basket", "item", "spent", "who"], each)) for each in cells]


def stored(db):
    return db.sql("SELECT basket, item, value FROM gmine.transactions ORDER BY ALL").fetchall()


def version(db):
    return db.sql("SELECT data_version FROM gmine.gmine_dataset").fetchall()


def from_csv(tmp_path, texts):
    lines = [f'{no},tea,"{text}"' for no, text in enumerate(texts)]
    (tmp_path / "sales.csv").write_text("\n".join(["basket,item,spent", *lines]), encoding="utf-8")
    db = gmine_sql.connect()
    db.load_transactions(tmp_path / "sales.csv", **COLUMNS)
    return [value for *_, value in stored(db)]


def test_rows_of_one_basket_and_item_add_up():
    db = gmine_sql.connect()
    sold = rows((1, "a", 2), (1, "a ", -0.5), (1, "a", None), (1, "b", None), (2, None, 7))
    summary = db.load_transactions(sold, **COLUMNS)
    assert stored(db) == [("1", "a", 1.5), ("1", "b", None)]
    assert (summary.baskets, summary.duplicates) == (2, 2)


@pytest.mark.parametrize(
    "amounts",
    [
        {"1,234.50": 1234.5, "$3": 3, "1,000": 1000, "-$2": -2, "($4.10)": -4.1, ".5": 0.5},
        {"1,5": 1.5, "1.234": 1234, "1.234,50 €": 1234.5, "2\u00a0000,1": 2000.1, "3,5-": -3.5},
        {"1.234": 1.234, "": None, "NA": None, "1e-3": 0.001, " 7 ": 7, "\u22122": -2},
        {"1'234.50": 1234.5, "1,23,456": 123456},
        {"0,125": 0.125, "1,250": 1.25},
    ],
)
def test_amounts_as_people_save_them(tmp_path, amounts):
    assert from_csv(tmp_path, amounts) == list(amounts.values())


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["1,234", "950"], "thousands or decimals"),
        (["1,5", "2.5"], "different marks"),
        (["$1", "2 €"], "amounts in"),
        *(([text], "not an amount") for text in ["free", "5%", "1.2.3", "(3", "--3", "inf", "1 2"]),
    ],
)
def test_doubtful_amounts_are_refused(tmp_path, texts, cause):
    with pytest.raises(InputError, match=cause):
        from_csv(tmp_path, texts)


def test_typed_amounts():
    db = gmine_sql.connect()
    query = "FROM (VALUES (1, 'a', 0.1::FLOAT), (1, 'b', '{}'::FLOAT)) AS t(basket, item, spent)"
    db.load_transactions(db.sql(query.format("nan")), **COLUMNS)
    with pytest.raises(InputError, match="finite"):
        db.load_transactions(db.sql(query.format("inf")), **COLUMNS, if_exists="replace")
    assert stored(db) == [("1", "a", 0.1), ("1", "b", None)]


def test_appends_extend_and_fill_but_never_count_twice():
    db = gmine_sql.connect()
    first = rows((1, "a", 0.1), (1, "a", 0.2), (1, "b", None), (3, None, 1))
    second = rows((1, "c", 4), (1, "b", 5), (2, "a", 6), (3, "c", None))
    for source in (first, second):
        db.load_transactions(source, **COLUMNS, if_exists="append")
    before = stored(db), version(db)
    assert [value for *_, value in stored(db)] == pytest.approx([0.3, 5, 4, 6, None])
    for source in (first, second, rows((1, "a", 0.3))):
        db.load_transactions(source, **COLUMNS, if_exists="append")
    with pytest.raises(InputError, match="already has 'c' for 4, and this source gives 9"):
        db.load_transactions(rows((9, "z", 1), (1, "c", 9)), **COLUMNS, if_exists="append")
    assert (stored(db), version(db)) == before


@pytest.mark.parametrize("role", [{"value": "spent"}, {"customer": "WHO"}])
def test_all_baskets_have_a_role_or_none_has(role):
    db, sold = gmine_sql.connect(), rows((1, "a", 2, "x"))
    for first, second in [(role, {}), ({}, role)]:
        db.load_transactions(sold, **first, if_exists="replace")
        db.load_transactions(sold, **first, if_exists="append")
        with pytest.raises(OptionError, match=next(iter(role))):
            db.load_transactions(sold, **second, if_exists="append")
    assert stored(db) == [("1", "a", None)]


def test_an_amount_needs_a_column_of_its_own_and_one_item():
    db = gmine_sql.connect()
    with pytest.raises(OptionError, match="one item a row"):
        db.load_transactions(rows((1, ["a", "b"], 2)), items="item", value="spent")
    with pytest.raises(OptionError, match="is the basket or the item"):
        db.load_transactions(rows((1, "a", 2)), value="basket")
    with pytest.raises(InputError, match=r"customer: .* no column 'buyer'"):
        db.load_transactions(rows((1, "a", 2)), customer="buyer")


@pytest.mark.parametrize(("counting", "where"), [("sql", None), ("auto", "store > 0")])
def test_findings_have_the_figures_of_plain_sql_and_keep_them(counting, where):
    db = gmine_sql.connect()
    db.sql(SALES)
    for part in ("item < 'p2'", "item >= 'p2'", "basket < 900"):
        source = db.sql(f"FROM sales WHERE {part}")
        db.load_transactions(
            source, **COLUMNS, customer="household", keep="store", if_exists="append"
        )
    db.load_taxonomy([(f"p{no}", "twenties") for no in (20, 21, 22)])
    db.mine(min_count=40, min_confidence=0.3, where=where, counting=counting)
    query = """
        SELECT antecedent, consequent, count, expected_count, customers, excess_value
        FROM gmine.findings ORDER BY rank
    """
    findings = db.sql(query).fetchall()
    assert len(findings) >= 2
    for left, (right,), count, expected, customers, excess in findings:
        plain = db.sql(
            PLAIN_FIGURES.format(where=where or "true")
            .replace("$right", repr(right))
            .replace("$both", repr([*left, right]))
        ).fetchall()[0]
        assert (count, customers) == plain[:2]
        assert excess == pytest.approx(plain[2] * (1 - expected / count))
    db.load_transactions(db.sql("FROM sales WHERE basket < 9"), if_exists="replace")
    assert db.sql(query).fetchall() == findings
