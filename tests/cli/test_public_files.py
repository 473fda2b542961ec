"""Files of the kinds that people publish give their right answers through the command line."""

import shlex

import pytest

import gmine_sql
from gmine_sql.cli.main import main
from tests.helpers import SHARED, itemsets_of

FILES = SHARED.parent / "cases" / "files"
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="the sample files are not here")

TEA = {"tea": 3, "jam": 3, "oats": 2, "jam tea": 2, "oats tea": 2}
ANSWERS = {
    "comments.tsv --no-header --basket 2 --item 3": TEA,
    "labelled.csv --basket invoice --item name": TEA,
    "numbers-like-places.csv --basket 1 --item 2 --header": {"500": 3, "600": 2, "500 600": 2},
    "onehot-blank-header.csv --format onehot": TEA,
    "onehot-with-index.csv --format onehot": TEA,
    "padded-with-na.csv --items V1 V2 V3": TEA,
    "padded-with-na.csv --format baskets --header": TEA,
    "python-lists.csv --items goods": TEA,
    "python-lists.csv --basket id --items goods --item-separator ,": TEA,
    "quoted-lines.csv --no-header --items 1 --item-separator ,": TEA,
    "returns.csv --filter 'quantity > 0'": TEA,
    "survey.csv --attributes '*'": {
        "smokes=no": 3,
        "runs=yes": 2,
        "runs=no": 2,
        "runs=yes smokes=no": 2,
    },
    "wide-with-size.csv --items 'Item 1' 'Item 2' 'Item 3'": TEA,
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(FILES)

    def loaded(command):
        path = tmp_path / "shop.duckdb"
        assert main(["load", *shlex.split(command), "--db", str(path)]) == 0
        return gmine_sql.connect(path)

    return loaded


@pytest.mark.parametrize("command", ANSWERS)
def test_baskets(load, command):
    with load(command) as db:
        found = itemsets_of(db.mine(min_count=2, itemsets="frequent"))
    assert {" ".join(sorted(items)): count for items, count in found.items()} == ANSWERS[command]


@pytest.mark.parametrize("flag", ["--label", "--item-label"])
def test_labels(load, flag):
    with load(f"labelled.csv --item code {flag} name") as db:
        assert db.mine(min_count=3).itemsets.select("labels").order("1").fetchall() == [
            (["jam"],),
            (["tea"],),
        ]


def test_paths(load):
    options = "--taxonomy paths-products.csv --taxonomy-item sku --path category"
    with load(f"paths-sales.csv {options}") as db:
        assert (db.count("Pets"), db.count("Garden")) == (3, 2)


def test_ids_that_products_and_aisles_share(load):
    options = "--taxonomy-item product_id --levels aisle_id --label name"
    with load(f"shared-ids-sales.csv --taxonomy shared-ids-products.csv {options}") as db:
        assert db.count("saffron") == 1
