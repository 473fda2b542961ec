"""Brings a schema that another version stored up to this version's tables and views.

Where the database may be written, `migrate` changes it. Where it may not, `overlay` shows it as it
would be afterwards.
"""

import uuid

from gmine_sql.store import definition
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, template

FORMAT_1_OBJECTS = """
    gmine_dataset item_names sold_items basket_rows basket_attributes taxonomy_edges taxonomy_labels
    category_closure run_ids run_rows run_items run_baskets itemset_rows rule_rows batches lineage
    closure items transactions run_names named_itemset_rows runs measured_itemset_rows candidates
    false_positive_checks chi_square_p measured_rule_rows itemsets rules latest_itemsets
    latest_rules rule_items rule_baskets
""".split()  # noqa: SIM905
"""What format 1 created. Later formats list theirs in `gmine_dataset.objects`."""


def migrate(session: Session, version: int) -> None:
    """Add the missing tables and columns and renew the views, in the transaction that is open."""
    schema = session.qualified
    if version == 1:
        runs = session.scratch("format_1_runs", session.sql("migration.format_1_runs"))
        create = definition.create_table(schema, "run_rows")
        session.rows("migration.replace_runs", create=create, runs=runs)
    stored = _stored_columns(session)
    for table, columns in definition.tables().items():
        if table not in stored:
            session.execute(definition.create_table(schema, table)).fetchall()
            continue
        for column, kind in columns.items():
            if column not in stored[table]:
                session.rows("migration.add_column", table=table, column=column, type=kind)
    session.execute(definition.create_views(schema)).fetchall()
    session.rows("migration.mark", **definition.marks())


def overlay(session: Session, version: int, digest: str | None) -> str:
    """Attach an in-memory database of views that read the stored tables, and copy no row.

    `version` and `digest` are the stored ones. Connections to one database share the overlay, and
    it lasts until that database closes. Returns the quoted name of its schema.
    """
    identity = f"{session.qualified} {digest} {definition.digest()}"
    name = f"gmine_overlay_{uuid.uuid5(uuid.NAMESPACE_OID, identity).hex[:12]}"
    schema = f"{name}.{identifier(session.schema)}"
    if session.value("migration.has_overlay", {"overlay": name}):
        return schema
    stored = _stored_columns(session)
    sources = {table: f"{session.qualified}.{table}" for table in stored}
    if version == 1:
        sources["run_rows"] = f"({session.sql('migration.format_1_runs')})"
        stored["run_rows"] = [*stored["run_rows"], "details"]
    views = []
    for table, columns in definition.tables().items():
        present = stored.get(table, [])
        missing = [
            f"NULL::{kind.split()[0]} AS {column}"
            for column, kind in columns.items()
            if column not in present
        ]
        views.append(
            template("migration.overlay_table").format(
                schema=schema,
                table=table,
                columns=", ".join(["*", *missing] if present else missing),
                rows=sources.get(table, template("migration.no_rows")),
            )
        )
    script = session.sql(
        "migration.overlay",
        schema=schema,
        tables="\n".join(views),
        views=definition.create_views(schema),
    )
    # A transaction writes to one database only, so the caller's must be left out of this.
    with session.connection.cursor() as side:
        side.execute(session.sql("migration.attach_overlay", overlay=name))
        side.execute(script)
    return schema


def _stored_columns(session: Session) -> dict[str, list[str]]:
    where = {"catalog": session.catalog, "schema": session.schema}
    return dict(session.rows("migration.columns", where))
