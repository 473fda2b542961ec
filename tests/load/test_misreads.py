"""Files that could be misread give the right answer, or an error whose advice leads to it."""

import re

import duckdb
import pandas as pd
import pytest

import gmine_sql
from gmine_sql import GmineError, InputError, OptionError
from gmine_sql.cli.main import main
from tests.loading import CSV, baskets_of, read, written

TEA = [["jam"], ["jam", "oats", "tea"], ["jam", "tea"], ["oats", "tea"]]
FLAGS = ["True,True,True", "True,False,True", "False,True,True", "True,False,False"]
PADDED = "tea,jam,oats\njam,tea,NA\noats,tea,NA\njam,NA,NA\n"
QUOTED = '"tea,jam,oats"\n"jam,tea"\n"oats,tea"\n"jam"\n'
SURVEY = "smokes,runs\nyes,no\nno,yes\nno,yes\nno,no\n"
LINES = {"format": "baskets"}
HEADED = {"format": "baskets", "header": True}


def refusal(source, **options):
    with pytest.raises(GmineError) as caught:
        read(source, **options)
    return str(caught.value)


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
@pytest.mark.parametrize("first", [range(4), [False, True, True, True]])
def test_a_one_hot_column_with_no_name_is_no_item(tmp_path, name, first):
    text = f"{name},jam,oats,tea\n" + "".join(f"{a},{b}\n" for a, b in zip(first, FLAGS))
    path = written(tmp_path, text)
    assert read(path, format="onehot") == TEA
    for options in ({}, HEADED):
        assert 'format="onehot"' in refusal(path, **options)
    assert "header=True" in refusal(path, **LINES)


def test_one_hot_rows_need_names(tmp_path):
    assert "needs a header" in refusal(written(tmp_path, "\n".join(FLAGS)), format="onehot")
    assert "no item names" in refusal([[1, 1, 1], [1, 0, 1]])
    assert read([[0, 1], [1]]) == [["0", "1"], ["1"]]


def test_a_place_is_never_matched_against_data(tmp_path, capsys):
    path = written(tmp_path, "a,b,position,again\n70,500,1,0\n70,600,2,1\n71,500,1,0\n")
    assert read(path, basket=1, item=2, header=True) == [["500"], ["500", "600"]]
    assert main(["profile", str(path), "--basket", "1", "--item", "2"]) == 2
    assert re.search("Pass --no-header .* or else --header", capsys.readouterr().err)


def test_the_summary_tells_of_every_skipped_line(tmp_path):
    path = written(tmp_path, "Sales in May\n\nStore,North\n" + CSV + CSV)
    assert gmine_sql.connect().load_transactions(path).left_out_examples == {
        "above the header": ["Sales in May", "Store,North"],
        "repeats the header": ["basket,item"],
    }
    path = written(tmp_path, "Catalogue\nchild,parent\na,b\n")
    assert gmine_sql.connect().load_taxonomy(path).left_out == {"above the header": 1}


def test_comments_above_a_file_with_no_header(tmp_path):
    path = written(tmp_path, "!version: 1\ndb\tg1\ttea\ndb\tg1\tjam\n")
    db = gmine_sql.connect()
    summary = db.load_transactions(path, basket=2, item=3, header=False, delimiter=r"\t")
    assert (baskets_of(db), summary.left_out) == ([["jam", "tea"]], {"above the data": 1})


@pytest.mark.parametrize("form", ["['{}']", '["{}"]', "[{}]", "{{{}}}", "('{}')"])
def test_lists_written_as_text(tmp_path, form):
    quote = form[1] * (form[1] in "'\"")
    path = tmp_path / "lists.csv"
    goods = [form.format(f"{quote}, {quote}".join(basket)) for basket in TEA]
    pd.DataFrame({"id": range(4), "goods": goods}).to_csv(path, index=False)
    assert "with items=" in refusal(path, item="goods")
    assert read(path, items="goods") == read(path, items="goods", item_separator=",") == TEA


def test_brackets_in_names_are_no_lists():
    names = sorted(["[new] tea", "jam [big]", "{a, b}", "oats (1, 2)"])
    assert read([names]) == [names]


def test_quoted_lines(tmp_path, capsys):
    path = written(tmp_path, QUOTED)
    assert "format=\"csv\", items=1, item_separator=',' and header=False" in refusal(path, **LINES)
    assert read(path, format="csv", items=1, item_separator=",", header=False) == TEA
    assert read(path, **LINES, delimiter="|")[1] == ["jam,tea"]
    main(["profile", str(path), "--format", "baskets"])
    assert "--items 1, --item-separator ',' and --no-header" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("size,Item 1,Item 2\n2,tea,jam\n1,jam,\n", HEADED, "['size']"),
        ("TID,goods\n1,tea,jam\n2,jam\n", HEADED, "'TID'"),
        ("Item 1,Item 2\ntea,jam\njam,\n", LINES, "header=True"),
        (SURVEY, LINES, "header=True"),
        ("% Shop\n@relation shop\n@attribute jam {t}\n@data\nt\n", LINES, "ARFF"),
        ("tea=2, jam\njam=3, tea\n", LINES, "quantities"),
        ("tea,jam\njam,NA\n", LINES, "padding"),
        ("format-version: 1.2\n\n[Term]\nid: T:1\n", {}, "OBO"),
    ],
)
def test_what_is_not_one_basket_a_line(tmp_path, text, options, message):
    assert message in refusal(written(tmp_path, text), **options)


