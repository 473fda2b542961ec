"""The small shop, loaded once for each file of tests."""

import pytest

import gmine_sql
from tests.helpers import FIXTURES


@pytest.fixture(scope="module")
def shop():
    with gmine_sql.connect() as db:
        db.load_transactions(FIXTURES / "shop" / "sales.csv")
        db.load_taxonomy(FIXTURES / "shop" / "taxonomy.csv")
        yield db
