"""The kept columns of baskets, such as store and week, by which `where` picks a segment."""

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.opening.source_table import folded, is_number
from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.messages import Message
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier


class ArrivingKeptColumns:
    """The value that each basket of a source has in each kept column.

    Making one reads and checks them, and only `store` writes. With `replacing`, arriving values
    take the place of stored ones. Otherwise they only fill gaps.
    """

    def __init__(
        self, session: Session, rows: BasketRows, prefix: str, appending: bool, replacing: bool
    ) -> None:
        self._session, self._replacing = session, replacing
        described = session.rows("load/kept_columns.stored_columns")[1:] if appending else []
        self._stored = {name: type for name, type, *_ in described}
        spelled = {folded(name): name for name in self._stored}
        self._names = [spelled.get(folded(name), name) for name in rows.kept]
        self._types: list[str] = []
        self._check_names(appending)
        if not self._names:
            return
        extremes = ", ".join(
            session.sql("load/kept_columns.extremes", i=i) for i in range(len(self._names))
        )
        query = session.sql(
            "load/kept_columns.by_basket", prefix=prefix, extremes=extremes, **rows.parts
        )
        self._table = session.scratch("attributes_by_basket", query)
        for i, (name, type) in enumerate(zip(self._names, rows.kept.values())):
            self._refuse_varying_values(name, i)
            stored_as = self._type_to_store(i, type)
            if appending:
                stored_as = self._common_type(name, stored_as)
                if not replacing:
                    self._refuse_changed_values(name, i, stored_as)
            self._types.append(stored_as or "VARCHAR")

    def store(self, load_name: str | None) -> bool:
        """Write them for the baskets that are now stored. Returns whether anything changed."""
        if not self._names:
            return False
        columns = list(map(identifier, self._names))
        if dict(zip(self._names, self._types)) != self._stored:
            typed = [
                f"{c if self._stored else 'NULL'}::{t} AS {c}" for c, t in zip(columns, self._types)
            ]
            self._session.rows("load/kept_columns.retype", columns=", ".join(typed))
        wanted = {
            c: f"arriving.{c}" if self._replacing else f"coalesce(stored.{c}, arriving.{c})"
            for c in columns
        }
        changed = self._session.value(
            "load/kept_columns.add",
            {"load": load_name},
            attributes=self._table,
            values=", ".join(
                f"low{i}::{t} AS {c}" for i, (c, t) in enumerate(zip(columns, self._types))
            ),
            differs=" OR ".join(f"stored.{c} IS DISTINCT FROM {new}" for c, new in wanted.items()),
            assignments=", ".join(f"{c} = {new}" for c, new in wanted.items()),
        )
        return bool(changed)

    def _check_names(self, appending: bool) -> None:
        if appending and set(self._names) != set(self._stored):
            raise OptionError(
                Message(
                    "{keep} must name the same columns as before, {before}; got {given}.",
                    before=list(self._stored),
                    given=self._names,
                )
            )
        if len({*map(folded, [*self._names, "basket_no", ""])}) < len(self._names) + 2:
            raise OptionError(
                Message(
                    "{keep} needs distinct names, not blank or basket_no; got {given}.",
                    given=self._names,
                )
            )

    def _type_to_store(self, i: int, type: str) -> str | None:
        """The type for the arriving values alone, or None for a text file's blank column."""
        if type == "TEXT":
            found: str | None = self._session.value(
                "load/kept_columns.type_of_text", attributes=self._table, i=i
            )
            return found
        return "VARCHAR" if type.startswith("ENUM") else type

    def _common_type(self, name: str, type: str | None) -> str:
        """The type for both the stored and the arriving values. None is that of no values."""
        stored: str = self._stored[name]
        if type is None or type == stored:
            return stored
        if not self._session.value("load/kept_columns.has_values", column=identifier(name)):
            return type
        both = type, stored
        if all(map(is_number, both)) or all(
            each.startswith(("DATE", "TIMESTAMP")) for each in both
        ):
            return str(self._session.value("load/kept_columns.common_type", one=type, other=stored))
        return "VARCHAR"

    def _refuse_changed_values(self, name: str, i: int, type: str) -> None:
        for basket, stored, arriving in self._session.rows(
            "load/kept_columns.changed",
            attributes=self._table,
            i=i,
            column=identifier(name),
            type=type,
        ):
            raise InputError(
                Message(
                    "{keep}: basket {basket} has both {stored!r} and {arriving!r} in {name!r}, the "
                    "first stored and the second in this source. To correct it, load all the rows "
                    'that the basket should have with {if_exists="upsert"}. If these are two '
                    "baskets that share a key, as receipts of two days may, load all the baskets "
                    "again with the column added to {basket=}.",
                    basket=basket,
                    stored=stored,
                    arriving=arriving,
                    name=name,
                )
            )

    def _refuse_varying_values(self, name: str, i: int) -> None:
        for basket, one, other in self._session.rows(
            "load/kept_columns.varying", attributes=self._table, i=i
        ):
            raise InputError(
                Message(
                    "{keep}: basket {basket} has both {one!r} and {other!r} in {name!r}. A kept "
                    "column has one value for each basket. To choose rows by a column such as a "
                    "quantity, do not keep it, but pass a condition such as "
                    '{filter="quantity > 0"}. Only if two baskets share a key, as receipts of two '
                    "stores may, add the column to {basket=}.",
                    basket=basket,
                    one=one,
                    other=other,
                    name=name,
                )
            )
