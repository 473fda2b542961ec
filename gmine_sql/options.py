"""The keywords of `mine`, checked before anything runs."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option

ITEMSETS = ("maximal", "closed", "frequent")
RULES = ("essential", "strong")
COUNTING = ("auto", "sql", "memory")
SERVES = {
    "classification": ITEMSETS,
    "published": ("maximal",),
    "prutax": ("frequent",),
    "lattice": ("maximal",),
    "cumulate": ("frequent",),
    "basic": ("frequent",),
}
MAX_PATTERNS = 25_000_000
NAME_LISTS = ("exclude", "containing", "antecedent", "consequent")

Names = str | int | float | Iterable[str | int | float]


@dataclass
class Options:
    """Each field has a column in `runs`. `Database.mine` says what they mean."""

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
        for name in ("min_support", "min_confidence"):
            self._convert(name, _share)
        for name in (
            "min_count",
            "top_k",
            "batch_size",
            "threads",
            "max_patterns",
            "max_length",
            "max_consequent",
        ):
            self._convert(name, positive)
        if not _is_number(self.sigma) or not -1 <= self.sigma <= 1:
            raise must_be("sigma", "a number from -1 to 1", self.sigma)
        self.sigma = float(self.sigma)
        for name in ("where", "run_name"):
            self._convert(name, some_text)
        one_of("itemsets", self.itemsets, ITEMSETS)
        one_of("rules", self.rules, RULES)
        one_of("counting", self.counting, COUNTING)
        one_of("algorithm", self.algorithm, SERVES)
        if not isinstance(self.trace, bool):
            raise must_be("trace", "True or False", self.trace)
        self._check_combination()

    def _convert(self, name: str, convert: Any) -> None:
        if getattr(self, name) is not None:
            setattr(self, name, convert(name, getattr(self, name)))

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
    if not isinstance(value, str) or value not in allowed:
        raise must_be(name, f"one of {', '.join(map(repr, allowed))}", value)


def positive(name: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) < 2**62:
        raise must_be(name, "a whole number of at least 1", value)
    return int(value)


def some_text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise must_be(name, "text that is not blank", value)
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
    if _is_number(value) and not isinstance(value, Integral):
        number = float(value)  # type: ignore[arg-type]
        return None if math.isnan(number) else str(int(number) if number.is_integer() else value)
    return value.decode() if isinstance(value, bytes) else str(value)


def name_list(option: str, names: Names | None) -> list[str]:
    """One name or several, each once."""
    many = isinstance(names, Iterable) and not isinstance(names, str)
    values = [] if names is None else list(names) if many else [names]  # type: ignore[arg-type]
    texts = [(item_text(value) or "").strip() for value in values]
    if not all(texts):
        raise OptionError(
            Message(
                "{option} holds a blank name: {values!r}.", option=Option(option), values=values
            )
        )
    return list(dict.fromkeys(texts))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _share(name: str, value: Any) -> float:
    if _is_number(value) and 0 < value <= 1:
        return float(value)
    advice: Message | str = ""
    if _is_number(value) and 1 < value <= 100:
        advice = f" For {value}%, pass {value / 100:g}."
        if name == "min_support":
            advice = Message("{first} For a number of baskets, use {min_count}.", first=advice)
    raise must_be(name, "a share above 0 and at most 1", value, advice)
