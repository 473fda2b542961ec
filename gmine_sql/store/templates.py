"""Reads the named queries of `sql/`. `load/items.new` is the `-- name: new` of `load/items.sql`."""

import functools
import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


def template(name: str) -> str:
    file, query = name.split(".")
    return _queries(file)[query]


def has_template(name: str) -> bool:
    file, query = name.split(".")
    return query in _queries(file)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@functools.cache
def _queries(file: str) -> dict[str, str]:
    path = _FOLDER / f"{file}.sql"
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    _, *parts = re.split(r"(?m)^-- name: (\w+)$", text)
    bodies = [re.sub(r"(?m)^ *--.*\n", "", body).strip() for body in parts[1::2]]
    return dict(zip(parts[::2], bodies))
