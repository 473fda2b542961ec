"""What a run found, in a few lines of text or HTML."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from gmine_sql.load.summary import counted
from gmine_sql.present import wording
from gmine_sql.present.findings import best_itemsets, run_items, top_rule_ids
from gmine_sql.present.terminal import printable
from gmine_sql.store.session import Session


@dataclass(frozen=True)
class Summary:
    """Prints as text, and displays as HTML in a notebook."""

    headline: str
    result: str
    heading: str
    findings: list[tuple[str, str]]
    """Each a claim and the evidence for it."""
    advice: str

    def __str__(self) -> str:
        lines = [self.headline, self.result]
        if self.findings:
            lines += ["", self.heading]
        for place, (claim, evidence) in enumerate(self.findings, 1):
            lines += [f"{place:>3}. {claim}", f"     {evidence}"]
        if self.advice:
            lines += ["", self.advice]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        """The class `tex2jax_ignore` keeps a notebook from reading names with $ as formulas."""
        rows = "".join(
            f'<li><strong>{escape(claim)}</strong><br><span style="opacity: 0.7">'
            f"{escape(evidence)}</span></li>"
            for claim, evidence in self.findings
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.headline)}<br>'
            f"{escape(self.result)}</p><ol>{rows}</ol><p>{escape(self.advice)}</p></div>"
        )


def summarise(session: Session, info: Mapping[str, Any], n: int) -> Summary:
    """With the top rules, or else the best itemsets."""
    run_id, baskets = info["run_id"], info["baskets"]
    headline = f"{wording.title(info)}: {counted(baskets, 'basket')}, {wording.question(info)}"
    result = f"Found {wording.answer(info)} in {info['seconds']:.1f} s"
    if ids := top_rule_ids(session, run_id, n):
        rules = wording.worded_rules(session, run_id, ids)
        return Summary(headline, result, "Best rules", [(r.claim, r.evidence) for r in rules], "")
    items = run_items(session, run_id)
    itemsets = [
        (
            wording.together([items[no].label for no in nos]),
            f"{counted(count, 'basket')} ({count / baskets:.1%})",
        )
        for nos, count in best_itemsets(session, run_id, baskets, n)
    ]
    return Summary(headline, result, "Best itemsets", itemsets, wording.advice(info))
