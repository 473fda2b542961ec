"""Messages that hold the options they speak of as data, so that each interface can spell them.

Python writes an option as `min_support=`, and the command line as `--min-support`.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from string import Formatter
from typing import LiteralString


@dataclass(frozen=True)
class Option:
    """A keyword of a public call, as a message names it.

    >>> print(Option("item"), Option("item", "="), Option.set_to("item", "sku"))
    item item= item='sku'
    """

    name: str
    assignment: str = ""
    """Nothing for the bare name, an equals sign, or one that is followed by a Python literal."""

    @classmethod
    def set_to(cls, name: str, value: object) -> "Option":
        """The option with a value that is known only when the program runs."""
        return cls(name, f"={value!r}")

    @property
    def value(self) -> object:
        """The value that the message gives the option, or None. What is no literal stays text."""
        written = self.assignment[1:]
        try:
            return ast.literal_eval(written) if written else None
        except (ValueError, SyntaxError):
            return written

    def __str__(self) -> str:
        return self.name + self.assignment


class Message:
    """Text and options, from a template in the manner of `str.format`.

    A field that is given a value takes it: text, an `Option` or another `Message`. Any other field
    is an option. Users' text comes only as a value, so it is never taken for an option.

    >>> message = Message('{path} has no {item=}. Pass {format="onehot"}.', path="item=.csv")
    >>> print(message)
    item=.csv has no item=. Pass format="onehot".
    >>> message.spelled(lambda option: f"--{option.name} {option.value or 'COLUMN'}")
    'item=.csv has no --item COLUMN. Pass --format onehot.'
    """

    def __init__(self, template: LiteralString, /, **values: object) -> None:
        self.parts: list[str | Option] = list(_parts(template, values))

    @classmethod
    def joined(cls, separator: str, values: Iterable[object]) -> "Message":
        """Several values in a row, as `str.join` puts them."""
        message = cls("")
        for place, value in enumerate(values):
            message.parts += cls("{gap}{value}", gap=separator if place else "", value=value).parts
        return message

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """The text, with each option as `spell` writes it."""
        return "".join(part if isinstance(part, str) else spell(part) for part in self.parts)

    def __str__(self) -> str:
        return self.spelled(str)


def _parts(template: str, values: dict[str, object]) -> Iterator[str | Option]:
    formatter = Formatter()
    for text, field, spec, conversion in formatter.parse(template):
        yield text
        if field is None:
            continue
        if field not in values:
            name, equals, literal = field.partition("=")
            yield Option(name, equals + literal)
        elif isinstance(value := values[field], Message):
            yield from value.parts
        elif isinstance(value, Option):
            yield value
        else:
            yield format(formatter.convert_field(value, conversion), spec or "")
