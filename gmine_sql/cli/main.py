"""The entry point: runs one command, and turns its errors into a message and a status."""

import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

from gmine_sql.cli.flag_spelling import spell
from gmine_sql.cli.parser import build_parser
from gmine_sql.errors import DatabaseError, GmineError, InputError, LimitError, OptionError
from gmine_sql.present.terminal import printable

STATUSES = {OptionError: 2, InputError: 3, DatabaseError: 4, LimitError: 5}
INTERRUPTED, BROKEN_PIPE = 130, 141
OBJECTS_PER_COLLECTION = 500_000


def program() -> int:
    """`main`, for a process that does nothing else, and so may be tuned for a quick start and end.

    Imports make many objects and little garbage. At its usual pace Python's cycle collector would
    walk them again and again, and once more at exit. OpenBLAS, which no command needs, would keep
    a thread spinning on every core as NumPy is imported.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    logging.getLogger("gmine_sql.kernels").addHandler(logging.StreamHandler())  # Says "Compiling".
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        words = sys.argv[1:] if argv is None else argv
        arguments = build_parser(words)[0].parse_args(words)
        from gmine_sql.cli import commands  # Only now, so that --help does not wait for DuckDB.

        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except GmineError as error:
        message = error.message.spelled(lambda option: spell(option, flags=()))
        return _fail(message, STATUSES.get(type(error), 1))
    except KeyboardInterrupt as error:
        return _fail(f"Interrupted. {error}", INTERRUPTED)
    except OSError as error:
        # Python flushes standard output again as it exits, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE if isinstance(error, BrokenPipeError) else _fail(str(error), 1)
    return 0


def _fail(message: str, status: int) -> int:
    print("gmine:", "\n".join(map(printable, message.strip().split("\n"))), file=sys.stderr)
    return status
