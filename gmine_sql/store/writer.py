"""Streams one run into its tables."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmine_sql.errors import LimitError
from gmine_sql.kernels.arrays import Ints, Mask, Sets
from gmine_sql.kernels.sets import sorted_columns
from gmine_sql.model.patterns import Itemsets, MeasuredRules
from gmine_sql.model.sets import stacked
from gmine_sql.store.catalog import Survey
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, literal

ROWS_PER_INSERT = 1 << 16


class RunWriter:
    def __init__(self, session: Session, max_patterns: int) -> None:
        self._session, self._max_patterns = session, max_patterns
        self.run_id: int = session.value(
            "results.next_run_id", sequence=literal(f"{session.qualified}.run_ids")
        )
        session.on_failure(lambda: drop_run(session, self.run_id))
        self.itemsets = self.false_positives = self.rules = 0
        self._stored_itemsets = self._stored_candidates = 0
        self._item_no = np.zeros(1, np.int32)
        self._waiting: list[Itemsets] = []
        self._batches: list[tuple[bool, int, int, float, int]] = []
        self._stored_batches = 0
        self._queries: dict[str | None, int] = {}

    def add_items(self, survey: Survey, counts: Ints, frequent: Mask, allowed: Mask) -> None:
        """Store the frequent g-items, numbered by name, so that sorting numbers sorts names."""
        items = np.flatnonzero(frequent[1:]) + 1
        items = items[np.argsort(survey.name_order[items])]
        self._item_no = number = np.zeros(len(counts), np.int32)
        number[items] = np.arange(1, len(items) + 1)
        ancestors, parents = survey.taxonomy.ancestors, survey.taxonomy.parents
        pairs, edges = (each.keys() * len(counts) + each.values for each in (ancestors, parents))
        ancestry = {
            "item_no": number[ancestors.keys()],
            "ancestor_no": number[ancestors.values],
            "is_parent": np.isin(pairs, edges),
        }
        found = {
            "item_no": number[items],
            "item_id": survey.ids[items],
            "count": counts[items],
            "allowed": allowed[items],
        }
        view = self._session.view
        self._run(
            "results.add_items", frequent=view("found", found), ancestry=view("ancestry", ancestry)
        )

    def add_segment(self, baskets: str) -> None:
        self._run("results.add_segment", baskets=baskets)

    def add_itemsets(self, found: Itemsets) -> None:
        false = 0 if found.witness is None else int(np.count_nonzero(found.witness))
        self.itemsets += len(found.counts) - false
        self.false_positives += false
        self._check_limit()
        self._waiting.append(found)
        if self.itemsets + self.false_positives - self._stored_candidates >= ROWS_PER_INSERT:
            self._flush_itemsets()

    def add_rules(self, found: MeasuredRules) -> None:
        rules, first = found.rules, self.rules + 1
        self.rules += len(rules.counts)
        self._check_limit()
        columns: dict[str, NDArray[Any]] = {
            "rule_id": np.arange(first, self.rules + 1),
            "count": rules.counts,
            "antecedent_count": rules.antecedent_counts,
            "consequent_count": found.consequent_counts,
            "shared_count": found.shared_counts,
            "improvement": found.improvement,
            "interest": found.interest,
            "focus_no": self._item_no[found.focus],
            "focus_lift": found.focus_lift,
        }
        self._insert(
            "results.add_rules",
            columns,
            antecedent_nos=rules.antecedents,
            consequent_nos=rules.consequents,
        )

    def add_batch(
        self, place: str, nodes: int, counts: int, seconds: float, sql: str | None
    ) -> None:
        query_no = self._queries.setdefault(sql, len(self._queries) + 1)
        self._batches.append((place == "sql", nodes, counts, seconds, query_no))
        if len(self._batches) >= ROWS_PER_INSERT:
            self._flush_batches()

    def finish(self, describe: Callable[[], Mapping[str, object]], replaces: int | None) -> None:
        """Write what is waiting, and last the run's own row, in place of another run if asked."""
        self._flush_itemsets()
        self._flush_batches()
        if replaces is not None:
            self._session.on_failure(None)
            drop_run(self._session, replaces)
        totals = {
            "itemset_count": self.itemsets,
            "rule_count": self.rules,
            "false_positives": self.false_positives,
        }
        row = {"run_id": self.run_id, **totals, **describe()}
        values = ", ".join(f"$v{i}" for i in range(len(row)))
        parameters = {f"v{i}": value for i, value in enumerate(row.values())}
        self._session.rows(
            "results.add_run", parameters, columns=", ".join(map(identifier, row)), values=values
        )

    def _check_limit(self) -> None:
        if self.itemsets + self.false_positives + self.rules > self._max_patterns:
            raise LimitError(
                f"The run has more than {self._max_patterns:,} patterns, candidates included, and "
                "was not stored. Raise min_support or min_confidence, narrow it with max_length or "
                "another constraint, or raise max_patterns."
            )

    def _flush_itemsets(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not sum(len(each.counts) for each in waiting):
            return
        counts = np.concatenate([each.counts for each in waiting])
        witnesses = [each.witness for each in waiting if each.witness is not None]
        witness = (
            self._item_no[np.concatenate(witnesses)]
            if witnesses
            else np.zeros(len(counts), np.int32)
        )
        columns = {
            "itemset_id": (self._stored_itemsets + np.cumsum(witness == 0)) * (witness == 0),
            "candidate_id": (self._stored_candidates + 1 + np.arange(len(counts)))
            * bool(witnesses),
            "count": counts,
            "witness_no": witness,
        }
        self._insert(
            "results.add_itemsets", columns, item_nos=stacked([each.sets for each in waiting])
        )
        self._stored_itemsets, self._stored_candidates = (
            self.itemsets,
            self.itemsets + self.false_positives,
        )

    def _flush_batches(self) -> None:
        if self._batches:
            names = ("in_sql", "nodes", "counts", "seconds", "query_no")
            columns = dict(zip(names, map(np.array, zip(*self._batches))))
            columns["batch_id"] = self._stored_batches + 1 + np.arange(len(self._batches))
            parameters = {"run": self.run_id, "queries": list(self._queries)}
            self._session.rows(
                "results.add_batches", parameters, found=self._session.view("found", columns)
            )
            self._stored_batches += len(self._batches)
            self._batches = []

    def _insert(self, query: str, columns: dict[str, NDArray[Any]], **lists: Sets) -> None:
        """Sets travel as a column for each place and one of lengths. The query makes lists."""
        expressions = {}
        for name, sets in lists.items():
            places, columns[name] = sorted_columns(np.ascontiguousarray(sets), self._item_no)
            members = {f"{name}_{i}": places[i] for i in range(columns[name].max())}
            columns |= members
            expressions[name] = f"[{', '.join(members)}][:{name}]"
        self._run(query, found=self._session.view("found", columns), **expressions)

    def _run(self, query: str, **parts: str) -> None:
        self._session.rows(query, {"run": self.run_id}, **parts)


def drop_run(session: Session, run_id: int) -> None:
    session.rows("results.drop_run", run=int(run_id))
