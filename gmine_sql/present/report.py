"""`report`: one HTML file with its data, script, styles and plotting library inside."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from gmine_sql.errors import GmineError
from gmine_sql.present import wording
from gmine_sql.present.files import FilePath, checked_path, replacing
from gmine_sql.present.patterns import first_findings, labels, run_items
from gmine_sql.present.summary import summarise
from gmine_sql.store.session import Session

MAX_RULES = 5000
FINDINGS = 10
_PAGE = Path(__file__).parent / "page"


def write_report(session: Session, info: Mapping[str, Any], path: FilePath, max_rules: int) -> Path:
    target, plotly = checked_path(session, path), _plotly()
    data = json.dumps(_data(session, info, max_rules), separators=(",", ":"), allow_nan=False)
    page = Template(_part("report.html")).substitute(
        title=escape(wording.title(info)),
        question=escape(wording.question(info)),
        style=_part("report.css"),
        plotly=plotly,
        data=data.replace("<", "\\u003c"),  # So that no name can end the script element.
        script="\n".join(map(_part, ("plots.js", "report.js"))),
    )
    with replacing(target) as draft:
        draft.write_text(page, encoding="utf-8")
    return target


def _data(session: Session, info: Mapping[str, Any], max_rules: int) -> dict[str, Any]:
    run_id = info["run_id"]
    items = run_items(session, run_id)
    rules = session.records(session.sql("present/report.rules"), {"run": run_id, "n": max_rules})
    for rule in rules:
        rule.update({side: labels(items, rule[side]) for side in ("antecedent", "consequent")})
    sizes = ("baskets", "itemsets", "itemset_count", "rules", "rule_count")
    return {
        "run": {name: info[name] for name in sizes},
        "summary": asdict(summarise(session, info, FINDINGS)),
        "top": [
            {"antecedent": found.antecedent, "consequent": [found.consequent]}
            for found in first_findings(session, run_id, FINDINGS)
        ],
        "rules": rules,
        "density": session.rows("present/report.density", {"run": run_id}),
        "items": [
            {
                "label": item.label,
                "count": item.baskets,
                "parents": [no - 1 for no in item.parent_nos],
                "ancestors": [no - 1 for no in item.ancestor_nos],
            }
            for item in items.values()
        ],
    }


def _part(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _plotly() -> str:
    try:
        from plotly.offline import get_plotlyjs
    except ImportError as error:
        raise GmineError('The report needs plotly: pip install ".[report]"') from error
    return str(get_plotlyjs())
