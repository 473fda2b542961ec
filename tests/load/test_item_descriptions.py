"""Labels, attributes and filters, as baskets are appended, corrected and removed."""

import pytest

import gmine_sql
from gmine_sql import InputError
from tests.loading import contents, keyed_baskets


def load(db, rows, **options):
    columns = "basket", "item", "name", "weekend", "quantity"
    source = [dict(zip(columns, row)) for row in rows]
    return db.load_transactions(source, basket="basket", item="item", **options)


def described(db):
    rows = db.sql("SELECT item, label, level_name FROM gmine.items").fetchall()
    return {item: (label, level) for item, label, level in rows}


def test_attributes_are_not_missed_in_the_taxonomy_and_survive_changes():
    db = gmine_sql.connect()
    db.load_taxonomy([("tea", "drink")])
    with pytest.raises(InputError, match=r"matches no item.*\['jam'\]"):
        load(db, [(1, "jam", None, True)], attributes="weekend")
    summary = load(db, [(1, "tea", None, True), (1, "jam", None, True)], attributes="weekend")
    assert (summary.missing_from_taxonomy, summary.missing_examples) == (1, ["jam"])
    load(db, [(1, "jam", None, True)], attributes="weekend", if_exists="upsert")
    load(db, [(2, "tea", None, False)], attributes="weekend", if_exists="append")
    assert [described(db)[f"weekend={day}"][1] for day in ("true", "false")] == ["weekend"] * 2
    survey = db.load_transactions([{"smokes": "no"}] * 2, attributes="*", if_exists="replace")
    assert (survey.baskets, survey.missing_from_taxonomy) == (2, 0)
    assert db.load_taxonomy([("rum", "drink")], if_exists="replace").missing_from_taxonomy == 0


def test_labels_follow_a_respelling_and_survive_changes():
    db = gmine_sql.connect()
    db.load_taxonomy([("t1", "drink")])
    rows = [(1, "T1", "Green tea"), (2, "T1", "Green tea"), (3, "t1", "A typo")]
    load(db, rows, label="name", match="loose")
    load(db, [(4, "j1", "Jam")], label="name", if_exists="append")
    load(db, [(4, "j1"), (4, "t1")], if_exists="upsert")
    db.delete_baskets("basket <> '4'")
    assert [described(db)[item][0] for item in ("t1", "j1")] == ["Green tea", "Jam"]
    load(db, [(5, "j1", "Plum jam"), (5, "t1", None)], label="name", if_exists="append")
    assert [described(db)[item][0] for item in ("t1", "j1")] == ["Green tea", "Plum jam"]


def test_filtered_rows_are_counted_and_leave_stored_baskets_alone():
    db, returned = gmine_sql.connect(), (1, "jam", None, None, -1)
    with pytest.raises(InputError, match="filter= leaves out every row"):
        load(db, [returned], filter="quantity > 0")
    summary = load(db, [(1, "tea", None, None, 2), returned], filter="quantity > 0")
    assert (summary.rows, summary.left_out) == (2, {"filter": 1})
    before = contents(db)
    for if_exists in ("append", "upsert"):
        summary = load(db, [returned], filter="quantity > 0", if_exists=if_exists)
        assert (summary.rows, summary.baskets, summary.left_out) == (1, 0, {"filter": 1})
    assert contents(db) == before
    assert keyed_baskets(db) == {"1": ["tea"]}
