"""A sheet of a workbook gives what the same sheet saved as CSV gives."""

import datetime as dt
import zipfile

import openpyxl
import pytest

import gmine_sql
from gmine_sql import InputError, OptionError
from tests.loading import CSV, SHOP, edges_of, keyed_baskets, read, written

SALES = [["basket", "item"], *([key, item] for key, each in enumerate(SHOP, 1) for item in each)]


def workbook(folder, name="sales.xlsx", merge=(), **sheets):
    book = openpyxl.Workbook()  # Its first sheet stays empty.
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    book.save(folder / name)
    return folder / name


def outcome(path, options):
    db = gmine_sql.connect()
    summary = db.load_transactions(path, **options)
    return keyed_baskets(db), summary.rows, summary.left_out


SAME_AS_CSV = {
    "titles": ([["Sales, May"], [], *SALES], '"Sales, May",\n,\n' + CSV, {}),
    "away from the corner": ([[], *([None, None, *row] for row in SALES)], CSV, {}),
    "values": (
        [["basket", "item"], *([1.0, x] for x in (501.0, "007", 0.1 + 0.2, 4006381333931, True))],
        "basket,item\n1,501\n1,007\n1,0.3\n1,4006381333931\n1,TRUE\n",
        {},
    ),
    "text": (
        [["basket", "item"], [1, 'a, "b"'], [1, "c\nd"], [2, "crème;brûlée"]],
        'basket,item\n1,"a, ""b"""\n1,"c\nd"\n2,crème;brûlée\n',
        {},
    ),
    "dates": (
        [["day", "item"], [dt.date(2024, 5, 1), "a"], [dt.datetime(2024, 5, 1, 9, 30), "b"]],
        "day,item\n2024-05-01,a\n2024-05-01 09:30:00,b\n",
        {"basket": "day"},
    ),
    "errors": (
        [["basket", "item"], ["#N/A", "a"], [1, "#REF!"], [2, None]],
        "basket,item\n#N/A,a\n1,#REF!\n2,\n",
        {},
    ),
    "no header": (
        [["# May"], *SALES[1:]],
        "# May,\n" + CSV.partition("\n")[2],
        {"basket": 1, "item": 2, "header": False},
    ),
    "one-hot": (
        [["tea", 501], [True, 0], [False, 1.0], [1, None]],
        "tea,501\nTRUE,0\nFALSE,1\n1,\n",
        {"format": "onehot"},
    ),
    "lines": (
        [["# May"], ["green tea", 501.0, "a,b"], [], ["green tea"]],
        '# May,,\ngreen tea,501,"a,b"\n,,\ngreen tea,,\n',
        {"format": "baskets"},
    ),
    "lines in one column": ([["a;b"], ["b;c"]], "a;b\nb;c\n", {"format": "baskets"}),
}


@pytest.mark.parametrize("case", SAME_AS_CSV)
def test_a_sheet_equals_its_csv(tmp_path, case):
    rows, text, options = SAME_AS_CSV[case]
    expected = outcome(written(tmp_path, text), options)
    assert expected[0]
    assert outcome(workbook(tmp_path, May=rows), options) == expected


def test_several_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path, May=SALES, **{"2": [["basket", "item"], [1, "jam"]]})
    with pytest.raises(InputError, match=r"\['May', '2'\]. Name one with sheet="):
        read(path)
    assert read(path, sheet="may") == read(path, sheet=2) == SHOP
    assert read(path, sheet="2") == read(path, sheet="3") == [["jam"]]
    for sheet in ("June", 0, 4):
        with pytest.raises(InputError, match="has no sheet"):
            read(path, sheet=sheet)
    with pytest.raises(InputError, match="is empty"):
        read(path, sheet=1)


def test_a_sheet_is_only_for_workbooks(tmp_path):
    for source in written(tmp_path, CSV), {"basket": [1], "item": ["a"]}:
        with pytest.raises(OptionError, match="not read as a workbook"):
            read(source, sheet="May", basket="basket")


def test_the_format_overrules_the_name(tmp_path):
    assert read(workbook(tmp_path, "download", May=SALES), format="excel") == SHOP
    assert read(workbook(tmp_path, "old.XLS", May=SALES)) == SHOP
    path = written(tmp_path, CSV, "export.xls")
    with pytest.raises(InputError, match='format="csv"'):
        read(path)
    assert read(path, format="csv") == SHOP


def test_a_pattern_passes_over_the_lock_file_of_an_open_workbook(tmp_path):
    workbook(tmp_path, "a.xlsx", May=SALES[:3])
    workbook(tmp_path, "b.xlsx", June=[SALES[0], *SALES[3:]])
    written(tmp_path, "owner", "~$a.xlsx")
    assert read(tmp_path / "*.xlsx") == SHOP


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [[], *([None, *row] for row in SALES)]
    assert read(workbook(tmp_path, merge=["B3:B4", "B5:B7"], May=rows)) == SHOP


def test_long_numbers_are_refused_only_where_they_are_loaded(tmp_path):
    rows = [["basket", "item", "card"], [1, "a", 123456789012345678], [2, "b", 123456789012345679]]
    path = workbook(tmp_path, May=rows)
    assert read(path) == [["a"], ["b"]]
    for options in {"basket": "card"}, {"item": "card"}, {"format": "baskets", "header": False}:
        with pytest.raises(InputError, match="over 15 digits"):
            read(path, **options)


def test_a_basket_in_one_cell(tmp_path):
    path = workbook(tmp_path, May=[[",".join(basket)] for basket in SHOP])
    with pytest.raises(InputError, match='format="excel", items=1'):
        read(path, format="baskets")
    assert read(path, format="excel", items=1, item_separator=",", header=False) == SHOP


def test_a_taxonomy_beside_the_sales(tmp_path):
    products = [["Catalogue"], ["sku", "category"], ["007", "Films"], [501.0, "Food > Tea"]]
    path = workbook(tmp_path, Sales=SALES, Products=products)
    db = gmine_sql.connect()
    db.load_transactions(path, sheet="Sales")
    db.load_taxonomy(path, sheet="Products", item="sku", path="category")
    assert edges_of(db) == {("007", "[Films]"), ("501", "[Food > Tea]"), ("[Food > Tea]", "[Food]")}


def test_open_document(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in SALES
    )
    with zipfile.ZipFile(tmp_path / "sales.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="May">{rows}</table:table>')
    assert read(tmp_path / "sales.ods") == SHOP
