"""The keywords of `mine`, checked before anything runs."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from gmine_sql.errors import OptionError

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
            got = " and ".join(given) or "none"
            raise OptionError(f"Give exactly one of min_support, min_count and top_k; got {got}.")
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
            raise OptionError(f"sigma must be a number from -1 to 1; got {self.sigma!r}.")
        self.sigma = float(self.sigma)
        for name in ("where", "run_name"):
            self._convert(name, some_text)
        one_of("itemsets", self.itemsets, ITEMSETS)
        one_of("rules", self.rules, RULES)
        one_of("counting", self.counting, COUNTING)
        one_of("algorithm", self.algorithm, SERVES)
        if not isinstance(self.trace, bool):
            raise OptionError(f"trace must be True or False; got {self.trace!r}.")
        self._check_combination()

    def _convert(self, name: str, convert: Any) -> None:
        if getattr(self, name) is not None:
            setattr(self, name, convert(name, getattr(self, name)))

    def _check_combination(self) -> None:
        if self.trace and self.algorithm != "published":
            raise OptionError(
                'trace=True records the nodes of the paper, so it needs algorithm="published".'
            )
        if self.itemsets not in SERVES[self.algorithm]:
            raise OptionError(
                f'algorithm="{self.algorithm}" cannot find itemsets="{self.itemsets}". Pass '
                f'itemsets="{SERVES[self.algorithm][0]}", or leave algorithm out.'
            )
        on_rules = [
            name
            for name in ("antecedent", "consequent", "max_consequent", "adjust_for")
            if getattr(self, name)
        ]
        on_rules += ['rules="strong"'] * (self.rules == "strong")
        if on_rules and self.min_confidence is None:
            raise OptionError(f"{on_rules[0]} is about rules, so it needs min_confidence.")
        beyond = [name for name in on_rules if name != "adjust_for"]
        beyond += [name for name in ("max_length", "containing") if getattr(self, name)]
        if self.algorithm in ("lattice", "published") and beyond:
            raise OptionError(
                f'algorithm="{self.algorithm}" cannot serve {beyond[0]}. Leave algorithm out.'
            )


def one_of(name: str, value: object, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise OptionError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}.")


def positive(name: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) < 2**62:
        raise OptionError(f"{name} must be a whole number of at least 1; got {value!r}.")
    return int(value)


def some_text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise OptionError(f"{name} must be text that is not blank; got {value!r}.")
    return value


def size_in_bytes(name: str, value: object) -> int:
    """A number of bytes, or text such as "2GB" (powers of 1000) or "512 MiB" (of 1024)."""
    if not isinstance(value, str):
        return positive(
            name, int(value) if isinstance(value, float) and value.is_integer() else value
        )
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i?))?(?:b|bytes)?\s*", value.lower())
    if not match:
        raise OptionError(f'{name} must be bytes or a size such as "2GB"; got {value!r}.')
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
        raise OptionError(f"{option} holds a blank name: {values!r}.")
    return list(dict.fromkeys(texts))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _share(name: str, value: Any) -> float:
    if _is_number(value) and 0 < value <= 1:
        return float(value)
    hint = f" For {value}%, pass {value / 100:g}." if _is_number(value) and 1 < value <= 100 else ""
    if hint and name == "min_support":
        hint += " For a number of baskets, use min_count."
    raise OptionError(f"{name} must be a share above 0 and at most 1; got {value!r}.{hint}")
