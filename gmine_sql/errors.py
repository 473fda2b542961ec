"""The errors that the library raises on purpose."""

from gmine_sql.messages import Message, Option


class GmineError(Exception):
    """The base of every error that gmine_sql raises on purpose.

    Attributes:
        message: The text, with the options that it names as data.
        options: The names of those options.
        option: The first of them, or None.

    >>> error = OptionError(Message("{min_support} is a share. Did you mean {min_count=5}?"))
    >>> error.option, error.options
    ('min_support', ('min_support', 'min_count'))
    """

    def __init__(self, message: Message | str) -> None:
        super().__init__(str(message))
        self.message = Message("{text}", text=message)
        named = (part.name for part in self.message.parts if isinstance(part, Option))
        self.options = tuple(dict.fromkeys(named))
        self.option = self.options[0] if self.options else None


class OptionError(GmineError, ValueError):
    """An argument is out of range, unknown, or does not go with another."""


class InputError(GmineError):
    """A source cannot be read as it was described."""


class DatabaseError(GmineError):
    """The database cannot be used, or does not hold what the call needs."""


class LimitError(GmineError):
    """The job is beyond a stated limit, and nothing of it was stored."""
