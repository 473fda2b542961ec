"""Streams one run into its tables."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from gmine_sql.errors import LimitError
from gmine_sql.kernels.arrays import Floats, Ints, Mask, Ragged, Sets, offsets
from gmine_sql.kernels.set_operations import sorted_lists
from gmine_sql.messages import Message
from gmine_sql.model.patterns import Findings, Itemsets, MeasuredRules
from gmine_sql.store.arrow import ArrowColumns
from gmine_sql.store.catalog import Survey
from gmine_sql.store.definition import tables
from gmine_sql.store.run_details import shown_row, stored_row
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, literal

ROWS_PER_INSERT = 2 * 122_880
"""Two of DuckDB's row groups, which two threads write at once. It writes less than one twice."""
TRACED_NODES_PER_INSERT = 2000


class RunWriter:
    """Gives a new run its id, and stores its rows as the search finds them.

    `add_items` comes before any pattern, and `finish` comes last. If the operation fails, the rows
    are taken back. More than `max_patterns` patterns raise a `LimitError`.
    """

    def __init__(self, session: Session, max_patterns: int) -> None:
        self._session, self._max_patterns = session, max_patterns
        self.run_id = _next_run_id(session)
        session.on_failure(lambda: drop_run(session, self.run_id))
        self.itemsets = self.false_positives = self.rules = 0
        self._item_no = np.zeros(1, np.int32)
        self._itemsets = _Waiting(lambda rows: self._insert("results.add_itemsets", rows))
        self._rules = _Waiting(lambda rows: self._insert("results.add_rules", rows))
        self._batches: list[tuple[bool, int, int, float, int]] = []
        self._stored_batches = 0
        self._queries: dict[str | None, int] = {}

    def add_items(self, survey: Survey, counts: Ints, frequent: Mask, allowed: Mask) -> None:
        """Store the frequent g-items, numbered by name, so that sorting numbers sorts names."""
        items = np.flatnonzero(frequent[1:]) + 1
        items = items[np.argsort(survey.name_order[items])]
        self._item_no = number = np.zeros(len(counts), np.int32)
        number[items] = np.arange(1, len(items) + 1)

        def numbers(relation: Ragged) -> Ragged:
            rows, above = relation.of_each(items)
            return Ragged.from_pairs(rows, number[above], len(items))

        found: ArrowColumns = {
            "item_no": number[items],
            "item_id": survey.ids[items],
            "count": counts[items],
            "allowed": allowed[items],
            "parent_nos": numbers(survey.taxonomy.parents),
            "ancestor_nos": numbers(survey.taxonomy.ancestors),
        }
        session, sent = self._session, self._session.send("found", found)
        has_labels = session.value("results.may_have_labels", found=sent)
        labels = session.sql("results.labels" if has_labels else "results.no_labels", found=sent)
        session.rows("results.add_items", run=self.run_id, found=sent, labels=labels)

    def item_names(self) -> dict[int, str]:
        """The name of each g-item that `add_items` has stored."""
        names = [name for name, *_ in self._session.rows("results.items", {"run": self.run_id})]
        return {item: names[no - 1] for item, no in enumerate(self._item_no.tolist()) if no}

    def add_trace(self, nodes: Iterator[Mapping[str, object]]) -> None:
        """Store rows of `trace_rows`. They go as JSON, which DuckDB reads faster than lists."""
        while some := list(islice(nodes, TRACED_NODES_PER_INSERT)):
            self._session.rows("results.add_trace", {"nodes": json.dumps(some)}, run=self.run_id)

    def add_segment(self, baskets: str) -> None:
        """Store which baskets met the run's `where`. `baskets` is their table."""
        self._session.rows("results.add_segment", run=self.run_id, baskets=baskets)

    def add_itemsets(self, found: Itemsets) -> None:
        """Store itemsets. One that has a witness is a false positive, and gets no `itemset_id`."""
        size, checked = len(found.counts), found.witness is not None
        witness = np.zeros(size, np.int32) if found.witness is None else found.witness
        true, candidates = witness == 0, self.itemsets + self.false_positives
        itemset_ids = np.where(true, self.itemsets + np.cumsum(true), 0)
        self.itemsets += int(np.count_nonzero(true))
        self.false_positives += int(np.count_nonzero(witness))
        self._check_limit()
        rows: ArrowColumns = {
            "itemset_id": itemset_ids,
            "candidate_id": np.arange(candidates + 1, candidates + size + 1) * checked,
            "item_nos": self._numbers(found.sets),
            "count": found.counts,
            "witness_no": self._item_no[witness],
        }
        self._itemsets.add(rows, size)

    def add_rules(self, found: MeasuredRules) -> None:
        """Store rules, numbered in the order in which they come."""
        rules, first = found.rules, self.rules + 1
        self.rules += len(rules.counts)
        self._check_limit()
        rows: ArrowColumns = {
            "rule_id": np.arange(first, self.rules + 1),
            "antecedent_nos": self._numbers(rules.antecedents),
            "consequent_nos": self._numbers(rules.consequents),
            "count": rules.counts,
            "antecedent_count": rules.antecedent_counts,
            "consequent_count": found.consequent_counts,
            "shared_count": found.shared_counts,
            "improvement": found.improvement,
            "interest": found.interest,
            "focus_no": self._item_no[found.focus],
            "focus_lift": found.focus_lift,
        }
        self._rules.add(rows, len(rules.counts))

    def add_findings(self, found: Findings, amounts: Floats) -> None:
        """`amounts` is what was spent on each consequent in its rule's baskets, or NaN."""
        self._rules.flush()
        measured, rules = found.measured, found.measured.rules
        rows: ArrowColumns = {
            "rank": np.arange(1, len(rules.counts) + 1),
            "antecedent_nos": self._numbers(rules.antecedents),
            "consequent_no": self._item_no[rules.consequents[:, 0]],
            "count": rules.counts,
            "antecedent_count": rules.antecedent_counts,
            "consequent_count": measured.consequent_counts,
            "shared_count": measured.shared_counts,
            "improvement": measured.improvement,
            "interest": measured.interest,
            "expected_count": found.expected_counts,
            "q_value": found.q_values,
            "customers": np.full(len(amounts), -1) if found.customers is None else found.customers,
            "excess_value": amounts * (1 - found.expected_counts / rules.counts),
        }
        self._insert("results.add_findings", rows)

    def add_batch(
        self, place: str, nodes: int, counts: int, seconds: float, sql: str | None
    ) -> None:
        """Store a row of `batches`. `place` is where it was counted: "sql" or "memory"."""
        query_no = self._queries.setdefault(sql, len(self._queries) + 1)
        self._batches.append((place == "sql", nodes, counts, seconds, query_no))
        if len(self._batches) >= ROWS_PER_INSERT:
            self._flush_batches()

    def finish(
        self, describe: Callable[[], Mapping[str, object]], replaces: int | None
    ) -> dict[str, Any]:
        """Write what is waiting, and last the run's own row, in place of another run if asked.

        `describe` gives the run's columns of `runs` by name, with `plan` and `search_for_findings`
        as dicts. Those that it leaves out are NULL. Returns the run's row of `runs`.
        """
        self._itemsets.flush()
        self._rules.flush()
        self._flush_batches()
        totals = {
            "itemset_count": self.itemsets,
            "rule_count": self.rules,
            "false_positives": self.false_positives,
        }
        row = stored_row({"run_id": self.run_id, **totals, **describe()}, tables()["run_rows"])
        if replaces is None:
            columns, values = ", ".join(map(identifier, row)), ", ".join(f"${name}" for name in row)
            self._session.rows("results.add_run", row, columns=columns, values=values)
        else:
            self._replace(replaces, row)
        return shown_row(row, tables()["run_rows"])

    def _replace(self, run_id: int, row: Mapping[str, object]) -> None:
        """Take the place of the run that has the same name."""
        cells = {name: row.get(name) for name in tables()["run_rows"] if name != "run_name"}
        assignments = ", ".join(f"{identifier(name)} = ${name}" for name in cells)
        self._session.on_failure(None)
        self._session.rows("run_row.overwrite", cells, assignments=assignments, replaced=run_id)
        drop_run(self._session, run_id)

    def _check_limit(self) -> None:
        if self.itemsets + self.false_positives + self.rules > self._max_patterns:
            raise LimitError(
                Message(
                    "The run has more than {limit:,} patterns, candidates included, and was not "
                    "stored. Raise {min_support} or {min_confidence}, narrow it with {max_length} "
                    "or another constraint, or raise {max_patterns}.",
                    limit=self._max_patterns,
                )
            )

    def _numbers(self, sets: Sets) -> Ragged:
        return Ragged(*sorted_lists(np.ascontiguousarray(sets), self._item_no))

    def _flush_batches(self) -> None:
        if self._batches:
            names = ("in_sql", "nodes", "counts", "seconds", "query_no")
            columns = dict(zip(names, map(np.array, zip(*self._batches))))
            columns["batch_id"] = self._stored_batches + 1 + np.arange(len(self._batches))
            self._insert("results.add_batches", columns, {"queries": list(self._queries)})
            self._stored_batches += len(self._batches)
            self._batches = []

    def _insert(
        self, query: str, rows: ArrowColumns, parameters: dict[str, object] | None = None
    ) -> None:
        found = self._session.send("found", rows)
        self._session.rows(query, parameters, run=self.run_id, found=found)


