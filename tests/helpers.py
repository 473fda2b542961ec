"""What many tests share."""

from pathlib import Path

import duckdb
import pytest

import gmine_sql

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
SHARED = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real data sets are not here")
ON_DUCKDB_1 = duckdb.__version__.startswith("1.")


def loaded(baskets, edges=(), **options):
    db = gmine_sql.connect(**options)
    db.load_transactions(baskets)
    if edges:
        db.load_taxonomy(edges)
    return db


def load_shared(db, name):
    db.load_transactions(SHARED / name / "baskets.parquet", basket="basket_id", item="item")
    if (SHARED / name / "taxonomy.parquet").exists():
        db.load_taxonomy(SHARED / name / "taxonomy.parquet")
    return db


def itemsets_of(run):
    """{itemset: count}, having checked that each is stored once and with its names sorted."""
    rows = run.itemsets.select("items, count").fetchall()
    found = {frozenset(items): count for items, count in rows}
    assert len(found) == len(rows)
    assert all(items == sorted(set(items)) for items, _ in rows)
    return found


def rules_of(run):
    """{(antecedent, consequent): (count, antecedent count)}, each stored once."""
    rows = run.rules.select("antecedent, consequent, count, antecedent_count").fetchall()
    found = {(frozenset(a), frozenset(c)): tuple(counts) for a, c, *counts in rows}
    assert len(found) == len(rows)
    return found
