"""`gmine affinities`, `gmine score` and `gmine compare`, against counts made from the files."""

import csv
import json
import re
from pathlib import Path

import pytest

from gmine_sql.cli.main import main
from tests.helpers import FIXTURES

SALES, TAXONOMY = (str(FIXTURES / "shop" / f"{name}.csv") for name in ("sales", "taxonomy"))
RAW = [SALES, "--taxonomy", TAXONOMY, "--keep", "week", "store"]
MONEY = ["--value", "amount", "--customer", "member"]
HALVES = ["--a", "week <= 26", "--b", "week > 26"]
DB = ["--db", "shop.duckdb"]


@pytest.fixture
def gmine(capsys, tmp_path, monkeypatch):
    """Runs a command, and returns its output or, if it is to fail, its message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return run


def sold_together(product, other):
    """The rows of `product` on the receipts that also have `other`."""
    rows = list(csv.DictReader(Path(SALES).read_text(encoding="utf-8").splitlines()))
    receipts = {row["receipt"] for row in rows if row["product"] == other}
    return [row for row in rows if row["product"] == product and row["receipt"] in receipts]


def test_affinities_go_from_raw_files_to_sentences(gmine):
    rows = sold_together("brie", "red wine")
    text = gmine("affinities", *RAW, *MONEY, "--name", "red wine", "--level", "item")
    assert text.startswith(f"More often with red wine\n  1. brie\n     both are in {len(rows)} b")
    assert f"{len({row['member'] for row in rows})} customers; " in text
    assert list(Path().iterdir()) == []


def test_affinities_as_json_on_a_stored_database(gmine):
    gmine("load", *RAW, *MONEY, *DB)
    asked = ["affinities", *DB, "--name", "red wine", "--level", "item", "--json"]
    amounts = [float(row["amount"]) for row in sold_together("brie", "red wine")]
    (first,) = gmine(*asked, "--top", "1")
    assert (first["item"], first["value"]) == ("brie", pytest.approx(sum(amounts)))
    assert len(gmine(*asked)) > 10
    pairs = gmine("affinities", *DB, "--level", "1", "--top", "2", "--adjust-for", "store")
    assert re.match(r"Pairs that go together \(the first 2 of \d+\)", pairs)
    assert "like size and the same store" in pairs
    assert "none is with spinach" in gmine("affinities", *DB, "--name", "spinach")


def test_what_takes_an_items_place_is_listed_and_names_stay_text(gmine):
    Path("lines.txt").write_text("tea,jam\ntea,jam\nham\x1b\nham\x1b\njam\n" * 30)
    text = gmine("affinities", "lines.txt", "--format", "baskets", "--name", "tea")
    assert "Less often with tea\n  1. ham\\x1b\n     both are in 0 baskets" in text


def test_score_takes_one_rule_a_run_or_an_exported_file(gmine):
    rule = ["--antecedent", "red wine", "--consequent", "brie"]
    scores = gmine("score", *RAW, *DB, *rule, "--by", "store", "--json")
    stores = [row["store"] for row in sold_together("brie", "red wine")]
    assert {row["segment"]: row["count"] for row in scores} == {x: stores.count(x) for x in stores}
    run = gmine("mine", *DB, "--min-support", "0.05", "--min-confidence", "0.6", "--json")
    counts = [finding["count"] for finding in run["findings"]]
    assert [row["count"] for row in gmine("score", *DB, "--json")] == counts
    gmine("export", "findings.csv", *DB, "--what", "findings")
    assert [x["count"] for x in gmine("score", *DB, "--rules", "findings.csv", "--json")] == counts
    assert gmine("score", *DB).splitlines()[1].split()[:4] == ["Milk", "Cereal", "500", "45"]


def test_compare_shows_a_changed_link_and_not_a_season(gmine):
    with Path("teas.csv").open("w", encoding="utf-8") as file:
        print("basket,item,week", file=file)
        for no in range(800):
            week = 1 if no < 400 else 52  # Only in the first does the drink decide the spread.
            spread = ["jam", "honey"][(no if week == 1 else no // 2) % 2]
            for item in ["tea", "coffee"][no % 2], spread:
                print(no, item, week, sep=",", file=file)
    asked = ["compare", "teas.csv", "--keep", "week", *HALVES]
    counts = {
        frozenset([row["item"], row["other"]]): (row["count_a"], row["count_b"])
        for row in gmine(*asked, "--json")
    }
    assert counts[frozenset(["tea", "jam"])] == (200, 100)
    assert "week <= 26: both are in 200 baskets, 2.0 times what" in gmine(*asked)
    assert gmine("compare", *RAW, *HALVES, "--level", "1").startswith("No association differs")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["affinities", *RAW, *DB, "--name", "Beeer"], "--name: there is no item or category"),
        (["affinities", *RAW, *DB, "--top", "0"], "--top must be"),
        (["score", *RAW, *DB, "--antecedent", "Beer"], "--antecedent with --consequent"),
        (["compare", *RAW, *DB, "--a", "week = 1"], "--b"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(gmine, arguments, message):
    assert message in gmine(*arguments, status=2)
    assert gmine("load", SALES, *DB).startswith("Read 1,150 rows")
