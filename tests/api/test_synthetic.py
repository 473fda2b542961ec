import duckdb
import pytest

import gmine_sql


def rows(path):
    return duckdb.read_parquet(str(path)).fetchall()


def test_a_seed_fixes_the_data(tmp_path):
    one, again, other = (
        gmine_sql.generate(tmp_path / name, baskets=500, seed=seed)
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert rows(one.baskets) == rows(again.baskets) != rows(other.baskets)


@pytest.mark.parametrize(
    ("options", "roots", "levels"),
    [({}, 5, 5), ({"levels": 3, "roots": 10}, 10, 3), ({"roots": 8, "fanout": 5}, 8, 4)],
)
def test_the_data_has_the_shape_that_was_asked_for(tmp_path, options, roots, levels):
    files, db = (
        gmine_sql.generate(tmp_path, baskets=4000, basket_size=8, **options),
        gmine_sql.connect(),
    )
    sales, taxonomy = db.load_transactions(files.baskets), db.load_taxonomy(files.taxonomy)
    assert (sales.baskets, sales.duplicates, taxonomy.missing_from_taxonomy) == (4000, 0, 0)
    assert sales.rows / sales.baskets == pytest.approx(8, rel=0.05)
    assert (taxonomy.roots, taxonomy.levels) == (roots, levels)
    assert db.sql(f"SELECT count(*) FROM gmine.items WHERE level = {levels - 1}").fetchall() == [
        (1000,)
    ]


def test_a_higher_depth_ratio_plants_patterns_among_products(tmp_path):
    def product_pairs(ratio):
        db = gmine_sql.connect()
        db.load_transactions(gmine_sql.generate(tmp_path / str(ratio), depth_ratio=ratio).baskets)
        return len(db.mine(min_support=0.004, itemsets="frequent").itemsets.filter("length > 1"))

    assert product_pairs(4) > 3 * product_pairs(0.25)


@pytest.mark.parametrize(
    "options", [{"baskets": 0}, {"roots": 2000}, {"fanout": 1}, {"basket_size": 0.5}, {"seed": -1}]
)
def test_bad_parameters_are_named(tmp_path, options):
    with pytest.raises(gmine_sql.OptionError, match=next(iter(options))):
        gmine_sql.generate(tmp_path, **options)


def test_files_are_never_overwritten(tmp_path):
    gmine_sql.generate(tmp_path, baskets=10)
    with pytest.raises(gmine_sql.OptionError, match="exists"):
        gmine_sql.generate(tmp_path, baskets=10)
