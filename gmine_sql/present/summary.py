"""What a run found, in a few lines of text or HTML."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from gmine_sql.load.summaries import counted
from gmine_sql.present import wording
from gmine_sql.present.leading_patterns import commonest_itemsets, first_findings
from gmine_sql.present.next_steps import advice, funnel_of
from gmine_sql.present.terminal import printable
from gmine_sql.store.session import Session


@dataclass(frozen=True)
class Summary:
    """What a run found, made by `Run.summary`. It prints as text, and as HTML in a notebook.

    Attributes:
        headline: The run, its number of baskets, and its thresholds and constraints.
        result: How many patterns it found, and in what time.
        heading: The title of the list that follows.
        findings: The first findings or, for a run without rules, the commonest itemsets. Each has
            a `claim`, its `evidence` and perhaps `more`.
        advice: What else a reader should know, a line for each point. It may be empty.

    Example:
        >>> import gmine_sql
        >>> with gmine_sql.connect() as db:
        ...     _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["oats"]])
        ...     summary = db.mine(min_count=2).summary()
        >>> summary.findings[0].claim, summary.findings[0].evidence
        ('jam + tea', '2 baskets (66.7%)')
    """

    headline: str
    result: str
    heading: str
    findings: list[wording.Statement]
    advice: str

    def __str__(self) -> str:
        lines = [self.headline, self.result]
        if self.findings:
            lines += ["", self.heading]
        lines += wording.numbered(self.findings)
        if self.advice:
            lines += ["", *self.advice.split("\n")]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        """The class `tex2jax_ignore` keeps a notebook from reading names with $ as formulas."""
        rows = "".join(
            f'<li><strong>{escape(claim)}</strong><br><span style="opacity: 0.7">'
            f"{_html_lines(*details)}</span></li>"
            for claim, *details in self.findings
        )
        listing = f"<p>{escape(self.heading)}</p><ol>{rows}</ol>" if rows else ""
        closing = _html_lines(*self.advice.split("\n"))
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{_html_lines(self.headline, self.result)}</p>{listing}<p>{closing}</p></div>"
        )


def summarise(session: Session, info: Mapping[str, Any], n: int) -> Summary:
    """With the first n findings or, for a run without rules, the n commonest itemsets."""
    run_id, baskets = info["run_id"], info["baskets"]
    headline = f"{wording.title(info)}: {counted(baskets, 'basket')}, {wording.question(info)}"
    result = f"Found {wording.answer(info)} in {info['seconds']:.1f} s"
    if info["min_confidence"] is None:
        form = "" if info["itemsets"] == "frequent" else f"{info['itemsets']} "
        heading = f"Most frequent {form}itemsets"
        statements = [
            wording.Statement(
                wording.together(labels), f"{counted(count, 'basket')} ({count / baskets:.1%})"
            )
            for labels, count in commonest_itemsets(session, run_id, n)
        ]
    else:
        found, funnel = first_findings(session, run_id, n), funnel_of(info)
        heading = wording.heading("Findings", len(found), funnel.findings if funnel else 0)
        statements = [wording.finding(each, info["adjust_for"]) for each in found]
    return Summary(headline, result, heading, statements, advice(info))


def _html_lines(*lines: str) -> str:
    return "<br>".join(escape(line) for line in lines if line)
