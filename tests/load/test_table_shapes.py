"""Every shape of table gives the baskets that were put into it, from a frame and from its files."""

import json
import random

import duckdb
import numpy as np
import pandas as pd
import pytest

import gmine_sql
from gmine_sql import GmineError, InputError, OptionError
from tests.loading import baskets_of, keyed_baskets, read, written

TEA = [["jam"], ["jam", "oats", "tea"], ["jam", "tea"], ["oats", "tea"]]
NAMES = ["tea", "007", "Ben's", "Tom's jam", "salt, coarse", '12" pizza', "a\\b", "crème", "🍵"]
NAMES += ["[new] oats", "both ' and \"", "None", "two\nlines", "{x}", "1.0", "bell\a\U000e0001s"]
_draw = random.Random(1)
BASKETS = [_draw.sample(NAMES, _draw.randint(1, 4)) for _ in range(60)]
EXPECTED = sorted(map(sorted, BASKETS))


@pytest.fixture(params=["pandas", "csv", "csv with index", "parquet", "relation", "transaction"])
def load(request, tmp_path):
    """Loads a frame by one of the ways in which it may arrive."""

    def load(frame, **options):
        connection, source = duckdb.connect(), frame
        if request.param.startswith("csv"):
            frame.to_csv(source := tmp_path / "sales.csv", index="index" in request.param)
        elif request.param == "parquet":
            frame.to_parquet(source := tmp_path / "sales.parquet")
        elif request.param != "pandas":
            source = connection.from_df(frame)
        db = gmine_sql.connect(connection)
        if request.param == "transaction":
            connection.begin()
        return db, db.load_transactions(source, **options)

    return load


@pytest.mark.parametrize("basket", [None, "id"])
def test_several_item_columns(load, basket):
    frame = pd.DataFrame(BASKETS).add_prefix("Item ")
    db, summary = load(frame.assign(id=range(60)), items=list(frame), basket=basket)
    assert (baskets_of(db), summary.left_out) == (EXPECTED, {})
    assert summary.rows == sum(map(len, BASKETS))


def test_padding_does_not_turn_item_numbers_into_decimals(load):
    db, _ = load(pd.DataFrame({"a": [501, 7], "b": [7, None]}), items=["a", "b"])
    assert baskets_of(db) == [["501", "7"], ["7"]]


@pytest.mark.parametrize("padding", [",NA", ",", ",NULL", ", NA ", ""])
def test_padding_of_item_columns(tmp_path, padding):
    lines = [",".join(basket) + padding * (3 - len(basket)) for basket in TEA]
    db = gmine_sql.connect()
    path = written(tmp_path, "\n".join(["V1,V2,V3", *lines]))
    summary = db.load_transactions(path, items=["V1", "V2", "V3"])
    assert (baskets_of(db), summary.rows, summary.left_out) == (TEA, 8, {})
    path = written(tmp_path, "\n".join(lines))
    assert read(path, items=[1, 2, 3], header=False) == TEA


def test_na_is_an_item_where_blanks_are_the_padding(tmp_path):
    assert read(written(tmp_path, "a,b\nK,NA\nK,\n"), items=["a", "b"]) == [["K"], ["K", "NA"]]


def as_postgres(basket):
    def element(name):
        is_bare = name.replace("'", "").isalnum() and name != "None"
        return name if is_bare else '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return "{" + ",".join(map(element, basket)) + "}"


def as_r(basket):
    quoted = ", ".join(json.dumps(name, ensure_ascii=False) for name in basket)
    return f"c({quoted})" if basket[1:] or basket == ["None"] or "{x}" in basket else basket[0]


@pytest.mark.parametrize(
    "write",
    [
        repr,
        json.dumps,
        as_postgres,
        as_r,
        lambda basket: repr(tuple(basket)),
        lambda basket: repr(set(basket)),
        lambda basket: repr(frozenset(basket)),
        lambda basket: str(np.array(basket)),
        lambda basket: repr(list(np.array(basket))),
    ],
)
@pytest.mark.parametrize("separator", [None, ", "])
def test_lists_as_programs_print_them(tmp_path, write, separator):
    pd.DataFrame({"goods": map(write, BASKETS)}).to_csv(tmp_path / "lists.csv")
    assert read(tmp_path / "lists.csv", items="goods", item_separator=separator) == EXPECTED


