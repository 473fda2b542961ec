"""Which files a source names, and what kind they are."""

import glob
import os
import re
from pathlib import Path

from gmine_sql.errors import InputError
from gmine_sql.store.templates import literal

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_BY_SUFFIX = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
}


def paths_of(source: object) -> list[Path] | None:
    """The files of one or several paths, folders or patterns. None for any other source."""
    given = list(source) if isinstance(source, list | tuple) and source else [source]
    names = [each for each in given if isinstance(each, str | os.PathLike)]
    if len(names) < len(given):
        return None
    paths: list[Path] = []
    for name in names:
        path = Path(name).expanduser()
        if not (found := _files(path)):
            what = "Parquet file in" if path.is_dir() else "file"
            hint = " A list of baskets holds a list for each basket." * isinstance(source, list)
            raise InputError(f"There is no {what} {path}.{hint}")
        paths += found
    return list(dict.fromkeys(paths))


def format_of(path: Path) -> str:
    suffix = ["", *(each for each in map(str.lower, path.suffixes) if each not in _COMPRESSED)][-1]
    if suffix in (".xlsx", ".xls", ".ods", ".zip"):
        advice = "Unpack it first." if suffix == ".zip" else "Save the sheet as CSV."
        raise InputError(f"Cannot read {suffix} files such as {path}. {advice}")
    return _BY_SUFFIX.get(suffix, "csv")


def path_literal(path: Path) -> str:
    """A path that DuckDB takes as it is, and not as a pattern."""
    return literal(re.sub(r"[*?[]", r"[\g<0>]", str(path.absolute())))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    return sorted(  # Spark and Hive keep unfinished work under names that start with _ or a dot.
        file
        for file in path.rglob("*.parquet")
        if file.is_file() and not any(part[0] in "_." for part in file.relative_to(path).parts)
    )
