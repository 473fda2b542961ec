"""Rows become the same baskets whether NumPy or DuckDB groups them."""

import random
from collections import Counter

import duckdb
import pytest

import gmine_sql
from gmine_sql.load.storing import basket_lists

KEYS = {
    "small": ("INTEGER", range(40)),
    "negative": ("BIGINT", range(-20, 20)),
    "far apart": ("BIGINT", [2**62 + step * 10**9 for step in range(20)]),
    "long": ("BIGINT", [-(2**63), -(2**60), -1, 0, 7, 2**59, 2**60, 2**63 - 1]),
    "beyond BIGINT": ("UBIGINT", [0, 5, 2**63, 2**64 - 1]),
}


def relation(rows, key_type):
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE sales (basket {key_type}, item VARCHAR)")
    connection.execute(
        "INSERT INTO sales SELECT unnest(?), unnest(?)",
        [[None if key is None else str(key) for key, _ in rows], [item for _, item in rows]],
    )
    return connection.table("sales")


@pytest.mark.parametrize("max_sorted_rows", [0, 1000])
@pytest.mark.parametrize("keys", KEYS)
def test_shuffled_rows_with_repeats_and_blanks(keys, max_sorted_rows, monkeypatch):
    monkeypatch.setattr(basket_lists, "MAX_SORTED_ROWS", max_sorted_rows)
    (key_type, choices), draw = KEYS[keys], random.Random(keys)
    items = [*"abcdefg", None, " ", *[" a"] * (keys == "negative")]
    db, expected = gmine_sql.connect(), {}
    for if_exists in ("fail", "append"):
        rows = [(draw.choice([*choices, None]), draw.choice(items)) for _ in range(70)]
        summary = db.load_transactions(relation(rows, key_type), if_exists=if_exists)
        repeats = 0
        for key, item in rows:
            if key is not None:
                basket = expected.setdefault(str(key), set())
                if name := (item or "").strip():
                    repeats += name in basket
                    basket.add(name)

        names = dict(db.sql("SELECT item_id, item FROM gmine.item_names").fetchall())
        stored = db.sql("SELECT basket_no, basket, item_ids FROM gmine.basket_rows").fetchall()
        assert sorted(number for number, _, _ in stored) == list(range(len(expected)))
        assert {key: sorted(map(names.get, ids)) for _, key, ids in stored} == {
            key: sorted(basket) for key, basket in expected.items()
        }
        assert summary.duplicates == repeats
        sold = db.sql("SELECT item_id, baskets FROM gmine.sold_items").fetchall()
        assert {names[item]: count for item, count in sold} == Counter(
            item for basket in expected.values() for item in basket
        )


def test_more_items_than_a_row_group_holds(tmp_path):
    with gmine_sql.connect(tmp_path / "shop.duckdb") as db:
        source = "SELECT range // 3 AS basket, 'item ' || range AS item FROM range(300_000)"
        db.load_transactions(db.sql(source))
        in_place = "count_if(basket::BIGINT = item[6:]::BIGINT // 3)"
        assert db.sql(f"SELECT count(*), {in_place} FROM gmine.transactions").fetchall() == [
            (300_000, 300_000)
        ]
        assert db.sql("SELECT max(item_id) FROM gmine.item_names").fetchall() == [(299_999,)]
