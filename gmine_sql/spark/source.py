"""Brings a DataFrame of transactions to one form: a row for each basket and item."""

from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.columns.chosen_columns import long_columns, usual_key
from gmine_sql.load.opening.source_table import Table
from gmine_sql.load.opening.text_files import pattern_of
from gmine_sql.messages import Message, Option
from gmine_sql.spark.workspace import ArrowTable, Frame, Workspace, spark_sql
from gmine_sql.store.templates import literal

TITLE = "the Spark DataFrame"


@dataclass(frozen=True)
class Source:
    """Columns go by their positions, as c0, c1 and so on, so that no user's name enters SQL."""

    frame: Frame
    table: Table
    keys: list[int]
    """Empty if each row is a basket."""
    kept: list[int]
    item: int
    separator: str | None
    customer: str | None

    @classmethod
    def of(cls, frame: Frame, options: BasketOptions) -> "Source":
        """Choose the columns of a DataFrame by the options, as far as Spark supports them."""
        if options.format is not None:
            raise OptionError(
                Message(
                    "{with_format} is not for a Spark DataFrame. Give it one item a row, or an "
                    "array of items.",
                    with_format=Option.set_to("format", options.format),
                )
            )
        _refuse_options_of_duckdb(options)
        table = Table("", frame.columns, [_type_name(type) for _, type in frame.dtypes], TITLE)
        keys = [table.find(name, "basket") for name in options.basket]
        kept = options.kept_in(table)
        lists = [i for i in range(len(table.names)) if table.is_list(i) and i not in keys + kept]
        if options.items is not None or (options.item is None and len(lists) == 1):
            item = (
                lists[0] if options.items is None else table.find(options.item_columns[0], "items")
            )
            if not table.is_list(item) and not options.item_separator:
                raise InputError(
                    Message(
                        "{items}: the column {column!r} holds no lists. Use {item=} for one item a "
                        "row, or {item_separator=} to split its text. Lists written as text are "
                        "not read on Spark: make an array with from_json.",
                        column=table.names[item],
                    )
                )
            if not table.is_list(item):
                table.text(item)
            keys = keys or usual_key(table, [item])
        else:
            keys, item = long_columns(table, keys, options.item)
            table.text(item)
        separator = None if table.is_list(item) else options.item_separator
        for column in keys + kept:
            table.text(column)  # Refuses nested values.
        return cls(frame, table, keys, kept, item, separator, options.customer_in(table))

    @property
    def kept_names(self) -> list[str]:
        """The names of the kept columns, as the DataFrame spells them."""
        return [self.table.names[column] for column in self.kept]

    @property
    def parts(self) -> dict[str, str]:
        """The SQL by which queries speak of the keys."""
        keys = [f"k{i}" for i in range(len(self.keys) or 2)]
        texts = ", ".join(f"CAST({key} AS STRING)" for key in keys)
        return {
            "keys": ", ".join(keys),
            "keyed": " AND ".join(f"{key} IS NOT NULL" for key in keys),
            "key_text": texts if len(keys) == 1 else f"to_json(array({texts}))",
        }

    def rows(self, space: Workspace) -> str:
        """A query with the keys k0, k1…, the item `raw`, a0, a1… for `kept`, and a `checksum`."""
        used = {f"c{column}": self._uncollated(column) for column in [*self.keys, self.item]}
        # Kept columns keep their collation, so that `where` means what it does on the DataFrame.
        used |= {f"a{i}": f"c{column}" for i, column in enumerate(self.kept)}
        named = [f"{value} AS {name}" for name, value in used.items()]
        numbered = self.frame.toDF(*(f"c{i}" for i in range(len(self.table.names))))
        # Dropping a view uncaches any equal plan. With the tag, no plan of the user's is equal.
        source = space.view("source", numbered.selectExpr(*named, literal(space.tag)))
        if self.keys:
            cells = [f"{self._key(column)} AS k{i}" for i, column in enumerate(self.keys)]
        else:
            source, cells = spark_sql("keyless", source=source, used=", ".join(used)), ["k0", "k1"]
        cells += [f"a{i}" for i in range(len(self.kept))]
        kept = "".join(f", a{i}, a{i} IS NULL" for i in range(len(self.kept)))
        return spark_sql(
            "rows", source=source, cells=", ".join(cells), raw=self._raw(), kept=kept, **self.parts
        )

    def grouped(self, space: Workspace, rows: str, dictionary: ArrowTable) -> str:
        """A query with a row for each basket, and the least and greatest of each kept column."""
        extremes = "".join(spark_sql("extremes", i=i) for i in range(len(self.kept)))
        ids = space.send("dictionary", dictionary)
        return spark_sql("grouped", rows=rows, dictionary=ids, extremes=extremes, **self.parts)

    def _uncollated(self, column: int) -> str:
        """SQL for a column whose text is compared letter for letter."""
        if "COLLATE" not in self.table.types[column]:
            return f"c{column}"
        if self.table.is_list(column):
            return f"transform(c{column}, item -> {spark_sql('uncollated', value='item')})"
        return spark_sql("uncollated", value=f"c{column}")

    def _key(self, column: int) -> str:
        """SQL for a column as a basket key, which is NULL where it is blank."""
        type = self.table.types[column]
        if type.startswith(("VARCHAR", "CHAR")):
            return spark_sql("text_key", value=f"CAST(c{column} AS STRING)")
        return f"nanvl(c{column}, NULL)" if type in ("FLOAT", "DOUBLE") else f"c{column}"

    def _raw(self) -> str:
        """SQL for each item of a row, as it is written."""
        if self.separator:
            pattern = pattern_of(self.separator)
            return f"explode_outer(split(CAST(c{self.item} AS STRING), r'{pattern}'))"
        return f"explode_outer(c{self.item})" if self.table.is_list(self.item) else f"c{self.item}"


def _refuse_options_of_duckdb(options: BasketOptions) -> None:
    """Say which option works only on baskets that DuckDB holds, and what to do in its place."""
    for option, is_given, remedy in (
        (Message("{value=}"), options.value is not None, "Leave it out"),
        (
            Message("{filter=}"),
            options.filter is not None,
            "Pass frame.filter(condition) as the source",
        ),
        (
            Message("{label=}"),
            options.label is not None,
            Message("Give the labels to {load_taxonomy}"),
        ),
        (
            Message("{attributes=}"),
            options.attributes,
            "Add items such as concat('sex=', sex) to the frame",
        ),
        (
            Message("{items=} with several columns"),
            options.item_columns[1:],
            "Join them with array()",
        ),
    ):
        if is_given:
            raise OptionError(
                Message(
                    "{option} does not work on a Spark DataFrame. {remedy}, or save the rows as "
                    "Parquet and load the files, which DuckDB then holds.",
                    option=option,
                    remedy=remedy,
                )
            )


def _type_name(type: str) -> str:
    """A type of Spark's, spelled enough like DuckDB's for `Table`."""
    if type.startswith("array<"):
        return f"{_type_name(type[6:-1])}[]"
    return type.upper().replace("STRING", "VARCHAR")
