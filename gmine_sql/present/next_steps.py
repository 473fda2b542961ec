"""Why a run has few findings or none, and what to try."""

import json
import math
from collections.abc import Mapping
from typing import Any

from gmine_sql.findings.funnel import Funnel
from gmine_sql.load.summaries import counted


def funnel_of(info: Mapping[str, Any]) -> Funnel | None:
    """None for a run without rules, and for one that was stored in format 1."""
    stored = info["search_for_findings"]
    return None if stored is None else Funnel(**json.loads(stored))


def advice(info: Mapping[str, Any]) -> str:
    """What a reader of the run's findings should also know, a line for each point. May be empty."""
    funnel = funnel_of(info)
    if not info["itemset_count"]:
        return "Nothing is frequent. Try a lower support."
    if info["min_confidence"] is None:
        return (
            "These are counts, and no sign that their g-items are associated. "
            "For findings, give a minimum confidence."
        )
    if funnel is None:
        return (
            "This run was stored by an earlier version, which did not search for findings. "
            "To get them, mine again with the same options."
        )
    lines = [] if funnel.findings else [f"No findings. {_why_none(info, funnel)}"]
    if funnel.weak_pairs:
        lines.append(_weak_pairs(info, funnel))
    elif not (funnel.findings or info["rule_count"]):
        lines.append("Try a lower support or confidence.")
    return "\n".join(lines)


def _why_none(info: Mapping[str, Any], funnel: Funnel) -> str:
    if not funnel.strong_rules:
        if not info["rule_count"]:
            return "No rule is strong enough."
        return (
            "Each strong rule restates the taxonomy, "
            "or has more than three g-items in its antecedent."
        )
    if not funnel.credible_rules:
        rivals = ", ".join(["basket size", *(info["adjust_for"] or ()), "chance"])
        return (
            f"Of {counted(funnel.strong_rules, 'strong rule')} tested, none shows an effect that "
            f"matters beyond what {rivals} or a simpler rule would give."
        )
    passed = f"{counted(funnel.credible_rules, 'rule')} passed the test against chance"
    if funnel.few_customers == funnel.credible_rules:
        return f"{passed}, but on the baskets of too few customers."
    if funnel.few_customers:
        return (
            f"{passed}, {funnel.few_customers:,} of them on the baskets of too few customers. "
            "Another pair of g-items explains each of the rest."
        )
    return f"{passed}, but another pair of g-items explains each."


def _weak_pairs(info: Mapping[str, Any], funnel: Funnel) -> str:
    """The confidence is rounded down, so that mining with it takes the best of the pairs in."""
    more = " more" if funnel.findings else ""
    pairs = "pair goes" if funnel.weak_pairs == 1 else "pairs go"
    opening = f"{funnel.weak_pairs:,}{more} {pairs} together"
    best = funnel.best_weak_confidence or 0
    constrained = info["antecedent"] or info["consequent"] or info["containing"]
    if constrained or not 0 < best < info["min_confidence"]:
        return f"{opening} below the minimum confidence or outside the constraints."
    scale = 10 ** (1 - math.floor(math.log10(best)))
    return (
        f"{opening} below the minimum confidence. "
        f"A confidence of {math.floor(best * scale) / scale:g} would show the first."
    )
