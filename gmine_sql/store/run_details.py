"""A run's options, totals and counters, which are stored together as one JSON object.

To show a new option or counter in `runs` and `Run.info`, add a line to `DETAIL_TYPES`. It is NULL
for every run that did not report it.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

DETAIL_TYPES = {
    "min_support": "DOUBLE",
    "top_k": "BIGINT",
    "min_confidence": "DOUBLE",
    "itemsets": "VARCHAR",
    "rules": "VARCHAR",
    "algorithm": "VARCHAR",
    "counting": "VARCHAR",
    "batch_size": "BIGINT",
    "sigma": "DOUBLE",
    "memory_budget": "BIGINT",
    "threads": "BIGINT",
    "max_patterns": "BIGINT",
    "max_length": "BIGINT",
    "max_consequent": "BIGINT",
    "exclude": "VARCHAR[]",
    "containing": "VARCHAR[]",
    "antecedent": "VARCHAR[]",
    "consequent": "VARCHAR[]",
    "levels": "VARCHAR[]",
    "where": "VARCHAR",
    "adjust_for": "VARCHAR[]",
    "trace": "BOOLEAN",
    "itemset_count": "BIGINT",
    "rule_count": "BIGINT",
    "false_positives": "BIGINT",
    # The default search.
    "look_aheads": "BIGINT",
    "infrequent_items": "BIGINT",
    "absorbed_items": "BIGINT",
    "covered_subtrees": "BIGINT",
    "weak_consequents": "BIGINT",
    "rule_shortcuts": "BIGINT",
    "implied_branches": "BIGINT",
    # MFGI_class and EGR_class as published.
    "technique_1": "BIGINT",
    "technique_2": "BIGINT",
    "technique_3": "BIGINT",
    "maxconf_pruning": "BIGINT",
    "minconf_pruning": "BIGINT",
    "implication_pruning": "BIGINT",
    "scans": "BIGINT",
    "frequencies": "BIGINT",
    # Prutax.
    "prutax_subsets": "BIGINT",
    "prutax_redundant": "BIGINT",
    "prutax_parents": "BIGINT",
}


def stored_row(run: Mapping[str, object], columns: Collection[str]) -> dict[str, object]:
    """A row of `run_rows`: what has no column goes into `details`, and dicts become JSON.

    >>> stored_row({"run_id": 1, "top_k": 5, "plan": {"counter": "sql"}}, ["run_id", "plan"])
    {'run_id': 1, 'plan': '{"counter": "sql"}', 'details': '{"top_k": 5}'}
    """
    row = {name: value for name, value in run.items() if name in columns}
    row["details"] = {name: value for name, value in run.items() if name not in columns}
    return {name: _json(value) if isinstance(value, dict) else value for name, value in row.items()}


def shown_row(row: Mapping[str, object], columns: Collection[str]) -> dict[str, Any]:
    """A row of `run_rows` as the view `runs` shows it. Asking the view takes milliseconds.

    >>> shown = shown_row({"run_id": 1, "details": '{"sigma": 1}'}, ["run_id", "details"])
    >>> shown["run_id"], shown["sigma"], shown["top_k"]
    (1, 1.0, None)
    """
    details, shown = json.loads(str(row["details"])), {}
    for column in columns:
        if column != "details":
            shown[column] = row.get(column)
            continue
        for name, kind in DETAIL_TYPES.items():
            value = details.get(name)
            shown[name] = float(value) if kind == "DOUBLE" and value is not None else value
    return shown


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda from_numpy: from_numpy.tolist())
