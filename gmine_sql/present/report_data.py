"""What the report's scripts are told about a run."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gmine_sql.load.summaries import counted
from gmine_sql.present import wording
from gmine_sql.present.companions import companions
from gmine_sql.present.leading_patterns import first_findings, run_items
from gmine_sql.present.next_steps import advice, funnel_of
from gmine_sql.present.report_patterns import packed_patterns
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, template

_PLOTTED = ("count", "antecedent_count", "consequent_count")
_TABULATED = ("id", *_PLOTTED, "shared_count", "improvement", "interest", "focus_lift")
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def plot_data(session: Session, info: Mapping[str, Any], most: int) -> dict[str, Any]:
    """What the plots need."""
    rules = packed_patterns(session, info["run_id"], "rules", _PLOTTED, most)
    return {**_outline(session, info), "rules": rules}


def page_data(session: Session, info: Mapping[str, Any], most: int) -> dict[str, Any]:
    """What the whole page needs, with up to `most` rules and as many itemsets."""
    run_id, found = info["run_id"], companions(session, info)
    return {
        **_outline(session, info),
        "rules": packed_patterns(session, run_id, "rules", _TABULATED, most),
        "itemsets": packed_patterns(session, run_id, "itemsets", ("id", "count"), most),
        "companions": {
            "rows": found.rows,
            "totals": {f"{no} {direction}": n for (no, direction), n in found.totals.items()},
            "missing_because": found.missing_because,
            "untested": sorted(found.untested),
            "untested_because": found.untested_because,
        },
        "sql": {
            "schema": identifier(session.schema),
            **{
                part: template(f"present/report.shown_{part}")
                for part in ("query", "exact", "under")
            },
        },
    }


def origin(session: Session, info: Mapping[str, Any]) -> str:
    """A sentence on the data that a run comes from. It names no folder, as pages get sent on."""
    file = session.value("present/report.file", {"catalog": session.catalog})
    place = f" in {Path(file).name}" if file else ""
    return (
        f"From {counted(info['baskets'], 'basket')}{place}, "
        f"mined on {info['started_at']:%Y-%m-%d} at {wording.question(info)}."
    )


def _outline(session: Session, info: Mapping[str, Any]) -> dict[str, Any]:
    run_id, funnel = info["run_id"], funnel_of(info)
    sizes = ("run_id", "baskets", "itemsets", "itemset_count", "rules", "rule_count")
    statements = [
        wording.finding(
            found._replace(
                antecedent=[*map(_isolated, found.antecedent)],
                consequent=_isolated(found.consequent),
            ),
            info["adjust_for"],
        )
        for found in first_findings(session, run_id, funnel.findings if funnel else 0)
    ]
    return {
        "run": {name: info[name] for name in sizes},
        "advice": advice(info),
        "items": [
            {
                "no": no,
                "name": item.item,
                "label": item.label,
                "count": item.baskets,
                "parents": item.parent_nos,
                "ancestors": item.ancestor_nos,
            }
            for no, item in run_items(session, run_id).items()
        ],
        "findings": packed_patterns(session, run_id, "findings", ("id",), None),
        "evidence": [[each.evidence, each.more] for each in statements],
    }


def _isolated(label: str) -> str:
    """Keeps a right-to-left name from reordering the sentence around it."""
    return f"\u2068{_DIRECTION_MARKS.sub('', label)}\u2069"
