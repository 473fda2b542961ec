"""Finds a run's findings: the strong rules that survive every rival explanation.

| Rival | Ruled out by |
| --- | --- |
| The taxonomy | `candidates.py`, which pairs no g-items that have a sold item under both |
| Basket size, chance, a bystander, sheer size | `rivals.py` |
| Another level | `kernels/repeats.py` |
| One customer | `Strata.customers` |
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.findings.candidates import Candidates, CandidateSearch, possible_rules
from gmine_sql.findings.evidence import least_z, q_values
from gmine_sql.findings.rivals import tested
from gmine_sql.findings.strata import Strata
from gmine_sql.kernels.arrays import Floats, Ints, Ragged
from gmine_sql.kernels.repeats import new_effects
from gmine_sql.model.patterns import Findings, Rules
from gmine_sql.model.sets import lengths, packed
from gmine_sql.search.job import Job
from gmine_sql.search.measures import Measurer


class Funnel(NamedTuple):
    """How many rules came how far. It is stored, to say why a run has few findings or none."""

    strong_rules: int
    """With one g-item as the consequent, up to three in the antecedent, and no two overlapping."""
    credible_rules: int = 0
    """Those of them that basket size, chance and bystanders do not explain."""
    few_customers: int = 0
    """Credible rules that fell because they rest on too few customers."""
    weak_pairs: int = 0
    """Pairs that go together, but are not strong or not within the constraints."""
    best_weak_confidence: float | None = None
    findings: int = 0


class _Credible(NamedTuple):
    """Rules that have passed the tests, with the most at stake first."""

    rules: Candidates
    expected: Floats
    z: Floats
    least_z: Floats


def find_findings(
    job: Job, counting: Counting, strata: Strata, overlaps: Ragged
) -> tuple[Findings | None, Funnel]:
    """The findings, best first, or None if there are none.

    `overlaps` has, for each g-item, those that have a sold item in common with it.
    """
    search = CandidateSearch(job, overlaps, screens_pairs=not strata.is_adjusted)
    candidates = search.run()
    if not len(candidates.counts):
        return None, Funnel(search.strong_rules)
    credible = _credible(job, counting, strata, search, candidates)
    rows, z, customers = _distinct_effects(job, counting, strata, credible, overlaps)

    rules = credible.rules
    weak, shown = rules.take(rows[~rules.is_strong[rows]]), rows[rules.is_strong[rows]]
    funnel = Funnel(
        search.strong_rules,
        int(rules.is_strong.sum()),
        int((rules.is_strong & (z < credible.least_z)).sum()),
        len(weak.counts),
        float((weak.counts / weak.antecedent_counts).max()) if len(weak.counts) else None,
        len(shown),
    )
    if not len(shown):
        return None, funnel
    sets, counts, antecedent_counts, _ = rules.take(shown)
    findings = Findings(
        Measurer(job, counting.known).measure(
            Rules(packed(sets[:, 1:]), sets[:, :1].copy(), counts, antecedent_counts), counting
        ),
        credible.expected[shown],
        q_values(z[shown], np.take(possible_rules(job), lengths(sets))),
        None if customers is None else customers[shown],
    )
    return findings, funnel


def _credible(
    job: Job, counting: Counting, strata: Strata, search: CandidateSearch, candidates: Candidates
) -> _Credible:
    needed = np.take([least_z(tests) for tests in possible_rules(job)], lengths(candidates.sets))
    evidence, z = tested(counting, strata.grouping, candidates, needed)
    rows = np.flatnonzero(z >= needed)
    rows = rows[~search.has_implied_member(candidates.sets[rows])]
    members = np.sort(candidates.sets[rows], axis=1).T  # Ties go the same way in every run.
    stake = evidence.take(rows).stake.astype(np.float32)
    rows = rows[np.lexsort((candidates.sets[rows, 0], *members[::-1], -stake))]
    return _Credible(candidates.take(rows), evidence.expected[rows], z[rows], needed[rows])


def _distinct_effects(
    job: Job, counting: Counting, strata: Strata, credible: _Credible, overlaps: Ragged
) -> tuple[Ints, Floats, Ints | None]:
    """The rows that are no repeats; and by row, z as weighed by customers, and their number.

    Counting by customer is slow, so only new effects are weighed. When one of them then fails its
    test, a rule that it hid may be new, so the loop goes on until all new effects are weighed.
    """
    rules, z = credible.rules, credible.z.copy()
    used = np.isin(np.arange(job.taxonomy.size), rules.sets)
    relations = overlaps.only(used), job.taxonomy.closures.turned().only(used)
    customers = np.full(len(z), -1)
    while True:
        rows = np.flatnonzero(z >= credible.least_z)
        sets, counts, _, is_strong = rules.take(rows)
        figures = counts, credible.expected[rows], credible.least_z[rows], is_strong
        rows = rows[new_effects(sets, *figures, *relations)]
        if strata.customer_column is None:
            return rows, z, None
        new = rows[customers[rows] < 0]
        if not len(new):
            return rows, z, customers
        weighed = strata.customers(counting, rules.sets[new, 1:], rules.sets[new, :1])
        customers[new], z[new] = weighed.number, z[new] / np.sqrt(weighed.design_effect)
