"""Spark Connect, a cluster of separate processes, and a machine that lacks what Spark needs."""

import importlib.util
import os
import signal
import socket
import subprocess
import sys

import pytest

import gmine_sql
from gmine_sql.store.templates import literal
from tests.helpers import itemsets_of

pytestmark = pytest.mark.xdist_group("spark")

STORE = "basket_id % 170 AS store"


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )


def test_without_pyspark_the_error_says_what_to_install():
    code = """
import sys
sys.modules["pyspark"] = None  # Python's way to say that a module is not installed.
import gmine_sql
print(gmine_sql.connect().load_transactions([["a"]]).baskets)
gmine_sql.connect(spark=object())
"""
    result = python(code)
    assert result.stdout == "1\n"
    assert 'pip install ".[spark]"' in result.stderr.splitlines()[-1]


@pytest.mark.skipif(not importlib.util.find_spec("pyspark"), reason="needs pyspark")
def test_without_java_the_error_says_what_to_install(tmp_path):
    code = "import gmine_sql, pyspark.sql as s; gmine_sql.connect(spark=s.SparkSession.builder)"
    assert "needs Java 17" in python(code, JAVA_HOME=str(tmp_path)).stderr.splitlines()[-1]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    gmine_sql.generate(folder, baskets=40_000, items=100, levels=2)
    return folder


def mined(files, spark=None, **options):
    db, baskets = gmine_sql.connect(spark=spark), files / "baskets.parquet"
    if spark:
        rows = spark.read.parquet(str(baskets)).selectExpr("*", STORE)
    else:
        rows = db.sql(f"SELECT *, {STORE} FROM {literal(str(baskets))}")
    db.load_transactions(rows, basket="basket_id", item="item", keep="store")
    db.load_taxonomy(files / "taxonomy.parquet")
    found = itemsets_of(db.mine(min_support=0.1, **options))
    assert max(map(len, found)) > 1
    return found


@pytest.fixture
def thin_client(sparks):
    """A Spark Connect session that lacks py4j, and whose every cache call is refused."""
    pytest.importorskip("grpc")
    from pyspark.errors import AnalysisException
    from pyspark.sql.connect.catalog import Catalog
    from pyspark.sql.connect.dataframe import DataFrame
    from pyspark.sql.connect.session import SparkSession

    def refuse(*_, **__):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] Caching is not supported.")

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    server = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }
    sparks.session("local[2,1]", **server)
    client = SparkSession(f"sc://127.0.0.1:{port}")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("cacheTable", "uncacheTable", "isCached", "clearCache"):
            patch.setattr(Catalog, name, refuse)
        for name in ("cache", "persist", "unpersist", "checkpoint", "localCheckpoint"):
            patch.setattr(DataFrame, name, refuse)
        for name in ("py4j", "py4j.protocol"):
            patch.setitem(sys.modules, name, None)
        yield client
    client.stop()
    sparks.stop()


def test_spark_connect_without_py4j_or_caching(thin_client, files):
    client, small_segment = thin_client, "store = 3"
    found = mined(files, client, counting="sql", where=small_segment)
    assert found == mined(files, counting="memory", where=small_segment)
    db = gmine_sql.connect(spark=client)
    db.load_transactions(client.sql("SELECT array('a', 'b') items, 1 day"), keep="day")
    run = db.mine(min_count=1, where="day = 1")
    assert itemsets_of(run) == {frozenset("ab"): 1}
    with pytest.raises(gmine_sql.OptionError, match="cannot be evaluated"):
        db.mine(min_count=1, where="month = 1")
    assert client.sql("SHOW VIEWS").collect() == []
    db.to_spark(run, "thin")
    assert client.table("thin_rules").count() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
def test_a_cluster_that_loses_an_executor(sparks, files, monkeypatch):
    from pyspark.find_spark_home import _find_spark_home

    monkeypatch.setenv("SPARK_HOME", _find_spark_home())
    spark, killed = sparks.session("local-cluster[2,1,1024]"), []
    driver = spark.sparkContext._jvm.java.lang.ProcessHandle.current()

    def kill_an_executor(progress):
        if progress.batches >= 2 and not killed:  # Baskets and bitmaps are cached by now.
            killed.append(driver.children().findFirst().get().pid())
            os.kill(killed[0], signal.SIGKILL)

    try:
        assert mined(files, spark, counting="sql", progress=kill_an_executor) == mined(files)
        assert killed
    finally:
        sparks.stop()
