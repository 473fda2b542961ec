"""Runs and rules in plain words, for the terminal, the notebook and the report alike."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gmine_sql.load.summaries import counted
from gmine_sql.options import NAME_LISTS
from gmine_sql.present.leading_patterns import Finding

_CONSTRAINTS = ("where", *NAME_LISTS, "levels", "max_length", "max_consequent", "adjust_for")


class Statement(NamedTuple):
    """One entry of a list of results. All of its figures belong to the same pattern."""

    claim: str
    evidence: str
    more: str = ""
    """A second line of evidence, such as the customers and the money behind it."""


def finding(found: Finding, adjust_for: Sequence[str] | None = None) -> Statement:
    r"""A finding in words.

    >>> stated = finding(Finding(["Cereal"], "Milk", 45, 60, 8.1, None, None))
    >>> print(stated.evidence.replace("; ", "\n"))
    45 of 60 baskets with Cereal also have Milk (75%)
    baskets of like size would give 8.1, so 5.6 times as many
    """
    left, right = together(found.antecedent), found.consequent
    share = share_of(found.baskets, found.antecedent_count, left, right)
    return Statement(
        f"{left} → {right}",
        f"{share}; {against_expected(found.baskets, found.expected_count, adjust_for)}",
        stake(right, found.customers, found.excess_value),
    )


def share_of(count: int, antecedent_count: int, antecedent: str, consequent: str) -> str:
    """A rule's confidence, with the two counts that it comes from."""
    return (
        f"{count:,} of {counted(antecedent_count, 'basket')} with {antecedent} "
        f"also have {consequent} ({count / antecedent_count:.0%})"
    )


def against_expected(count: int, expected: float, adjust_for: Sequence[str] | None) -> str:
    """The expected count and the stratified lift."""
    alike = "like size" + "".join(f" and the same {column}" for column in adjust_for or ())
    return (
        f"baskets of {alike} would give {figure(expected, finer_below=5)}, "
        f"so {figure(count / expected)} times as many"
    )


def stake(item: str, customers: int | None, excess_value: float | None) -> str:
    """Whichever of the customers and the excess value is known."""
    parts = [] if customers is None else [counted(customers, "customer")]
    if excess_value is not None:
        direction = "less" if excess_value < 0 else "more"
        parts.append(f"{abs(excess_value):,.2f} {direction} spent on {item} than expected")
    return "; ".join(parts)


def figure(number: float, finer_below: float = 2) -> str:
    """A number with enough digits for a reader to divide by it.

    >>> [figure(each) for each in (1234.5, 8.14, 1.234, 0.01234)]
    ['1,234', '8.1', '1.23', '0.0123']
    """
    if number < finer_below:
        return f"{number:.3g}"
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}"


def heading(title: str, shown: int, total: int) -> str:
    """The title of a list, which says so if the list is cut short."""
    return f"{title} (the first {shown:,} of {total:,})" if shown < total else title


def numbered(statements: Sequence[Statement]) -> list[str]:
    """The lines of a numbered list."""
    lines = []
    for place, (claim, *details) in enumerate(statements, 1):
        lines += [f"{place:>3}. {claim}", *(f"     {line}" for line in details if line)]
    return lines


def together(labels: Sequence[str]) -> str:
    """Several g-items as one phrase, such as "Tea + Jam"."""
    return " + ".join(labels)


def title(info: Mapping[str, Any]) -> str:
    """A run's id, with its name if it has one."""
    return f"Run {info['run_id']}" + (f" ({info['run_name']})" if info["run_name"] else "")


def question(info: Mapping[str, Any]) -> str:
    """The thresholds and constraints that a run was mined with."""
    share = info["min_support"] or info["min_count"] / info["baskets"]
    parts = [f"support {share:.4g} (at least {counted(info['min_count'], 'basket')})"]
    if info["min_confidence"] is not None:
        parts.append(f"confidence {info['min_confidence']:.4g}")
    for name in _CONSTRAINTS:
        if value := info[name]:
            parts.append(f"{name} {together(value) if isinstance(value, list) else value}")
    return ", ".join(parts)


def answer(info: Mapping[str, Any]) -> str:
    """How many itemsets and rules a run has, and of which form."""
    found = counted(info["itemset_count"], f"{info['itemsets']} itemset")
    if info["min_confidence"] is None:
        return found
    return f"{found} and {counted(info['rule_count'], info['rules'] + ' rule')}"
