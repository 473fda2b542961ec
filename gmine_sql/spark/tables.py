"""Writes a run's results as Spark tables."""

from gmine_sql.errors import DatabaseError
from gmine_sql.messages import Message
from gmine_sql.run import Run
from gmine_sql.spark.workspace import SparkSession, workspace


def write_tables(
    spark: SparkSession, run: Run, prefix: str, replace: bool, findings: bool
) -> list[str]:
    """Write a table for each kind of result, and return their names.

    What a run lacks becomes an empty table, so that no older rules pass for its own.
    """
    results = {"itemsets": run.itemsets, "rules": run.rules}
    if findings:
        results["findings"] = run.findings
    tables = {f"{prefix}_{kind}": rows for kind, rows in results.items()}
    with workspace(spark) as space:
        if not replace and (taken := [name for name in tables if spark.catalog.tableExists(name)]):
            raise DatabaseError(
                Message('Spark already has {table}. Pass {if_exists="replace"}.', table=taken[0])
            )
        for name, rows in tables.items():
            frame = space.frame_of(rows.to_arrow_table())
            frame.write.saveAsTable(name, mode="overwrite" if replace else "error")
    return list(tables)
