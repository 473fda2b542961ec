"""The SQL counter takes ancestry from the closure table, and its queries can be read."""

import pytest

import gmine_sql
from gmine_sql.count.batch import Batch
from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.count.layout import Layout
from gmine_sql.count.plan import Plan
from gmine_sql.count.sql_counter import SqlCounter
from gmine_sql.store import catalog
from tests.helpers import itemsets_of, loaded

FORGET_THAT_DAIRY_IS_FOOD = """
    DELETE FROM gmine.category_closure
    WHERE category_id = (SELECT item_id FROM gmine.item_names WHERE item = 'dairy')
        AND distance = 1
"""


@pytest.fixture
def db():
    with gmine_sql.connect() as db:
        db.load_transactions(
            db.sql(
                "SELECT range AS basket, ['milk', 'bread'][1 + range % 2] AS item FROM range(4000)"
            )
        )
        db.load_taxonomy([("milk", "dairy"), ("dairy", "food"), ("bread", "food")])
        yield db


@pytest.mark.parametrize("min_count", [1, 3000])
def test_counts_follow_the_stored_closure(db, min_count):
    """The survey is made before the change, so only the counter's own queries can see it."""
    with db._operation(write=False):
        survey = catalog.survey(db._session, min_count)
        food = survey.taxonomy.most_general(survey.ids >= 0)

    def baskets_with_food():
        with db._operation(write=False), db._engine(None) as engine:
            counter = SqlCounter(engine, Layout.of(engine, Plan()), survey)
            return counter.count(Batch.of_sets(food[:, None])).tolist()

    assert baskets_with_food() == [4000]
    db.sql(FORGET_THAT_DAIRY_IS_FOOD)
    assert baskets_with_food() == [2000]


def test_a_batch_is_laid_out_for_reading(db):
    db.mine(min_support=0.1, counting="sql")
    queries = db.sql("SELECT sql FROM gmine.batches WHERE sql LIKE '%bit_count%'").fetchall()
    assert queries
    for (query,) in queries:
        assert max(map(len, query.splitlines())) <= 120
        assert "filtered AS (\n    SELECT *\n    FROM head_bitmaps\n    WHERE (\n" in query


def test_the_self_join_counts_a_basket_once_for_a_category_of_rare_items():
    """Only the categories are g-items here, so no g-item has a parent."""
    baskets = [[f"{kind}{no}-{copy}" for kind in "ab" for copy in range(2)] for no in range(50)]
    baskets += [[f"{kind}{no}"] for kind in "abc" for no in range(50)]
    baskets += [[f"{kind}{no}-{copy}" for kind in "ac" for copy in range(2)] for no in range(20)]
    db = loaded(baskets, [(item, item[0].upper()) for basket in baskets for item in basket])
    db._plan = Plan(
        sizes=Sizes(least_screened_items=1), costs=Costs(sql_per_joined_pair=0, sql_per_word=1)
    )
    run = db.mine(min_count=40, counting="sql")
    assert db.sql("FROM gmine.batches WHERE sql LIKE '%placed%'").fetchall()
    assert itemsets_of(run) == {frozenset("AB"): 50, frozenset("C"): 70}
