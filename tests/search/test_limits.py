"""Jobs beyond a stated limit stop early, and say what to change."""

import pytest

import gmine_sql
from gmine_sql import LimitError
from tests.helpers import loaded
from tests.loading import contents

BIG_BASKET = [range(40)] * 2
ALL_BUT_ONE = [set(range(40)) - {item} for item in range(40)]


@pytest.mark.parametrize(
    ("baskets", "options"),
    [
        (BIG_BASKET, {"min_count": 1, "itemsets": "frequent"}),
        (BIG_BASKET, {"min_count": 1, "min_confidence": 0.5, "rules": "strong"}),
        (ALL_BUT_ONE, {"min_count": 20}),
        (ALL_BUT_ONE, {"min_count": 20, "itemsets": "closed"}),
    ],
    ids=["frequent", "strong", "maximal", "closed"],
)
def test_billions_of_patterns(baskets, options):
    db = loaded(baskets)
    before = contents(db)
    with pytest.raises(LimitError, match=r"more than 1,000 patterns.*max_patterns"):
        db.mine(max_patterns=1000, **options)
    assert contents(db) == before


def test_a_run_at_the_limit_is_stored():
    run = loaded([range(4)]).mine(min_count=1, itemsets="frequent", max_patterns=15)
    assert run.info["itemset_count"] == 15


def test_depth():
    db, chain = gmine_sql.connect(), [(i, i + 1) for i in range(100)]
    with pytest.raises(LimitError, match=r"more than 100 levels.*max_depth"):
        db.load_taxonomy(chain)
    assert db.load_taxonomy(chain, max_depth=101).levels == 101


def test_closure_size():
    db, chain = gmine_sql.connect(), [(i, i + 1) for i in range(10)]
    with pytest.raises(LimitError, match=r"more than 54 paths.*max_closure"):
        db.load_taxonomy(chain, max_closure=54)
    assert db.load_taxonomy(chain, max_closure=55).items == 11


def test_a_dag_with_billions_of_routes_is_within_the_limits():
    ladder = [(f"{a}{i}", f"{b}{i + 1}") for i in range(40) for a in "ab" for b in "ab"]
    assert loaded([["a0"]], ladder).count("b40") == 1
