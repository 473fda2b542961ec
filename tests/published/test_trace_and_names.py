"""A run's trace, and the columns of `runs` that each algorithm fills."""

from collections import Counter

import pytest

import gmine_sql
from gmine_sql.cli.main import main
from gmine_sql.published import trace
from tests.helpers import FIXTURES, loaded

BASKETS, TAXONOMY = (str(FIXTURES / "fig1" / f"{name}.csv") for name in ("baskets", "taxonomy"))
TRACED = {"min_count": 2, "min_confidence": 1, "algorithm": "published", "trace": True}

ITEMSETS = {"look_aheads", "infrequent_items", "absorbed_items", "covered_subtrees"}
RULES = {"weak_consequents", "rule_shortcuts", "implied_branches"}
SHARED = {"infrequent_items"}
MFGI = {"technique_1", "technique_2", "technique_3", "scans", "frequencies"}
EGR = {"maxconf_pruning", "minconf_pruning", "implication_pruning"}
PRUTAX = {"prutax_subsets", "prutax_redundant", "prutax_parents"}


@pytest.fixture
def db():
    with loaded(BASKETS, TAXONOMY) as db:
        yield db


def test_the_trace_has_the_papers_nodes_and_true_counts(db):
    run = db.mine(**TRACED)
    rows = run.trace.select("tree, depth, node, counts, outcome").fetchall()
    assert rows[0][:3] == (None, 0, "()(Y)()")
    assert (["A", "C"], 0, "()(Y)() → ()(Y)()") in [row[:3] for row in rows]
    outcomes = Counter(row[4] for row in rows)
    assert all(outcomes[name] == run.info[name] for name in [*EGR, "technique_1"])
    counts = {tuple(each["items"]): each["count"] for row in rows for each in row[3]}
    assert counts[("A", "C")] == 3
    assert counts == {items: db.count(items) for items in counts}


def test_the_trace_is_in_tree_order_whatever_the_batches(db):
    first, *others = (
        db.mine(**TRACED, **options).trace.select("* EXCLUDE (run_id)").fetchall()
        for options in [
            {"batch_size": 1, "sigma": -1},
            {"batch_size": 3, "sigma": 0, "counting": "sql"},
            {},
        ]
    )
    assert others == [first, first]
    assert [row[0] for row in first] == list(range(1, len(first) + 1))


def test_a_forest_has_a_virtual_root_and_names_stay_text():
    names = ["it's {x}", 'é "\\']
    run = loaded([names] * 2).mine(**TRACED)
    assert run.trace.select("node, counts, outcome").fetchall()[0] == (
        "()(*)()",
        [{"items": names, "count": 2}],
        "technique_1",
    )


def test_it_goes_with_its_run(db):
    dropped, kept = db.mine(**TRACED), db.mine(**TRACED)
    db.drop_run(dropped.id)
    assert db.sql("SELECT DISTINCT run_id FROM gmine.traces").fetchall() == [(kept.id,)]
    assert db.mine(**TRACED | {"min_count": 7}).trace.fetchall() == []
    with pytest.raises(gmine_sql.DatabaseError, match="has no trace"):
        _ = db.mine(min_count=2, algorithm="published").trace


def test_it_is_refused_and_never_cut_short(db, monkeypatch):
    with pytest.raises(gmine_sql.OptionError, match='needs algorithm="published"'):
        db.mine(min_count=2, trace=True)
    monkeypatch.setattr(trace, "MAX_TRACED_NODES", 5)
    with pytest.raises(gmine_sql.LimitError, match="over 5 nodes"):
        db.mine(**TRACED)
    assert db.runs.fetchall() == db.sql("FROM gmine.traces").fetchall() == []


def test_the_command_line_traces_and_follows_the_default_sigma(tmp_path, capsys):
    mine = ["mine", BASKETS, "--taxonomy", TAXONOMY, "--min-count", "2"]
    published, path = ["--algorithm", "published", "--trace"], str(tmp_path / "paper.duckdb")
    assert main([*mine, *published]) != 0
    assert "needs a --db" in capsys.readouterr().err
    assert main([*mine, *published, "--db", path]) == 0
    assert main(["mine", "--min-count", "2", "--db", path, "--trace"]) != 0
    assert "--algorithm published" in capsys.readouterr().err
    assert main(["mine", "--min-count", "2", "--db", path]) == 0
    with gmine_sql.connect(path) as db:
        assert db.runs.select("sigma, trace").fetchall() == [(1, True), (-1, False)]
        assert db.run(1).trace.select("node").fetchall()[0] == ("()(Y)()",)


@pytest.mark.parametrize(
    ("options", "filled"),
    [
        ({}, ITEMSETS),
        ({"min_confidence": 1}, ITEMSETS | RULES),
        ({"algorithm": "published"}, MFGI),
        ({"algorithm": "published", "min_confidence": 1}, MFGI | EGR),
        ({"algorithm": "prutax", "itemsets": "frequent"}, PRUTAX),
        ({"algorithm": "basic", "itemsets": "frequent", "min_confidence": 1}, RULES | SHARED),
        ({"algorithm": "lattice", "min_confidence": 1}, set()),
    ],
)
def test_only_what_ran_is_counted(db, options, filled):
    info = db.mine(min_count=2, **options).info
    every = ITEMSETS | RULES | MFGI | EGR | PRUTAX
    assert {name for name in every if info[name] is not None} == filled


def test_a_run_on_fig_1_prunes_as_section_6_4_4_does():
    db = gmine_sql.connect()
    db.load_transactions(BASKETS)
    db.load_taxonomy(TAXONOMY)
    run = db.mine(min_count=2, min_confidence=1, algorithm="published", trace=True)
    outcomes = run.trace.filter("tree = ['A', 'C'] AND depth = 1").select("outcome").fetchall()
    assert [each.removesuffix("_pruning") for (each,) in outcomes] == [
        *["maxconf"] * 3,
        "minconf",
        "implication",
    ]
