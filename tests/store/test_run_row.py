"""A new run describes itself just as the stored one does."""

import numpy as np
import pytest

import gmine_sql
from tests.loading import SHOP


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": np.int64(1)},
        {"min_support": 1 / 3, "min_confidence": 1, "sigma": 1, "run_name": "née"},
        {"top_k": 2, "exclude": ["tea"], "where": "basket_no < 2", "memory_budget": "1GB"},
    ],
)
def test_info_has_the_stored_values_types_and_order(options):
    db = gmine_sql.connect()
    db.load_transactions(SHOP)
    assert repr(db.mine(**options).info) == repr(db.run().info)
