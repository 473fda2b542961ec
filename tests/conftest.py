"""The Spark session that the tests share. Spark listens on 127.0.0.1 alone, and has no web UI."""

import os
import shutil

import pytest

SPARK_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "3",
    "spark.log.level": "OFF",
}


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
