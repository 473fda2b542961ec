"""Comments before the data are skipped and reported, and data that starts alike is kept."""

import pytest

import gmine_sql
from gmine_sql import InputError
from tests.loading import CSV, SHOP, baskets_of, edges_of, read, written

BODY = CSV.partition("\n")[2]
LINES = "".join(",".join(basket) + "\n" for basket in SHOP)
COMMENTS = {
    "hash": ["# Sales in May"],
    "settings": ["!version: 1", "!", "!made: today, by the till"],
    "percent": ["%% Sales; May; North; all tills", "%-----"],
    "slashes": ["// a, b, c, d, e, f, g", "//made by the till"],
    "an open quote": ['# sizes, "large and small'],
    "saved by a spreadsheet": ['"# Sales, May",,', "#,,"],
    "many": ["# note"] * 300,
}
SHAPES = {
    "header": (CSV, {}),
    "header and places": (CSV, {"basket": 1, "item": 2, "header": True}),
    "no header": (BODY.replace(",", "\t"), {"basket": 1, "item": 2, "header": False}),
    "one-hot": ("007,bread,milk,tea,jam\n1,0,1,0,0\n0,1,1,1,0\n0,0,0,1,0\n", {"format": "onehot"}),
    "lines": (LINES, {"format": "baskets"}),
    "lines under a header": ("V1,V2,V3\n" + LINES, {"format": "baskets", "header": True}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_comments_are_skipped_and_counted(tmp_path, shape):
    text, options = SHAPES[shape]
    db = gmine_sql.connect()
    for comments in COMMENTS.values():
        path = written(tmp_path, "\n".join([*comments, "", text]))
        summary = db.load_transactions(path, if_exists="replace", **options)
        assert (baskets_of(db), list(summary.left_out.values())) == (SHOP, [len(comments)])


@pytest.mark.parametrize(
    "text",
    [
        "#tea,jam\noats\n",
        "#tea\n#jam,#oats\n",
        "#tea\njam,#oats\n",
        "#2 pencil\njam,oats\n",
        "#green tea,jam\njam\n",
        "% milk,tea\njam,% milk\n",
    ],
)
def test_items_may_start_with_a_mark(tmp_path, text):
    expected = sorted(sorted(line.split(",")) for line in text.splitlines())
    assert read(written(tmp_path, text), format="baskets") == expected
    assert read(written(tmp_path, "# May\n" + text), format="baskets") == expected


def test_keys_and_headers_may_start_with_a_mark(tmp_path):
    path = written(tmp_path, "# May\n#1001,green tea\n#1001,jam\n#1002,jam\n")
    assert read(path, basket=1, item=2, header=False) == [["green tea", "jam"], ["jam"]]
    assert read(written(tmp_path, "#,item\n" + BODY), basket="#") == SHOP
    assert read(written(tmp_path, "#a,#b\n1,0\n"), format="onehot") == [["#a"]]


def test_a_header_in_a_comment(tmp_path):
    path = written(tmp_path, "# May\n# " + CSV)
    assert read(path) == read(path, basket="basket", item="item") == SHOP
    assert read(written(tmp_path, "# order, item\n" + CSV)) == SHOP


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("# a,b\n" + BODY, {"basket": 1, "item": 2, "header": True}, "comment or the header"),
        ("#sales\n" + LINES, {"format": "baskets"}, "comment or a basket"),
        (f"# May\n{LINES}# June\n{LINES}", {"format": "baskets"}, "among the baskets"),
    ],
)
def test_an_unclear_comment_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(written(tmp_path, text), **options)


def test_comments_above_a_taxonomy(tmp_path):
    db = gmine_sql.connect()
    path = written(tmp_path, "% made today, by the till\n#edges\ntea,drinks\n")
    summary = db.load_taxonomy(path, child=1, parent=2, header=False)
    assert (edges_of(db), summary.left_out) == ({("tea", "drinks")}, {"above the data": 2})