def test_empty_lists_and_missing_elements(load):
    cells = ["[]", "{}", None, "['a', None, nan]", "{a,NULL}", "[1.0, 2]", "[1 2]", "set()"]
    db, summary = load(pd.DataFrame({"id": range(8), "goods": cells}), basket="id", items="goods")
    assert (baskets_of(db), summary.baskets) == ([["1", "2"], ["1", "2"], ["a"], ["a"]], 8)


@pytest.mark.parametrize(
    "cell", ["['a', 'b", "a, b", '{"a": 1}', "[['a'], ['b']]", "[[1, 2]]", "['a' ... 'z']"]
)
def test_a_cell_that_is_no_plain_list(cell):
    with pytest.raises(InputError, match="filter="):
        read({"goods": ["['a']", cell]}, items="goods")


def test_brackets_in_separated_names():
    cells = {"goods": ["[new] tea;jam [big]", "[new] tea;[old]"]}
    assert read(cells, items="goods", item_separator=";") == [
        ["[new] tea", "[old]"],
        ["[new] tea", "jam [big]"],
    ]


PIVOT = pd.DataFrame({"jam": [1, 3, -1, 0.5], "oats": [2, None, 1, 0], "tea": [12, 1, 1, 0]})


def test_a_pivot_of_quantities(load):
    db, summary = load(PIVOT, format="onehot")
    assert (baskets_of(db), sum(summary.left_out.values())) == (TEA, 1)


@pytest.mark.parametrize("name", ["invoice", "id", "All", "Beleg"])
def test_a_key_or_a_total_in_a_pivot_is_no_item(name):
    frame = PIVOT.assign(**{name: [536365, 536367, 536366, 536370]})
    with pytest.raises(InputError, match=r"basket=.*items="):
        read(frame, format="onehot")
    assert read(frame, format="onehot", basket=name) == TEA
    assert read(frame, format="onehot", items=list(PIVOT)) == TEA


def test_a_saved_row_index_is_no_item(load):
    db, _ = load(pd.DataFrame({"till": [7, 7], "goods": ["a", "b"]}), basket="till")
    assert keyed_baskets(db) == {"7": ["a", "b"]}


SALES = pd.DataFrame(
    {
        "invoice": ["1", "1", "1", "2", "2", "3"],
        "sku": ["007", "7", "08", "007", "7", "007"],
        "Unit count": [2, 10, -1, 0.4, None, 1],
        "c1": [1, 9, 1, 1, 1, 1],
        "day": pd.to_datetime(["2024-01-05"] * 3 + ["2024-02-01"] * 2 + ["2025-01-01"]),
        "weekend": [True, True, True, False, False, None],
        "name": ["tea", "jam", None, "Tea", "ham", "tea"],
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('"Unit count" > 0', [0, 1, 3, 5]),
        ('"unit count" = 0 OR "Unit count" IS NULL', [4]),
        ('"Unit count" > c1 -- more than asked for', [0, 1]),
        ("sku = '007' AND invoice NOT LIKE 'C%' AND invoice <> 'void'", [0, 3, 5]),
        ("length(sku) = 2 OR c1 * 2 > 10", [1, 2]),
        ("day >= '2024-02-01' AND year(day) = 2024", [3, 4]),
        ("NOT weekend", [3, 4]),
        ("sku IN (SELECT '08')", [2]),
    ],
)
def test_a_filter(load, condition, rows):
    db, summary = load(SALES, filter=condition)
    assert keyed_baskets(db) == SALES.iloc[rows].groupby("invoice").sku.agg(sorted).to_dict()
    assert sum(summary.left_out.values()) == len(SALES) - len(rows)


@pytest.mark.parametrize(
    "condition",
    [
        "true; DROP TABLE mine",
        "true) OR (true",
        "price > 0",
        "count(*) > 1",
        "",
        "name > 0",
        "1, 2",
    ],
)
def test_a_bad_filter_leaves_the_callers_transaction_whole(tmp_path, condition):
    SALES.to_csv(tmp_path / "sales.csv")
    connection = duckdb.connect()
    db = gmine_sql.connect(connection)
    connection.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(GmineError, match="filter"):
        db.load_transactions(tmp_path / "sales.csv", filter=condition)
    assert connection.execute("FROM mine").fetchall() == [(1,)]


def test_a_filter_never_compares_other_dates_as_text(tmp_path):
    path = written(tmp_path, "order,item,day\n1,a,31/01/2023\n2,b,01/02/2024\n")
    with pytest.raises(InputError, match="strptime"):
        read(path, filter="day >= '2024-01-01'")
    assert read(path, filter="strptime(day, '%d/%m/%Y') >= '2024-01-01'") == [["b"]]


