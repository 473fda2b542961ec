"""What each command does. A function has its command's name."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gmine_sql import synthetic
from gmine_sql.cli import flag_groups as groups
from gmine_sql.cli.command_arguments import keywords
from gmine_sql.cli.flags import Group
from gmine_sql.cli.output import print_json, print_table, print_text, records
from gmine_sql.database import Database, connect
from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.load.summaries import counted
from gmine_sql.options import positive
from gmine_sql.present.answers import affinities_in_words, differences_in_words
from gmine_sql.present.next_steps import advice
from gmine_sql.run import Run
from gmine_sql.store.templates import identifier, template

_RUN_COLUMNS = "run_id run_name baskets min_count min_confidence itemset_count rule_count where"
_SCORE_COLUMNS = "baskets count antecedent_count confidence lift stratified_lift"
_SIDES = ("antecedent", "consequent")
_SHOWN = 10


def mine(arguments: Namespace) -> None:
    _top(arguments)  # A slip here must not come to light only after the run.
    if "trace" in arguments and "db" not in arguments:
        raise OptionError("--trace stores the nodes in the view gmine.traces, so it needs a --db.")
    with _open(arguments, write=True, create=bool(arguments.sales)) as db:
        with db.transaction():
            loads = _load(db, arguments)
            with keywords(arguments, *groups.MINE) as given:
                if getattr(arguments, "if_exists", None) == "replace":
                    given.setdefault("if_exists", "replace")
                run = db.mine(progress=sys.stderr.isatty(), **given)
        _note(loads)
        for path, write in (arguments.output, run.export), (arguments.report, run.report):
            if path:
                print_text(f"Wrote {write(path)}", note=True)
        _summarise(run, arguments, loads)


def load(arguments: Namespace) -> None:
    if not (arguments.sales or arguments.taxonomy) or "db" not in arguments:
        raise OptionError("Give a sales file, --taxonomy or both, and a --db to load them into.")
    with _open(arguments, write=True, create=True) as db, db.transaction():
        loads = _load(db, arguments)
    _result(arguments, _as_dicts(loads), "\n".join(map(str, loads.values())))


def profile(arguments: Namespace) -> None:
    with _loaded(arguments) as db, keywords(arguments, groups.SEGMENT) as given:
        found = db.profile(**given)
    _result(arguments, asdict(found), found)


def affinities(arguments: Namespace) -> None:
    n = _top(arguments)
    with (
        _loaded(arguments) as db,
        keywords(arguments, groups.AFFINITIES, groups.SEGMENT, groups.ADJUSTING) as given,
    ):
        rows = list(records(db.affinities(**given)))
        labels = _labels(db, arguments)
    adjust_for = given.get("adjust_for", ())
    text = affinities_in_words(rows, given.get("name"), labels, adjust_for, n or _SHOWN)
    _result(arguments, rows[:n], text)


def score(arguments: Namespace) -> None:
    with _loaded(arguments) as db, keywords(arguments, groups.SCORE, groups.SEGMENT) as given:
        rows = list(records(db.score(_rules_to_score(db, arguments), **given)))
        labels = _labels(db, arguments)
    if arguments.json:
        print_json(rows)
        return
    named = [
        {**row, **{side: [labels.get(x, x) for x in row[side]] for side in _SIDES}} for row in rows
    ]
    segment = ["segment"] if "by" in given else []
    print_table(named, [*_SIDES, *segment, *_SCORE_COLUMNS.split()])


def compare(arguments: Namespace) -> None:
    n = _top(arguments)
    with _loaded(arguments) as db, keywords(arguments, groups.COMPARE) as given:
        rows = list(records(db.compare(**given)))
        labels = _labels(db, arguments)
    text = differences_in_words(rows, arguments.a, arguments.b, labels, n or _SHOWN)
    _result(arguments, rows[:n], text)


def count(arguments: Namespace) -> None:
    with _open(arguments) as db, keywords(arguments, groups.SEGMENT) as given:
        baskets = db.count(arguments.names, **given)
    _result(arguments, {"items": arguments.names, "count": baskets}, baskets)


def runs(arguments: Namespace) -> None:
    with _open(arguments) as db:
        rows = list(records(db.runs))
    if arguments.json:
        print_json(rows)
    else:
        print_table(rows, _RUN_COLUMNS.split())


def show(arguments: Namespace) -> None:
    with _open(arguments) as db:
        _summarise(_run(db, arguments), arguments, {})


def export(arguments: Namespace) -> None:
    with _open(arguments) as db, keywords(arguments, groups.EXPORT) as given:
        _wrote(arguments, _run(db, arguments).export(arguments.path, **given))


def report(arguments: Namespace) -> None:
    with _open(arguments) as db, keywords(arguments, groups.REPORT) as given:
        _wrote(arguments, _run(db, arguments).report(arguments.path, **given))


def recommend(arguments: Namespace) -> None:
    with _open(arguments) as db, keywords(arguments, groups.RECOMMEND, groups.BASKETS) as given:
        found = _run(db, arguments).recommend(
            _source(arguments.baskets), path=arguments.output, **given
        )
        if arguments.output:
            _wrote(arguments, Path(arguments.output).expanduser().resolve())
        elif arguments.json:
            print_json(list(records(found)))
        else:
            measure = given.get("by", "confidence")
            marks = ["best_seller"] if given.get("fill") else []
            print_table(records(found), ["basket", "rank", "label", measure, "antecedent", *marks])


def delete(arguments: Namespace) -> None:
    with _open(arguments, write=True) as db, keywords(arguments, groups.DELETING) as given:
        deleted = db.delete_baskets(**given)
    _result(arguments, {"deleted": deleted}, f"Deleted {counted(deleted, 'basket')}")


def drop(arguments: Namespace) -> None:
    with _open(arguments, write=True) as db:
        if arguments.taxonomy:
            db.drop_taxonomy()
            dropped = "the taxonomy"
        else:
            run = _run(db, arguments)
            db.drop_run(run.id)
            dropped = f"run {run.id}"
    _result(arguments, {"dropped": dropped}, f"Dropped {dropped}")


def generate(arguments: Namespace) -> None:
    with keywords(arguments, groups.GENERATE) as given:
        files = synthetic.generate(arguments.folder, **given)
    _result(arguments, files._asdict(), f"Wrote {files.baskets} and {files.taxonomy}")


@contextmanager
def _open(arguments: Namespace, write: bool = False, create: bool = False) -> Iterator[Database]:
    """A database that is only read stays open to other readers."""
    if not create and "db" not in arguments:
        either = "a sales file, or " if "sales" in arguments else ""
        raise OptionError(f"Give {either}the database with --db FILE.")
    if not create and not Path(arguments.db).expanduser().exists():
        raise DatabaseError(f"There is no database at {arguments.db}.")
    with keywords(arguments, groups.DATABASE) as given:
        db = connect(read_only=not write, **given)
    # Any command's error may advise on how to load or mine.
    with db, keywords(Namespace(), groups.THRESHOLDS, groups.COST, groups.STORING):
        yield db


@contextmanager
def _loaded(arguments: Namespace) -> Iterator[Database]:
    """The database, with any files that were named. They are stored only if the block succeeds."""
    loading = bool(arguments.sales or arguments.taxonomy)
    with (
        _open(arguments, write=loading, create=bool(arguments.sales)) as db,
        db.transaction() if loading else nullcontext(),
    ):
        loads = _load(db, arguments)
        yield db
    _note(loads)


def _load(db: Database, arguments: Namespace) -> dict[str, Any]:
    """Load the files that were named, and return a summary of each."""
    if "label" in arguments and not arguments.taxonomy:  # Then it can only be that of the sales.
        vars(arguments).setdefault("item_label", vars(arguments).pop("label"))
    _needs(arguments, arguments.sales, "a sales file", groups.BASKETS, groups.STORING)
    _needs(arguments, arguments.taxonomy, "--taxonomy", groups.TAXONOMY)
    loads: dict[str, Any] = {}
    if arguments.sales:
        with keywords(arguments, groups.BASKETS, groups.STORING, groups.LOADING) as given:
            if arguments.taxonomy and given.get("if_exists") == "replace":
                db.drop_taxonomy()  # The new baskets need not match the old one.
            loads["transactions"] = db.load_transactions(_source(arguments.sales), **given)
    if arguments.taxonomy:
        with keywords(arguments, groups.TAXONOMY, groups.LOADING) as given:
            if given.get("if_exists") == "upsert":  # A moved product must lose its old category.
                given["if_exists"] = "replace"
            loads["taxonomy"] = db.load_taxonomy(arguments.taxonomy, **given)
    return loads


def _needs(arguments: Namespace, source: object, name: str, *reading: Group) -> None:
    if not source and (given := [flag for group in reading for flag in group.given(arguments)]):
        is_levels = given[0].name == "--levels"
        hint = " To mine on some levels only, use --only-levels." if is_levels else ""
        raise OptionError(f"{given[0].name} is for reading {name}, and none is given.{hint}")


def _source(paths: list[str]) -> str | list[str]:
    return paths[0] if len(paths) == 1 else paths


def _run(db: Database, arguments: Namespace) -> Run:
    """A name comes before an id, so a run called 2024 can be found."""
    key = arguments.run
    names = {name for (name,) in db.runs.select("run_name").fetchall()}
    return db.run(int(key) if key and key.isdecimal() and key not in names else key)


def _top(arguments: Namespace) -> int | None:
    with keywords(arguments, groups.TOP) as top:
        return positive("n", top["n"]) if top else None


def _rules_to_score(db: Database, arguments: Namespace) -> object:
    given = [flag.dest for flag in groups.RULES_TO_SCORE.given(arguments)]
    if not given:
        run = _run(db, arguments)
        if not run.findings.limit(1).fetchall():
            raise DatabaseError(
                f"Run {run.id} has no findings to score. "
                "Give --antecedent and --consequent, or --rules."
            )
        return run.findings
    if arguments.run or given not in (["rules"], list(_SIDES)):
        raise OptionError("Give one of --run, --rules, and --antecedent with --consequent.")
    return arguments.rules if "rules" in given else [(arguments.antecedent, arguments.consequent)]


def _labels(db: Database, arguments: Namespace) -> dict[str, str]:
    schema = identifier(getattr(arguments, "schema", "gmine"))
    return dict(db.sql(template("present/patterns.labels").format(g=schema)).fetchall())


def _summarise(run: Run, arguments: Namespace, loads: dict[str, Any]) -> None:
    with keywords(arguments, groups.TOP) as top:
        if arguments.json:
            rules = list(records(run.top_rules(**top)))
            findings = list(records(run.findings.limit(len(rules))))
            found = {"findings": findings, "top_rules": rules, "advice": advice(run.info)}
            print_json({**run.info, **found, **_as_dicts(loads)})
        else:
            print_text(run.summary(**top))


def _as_dicts(loads: dict[str, Any]) -> dict[str, Any]:
    return {name: asdict(summary) for name, summary in loads.items()}


def _note(loads: dict[str, Any]) -> None:
    for summary in loads.values():
        print_text(summary, note=True)


def _wrote(arguments: Namespace, path: Path) -> None:
    _result(arguments, {"path": path}, f"Wrote {path}")


def _result(arguments: Namespace, data: object, text: object) -> None:
    if arguments.json:
        print_json(data)
    else:
        print_text(text)
