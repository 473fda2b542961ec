"""A nightly job that corrects and drops baskets from the command line."""

from pathlib import Path

import gmine_sql
from gmine_sql.cli.main import main
from tests.loading import edges_of, keyed_baskets


def test_upsert_and_delete(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    load = "load sales.csv --keep week --taxonomy tree.csv --db shop.duckdb --if-exists upsert"
    nights = [("1,tea,1\n2,tea,2\n2,jam,2\n", "drink"), ("2,oats,2\n3,tea,3\n", "leaf")]
    for rows, category in nights:
        Path("sales.csv").write_text(f"basket,item,week\n{rows}")
        Path("tree.csv").write_text(f"child,parent\ntea,{category}\n")
        assert main(load.split()) == 0
    assert main(["delete", "--db", "shop.duckdb", "--where", "week < 2"]) == 0
    assert capsys.readouterr().out.endswith("Deleted 1 basket\n")
    with gmine_sql.connect("shop.duckdb") as db:
        assert keyed_baskets(db) == {"2": ["oats"], "3": ["tea"]}
        assert edges_of(db) == {("tea", "leaf")}
