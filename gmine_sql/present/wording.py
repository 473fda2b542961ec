"""Runs and rules in plain words, for the terminal, the notebook and the report alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gmine_sql.load.summary import counted
from gmine_sql.options import NAME_LISTS
from gmine_sql.present.findings import rules_in_order, run_items
from gmine_sql.store.session import Session

_CONSTRAINTS = ("where", *NAME_LISTS, "levels", "max_length", "max_consequent")


@dataclass(frozen=True)
class WordedRule:
    """A rule under its g-items' labels."""

    rule_id: int
    antecedent: list[str]
    consequent: list[str]
    focus: str
    among: list[str]
    """The categories over both the focus and the antecedent, within which `focus_lift` compares."""
    count: int
    antecedent_count: int
    support: float
    confidence: float
    adjusted_lift: float
    focus_lift: float
    improvement: float | None

    @property
    def claim(self) -> str:
        return f"{together(self.antecedent)} → {together(self.consequent)}"

    @property
    def evidence(self) -> str:
        share = f"{self.count:,} of {counted(self.antecedent_count, 'basket')}"
        odds = f"{self.focus_lift:.1f} times the usual rate of {self.focus}"
        within = f" within {together(self.among)}" if self.among else ""
        return f"{share} ({self.confidence:.0%}), {odds}{within}"


def worded_rules(session: Session, run_id: int, ids: Sequence[int]) -> list[WordedRule]:
    items = run_items(session, run_id)

    def labels(nos: Iterable[int]) -> list[str]:
        return [items[no].label for no in sorted(nos)]

    def shared(antecedent: list[int], focus: int) -> set[int]:
        closure = set(antecedent).union(*(items[no].ancestor_nos for no in antecedent))
        both = closure.intersection(items[focus].ancestor_nos)
        return both.difference(*(items[no].ancestor_nos for no in both))

    rows = session.rows("present/findings.numbered", rules=rules_in_order(session, run_id, ids))
    rules = {
        rule_id: WordedRule(
            rule_id,
            labels(left),
            labels(right),
            items[focus].label,
            labels(shared(left, focus)),
            *measures,
        )
        for rule_id, left, right, focus, *measures in rows
    }
    return [rules[rule_id] for rule_id in ids]


def together(labels: Sequence[str]) -> str:
    return " + ".join(labels)


def title(info: Mapping[str, Any]) -> str:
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
    found = counted(info["itemset_count"], f"{info['itemsets']} itemset")
    if info["min_confidence"] is None:
        return found
    return f"{found} and {counted(info['rule_count'], info['rules'] + ' rule')}"


def advice(info: Mapping[str, Any]) -> str:
    """Why a run has no top rules, and what to try."""
    if not info["itemset_count"]:
        return "Nothing is frequent. Try a lower support."
    if info["min_confidence"] is None:
        return "For rules, give a minimum confidence."
    if not info["rule_count"]:
        return "No rule is strong enough. Try a lower confidence or support."
    return "No rule says more than the taxonomy or a simpler rule does."
