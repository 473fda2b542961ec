"""The errors that the library raises on purpose."""

from gmine_sql.messages import Message, Option


class GmineError(Exception):
    """The base of every error that gmine_sql raises on purpose.

    Attributes:
        message: The text, with the options that it names as data.
        options: The names of those options.
        option: The first of them, or None.

    Example:
        >>> import gmine_sql
        >>> try:
        ...     gmine_sql.connect().mine(min_support=5)
        ... except gmine_sql.GmineError as error:
        ...     print(error.option, error.options)
        min_support ('min_support', 'min_count')
    """

    def __init__(self, message: Message | str) -> None:
        super().__init__(str(message))
        self.message = Message("{text}", text=message)
        named = (part.name for part in self.message.parts if isinstance(part, Option))
        self.options = tuple(dict.fromkeys(named))
        self.option = self.options[0] if self.options else None


class OptionError(GmineError, ValueError):
    """An argument is out of range, unknown, or does not go with another.

    Example:
        >>> import gmine_sql
        >>> gmine_sql.connect().mine(min_count=0)
        Traceback (most recent call last):
        gmine_sql.errors.OptionError: min_count must be a whole number of at least 1; got 0.
    """


class InputError(GmineError):
    """A source cannot be read as it was described.

    Example:
        >>> import gmine_sql
        >>> gmine_sql.connect().load_transactions("nowhere.csv")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        gmine_sql.errors.InputError: There is no file nowhere.csv...
    """


class DatabaseError(GmineError):
    """The database cannot be used, or does not hold what the call needs.

    Example:
        >>> import gmine_sql
        >>> gmine_sql.connect().run()
        Traceback (most recent call last):
        gmine_sql.errors.DatabaseError: No run is stored.
    """


class LimitError(GmineError):
    """The job is beyond a stated limit, and nothing of it was stored.

    Example:
        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
        >>> db.mine(top_k=3, max_patterns=1)  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        gmine_sql.errors.LimitError: ...raise max_patterns.
    """
