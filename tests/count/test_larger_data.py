"""Paths that only larger inputs take: threads, packing, tallies, slabs and the table of counts."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import duckdb
import numpy as np
import pytest

import gmine_sql
from gmine_sql.count.batch import Batch
from gmine_sql.count.bitmap_counter import COUNTS_PER_BATCH, BitmapCounter
from gmine_sql.count.costs import Sizes
from gmine_sql.count.plan import Plan
from gmine_sql.kernels.arrays import Ragged
from gmine_sql.kernels.threads import Threads
from tests.helpers import itemsets_of, loaded, rules_of


def generated(folder, database=":memory:", taxonomy=True, **shape):
    files, db = gmine_sql.generate(folder, **shape), gmine_sql.connect(database)
    db.load_transactions(files.baskets)
    if taxonomy:
        db.load_taxonomy(files.taxonomy)
    return db


def places(db, run):
    query = f"SELECT DISTINCT counted_in FROM gmine.batches WHERE run_id = {run.id}"
    return {place for (place,) in db.sql(query).fetchall()}


def test_threads_change_neither_the_results_nor_their_measures(tmp_path):
    db = generated(tmp_path, baskets=20_000)
    one, four, again = (
        db.mine(min_support=0.004, min_confidence=0.6, threads=n) for n in (1, 4, 4)
    )
    assert itemsets_of(one) == itemsets_of(four)
    columns = "* EXCLUDE (run_id, rule_id)"
    assert len(one.rules) > 10_000
    assert not one.rules.select(columns).except_(four.rules.select(columns)).fetchall()
    assert rules_of(one) == rules_of(four)
    numbered = [
        run.rules.select("rule_id, antecedent, consequent").order("rule_id")
        for run in (four, again)
    ]
    assert numbered[0].fetchall() == numbered[1].fetchall()


def test_work_is_not_shared_with_threads_that_wait_for_the_caller():
    lock, caller = threading.Lock(), threading.current_thread()
    with Threads(2) as threads:
        with lock:
            waits = [
                threads.start(lambda: lock.acquire(timeout=10) and lock.release()) for _ in range(2)
            ]
            assert threads.share(lambda _: threading.current_thread(), np.arange(9), 1) == [caller]
        for wait in waits:
            wait()
        assert caller not in threads.share(lambda _: threading.current_thread(), np.arange(9), 1)


def test_threads_bounds_the_workers(tmp_path):
    db, seen = generated(tmp_path, baskets=20_000), []

    def watch(_):
        seen.append(sum(each.name.startswith("gmine") for each in threading.enumerate()))

    db.mine(min_support=0.004, threads=3, counting="memory", progress=watch)
    assert 1 < max(seen) <= 3


@pytest.mark.parametrize(
    ("shape", "support"),
    [({"baskets": 300_000}, 0.03), ({"baskets": 40_000, "items": 3000, "taxonomy": False}, 0.001)],
    ids=["many baskets", "sparse"],
)
def test_the_counters_agree(tmp_path, shape, support):
    db = generated(tmp_path, **shape)
    options = {"min_support": support, "min_confidence": 0.7}
    runs = [db.mine(counting="memory", **options), db.mine(counting="sql", **options)]
    runs.append(db.mine(counting="memory", memory_budget="6MB", **options))
    assert [places(db, run) for run in runs] == [{"memory"}, {"sql"}, {"memory"}]
    assert itemsets_of(runs[0]) == itemsets_of(runs[1]) == itemsets_of(runs[2])
    assert rules_of(runs[0]) == rules_of(runs[1]) == rules_of(runs[2])
    found = list(itemsets_of(runs[0]).items())
    for row in np.random.default_rng(0).integers(len(found), size=3):
        assert db.count(found[row][0]) == found[row][1]


def test_baskets_that_do_not_fit_pass_through_memory_for_each_batch(tmp_path):
    db = generated(tmp_path, baskets=50_000)
    whole = db.mine(min_support=0.02, min_confidence=0.7, counting="memory")
    db._plan = Plan(kernels_loaded=True)
    streamed = db.mine(min_support=0.02, min_confidence=0.7, memory_budget="500kB")
    assert (itemsets_of(streamed), rules_of(streamed)) == (itemsets_of(whole), rules_of(whole))
    batches = f"FROM gmine.batches WHERE run_id = {streamed.id} AND counted_in = 'sql'"
    assert len(db.sql(batches).fetchall()) == 1  # The survey.


@pytest.fixture(scope="module", params=[False, True], ids=["flat", "under one root"])
def sparse(request):
    rng = np.random.default_rng(0)
    baskets = [[f"p{no}" for no in rng.integers(900, size=2)] for _ in range(20_000)]
    for basket in baskets[::2]:
        basket += [f"p{int(basket[0][1:]) // 5 * 5 + more}" for more in rng.integers(5, size=2)]
    edges = [(f"p{no}", f"c{no // 3}") for no in range(900)]
    edges += [(f"c{no}", "all") for no in range(300)]
    return loaded(baskets, edges if request.param else ())


@pytest.mark.parametrize(
    "options",
    [
        {"min_confidence": 0.5},
        {"itemsets": "frequent"},
        {"itemsets": "closed", "exclude": "p3"},
        {"max_length": 2, "min_confidence": 0.3},
    ],
    ids=str,
)
def test_screening_sparse_pairs_changes_no_answer(sparse, options):
    sparse._plan = Plan(sizes=Sizes(least_screened_items=10**9))
    counted = sparse.mine(min_count=4, counting="memory", **options)
    sparse._plan = Plan()
    screened = sparse.mine(min_count=4, counting="memory", **options)
    largest = "SELECT max(counts) FROM gmine.batches WHERE run_id ="
    assert sparse.sql(f"{largest} {screened.id}").fetchall()[0][0] > COUNTS_PER_BATCH
    assert sparse.sql(f"{largest} {counted.id}").fetchall()[0][0] <= COUNTS_PER_BATCH
    assert itemsets_of(screened) == itemsets_of(counted)
    assert len(screened.itemsets) > 900
    if "min_confidence" in options:
        assert rules_of(screened) == rules_of(counted) != {}


@pytest.mark.parametrize("share", [0.002, 0.05, 0.4])
def test_packed_bitmaps_give_the_counts_of_the_whole_ones(share):
    holds = np.random.default_rng(0).random((40_000, 12)) < [0, share, *[0.6] * 10]
    holds[:700, 1] = holds[-1, 1] = True  # Full words, and the very last bit.
    every = np.arange(12)
    baskets, own = (
        Ragged.from_pairs(*holds.nonzero(), len(holds)),
        Ragged.from_pairs(every, every, 12),
    )
    heads = np.array([[1, a, b] for a, b in product(range(2, 12), repeat=2)], np.int32)
    start = np.zeros(len(heads), np.int64)
    batch = Batch(heads, start, start + 11, np.arange(1, 12, dtype=np.int32))
    expected = [holds[holds[:, head].all(axis=1), 1:].sum(axis=0) for head in heads]
    with Threads(1) as threads:
        no_parents = Ragged.from_pairs(every[:0], every[:0], 12)
        plan = Plan(memory_budget=1 << 24)
        counter = BitmapCounter([baskets], len(holds), own, no_parents, plan, threads)
        for _ in ("makes the pack", "finds it"):
            assert counter.count(batch).tolist() == np.ravel(expected).tolist()
    with counter._pack_cache.use() as packs:
        assert packs.places[1] >= 0


@pytest.mark.parametrize("setting", ["threads = 1", "preserve_insertion_order = false"])
@pytest.mark.parametrize("items", [50, 2_000_000])
def test_repeated_rows_are_merged_in_any_basket(setting, items):
    connection = duckdb.connect()
    connection.execute(f"SET {setting}")
    rows = f"(SELECT range // 8 AS basket, hash(range) % {items} AS item FROM range(1200000))"
    rows = f"(FROM {rows} UNION ALL FROM {rows} WHERE basket % 4099 = 0)"
    db = gmine_sql.connect(connection)
    summary = db.load_transactions(connection.sql(f"FROM {rows}"))
    totals = "SELECT count(*), sum(hash(basket::BIGINT, item::BIGINT)) FROM"
    [distinct] = connection.sql(f"{totals} (SELECT DISTINCT * FROM {rows})").fetchall()
    assert connection.sql(f"{totals} gmine.transactions").fetchall() == [distinct]
    assert summary.duplicates == summary.rows - distinct[0] > 0


@pytest.mark.parametrize("shared", [True, False], ids=["one Database", "a connection each"])
def test_two_runs_in_two_threads(tmp_path, shared):
    db = generated(tmp_path, tmp_path / "db.duckdb", baskets=20_000)
    supports = [0.005, 0.01]
    expected = [itemsets_of(db.mine(min_support=support)) for support in supports]
    other = db if shared else gmine_sql.connect(tmp_path / "db.duckdb")
    with ThreadPoolExecutor(2) as pool:
        runs = list(
            pool.map(lambda each, support: each.mine(min_support=support), [db, other], supports)
        )
    assert list(map(itemsets_of, runs)) == expected
    assert runs[0].id != runs[1].id


def test_a_second_run_needs_no_source(tmp_path):
    db = generated(tmp_path / "files", baskets=2000)
    first = db.mine(min_support=0.05, itemsets="frequent")
    for file in (tmp_path / "files").iterdir():
        file.unlink()
    second = db.mine(min_support=0.1, itemsets="frequent")
    assert itemsets_of(second) == {each: n for each, n in itemsets_of(first).items() if n >= 200}