def test_a_survey(tmp_path):
    path = written(tmp_path, SURVEY)
    for source, options in (path, HEADED), (path, {}), (pd.read_csv(path), {}):
        assert 'attributes="*"' in refusal(source, **options)
        assert read(source, attributes="*") == [
            ["runs=no", "smokes=no"],
            ["runs=no", "smokes=yes"],
            *[["runs=yes", "smokes=no"]] * 2,
        ]


@pytest.mark.parametrize(
    "text", [PADDED, re.sub("[a-z]+", r'"\g<0>"', PADDED), PADDED.replace("NA", "")]
)
def test_padding_is_neither_an_item_nor_a_row_left_out(tmp_path, text):
    db = gmine_sql.connect()
    summary = db.load_transactions(written(tmp_path, "\nV1,V2,V3\n" + text), **HEADED)
    assert (baskets_of(db), summary.rows, summary.left_out) == (TEA, 8, {})


def test_a_title_above_padded_baskets_with_every_cell_quoted(tmp_path):
    text = "Sales\n" + re.sub(r"\w+", r'"\g<0>"', "V1,V2,V3\n" + PADDED)
    db = gmine_sql.connect()
    summary = db.load_transactions(written(tmp_path, text), **HEADED)
    assert (baskets_of(db), summary.left_out) == (TEA, {"above the header": 1})


def test_na_is_an_item_where_it_pads_nothing(tmp_path):
    assert read(written(tmp_path, "a,NA\nb\n"), **LINES) == [["NA", "a"], ["b"]]
    assert read(written(tmp_path, 'a,"NA"\nb,c\n'), **LINES) == [["NA", "a"], ["b", "c"]]


def test_a_wide_frame_and_a_pivot():
    frame = pd.DataFrame([[*basket, None, None][:3] for basket in TEA])
    for options in ({}, LINES, {"item": [0, 1, 2]}):
        assert "with items=" in refusal(frame, **options)
    assert read(frame, items=[0, 1, 2]) == TEA
    db = gmine_sql.connect()
    assert db.load_transactions(frame.values.tolist()).left_out == {}
    assert baskets_of(db) == TEA
    pivot = pd.DataFrame({"tea": [2, 0], "jam": [1, 3]})
    assert 'format="onehot"' in refusal(pivot)
    assert read(pivot, format="onehot") == read(pivot > 0) == [["jam"], ["jam", "tea"]]


def test_a_quantity_is_for_filtering_the_source(tmp_path):
    path = written(tmp_path, "invoice,item,quantity\n1,tea,2\n1,jam,1\n1,oats,-1\n")
    assert "filter=" in refusal(path, keep="quantity")
    assert read(path, filter="quantity > 0") == [["jam", "tea"]]


@pytest.mark.parametrize("prefix", ["", "A"])
def test_ids_that_two_columns_share(prefix):
    products = {"product_id": [f"{prefix}2", "10"], "aisle_id": [f"{prefix}1", f"{prefix}2"]}
    db = gmine_sql.connect()
    db.load_transactions([["10"], ["10"], [f"{prefix}2"]])
    with pytest.raises(InputError, match="item='product_id' and levels='aisle_id'"):
        db.load_taxonomy(products, child="product_id", parent="aisle_id")
    db.load_taxonomy(products, item="product_id", levels="aisle_id")
    assert db.count(f"{prefix}2") == 1
    products["parent"] = products.pop("aisle_id")
    db.load_taxonomy(products, child="product_id", parent="parent", if_exists="replace")
    assert db.count(f"{prefix}2") == 3


@pytest.mark.parametrize("separator", [" > ", "/", "|"])
def test_a_column_of_paths(separator):
    paths = ["Pets.Birds.Seed", "Pets.Fish", "Garden.Tools", "Pets"]
    products = pd.DataFrame(
        {"sku": [*"abcd"], "category": [p.replace(".", separator) for p in paths]}
    )
    db = gmine_sql.connect()
    db.load_transactions([["a", "c"], ["b", "c"], ["d"]])
    for options in ({}, {"item": "sku", "levels": "category"}):
        with pytest.raises(InputError, match="holds paths"):
            db.load_taxonomy(products, **options)
    levels = ", ".join(
        f"split_part(category, '{separator.strip()}', {i}) AS l{i}" for i in (1, 2, 3)
    )
    split = duckdb.connect().from_df(products).select(f"sku, {levels}")
    db.load_taxonomy(split, item="sku", levels=["l3", "l2", "l1"])
    assert (db.count("Pets"), db.count("Garden")) == (3, 2)


def test_a_slash_in_a_name_is_no_path():
    db = gmine_sql.connect()
    assert db.load_taxonomy([("a", "COFFEE/TEA"), ("b", "MILK/CREAM")]).roots == 2
    with pytest.raises(OptionError, match="one column"):
        db.load_taxonomy({"a": [1]}, child=["a"])
