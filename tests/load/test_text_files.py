"""Text files as people and spreadsheets save them."""

import pytest

import gmine_sql
from gmine_sql import GmineError, InputError
from tests.loading import CSV, SHOP, baskets_of, read, written

BODY = CSV.partition("\n")[2]
SAVED = {
    "byte-order mark": "\ufeff" + CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "mixed line ends": CSV.replace("\n", "\r\n", 3),
    "no last line end": CSV.strip(),
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "header case and padding": " BASKET , Item\n" + BODY,
    "padded cells": CSV.replace(",", " ,\u00a0"),
    "quotes": '"' + CSV.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "blank rows": "\n" + CSV.replace("\n", "\n\n,\n  \n"),
    "title": "Sales in May\n\n" + CSV,
    "padded title": "Sales in May,\n,\n" + CSV,
    "notes": "Store,North\nExported,today\n" + CSV,
    "title with a comma": "Sales, May\n" + CSV.replace(",", ";"),
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "empty columns": CSV.replace("\n", ",,,,,,,,\n"),
    "joined files": CSV + "\n" * 300 + "\ufeff" + CSV,
    "keys saved as floats": CSV.replace("2,milk", "2.0,milk"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_messy_file_equals_a_clean_one(tmp_path, form):
    path = written(tmp_path, SAVED[form])
    assert read(path) == read(path, basket="basket", item="item") == SHOP


def test_a_header_may_have_spaces_for_underscores(tmp_path):
    path = written(tmp_path, "Till Slip,What\n" + BODY)
    assert read(path, basket="till_slip", item="what") == SHOP


def test_values_stay_as_they_were_written(tmp_path):
    late = ["00123", "1.1", "1.10", "yes", "NA", "NULL", "#1", '12" pizza', "1e3", "2024-1-2"]
    text = "basket,item\n" + "1,123\n" * 30_000 + "".join(f"1,{item}\n" for item in late)
    assert read(written(tmp_path, text + '#2,"a,\n""b"""\n')) == [
        sorted(["123", *late]),
        ['a,\n"b"'],
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_an_option(tmp_path, encoding):
    path = written(tmp_path, "basket,item\n1,crème\n".encode(encoding))
    with pytest.raises(InputError, match="encoding="):
        read(path)
    assert read(path, encoding=encoding) == [["crème"]]


def test_no_header(tmp_path):
    assert read(written(tmp_path, BODY), basket=1, item=2, header=False) == SHOP


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (BODY, {}, "header=False"),
        ("1,milk\n2,ticket\n3,tea\n", {}, "header=False"),
        ("1,5\n1,2\n2,5\n", {"basket": 1, "item": 2}, "header=False"),
        (CSV + "4,nuts, salted\n", {}, "more cells than the header"),
        (CSV + "4,a,,,,,,b\n", {}, "Cannot read"),
        (CSV + "6 rows\n", {}, "fewer cells than the header"),
        (CSV + '4,"open\n5,tea\n', {}, "Cannot read"),
        (CSV + '4,"open\n5,"tea\n6,milk\n', {}, "Cannot read"),
        (CSV + "3.11986E+10,tea\n", {}, "spreadsheet has rounded"),
        ("basket,item,item\n1,a,b\n", {"item": "item"}, "several columns"),
        ("basket,item\n", {}, "has no rows"),
        ("", {}, "is empty"),
        ("milk,tea,bread\nmilk\n", {}, 'format="baskets"'),
        ('milk,"nuts\nsalted"\n', {"format": "baskets"}, "quote is not closed"),
        ("size,Item 1,Item 2\n2,a,b\n1,b,\n", {"format": "baskets"}, r"items=\['Item 1', 'Item 2'"),
        ("milk tea\nbread\n", {"format": "baskets"}, "delimiter="),
        ("1 2 -1 3 -2\n", {"format": "spmf"}, "not a list of item numbers"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, text, options, message):
    with pytest.raises(GmineError, match=message):
        read(written(tmp_path, text), **options)


def test_words_for_a_missing_key_do_not_make_a_basket(tmp_path):
    db = gmine_sql.connect()
    summary = db.load_transactions(written(tmp_path, CSV + "NULL,a\nNULL,b\nNA,c\n\\N,d\n,e\n"))
    assert baskets_of(db) == SHOP
    assert summary.left_out == {"no basket key": 5}
    path = written(tmp_path, "region,till,item\nNA,1,a\nNA,1,b\n")
    assert read(path, basket=["region", "till"]) == [["a", "b"]]


def test_several_files_need_the_same_columns(tmp_path):
    first = written(tmp_path, "basket,item\n1,a\n", "a.csv")
    assert read([first, written(tmp_path, "Basket;Item\n1;b\n")]) == [["a", "b"]]
    with pytest.raises(InputError, match="has the columns"):
        read([first, written(tmp_path, "item,basket\nb,1\n")])


@pytest.mark.parametrize(
    "text",
    [
        "007,milk\nmilk,bread,tea\ntea\n",
        "\ufeff007;milk;\r\n;;\r\nmilk;bread;tea\r\n\r\ntea;;",
        "007\tmilk\nmilk\tbread\ttea\ttea\ntea\n",
        'sep=|\n"007"| milk\nmilk| "bread" |tea\n"tea"\n',
    ],
)
def test_one_basket_a_line(tmp_path, text):
    assert read(written(tmp_path, text), format="baskets") == SHOP


def test_basket_lines_with_quotes_a_header_and_a_late_long_line(tmp_path):
    path = written(tmp_path, 'first,second\n"a, b",12" pizza,"Best" beans,"x ""y"""\n')
    assert read(path, format="baskets", header=True) == [
        ['"Best" beans', '12" pizza', "a, b", 'x "y"']
    ]
    path = written(tmp_path, "a,b\n" * 5000 + ",".join(map(str, range(900))))
    assert len(read(path, format="baskets")[0]) == 900


def test_spmf_names_become_labels(tmp_path):
    text = "@CONVERTED_FROM_TEXT\r\n@ITEM=1=Milk, 3=5%\r\n@ITEM=2=Tea\r\n# note\r\n1 2 \r\n2 3\r\n"
    db = gmine_sql.connect()
    db.load_transactions(written(tmp_path, text, "sales.txt"), format="spmf")
    assert baskets_of(db) == [["1", "2"], ["2", "3"]]
    labels = db.sql("SELECT item, label FROM gmine.items").fetchall()
    assert dict(labels) == {"1": "Milk, 3=5%", "2": "Tea", "3": "3"}
    assert db.count(["Tea"]) == 2


def test_fimi(tmp_path):
    assert read(written(tmp_path, "1 2 \n\n3\n", "a.dat"), format="spmf") == [["1", "2"], ["3"]]


def test_errors_name_the_users_file_and_not_its_copy(tmp_path):
    with pytest.raises(InputError, match=r"sales\.jsonl") as caught:
        read(written(tmp_path, '{"basket": 1, "item": "a"}\n{"basket": \n', "sales.jsonl"))
    assert "gmine-" not in str(caught.value)
