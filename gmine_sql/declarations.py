"""Reads the options of a public call from its signature and its docstring.

That is the one place where an option is declared. Its type is a `Literal` of its choices or one of
`option_kinds`, and its entry under `Args:` is its help. `checked` takes the check from there, and
the command line takes the flag.

>>> from gmine_sql.option_kinds import PositiveInt
>>> @checked
... def brew(cups: PositiveInt = 1, tea: Literal["green", "black"] = "green") -> None:
...     '''Make tea.
...
...     Args:
...         cups: How many to make.
...         tea: Which leaves
...             to use.
...     '''
>>> declarations(brew)["tea"].choices, described(brew)["tea"]
(('green', 'black'), 'Which leaves to use.')
>>> brew(cups=0)
Traceback (most recent call last):
gmine_sql.errors.OptionError: cups must be a whole number of at least 1; got 0.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache, wraps
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from gmine_sql.option_kinds import Kind
from gmine_sql.options import one_of

CallArguments = ParamSpec("CallArguments")
CallResult = TypeVar("CallResult")


@dataclasses.dataclass(frozen=True)
class Declaration:
    """What a signature says of one argument."""

    name: str
    default: object
    """`inspect.Parameter.empty` where the argument must be given."""
    kind: Kind | None
    choices: tuple[str, ...]
    is_switch: bool
    may_be_none: bool

    def check(self, value: object) -> object:
        """The value in its usual form, or an `OptionError` if the declaration does not allow it."""
        if value is None and self.may_be_none:
            return None
        if self.choices:
            one_of(self.name, value, self.choices)
        return self.kind.check(self.name, value) if self.kind and self.kind.check else value


def checked(call: Callable[CallArguments, CallResult]) -> Callable[CallArguments, CallResult]:
    """Make a call check and convert each argument that it is given, as its type declares."""

    @wraps(call)
    def check_and_call(*positional: Any, **named: Any) -> CallResult:
        declared = declarations(call)

        def check(name: str, value: object) -> Any:
            return declared[name].check(value) if name in declared else value

        # Arguments that the call does not take are passed on, so that Python refuses them.
        positional = (*map(check, declared, positional), *positional[len(declared) :])
        return call(*positional, **{name: check(name, value) for name, value in named.items()})

    return check_and_call


@cache
def declarations(call: Callable[..., object]) -> dict[str, Declaration]:
    """The declaration of each of a call's arguments, in the order of its signature."""
    types = get_type_hints(call, include_extras=True)
    return {
        name: _declaration(name, parameter.default, types.get(name))
        for name, parameter in inspect.signature(call).parameters.items()
    }


@cache
def described(documented: object, section: str = "Args") -> dict[str, str]:
    """The text of each entry in one section of a docstring in Google's style."""
    found = re.search(rf"(?m)^{section}:\n((?: {{4}}.*\n?)+)", inspect.getdoc(documented) or "")
    entries = re.findall(r"(?m)^ {4}(\w+): (.*(?:\n {8}.*)*)", found[1] if found else "")
    return {name: " ".join(text.split()) for name, text in entries}


def gathered(group: type[CallResult], arguments: Mapping[str, Any], **others: Any) -> CallResult:
    """A dataclass of options, filled with the arguments that are called like its fields.

    A call passes its `locals()`, so that it need not list its options a second time. Fields that
    it has no argument for keep their defaults, and `others` take precedence.
    """
    names = inspect.signature(group).parameters
    return group(**{name: arguments[name] for name in names if name in arguments} | others)


def _declaration(name: str, default: object, annotation: object) -> Declaration:
    is_union = get_origin(annotation) in (Union, UnionType)
    alternatives = get_args(annotation) if is_union else (annotation,)
    first = alternatives[0]
    details = get_args(first)
    return Declaration(
        name,
        default,
        kind=next((each for each in details if isinstance(each, Kind)), None),
        choices=details if get_origin(first) is Literal else (),
        is_switch=first is bool or bool in details,
        may_be_none=NoneType in alternatives,
    )
