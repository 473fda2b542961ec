"""Writes a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gmine_sql.errors import GmineError, OptionError
from gmine_sql.messages import Message
from gmine_sql.store.session import Session

FilePath = str | os.PathLike[str]


def checked_path(session: Session, path: FilePath) -> Path:
    """A place where a result may go, with links followed."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(Message("{path} must be a file's path; got {got!r}.", got=path))
    target = Path(path).expanduser().resolve()
    if target in session.database_files():
        raise OptionError(f"{path} is the database. Choose another file.")
    if target.exists() and not target.is_file():
        raise OptionError(f"{path} is not a plain file. Choose another.")
    if not target.parent.is_dir():
        raise OptionError(f"Cannot write {path}: there is no folder {target.parent}.")
    return target


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the target's place once the block has succeeded."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".gmine-") as folder:
            draft = Path(folder, "draft")
            yield draft
            draft.replace(target)
    except OSError as error:
        raise GmineError(f"Cannot write {target}: {error.strerror}.") from error
