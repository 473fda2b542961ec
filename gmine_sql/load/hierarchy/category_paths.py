"""A column of paths such as `Pets > Birds > Seed`, read as if each step had a column of its own."""

import re
from collections.abc import Iterator

from gmine_sql.errors import InputError
from gmine_sql.load.hierarchy.levels import LevelRows, level_rows
from gmine_sql.load.opening.source_table import Table, as_text, is_place
from gmine_sql.load.opening.sources import Reader
from gmine_sql.messages import Message, Option
from gmine_sql.store.templates import literal

PATH_SEPARATOR = ">"
_SEPARATORS = ("/", "::", ">", "\\", "|", "»", "›", "→")
_STEP = r"[^\W\d_] > [^\W\d_]"
"""A ">" between letters, which is a step of a path and not a comparison."""
_ID_PREFIX = literal(r"^(\d+)[\s\pZ]+\p{Pd}[\s\pZ]+")
"""Google's product taxonomy has lines such as `3237 - Animals & Pet Supplies > Live Animals`."""


def path_rows(
    reader: Reader, table: Table, item: int | None, path: int, separator: str, label: str
) -> LevelRows:
    """Each row's item and categories. The levels of a column `aisle` are aisle_1, aisle_2…

    Raises:
        InputError: The paths are written with another separator, or only some have an id.
    """
    session, name = reader.session, table.names[path]
    child = None if item is None else table.text(item)
    if table.is_list(path):
        steps, step_type = f"c{path}", table.element_type(path)
    else:
        text = table.text(path)
        survey = session.sql(
            "load/taxonomy.path_survey", path=text, id_prefix=_ID_PREFIX, source=table.query
        )
        has_ids, without_id, with_arrow = reader.ask(survey, table.title)[0]
        if with_arrow and separator == PATH_SEPARATOR:
            raise _other_separator(table, path, re.findall("[-=]+>", with_arrow)[0], with_arrow)
        if has_ids and child is None:
            if without_id:
                raise InputError(
                    f"Paths in {table.title} start with an id, but {without_id!r} does not. Give "
                    "it one, or remove it."
                )
            child = f"regexp_extract({text}, {_ID_PREFIX}, 1)"
            text = f"regexp_replace({text}, {_ID_PREFIX}, '')"
        steps, step_type = f"string_split({text}, {literal(separator)})", "VARCHAR"
    level = "level" if is_place(name) else name
    levels = session.sql(
        "load/taxonomy.path_levels",
        steps=steps,
        step_text=as_text("step", step_type, name),
        level=literal(level),
    )
    rows = level_rows(reader, table, child or "NULL::VARCHAR", label, levels)
    depth = session.value("load/taxonomy.depth", rows=rows)
    if depth == 1:
        roots = [root for (root,) in session.rows("load/taxonomy.top_labels", rows=rows) if root]
        for other, example in written_paths(roots):
            raise _other_separator(table, path, other, example)
    item_level = None if item is None else table.names[item]
    level_names = [f"{level}_{i + 1}" for i in range(max(depth, 1))]
    return LevelRows(rows, item_level, level_names, has_items=child is not None)


def _other_separator(table: Table, path: int, separator: str, example: str) -> InputError:
    return InputError(
        Message(
            "The column {column!r} of {title} holds paths such as {example!r}. Pass "
            "{with_path_separator}.",
            column=table.names[path],
            title=table.title,
            example=example,
            with_path_separator=Option.set_to("path_separator", separator),
        )
    )


def written_paths(roots: list[str]) -> Iterator[tuple[str, str]]:
    """Each separator that most roots hold, with an example.

    One that ordinary names have too, as COFFEE/TEA does, counts only if several roots start with
    the same step. A name in brackets is a category of level columns.
    """
    roots = [root for root in roots if not root.startswith("[")]
    for separator in _SEPARATORS:
        paths = [root for root in roots if separator in root]
        if paths and 2 * len(paths) >= len(roots):
            first_steps = {root.partition(separator)[0].strip() for root in roots}
            between_words = separator == ">" and any(re.search(_STEP, path) for path in paths)
            if between_words or len(first_steps) < len(roots):
                yield separator, min(paths)
