"""The errors that the library raises on purpose."""


class GmineError(Exception):
    """Base of every error that gmine_sql raises on purpose."""


class OptionError(GmineError, ValueError):
    """An argument is out of range, unknown, or does not go with another."""


class InputError(GmineError):
    """A source cannot be read as it was described."""


class DatabaseError(GmineError):
    """The database cannot be used, or does not hold what the call needs."""


class LimitError(GmineError):
    """The job is beyond a stated limit, and nothing of it was stored."""
