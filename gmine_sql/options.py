"""The checks of single values, and the options of `mine` that must go together."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option

SERVES = {
    "classification": ("maximal", "closed", "frequent"),
    "published": ("maximal",),
    "prutax": ("frequent",),
    "lattice": ("maximal",),
    "cumulate": ("frequent",),
    "basic": ("frequent",),
}
"""For each algorithm, the forms of itemsets that it can find."""
MAX_PATTERNS = 25_000_000
NAME_LISTS = ("exclude", "containing", "antecedent", "consequent")


@dataclass
class Options:
    """The options of one run. Each has a column in `runs`.

    `Database.mine` declares them and checks each. This class checks that they go together.
    """

    min_support: float | None
    min_count: int | None
    top_k: int | None
    min_confidence: float | None
    itemsets: str
    rules: str
    algorithm: str
    counting: str
    batch_size: int | None
    sigma: float
    memory_budget: int | None
    threads: int | None
    max_patterns: int
    max_length: int | None
    max_consequent: int | None
    exclude: list[str]
    containing: list[str]
    antecedent: list[str]
    consequent: list[str]
    levels: list[str]
    where: str | None
    adjust_for: list[str]
    trace: bool
    run_name: str | None

    def __post_init__(self) -> None:
        given = [
            name
            for name in ("min_support", "min_count", "top_k")
            if getattr(self, name) is not None
        ]
        if len(given) != 1:
            got = Message.joined(" and ", map(Option, given)) if given else "none"
            raise OptionError(
                Message(
                    "Give exactly one of {min_support}, {min_count} and {top_k}; got {got}.",
                    got=got,
                )
            )
        for name in (*NAME_LISTS, "levels", "adjust_for"):
            setattr(self, name, getattr(self, name) or [])
        self._check_combination()

    def _check_combination(self) -> None:
        algorithm = _choice("algorithm", self.algorithm)
        if self.trace and self.algorithm != "published":
            raise OptionError(
                Message(
                    "{trace=True} records the nodes of the paper, so it needs "
                    '{algorithm="published"}.'
                )
            )
        if self.itemsets not in SERVES[self.algorithm]:
            raise OptionError(
                Message(
                    "{chosen} cannot find {asked}. Pass {served}, or leave {algorithm} out.",
                    chosen=algorithm,
                    asked=_choice("itemsets", self.itemsets),
                    served=_choice("itemsets", SERVES[self.algorithm][0]),
                )
            )
        about_rules = self._given("antecedent", "consequent", "max_consequent", "adjust_for")
        if self.rules == "strong":
            about_rules.append(_choice("rules", "strong"))
        if about_rules and self.min_confidence is None:
            raise OptionError(
                Message(
                    "{first} is about rules, so it needs {min_confidence}.", first=about_rules[0]
                )
            )
        beyond_the_paper = [option for option in about_rules if option.name != "adjust_for"]
        beyond_the_paper += self._given("max_length", "containing")
        if self.algorithm in ("lattice", "published") and beyond_the_paper:
            raise OptionError(
                Message(
                    "{chosen} cannot serve {first}. Leave {algorithm} out.",
                    chosen=algorithm,
                    first=beyond_the_paper[0],
                )
            )

    def _given(self, *names: str) -> list[Option]:
        return [Option(name) for name in names if getattr(self, name)]


def _choice(name: str, word: str) -> Option:
    return Option(name, f'="{word}"')


def must_be(name: str, allowed: str, value: object, advice: Message | str = "") -> OptionError:
    """The error for a wrong value, which gives the option, what it allows and what came."""
    return OptionError(
        Message(
            "{option} must be {allowed}; got {value!r}.{advice}",
            option=Option(name),
            allowed=allowed,
            value=value,
            advice=advice,
        )
    )


def one_of(name: str, value: object, allowed: Collection[str]) -> None:
    """Refuse a value that is not among the choices."""
    if not isinstance(value, str) or value not in allowed:
        raise must_be(name, f"one of {', '.join(map(repr, allowed))}", value)


def positive(name: str, value: object) -> int:
    """A whole number of at least 1 that fits a database's integer."""
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) < 2**62:
        raise must_be(name, "a whole number of at least 1", value)
    return int(value)


def some_text(name: str, value: object) -> str:
    """Text that is not blank."""
    if not isinstance(value, str) or not value.strip():
        raise must_be(name, "text that is not blank", value)
    return value


def sql_condition(name: str, value: object) -> str:
    """The text of a condition. Whether it can be evaluated, only the database can tell."""
    if not isinstance(value, str) or not value.strip():
        raise must_be(name, "an SQL condition, as text", value)
    return value


def size_in_bytes(name: str, value: object) -> int:
    """A number of bytes, or text such as "2GB" (powers of 1000) or "512 MiB" (of 1024)."""
    if not isinstance(value, str):
        return positive(
            name, int(value) if isinstance(value, float) and value.is_integer() else value
        )
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i?))?(?:b|bytes)?\s*", value.lower())
    if not match:
        raise must_be(name, 'bytes or a size such as "2GB"', value)
    power = "kmgtp".index(match[2]) + 1 if match[2] else 0
    return positive(name, int(float(match[1]) * (1024 if match[3] else 1000) ** power))


def item_text(value: object) -> str | None:
    """A Python value as an item, before trimming: 501.0 is "501", and NaN is no item."""
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if is_number(value) and not isinstance(value, Integral):
        number = float(value)  # type: ignore[arg-type]
        return None if math.isnan(number) else str(int(number) if number.is_integer() else value)
    return value.decode() if isinstance(value, bytes) else str(value)


def name_list(option: str, names: object) -> list[str]:
    """One name or several, each once."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        values = list(names)
    else:
        values = [] if names is None else [names]
    texts = [(item_text(value) or "").strip() for value in values]
    if not all(texts):
        raise OptionError(
            Message(
                "{option} holds a blank name: {values!r}.", option=Option(option), values=values
            )
        )
    return list(dict.fromkeys(texts))


def one_name(option: str, value: object) -> str:
    """The one name that an option takes, as text."""
    names = name_list(option, value)
    if len(names) != 1:
        raise OptionError(
            Message("{option} takes one name; got {value!r}.", option=Option(option), value=value)
        )
    return names[0]


def not_negative(name: str, value: object) -> int:
    """A whole number of at least 0."""
    if not isinstance(value, Integral) or int(value) < 0:
        raise must_be(name, "a whole number that is not negative", value)
    return int(value)


def true_or_false(name: str, value: object) -> bool:
    """A bool, since text such as "no" would otherwise count as true."""
    if not isinstance(value, bool):
        raise must_be(name, "True or False", value)
    return value


def is_number(value: object) -> bool:
    """Whether this is a real number. Python counts True as one, and this does not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def share(name: str, value: Any) -> float:
    """A number above 0 and at most 1. A percentage gets advice."""
    if is_number(value) and 0 < value <= 1:
        return float(value)
    advice: Message | str = ""
    if is_number(value) and 1 < value <= 100:
        advice = f" For {value}%, pass {value / 100:g}."
        if name == "min_support":
            advice = Message("{first} For a number of baskets, use {min_count}.", first=advice)
    raise must_be(name, "a share above 0 and at most 1", value, advice)