def _next_run_id(session: Session) -> int:
    """`nextval` takes a name as text, in which DuckDB 1.5 has no way to write a double quote."""
    if '"' not in session.catalog + session.schema:
        sequence = literal(f"{session.qualified}.run_ids")
        return int(session.value("results.next_run_id", sequence=sequence))
    view = f"next_run_id_{uuid.uuid4().hex}"  # No two connections may create the same view.
    session.rows("results.create_run_id_view", view=view)
    try:
        return int(session.value("results.read_run_id_view", view=view))
    finally:
        session.rows("results.drop_run_id_view", view=view)


class _Waiting:
    """Gathers a table's rows until there are enough for an insert."""

    def __init__(self, insert: Callable[[ArrowColumns], None]) -> None:
        self._insert, self._size = insert, 0
        self._parts: list[ArrowColumns] = []

    def add(self, rows: ArrowColumns, size: int) -> None:
        if size:
            self._parts.append(rows)
            self._size += size
        if self._size >= ROWS_PER_INSERT:
            self.flush()

    def flush(self) -> None:
        parts, self._parts, self._size = self._parts, [], 0
        if parts:
            self._insert({name: _end_to_end([part[name] for part in parts]) for name in parts[0]})


def _end_to_end(columns: list[Any]) -> Any:
    if len(columns) == 1:
        return columns[0]
    if isinstance(columns[0], Ragged):
        sizes = np.concatenate([np.diff(each.starts) for each in columns])
        return Ragged(offsets(sizes), np.concatenate([each.values for each in columns]))
    return np.concatenate(columns)


def drop_run(session: Session, run_id: int) -> None:
    """Delete a run from every table."""
    session.rows("results.drop_run", run=int(run_id))
