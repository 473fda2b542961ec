"""The pinned file of stored format 2 opens whole."""

import gzip

import pytest

import gmine_sql
from tests.helpers import ROOT


@pytest.mark.parametrize("read_only", [False, True])
def test_everything_in_it_can_be_read(tmp_path, read_only):
    path = tmp_path / "shop.duckdb"
    path.write_bytes(gzip.decompress((ROOT / "tests" / "format_2.duckdb.gz").read_bytes()))
    with gmine_sql.connect(path, read_only=read_only) as db:
        run = db.run("shop")
        assert [len(each) for each in (run.itemsets, run.rules, run.findings)] == [39, 38, 7]
        best = run.findings.select("antecedent, consequent, count, customers, excess_value")
        assert best.fetchall()[0] == (["Milk"], ["Cereal"], 45, 42, pytest.approx(87.3708))
        assert run.info["adjust_for"] == ["store"] and len(db.run("paper").trace) == 13
        totals = db.sql("SELECT count(*), sum(value) FROM gmine.transactions").fetchall()
        assert totals == [(1150, pytest.approx(5104.3))]
        assert db.count(["Milk", "Cereal"]) == 45
