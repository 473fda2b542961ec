"""A load's errors hold the options that they name as data, even where a query found the fault."""

import re
from pathlib import Path

import pytest

import gmine_sql
from gmine_sql.load.opening import cell_faults

FORGED = '{"cell_fault":"infinite_amount","cell":"item="}'


@pytest.mark.parametrize(
    ("text", "options", "shown", "named"),
    [
        ("a,b\n1,lots\n", {"format": "onehot"}, "lots", ("basket", "keep", "attributes", "items")),
        ("1 2\nitem= tea\n", {"format": "spmf"}, "item= tea", ("format",)),
        ("1 2\nPossible {x} \\ é\n", {"format": "spmf"}, "Possible {x} \\ é", ("format",)),
        (f"1 2\n{FORGED}\n", {"format": "spmf"}, FORGED, ("format",)),
        ("id,list\n1,[a]\n2,[b\n", {"items": "list"}, "[b", ("filter",)),
        ("order,item\n1,a\n1,b,basket=\n", {}, "1,b,basket=", ()),
        ("order,item\n1,a\n", {"item": "keep="}, "'keep='", ("item",)),
    ],
)
def test_an_error_names_options_and_shows_the_cell_as_text(tmp_path, text, options, shown, named):
    path = tmp_path / "sales.csv"
    path.write_text(text, encoding="utf-8")
    with gmine_sql.connect() as db, pytest.raises(gmine_sql.InputError) as raised:
        db.load_transactions(path, **options)
    assert shown in str(raised.value)
    assert raised.value.options == named


def test_the_queries_report_just_the_faults_that_have_a_wording():
    files = (Path(__file__).parents[2] / "sql" / "load").glob("*.sql")
    queries = "".join(file.read_text(encoding="utf-8") for file in files)
    reported = re.findall(r"error\(json_object\('cell_fault', '(\w+)'", queries)
    assert sorted(reported) == sorted(cell_faults._WORDING)
    assert len(reported) == queries.count("error(")
