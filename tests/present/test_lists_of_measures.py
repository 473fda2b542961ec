"""A measure that is added to the view `rules` reaches the report and the ranking of offers."""

import re
from typing import get_args

from gmine_sql.offers.offer_options import RankedBy
from tests.helpers import ROOT, loaded

NO_RANKING = {"count", "focus_lift", "chi_square", "p_value"}
OF_ONE_SIDE = {"antecedent_count", "consequent_count", "antecedent_support", "consequent_support"}


def test_every_measure_of_the_view_is_listed():
    rules = loaded([["tea", "jam"]]).mine(min_count=1, min_confidence=1).rules
    numbers = [str(kind) in ("DOUBLE", "BIGINT") for kind in rules.types]
    measures = {name for name, is_number in zip(rules.columns, numbers) if is_number}
    measures -= {"run_id", "rule_id"}
    script = (ROOT / "gmine_sql/present/page/measures.js").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^  (\w+): \{$", script)) == measures
    assert set(get_args(RankedBy)) - {"votes"} == measures - NO_RANKING - OF_ONE_SIDE
