"""Which tests are `thorough`, and the Spark session that the tests share.

Spark listens on 127.0.0.1 alone, and has no web UI.
"""

import os
import shutil
from collections import defaultdict

import pytest

from tests.helpers import needs_shared

QUICK_SEEDS = 3
SLOW_GROUPS = {"spark", "browser", "wheel"}
SPARK_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "3",
    "spark.log.level": "OFF",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leave slow programs, real data and the later seeds of each test to `pytest -m thorough`."""
    seeds = defaultdict(list)
    for item in items:
        seed = item.callspec.params.get("seed") if hasattr(item, "callspec") else None
        earlier = seeds[item.nodeid.partition("[")[0]]
        if seed not in earlier:
            earlier.append(seed)
        groups = {mark.args[0] for mark in item.iter_markers("xdist_group")}
        is_slow = groups & SLOW_GROUPS or "sparks" in item.fixturenames
        if (
            is_slow
            or needs_shared.mark in item.iter_markers()
            or earlier.index(seed) >= QUICK_SEEDS
        ):
            item.add_marker("thorough")


class Sparks:
    """Keeps one session at a time, since a JVM can hold only one."""

    def __init__(self, warehouse):
        self._settings = {**SPARK_SETTINGS, "spark.sql.warehouse.dir": str(warehouse)}
        self._master = self._session = None

    def session(self, master="local[2]", **settings):
        from pyspark.sql import SparkSession

        if master != self._master:
            self.stop()
            builder = SparkSession.builder.master(master).config(map=self._settings | settings)
            self._master, self._session = master, builder.getOrCreate()
        return self._session

    def stop(self):
        if self._session is not None:
            self._session.stop()
        self._master = self._session = None


@pytest.fixture(scope="session")
def sparks(tmp_path_factory):
    pytest.importorskip("pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        sparks = Sparks(tmp_path_factory.mktemp("warehouse"))
        yield sparks
        sparks.stop()


@pytest.fixture
def spark(sparks):
    return sparks.session()
