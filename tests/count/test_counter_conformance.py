"""What every engine's counter must do, against plain Python."""

import random
from contextlib import contextmanager

import numpy as np
import pytest

import gmine_sql
from gmine_sql.count.batch import Batch
from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.count.handover import Handover
from gmine_sql.count.layout import Layout
from gmine_sql.count.plan import Plan
from gmine_sql.count.self_join import JoiningSqlCounter
from gmine_sql.count.sql_counter import SqlCounter
from gmine_sql.findings.given_rules import _survey_of

SOLD, G_ITEMS = 30, 42
EVERYWHERE, NOWHERE = range(1, 21), G_ITEMS - 1
ENGINES = ["duckdb", pytest.param("spark", marks=pytest.mark.xdist_group("spark"))]


class Case:
    """Enough baskets for several blocks, slabs and buckets, and g-items that unite items."""

    def __init__(self, size=17_000):
        rng = random.Random(0)
        self.baskets = [{0, *rng.sample(range(SOLD - 1), rng.randint(0, 6))} for _ in range(size)]
        self.baskets[-1].add(SOLD - 1)
        self.under = {item: {0} for item in EVERYWHERE}  # So all 64 bits of their words are set.
        self.under |= {item: set(rng.sample(range(1, SOLD), 9)) for item in range(21, NOWHERE - 1)}
        self.under |= {NOWHERE - 1: {SOLD - 1}, NOWHERE: set()}
        self.holders = {
            item: {no for no, basket in enumerate(self.baskets) if basket & sold}
            for item, sold in self.under.items()
        }

    def count(self, items):
        return len(set.intersection(*(self.holders[item] for item in items)))

    @contextmanager
    def engine(self, spark):
        import pyarrow

        rows = [{"basket": no, "item": i} for no, basket in enumerate(self.baskets) for i in basket]
        table = pyarrow.Table.from_pylist(rows)
        with gmine_sql.connect(spark=spark) as db:
            db.load_transactions(spark.createDataFrame(table) if spark else table)
            under = self.under | {NOWHERE: {SOLD}}
            db.load_taxonomy([(str(i), f"g{item:02}") for item in under for i in under[item]])
            ids = dict(db.sql("SELECT item, item_id FROM gmine.items").fetchall())
            self.ids = {sold: ids[str(sold)] for sold in range(SOLD)}
            with db._operation(write=False), db._engine(None) as engine:
                categories = np.array([ids[f"g{item:02}"] for item in under], np.int32)
                self.survey = _survey_of(db._session, categories)
                yield engine


@pytest.fixture(scope="module")
def case():
    return Case()


@pytest.fixture(scope="module", params=ENGINES)
def engine(request, case):
    spark = request.getfixturevalue("sparks").session() if request.param == "spark" else None
    with case.engine(spark) as engine:
        yield engine


@pytest.fixture(scope="module")
def counter(case, engine):
    return SqlCounter(engine, layout_of(engine, 1 << 15), case.survey)


def layout_of(engine, rows_per_slab):
    return Layout.of(engine, Plan(sizes=Sizes(least_rows_per_slab=rows_per_slab)))


def check(case, counter, nodes):
    heads = np.zeros((len(nodes), max(len(head) for head, _ in nodes) + 1), np.int32)
    for row, (head, _) in zip(heads, nodes):
        row[: len(head)] = head
    bounds = np.cumsum([0, *(len(items) for _, items in nodes)])
    items = np.array([item for _, items in nodes for item in items], np.int32)
    counts = counter.count(Batch(heads, bounds[:-1], bounds[1:], items)).tolist()
    assert counts == [case.count([*head, item]) for head, items in nodes for item in items]
    return counts


@pytest.mark.parametrize("longest", [1, 4, 5, 12, 13, 35])
def test_random_batches(case, counter, longest):
    rng, common = random.Random(longest), range(1, NOWHERE - 1)
    lengths = [longest, *(rng.randint(1, longest) for _ in range(40))]
    nodes = [
        (rng.sample(common, length), rng.sample(range(1, G_ITEMS), rng.randint(0, 8)))
        for length in lengths
    ]
    assert len(set(check(case, counter, nodes))) > 10


def test_a_person_can_read_the_query(case, counter):
    check(case, counter, [(list(range(1, 13)), [21])])
    assert counter.query.startswith("WITH ")
    assert max(map(len, counter.query.splitlines())) < 200


def test_full_words_a_lone_basket_and_none(case, counter):
    nodes = [([1], [1, 2, NOWHERE - 1, NOWHERE]), ([NOWHERE - 1], [1]), ([NOWHERE], [1])]
    assert check(case, counter, nodes) == [len(case.baskets), len(case.baskets), 1, 0, 1, 0]


def test_a_batch_that_no_basket_supports(case, counter):
    assert check(case, counter, [([1, NOWHERE], [2, 3])]) == [0, 0]


@pytest.mark.parametrize("rows", [20_000, 1 << 30])
@pytest.mark.parametrize("required_sold", [None, [3, 7], [SOLD - 1]])
def test_handover_brings_each_basket_once(case, engine, required_sold, rows):
    ids = (
        None
        if required_sold is None
        else np.array([case.ids[each] for each in required_sold], np.int32)
    )
    brought = []
    for slab in Handover(engine, layout_of(engine, rows), ids):
        brought += (sorted(slab.of(row).tolist()) for row in range(len(slab.starts) - 1))
    wanted = [
        basket
        for basket in case.baskets
        if required_sold is None or basket.intersection(required_sold)
    ]
    assert sorted(brought) == sorted(sorted(map(case.ids.get, basket)) for basket in wanted)


@pytest.mark.parametrize("members", [range(1, G_ITEMS), range(19, 30)], ids=["all", "some"])
def test_the_self_join_lists_the_frequent_pairs(case, engine, members):
    data = engine, layout_of(engine, 1 << 15), case.survey
    plan = Plan(memory_budget=1 << 24, costs=Costs(sql_per_word=1))
    counter = JoiningSqlCounter(*data, np.ones(G_ITEMS, np.int64), plan)
    heads, items = np.array(members, np.int32)[:, None], np.arange(1, G_ITEMS, dtype=np.int32)
    zeros = np.zeros(len(heads), np.int64)
    rows, partners = counter.screen(Batch(heads, zeros, zeros + len(items), items), zeros + 7000)
    assert len(rows) == len(members)
    found = [(member, partners.of(row).tolist()) for row, member in enumerate(members)]
    for member, listed in found:
        assert listed == [item for item in items if case.count([member, item]) >= 7000]
    check(case, counter, [([member], listed) for member, listed in found if listed])
    assert "placed" in counter.query
