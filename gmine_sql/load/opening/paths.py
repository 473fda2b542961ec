"""Which files a source names, and what kind they are."""

import glob
import os
import re
from collections.abc import Iterable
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
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "excel"),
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
            if remote := re.match(r"([a-zA-Z][\w+]+):/", os.fspath(name)):
                raise InputError(
                    f"A path must be local, and this one starts with {remote[1]}://. Let DuckDB "
                    f"read it, as in db.sql(\"FROM '{remote[1]}://…'\"), and load that relation."
                )
            what = "Parquet file in" if path.is_dir() else "file"
            is_list = isinstance(source, list)
            hint = " A list of baskets holds a list for each basket." if is_list else ""
            raise InputError(f"There is no {what} {path}.{hint}")
        paths += found
    return list(dict.fromkeys(paths))


def format_of(path: Path) -> str:
    """The format that a file's name stands for. Any unknown ending is taken for CSV."""
    suffix = ["", *(each for each in map(str.lower, path.suffixes) if each not in _COMPRESSED)][-1]
    if suffix == ".zip" or (_BY_SUFFIX.get(suffix) == "excel" and path.suffix.lower() != suffix):
        raise InputError(f"Cannot read {path.suffix} files such as {path}. Unpack it first.")
    return _BY_SUFFIX.get(suffix, "csv")


def path_literal(path: Path) -> str:
    """A path that DuckDB takes as it is, and not as a pattern."""
    return literal(re.sub(r"[*?[]", r"[\g<0>]", str(path.absolute())))


def _files(path: Path) -> list[Path]:
    """The file itself, the Parquet files in a folder, or the files that match a pattern."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if _is_parquet(file) and file.is_file())
        return sorted(file for file in files if not _is_unfinished(file.relative_to(path).parts))
    if path.exists():
        return [path]
    files_found = []
    for match in sorted(map(Path, glob.glob(str(path), recursive=True))):  # noqa: PTH207
        if not _is_leftover(match, pattern=path):
            files_found += _files(match) if match.exists() else [match]
    return files_found


def _is_leftover(match: Path, pattern: Path) -> bool:
    """Whether a pattern has matched what a program left beside its data."""
    if match.name == "_SUCCESS" or match.name.startswith("~$"):  # Spark's marker, Excel's lock.
        return True
    if match.is_dir():
        return _is_unfinished(set(match.parts) - set(pattern.parts))
    return _is_parquet(match) and _is_unfinished(set(match.parent.parts) - set(pattern.parts))


def _is_parquet(path: Path) -> bool:
    return _BY_SUFFIX.get(path.suffix.lower()) == "parquet"


def _is_unfinished(names: Iterable[str]) -> bool:
    """Spark and Hive keep unfinished work under names that start with _ or a dot."""
    return any(name[0] == "." or (name[0] == "_" and "=" not in name) for name in names)
