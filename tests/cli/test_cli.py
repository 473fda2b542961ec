"""The `gmine` command."""

import inspect
import json
import os
import pty
import re
import subprocess
import sys
import termios
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest

import gmine_sql
from gmine_sql.cli import flag_groups
from gmine_sql.cli.main import main
from gmine_sql.cli.parser import build_parser
from tests.helpers import FIXTURES, ROOT

SALES, TAXONOMY, PRODUCTS = (
    str(FIXTURES / "shop" / f"{name}.csv") for name in ("sales", "taxonomy", "products")
)
THRESHOLDS = ["--min-support", "0.05", "--min-confidence", "0.6"]
EXAMPLE = ["mine", SALES, "--taxonomy", TAXONOMY, *THRESHOLDS]
DB = ["--db", "shop.duckdb"]
PROCESS = [sys.executable, "-m", "gmine_sql"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def gmine(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Outcome(main(arguments), *capsys.readouterr())


@pytest.fixture
def mined(gmine):
    assert gmine(*EXAMPLE, *DB, "--keep", "week", "--run-name", "all").status == 0


def imports(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "gmine_sql", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"\| +(\w+)", log))


def test_the_example_prints_results_and_notes_apart(gmine):
    status, out, err = gmine(*EXAMPLE)
    assert status == 0
    assert "500 baskets, support 0.05 (at least 25 baskets)" in out
    assert "brie → red wine" in out
    assert err.splitlines()[0] == "Read 1,150 rows: 500 baskets of 44 items"
    assert "Mining" not in err


def test_help_and_the_example_import_only_what_they_need():
    assert imports("--help") & {"argparse", "duckdb", "numpy"} == {"argparse"}
    assert imports(*EXAMPLE) & {"duckdb", "numba", "plotly"} == {"duckdb"}


def test_level_columns_segments_and_constraints(gmine):
    levels = ["--taxonomy-item", "product", "--levels", "category", "department"]
    loads = gmine("load", SALES, "--keep", "week", "--taxonomy", PRODUCTS, *levels, *DB, "--json")
    assert (loads.json["transactions"]["baskets"], loads.json["taxonomy"]["roots"]) == (500, 6)
    narrow = ["--where", "week <= 26", "--antecedent", "Soft drinks", "--only-levels", "category"]
    run = gmine("mine", *DB, *THRESHOLDS, *narrow, "--json").json
    assert run["baskets"] == 250
    assert (
        run["findings"][0]["consequent"]
        == run["top_rules"][0]["consequent"]
        == ["[Snacks > Ice cream]"]
    )


def test_mine_writes_files_with_no_database(gmine):
    assert gmine(*EXAMPLE, "--output", "rules.json", "--report", "shop.html").status == 0
    assert len(json.loads(Path("rules.json").read_bytes())) == 38
    assert "red wine" in Path("shop.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("mined")
def test_reading_commands_share_the_file_with_other_readers(gmine):
    Path("new.csv").write_text("cart,product\nA,red wine\n")
    with duckdb.connect(Path("shop.duckdb").absolute(), read_only=True):
        assert [run["run_name"] for run in gmine("runs", *DB, "--json").json] == ["all"]
        assert gmine("runs", *DB).out.splitlines()[1].split()[:3] == ["1", "all", "500"]
        assert (
            len(gmine("show", *DB, "--run", "all", "--top", "2", "--json").json["top_rules"]) == 2
        )
        assert gmine("count", "red wine", "Cheese", *DB, "--where", "week > 99").status == 2
        assert gmine("count", "red wine", "brie", *DB).out == "37\n"
        assert gmine("profile", *DB, "--where", "week <= 26", "--json").json["baskets"] == 250
        assert Path(gmine("export", "r.parquet", *DB, "--run", "1", "--json").json["path"]).exists()
        assert Path(gmine("report", "r.html", *DB, "--json").json["path"]).exists()
        assert gmine("recommend", "new.csv", *DB, "--json").json[0]["item"] == "brie"
        assert "brie" in gmine("recommend", "new.csv", *DB, "--by", "lift").out
        votes = ["recommend", "new.csv", *DB, "--by", "votes", "--level", "item", "--fill"]
        offers = gmine(*votes, "--json").json
        assert [offer["best_seller"] for offer in offers] == [False, True, True, True, True]
        assert offers[0]["item"] == "brie" and offers[0]["votes"] > 0
        assert gmine(*votes).out.split()[3:6] == ["votes", "antecedent", "best_seller"]
        assert gmine("recommend", "new.csv", *DB, "--output", "offers.csv").status == 0
    assert Path("offers.csv").read_text().splitlines()[1].startswith("A,1,brie")


@pytest.mark.usefixtures("mined")
def test_drop(gmine):
    assert gmine("drop", *DB, "--run", "all").out == "Dropped run 1\n"
    assert gmine("runs", *DB, "--json").json == []
    assert gmine("drop", *DB, "--taxonomy").status == 0
    assert gmine("profile", *DB, "--json").json["categories"] == 0


def test_generated_files_can_be_mined(gmine):
    files = gmine("generate", "data", "--baskets", "200", "--items", "20", "--json").json
    found = gmine("profile", files["baskets"], "--taxonomy", files["taxonomy"], "--json")
    assert found.json["baskets"] == 200


@pytest.mark.usefixtures("mined")
def test_both_files_and_the_run_are_replaced_together_or_not_at_all(gmine):
    other = [str(FIXTURES / "fig1" / name) for name in ("baskets.csv", "taxonomy.csv")]
    replace = ["mine", other[0], "--taxonomy", other[1], *DB, "--if-exists", "replace"]
    assert gmine(*replace, "--min-count", "2", "--exclude", "nothing").status == 2
    assert gmine("count", "Drinks", *DB).out == "296\n"
    assert gmine(*replace, "--min-count", "2", "--run-name", "all").status == 0
    assert [run["min_count"] for run in gmine("runs", *DB, "--json").json] == [2]


@pytest.mark.usefixtures("mined")
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "gmine --help"),
        (["mine", SALES, "--min-support", "lots"], 2, "--min-support"),
        (["mine", SALES, "--min-support", "5"], 2, "--min-support must be a share"),
        (["mine", SALES], 2, "one of --min-support, --min-count and --top-k"),
        (["mine", *THRESHOLDS], 2, "Give a sales file, or the database"),
        (["mine", *DB, *THRESHOLDS, "--levels", "1"], 2, "use --only-levels"),
        (["mine", *DB, *THRESHOLDS, "--only-levels", "x"], 2, "--only-levels: there is no level"),
        (["mine", *DB, *THRESHOLDS, "--exclude", "min_count"], 2, "category 'min_count'"),
        (["mine", *DB, *THRESHOLDS, "--where", "x"], 2, "--where 'x'"),
        (["mine", *DB, *THRESHOLDS, "--adjust-for", "till"], 2, "--adjust-for"),
        (["load", SALES], 2, "--db"),
        (["mine", "min_count.csv", *THRESHOLDS], 3, "no file min_count.csv"),
        (["mine", SALES, "--basket", "till", *THRESHOLDS], 3, "--basket: "),
        (["mine", SALES, "--taxonomy", PRODUCTS, *THRESHOLDS], 3, "--taxonomy-item and --levels"),
        (["load", SALES, *DB], 4, "--if-exists append or --if-exists upsert"),
        (["mine", *DB, *THRESHOLDS, "--run-name", "all"], 4, "--if-run-exists replace"),
        (["show", *DB, "--run", "7"], 4, "no run 7"),
        (["mine", "--db", "typo.duckdb", *THRESHOLDS], 4, "no database at typo.duckdb"),
        (["runs", "--db", SALES], 4, "not a DuckDB database"),
        (["mine", *DB, *THRESHOLDS, "--max-patterns", "3"], 5, "raise --max-patterns"),
    ],
)
def test_a_mistake_gives_one_message_in_the_terms_of_the_command(gmine, arguments, status, message):
    outcome = gmine(*arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1


def test_ctrl_c_stores_nothing(gmine, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(gmine_sql.Database, "mine", interrupt)
    assert gmine(*EXAMPLE, *DB) == (130, "", "gmine: Interrupted. Nothing was changed.\n")
    assert "No transactions are loaded" in gmine("profile", *DB).err


def test_names_carry_no_control_characters(gmine):
    Path("sales.csv").write_text("basket,item\n1,a\x1b[2J\n1,b\x9b\n2,c\n", encoding="utf-8")
    name = ["--run-name", "\x1b]0;x\x07"]
    outcomes = [
        gmine("mine", "sales.csv", *DB, "--min-count", "1", "--min-confidence", "1", *name),
        gmine("runs", *DB),
        gmine("show", *DB, "--json"),
        gmine("load", "no\x1b.csv", *DB, "--if-exists", "append"),
    ]
    for _, out, err in outcomes:
        assert "1b" in out + err
        assert (out + err).replace("\n", "").isprintable()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROCESS, *EXAMPLE], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141
    assert "Error" not in done.stderr


def test_a_terminal_gets_a_bar():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*PROCESS, *EXAMPLE], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"Mining" in os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)


@pytest.mark.parametrize(
    ("call", "groups"),
    [
        (gmine_sql.Database.mine, flag_groups.MINE),
        (
            gmine_sql.Database.load_transactions,
            (flag_groups.BASKETS, flag_groups.STORING, flag_groups.LOADING),
        ),
        (gmine_sql.Database.load_taxonomy, (flag_groups.TAXONOMY, flag_groups.LOADING)),
        (gmine_sql.generate, (flag_groups.GENERATE,)),
    ],
)
def test_options_mirror_the_python_keywords(call, groups):
    parameters = inspect.signature(call).parameters.values()
    keywords = {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert {flag.keyword for group in groups for flag in group.flags} == keywords - {"progress"}


def test_every_command_and_option_is_documented():
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    parser, commands = build_parser()
    assert set(re.findall(r"`gmine (\w+)", page)) == set(commands)
    helps = "".join(each.format_help() for each in [parser, *commands.values()])
    flags = re.findall(r"(?m)^  (?:-h, )?(--[a-z-]+)", helps)
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == set(flags)
