"""Writes a run's results as Spark tables."""

from gmine_sql.errors import DatabaseError
from gmine_sql.run import Run
from gmine_sql.spark.workspace import ArrowTable, SparkSession, workspace


def write_tables(spark: SparkSession, run: Run, prefix: str, replace: bool) -> list[str]:
    """A run without rules gives an empty table of them, so that no older rules pass for its own."""
    tables = {f"{prefix}_itemsets": run.itemsets, f"{prefix}_rules": run.rules}
    with workspace(spark):
        if not replace and (taken := [name for name in tables if spark.catalog.tableExists(name)]):
            raise DatabaseError(f'Spark already has {taken[0]}. Pass if_exists="replace".')
        for name, rows in tables.items():
            frame = spark.createDataFrame(_with_chunks(rows.to_arrow_table()))
            frame.write.saveAsTable(name, mode="overwrite" if replace else "errorifexists")
    return list(tables)


def _with_chunks(table: ArrowTable) -> ArrowTable:
    """An empty table from DuckDB has no chunks at all, and pyspark cannot convert that."""
    return table if len(table) else table.schema.empty_table()
