"""One run, from checked options to stored tables: joins the store, the counters and the search."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from gmine_sql.algorithms import search
from gmine_sql.contradictions import refuse_contradictions
from gmine_sql.count.counting import Counting
from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.count.recording import BatchRecord
from gmine_sql.errors import LimitError, OptionError
from gmine_sql.findings.funnel import Funnel, find_findings
from gmine_sql.findings.money import amounts_spent
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.findings.strata import Strata
from gmine_sql.messages import Message, Option
from gmine_sql.model.constraints import UNLIMITED, Constraints
from gmine_sql.model.patterns import Itemsets, MeasuredRules
from gmine_sql.model.sets import united
from gmine_sql.model.thresholds import least_count
from gmine_sql.options import NAME_LISTS, Options
from gmine_sql.progress import Progress
from gmine_sql.published.driver import refuse_beyond_reach
from gmine_sql.published.trace import Trace
from gmine_sql.search.forecast import refuse_if_too_many
from gmine_sql.search.job import Batching, Job
from gmine_sql.search.top_k import kth_count
from gmine_sql.store import catalog
from gmine_sql.store.catalog import Survey
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.writer import RunWriter

log = logging.getLogger(__name__)

PLANNED = ("counting", "batch_size", "memory_budget", "threads")
"""The options that go into the plan."""


class Miner:
    """Carries out one run. It takes the search's patterns as they come, and stores them."""

    def __init__(
        self,
        session: Session,
        engine: Engine,
        options: Options,
        plan: Plan,
        progress: Callable[[Progress], object],
    ) -> None:
        self._session, self._engine, self._progress = session, engine, progress
        self._named = {
            name: catalog.resolve(session, getattr(options, name), name) for name in NAME_LISTS
        }
        self._on_levels = catalog.on_levels(session, options.levels) if options.levels else None
        refuse_contradictions(session, self._named, self._on_levels, options.max_length)
        self._options = options
        self._plan = plan.settled(session, **{name: getattr(options, name) for name in PLANNED})
        self._writer = RunWriter(session, options.max_patterns)
        self._job: Job | None = None
        self._batches = self._nodes = 0
        self._forecast_at = math.inf
        self._ranked = 0
        """How many g-itemsets the search for the `top_k` threshold holds."""

    def run(self, replaces: int | None) -> dict[str, Any]:
        """Mine and store, in place of an earlier run if one is given. Returns the run's row."""
        options, writer = self._options, self._writer
        started_at, started = datetime.now(UTC).replace(tzinfo=None), time.perf_counter()
        strata = None
        if options.min_confidence is not None:  # First, so that a wrong column fails at once.
            strata = Strata(self._session, self._engine, options.adjust_for)
        if options.min_support is not None:
            min_count = least_count(options.min_support, self._engine.baskets)
        else:
            min_count = options.min_count or self._top_k_threshold()
        self._ranked = 0
        if options.algorithm == "classification":
            self._forecast_at = self._nodes + self._plan.sizes.nodes_before_forecast
        log.info("mining %d baskets at a count of %d", self._engine.baskets, min_count)

        if options.algorithm == "published":
            self._check_published_can_serve(min_count)
        with self._new_job(min_count, options.min_confidence) as (survey, job, counting):
            counts = counting.item_counts
            writer.add_items(survey, counts, counts >= min_count, job.constraints.allowed)
            trace = Trace() if options.trace else None
            search(
                job, counting.known, options.algorithm, options.itemsets, options.rules, self, trace
            )
            if trace:
                writer.add_trace(trace.rows(writer.item_names()))
            funnel = self._add_findings(survey, job, counting, strata) if strata else None
        if options.where is not None and self._engine.dialect == "duckdb":
            writer.add_segment(self._engine.table("baskets"))
        self._report_progress()
        row = writer.finish(
            lambda: {
                **asdict(options),
                **{name: getattr(self._plan, name) for name in PLANNED},
                "plan": self._plan.described(),
                **{name: list(items) or None for name, items in self._named.items()},
                **job.prunings,
                "levels": options.levels or None,
                "adjust_for": options.adjust_for or None,
                "search_for_findings": funnel and funnel._asdict(),
                "rules": None if options.min_confidence is None else options.rules,
                "min_count": min_count,
                "baskets": self._engine.baskets,
                "data_version": dataset(self._session).version,
                "started_at": started_at,
                "seconds": time.perf_counter() - started,
            },
            replaces,
        )
        log.info(
            "run %d has %d itemsets and %d rules", writer.run_id, writer.itemsets, writer.rules
        )
        return row

    def add_itemsets(self, found: Itemsets) -> None:
        """Store them. Once in a long search, look whether all of them can be stored."""
        options, job = self._options, self._job
        if job and self._nodes >= self._forecast_at:
            self._forecast_at = math.inf
            refuse_if_too_many(job, options.itemsets, options.max_patterns)
        self._writer.add_itemsets(found)

    def add_rules(self, found: MeasuredRules) -> None:
        self._writer.add_rules(found)

    def _add_findings(self, survey: Survey, job: Job, counting: Counting, strata: Strata) -> Funnel:
        overlaps = overlaps_of(survey, catalog.sold_ids(self._session))
        findings, funnel = find_findings(
            replace(job, prunings=Counter()), counting, strata, overlaps
        )
        if findings:
            antecedents, consequents, *_ = findings.measured.rules
            priced = united(antecedents, consequents), consequents[:, 0]
            amounts = amounts_spent(self._session, self._engine, survey, *priced)
            self._writer.add_findings(findings, amounts)
        return funnel

    def _check_published_can_serve(self, min_count: int) -> None:
        if item := catalog.item_with_two_parents(self._session):
            raise OptionError(
                Message(
                    '{algorithm="published"} needs a tree or a forest, and {name!r} has two '
                    "parents. Leave {algorithm} out: the default search serves a DAG.",
                    name=item,
                )
            )
        with self._new_job(min_count, self._options.min_confidence, recorded=False) as (_, job, _):
            refuse_beyond_reach(job)

    def _top_k_threshold(self) -> int:
        """Search above ever lower thresholds, since each decides how many g-items are counted."""
        threshold = self._engine.baskets
        while threshold > 1:
            threshold = max(threshold // 8, 1)
            with self._new_job(threshold, None) as (_, job, _):
                if found := kth_count(job, self._options.top_k or 1, self._note_top_k):
                    return found
        return 1

    def _note_top_k(self, known: int) -> None:
        if known > self._options.max_patterns:
            raise LimitError(
                Message(
                    "{chosen} takes more than {most:,} patterns, and the run was not stored. "
                    "Lower {top_k}, or raise {max_patterns}.",
                    chosen=Option.set_to("top_k", self._options.top_k),
                    most=self._options.max_patterns,
                )
            )
        self._ranked = known
        self._report_progress()

    @contextmanager
    def _new_job(
        self, min_count: int, min_confidence: float | None, recorded: bool = True
    ) -> Iterator[tuple[Survey, Job, Counting]]:
        options, started = self._options, time.perf_counter()
        survey = catalog.survey(self._session, min_count)
        record = self._record if recorded else lambda _: None
        if options.counting != "memory":  # There the survey is part of the handover.
            seconds = time.perf_counter() - started
            record(BatchRecord("sql", 1, len(survey.ids) - 1, seconds, survey.query))
        constraints, batching = (
            self._constraints(survey),
            Batching(options.batch_size, options.sigma),
        )
        with Counting(self._engine, survey, self._plan, record) as counting:
            self._job = Job(
                survey.taxonomy,
                constraints,
                counting,
                min_count,
                min_confidence,
                batching,
                self._plan.sizes,
            )
            yield survey, self._job, counting
        self._job = None

    def _constraints(self, survey: Survey) -> Constraints:
        named = {name: survey.mask(list(items.values())) for name, items in self._named.items()}
        allowed = ~survey.taxonomy.at_or_below(named["exclude"])
        if self._on_levels is not None:
            allowed &= survey.mask(self._on_levels)
        allowed[0] = False
        consequent = survey.taxonomy.at_or_below(named["consequent"])
        return Constraints(
            allowed=allowed,
            containing=named["containing"],
            antecedent=named["antecedent"],
            consequent=consequent if self._named["consequent"] else np.ones_like(allowed),
            max_length=min(self._options.max_length or UNLIMITED, UNLIMITED),
            max_consequent=min(self._options.max_consequent or UNLIMITED, UNLIMITED),
        )

    def _record(self, batch: BatchRecord) -> None:
        self._writer.add_batch(*batch)
        self._batches, self._nodes = self._batches + 1, self._nodes + batch.nodes
        self._report_progress()

    def _report_progress(self) -> None:
        waiting = self._job.waiting if self._job else 0
        itemsets = self._ranked or self._writer.itemsets
        self._progress(Progress(self._batches, self._nodes, waiting, itemsets, self._writer.rules))