def test_attributes_beside_products(load):
    db, summary = load(SALES, basket="invoice", item="sku", attributes="weekend", value="c1")
    assert baskets_of(db) == [
        ["007"],
        ["007", "08", "7", "weekend=true"],
        ["007", "7", "weekend=false"],
    ]
    assert (summary.duplicates, summary.left_out) == (0, {})


def test_attributes_alone_and_beside_lists(load):
    frame = pd.DataFrame({"id": [1, 2], "sex": ["f", " m"], "kids": [2, None]})
    db, _ = load(frame, basket="id", attributes="*")
    assert keyed_baskets(db) == {"1": ["kids=2", "sex=f"], "2": ["sex=m"]}
    db, _ = load(frame.assign(goods=["[5]", "[]"]), items="goods", attributes=["sex"])
    assert baskets_of(db) == [["5", "sex=f"], ["sex=m"]]


def test_an_attribute_with_a_value_for_nearly_every_basket():
    frame = pd.DataFrame({"order": np.arange(200) // 4, "item": [*"abcd"] * 50})
    frame["age"] = frame["order"] + 20
    options = {"basket": "order", "item": "item", "attributes": "age"}
    with pytest.raises(InputError, match=r"50 values in 50 rows.*ranges") as caught:
        read(frame, **options)
    db = gmine_sql.connect(duckdb.connect().register("source", frame))
    db.load_transactions(db.sql(str(caught.value).split("such as ")[1][:-1]), **options)
    assert db.count("age=20") == 10


def test_attributes_never_hide_the_products():
    with pytest.raises(InputError, match="basket= and item="):
        read(SALES, attributes="weekend")


def test_the_commonest_label_wins(load):
    db, _ = load(SALES, label="name")
    labels = db.sql("SELECT item, label FROM gmine.items").fetchall()
    assert dict(labels) == {"007": "tea", "7": "ham", "08": "08"}


def test_a_label_needs_one_item_a_row():
    with pytest.raises(OptionError, match="label= needs one item a row"):
        read(SALES, items=["sku", "c1"], label="name")


def test_a_header_in_capitals_gives_the_same_attributes(tmp_path):
    path = written(tmp_path, "SEX,AGE\nf,1\n")
    assert read(path, attributes="sex") == [["sex=f"]]


def test_quantities_as_a_spreadsheet_writes_them(tmp_path):
    path = written(tmp_path, "jam;oats;tea\n1\u202f200;0,00;n/a\n;0,5;TRUE\n")
    assert read(path, format="onehot") == [["jam"], ["oats", "tea"]]


@pytest.mark.parametrize("rows", [5000, 3])
def test_item_columns_of_parquet_keep_their_rows_together(tmp_path, rows):
    baskets = [[f"a{i}", *[f"b{i}"] * (i % 3 == 0)] for i in range(rows)]
    pd.DataFrame(baskets, columns=["x", "y"]).to_parquet(tmp_path / "w.parquet", row_group_size=700)
    assert read(tmp_path / "w.parquet", items=["x", "y"]) == sorted(baskets)


@pytest.mark.parametrize(
    "cell", ['c("a", "b c")', '{a,"b c"}', "['a'\n 'b c']", '["a","b\\u0020c"]']
)
def test_short_plain_lists(cell):
    assert read({"goods": [cell]}, items="goods") == [["a", "b c"]]


def test_a_footer_under_item_columns_is_no_basket(tmp_path):
    with pytest.raises(InputError, match="footer"):
        read(written(tmp_path, "a,b\ntea,jam\ntea,\nExported today\n"), items=["a", "b"])


@pytest.mark.parametrize(
    "odd", [[], ["it's"], ["a, b"], ['say "hi"', "x"], ["é]"], [None, "x"], ["back\\slash"]]
)
@pytest.mark.parametrize("written", [repr, json.dumps])
def test_one_odd_list_late_in_a_parquet_file_is_read_in_full(tmp_path, odd, written):
    baskets = [["jam", "tea"], ["tea"]] * 600 + [odd]
    path = tmp_path / "lists.parquet"
    pd.DataFrame({"goods": list(map(written, baskets))}).to_parquet(path)
    named = [sorted(filter(None, basket)) for basket in baskets if basket]
    assert read(path, items="goods") == sorted(named)
