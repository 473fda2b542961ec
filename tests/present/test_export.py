"""Files and mlxtend's frames."""

import csv
import json
import resource
import subprocess
import sys

import duckdb
import pytest
from mlxtend.frequent_patterns import association_rules

import gmine_sql
from tests.helpers import loaded

NAMES = ["=1+1", "+cmd", "-2", "@x", "'quoted", 'a "b", c', "two\nlines", "007", "😀"]


@pytest.fixture(scope="module")
def run():
    baskets = [[name, f"with {name}"] for name in NAMES] * 2
    return loaded(baskets).mine(min_count=2, min_confidence=1)


def sides(run):
    return run.rules.order("rule_id").select("antecedent, consequent").fetchall()


def test_csv_holds_no_formula_and_gives_back_every_name(run, tmp_path):
    with run.export(tmp_path / "rules.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == run.rules.columns
    assert [(json.loads(r["antecedent"]), json.loads(r["consequent"])) for r in rows] == sides(run)
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert {row["focus"].removeprefix("'") for row in rows} >= set(NAMES)


def test_parquet_holds_the_very_rows(run, tmp_path):
    for what, rows in ("rules", run.rules), ("itemsets", run.itemsets):
        path = run.export(tmp_path / f"it's {{{what}}}.parquet", what)
        assert sorted(duckdb.read_parquet(str(path)).fetchall()) == sorted(rows.fetchall())


def test_json_is_strict_with_null_for_infinity(run, tmp_path):
    rows = json.loads(run.export(tmp_path / "r.json").read_bytes(), parse_constant=pytest.fail)
    assert [(row["antecedent"], row["consequent"]) for row in rows] == sides(run)
    assert {row["conviction"] for row in rows} == {None}
    lines = run.export(tmp_path / "r.txt", format="jsonl").read_bytes().splitlines()
    assert list(map(json.loads, lines)) == rows


def test_a_run_with_no_rules_exports_its_itemsets(tmp_path):
    run = loaded([["a"]]).mine(min_count=1)
    assert json.loads(run.export(tmp_path / "out.json").read_bytes())[0]["items"] == ["a"]
    with pytest.raises(gmine_sql.OptionError, match="has no rules"):
        run.export(tmp_path / "out.json", "rules")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.xlsx", {}, "ends in none of"),
        ("out.csv", {"what": "baskets"}, "what must be one of"),
        ("out.csv", {"format": "xml"}, "format must be one of"),
        ("missing/out.csv", {}, "there is no folder"),
        (".", {}, "not a plain file"),
    ],
)
def test_a_mistake_writes_nothing(run, tmp_path, name, options, message):
    with pytest.raises(gmine_sql.OptionError, match=message):
        run.export(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_the_database_is_never_overwritten(tmp_path):
    with loaded([["a"]], database=tmp_path / "shop.duckdb") as db:
        run = db.mine(min_count=1)
        (tmp_path / "link.csv").symlink_to(tmp_path / "shop.duckdb")
        for name in ("shop.duckdb", "shop.duckdb.wal", "link.csv"):
            with pytest.raises(gmine_sql.OptionError, match="is the database"):
                run.export(tmp_path / name, format="csv")


def test_a_write_that_fails_half_way_keeps_the_old_file(tmp_path):
    with loaded([list("abcdef")], database=tmp_path / "shop.duckdb") as db:
        db.mine(min_count=1, min_confidence=1, rules="strong")
    (tmp_path / "rules.csv").write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "gmine_sql", "export", "rules.csv", "--db", "shop.duckdb"],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert b"too large" in done.stderr
    assert (tmp_path / "rules.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["rules.csv", "shop.duckdb"]


def test_mlxtend_takes_our_itemsets_and_gives_our_rules():
    db = loaded([["a", "b"], ["a", "b", "c"], ["a"], ["c"], ["b", "c"]])
    run = db.mine(min_count=1, min_confidence=0.45, itemsets="frequent", rules="strong")
    theirs, ours = (
        association_rules(run.to_mlxtend("itemsets"), min_threshold=0.45),
        run.to_mlxtend(),
    )
    assert list(ours.columns) == list(theirs.columns)
    assert set(zip(ours.antecedents, ours.consequents)) == set(
        zip(theirs.antecedents, theirs.consequents)
    )
