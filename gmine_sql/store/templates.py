"""Reads the named queries of `sql/`. This is how all of the package's SQL is written.

A `.sql` file is a row of parts, each opened by a line `-- name: ...`. A part is a statement, or a
piece of one. `load/items.new` is the part `new` of `sql/load/items.sql`. Lines that hold only a
comment are dropped.

Braces are the fields of `str.format`, and there is no other syntax. Python gives every field its
value: a table, a number, or another part that is already filled in. To repeat a part, join it in
Python. A brace that SQL itself needs is doubled.

>>> word = template("count/counter.united_word")
>>> ", ".join(word.format(j=j) for j in range(2))
'bit_or(w0) AS w0, bit_or(w1) AS w1'

`Session.sql`, `Session.rows` and `Session.value` do the same, and also fill in `{g}`. That is
gmine's schema, as in `{g}.basket_rows`, quoted and with its catalog.

A field's value is SQL. So users' text goes into a query as a parameter such as `$name`, or else
through `identifier` or `literal`.
"""

import functools
import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"
"""Inside the package once it is installed, and beside it in a checkout."""


def template(name: str) -> str:
    """The text of the part `file.part`, with its fields still to be filled in."""
    file, part = name.split(".")
    return parts_of(file)[part]


def identifier(name: str) -> str:
    """Any text as the quoted name of a column, a table or a schema."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """Any text as a SQL string."""
    return "'" + text.replace("'", "''") + "'"


@functools.cache
def parts_of(file: str) -> dict[str, str]:
    """The parts of a file such as `load/items`, by name."""
    text = (FOLDER / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^-- name: (\w+)$", text)
    bodies = [re.sub(r"(?m)^ *--.*\n", "", body).strip() for body in parts[1::2]]
    return dict(zip(parts[::2], bodies))
