"""A run's patterns as files, and as the frames that mlxtend's users know."""

import importlib.util
from pathlib import Path
from typing import Any

from gmine_sql.errors import GmineError, OptionError
from gmine_sql.options import one_of
from gmine_sql.present.whole_files import FilePath, checked_path, replacing
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, literal

KEYS = {"findings": "rank", "rules": "rule_id", "itemsets": "itemset_id"}
FORMATS = ("csv", "parquet", "json", "jsonl")
_LABELS = {"items": "labels", "antecedent": "antecedent_labels", "consequent": "consequent_labels"}
_CELLS = {
    ("csv", "VARCHAR[]"): "present/export.csv_list",
    ("csv", "VARCHAR"): "present/export.csv_text",
    ("json", "DOUBLE"): "present/export.json_number",
    ("jsonl", "DOUBLE"): "present/export.json_number",
}


def export(session: Session, run_id: int, path: FilePath, what: str, format: str | None) -> Path:
    """Write a run's findings, rules or itemsets to a file, and return where it is."""
    return write_rows(session, _rows(session, run_id, what), path, format)


def write_rows(session: Session, rows: str, path: FilePath, format: str | None = None) -> Path:
    """Write what a query gives."""
    target = checked_path(session, path)
    if format is None:
        format = Path(path).suffix.lower().removeprefix(".")
        if format not in FORMATS:
            endings = ", ".join(f".{each}" for each in FORMATS)
            raise OptionError(f"{path} ends in none of {endings}. Choose a name that does.")
    one_of("format", format, FORMATS)
    relation = session.relation(rows)
    cells = ", ".join(
        _cell(session, format, identifier(name), str(type))
        for name, type in zip(relation.columns, relation.types)
    )
    with replacing(target) as draft:
        session.rows(f"present/export.{format}", rows=rows, cells=cells, path=literal(str(draft)))
    return target


def to_mlxtend(session: Session, run_id: int, what: str, labels: bool) -> Any:
    """A run's rules or itemsets as a pandas frame with mlxtend's columns."""
    one_of("what", what, ("rules", "itemsets"))
    rows = _rows(session, run_id, what)
    if importlib.util.find_spec("pandas") is None:
        raise GmineError("to_mlxtend needs pandas: pip install pandas")
    lists = {names: shown if labels else names for names, shown in _LABELS.items()}
    frame = session.execute(session.sql(f"present/export.mlxtend_{what}", rows=rows, **lists)).df()
    for column in {"antecedents", "consequents", "itemsets"}.intersection(frame.columns):
        frame[column] = frame[column].map(frozenset)
    return frame


def _rows(session: Session, run_id: int, what: str) -> str:
    one_of("what", what, KEYS)
    return session.sql("present/export.in_order", table=what, run=run_id, key=KEYS[what])


def _cell(session: Session, format: str, column: str, type: str) -> str:
    if (format, type) not in _CELLS:
        return column
    return f"{session.sql(_CELLS[format, type], column=column)} AS {column}"
