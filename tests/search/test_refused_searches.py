"""Searches that cannot succeed say why."""

import pytest

from gmine_sql import LimitError, OptionError
from tests.helpers import loaded, rules_of

EDGES = [("lager", "beer"), ("stout", "beer"), ("kefir", "dairy"), ("kefir", "drink")]


@pytest.fixture(scope="module")
def db():
    return loaded([["lager", "tea", "jam", "oats", "kefir"], ["stout", "tea"]], EDGES)


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ({"antecedent": ["tea", "jam", "oats"], "max_length": 2}, "at least 4 g-items"),
        ({"antecedent": ["tea", "jam"], "max_length": 2}, "and a consequent has at least 3"),
        ({"containing": ["tea", "beer"], "max_length": 1}, "max_length is 1"),
        ({"antecedent": "beer", "consequent": "tea", "max_length": 1}, "at least 2"),
        ({"containing": "lager", "exclude": "beer"}, "'lager', but exclude rules"),
        ({"consequent": "lager", "levels": 0}, "but levels rules"),
        ({"antecedent": "tea", "consequent": "tea"}, "cannot be its consequent"),
    ],
    ids=str,
)
def test_contradictory_constraints(db, constraints, cause):
    with pytest.raises(OptionError, match=cause):
        db.mine(min_count=1, min_confidence=0.1, **constraints)


@pytest.mark.parametrize(
    "constraints",
    [{"antecedent": "beer"}, {"containing": ["dairy", "drink"]}, {"containing": ["beer", "lager"]}],
    ids=str,
)
def test_constraints_that_the_taxonomy_reconciles(db, constraints):
    assert rules_of(db.mine(min_count=1, min_confidence=0.1, max_length=1, **constraints))


def test_top_k_keeps_to_max_patterns_and_shows_progress():
    db, seen = loaded([[f"p{no}" for no in range(60)]] * 40), []
    with pytest.raises(LimitError, match="Lower top_k"):
        db.mine(top_k=10**12, max_patterns=50_000, progress=seen.append)
    assert 0 < seen[-1].itemsets <= 50_000
