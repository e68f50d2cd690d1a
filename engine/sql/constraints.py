"""Keys, indexes, foreign keys and checks. A key is recorded only where it holds for every row at every moment."""

import re
from collections.abc import Sequence
from itertools import count

from engine.options import Dialect
from engine.sql.catalog import Catalog, Check, Column, Deferral, ForeignKey, Table
from engine.sql.cursor import Cursor, name_of, span_of, split_at_commas
from engine.sql.source import Untranslatable
from engine.sql.tokens import Token, TokenKind

REFERENTIAL_ACTIONS = ("no action", "restrict", "cascade", "set null", "set default")
_POSTGRES_NAME_BYTES = 63
_OPENING_WORDS = ("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK")
_MYSQL_INDEX_WORDS = ("KEY", "INDEX", "FULLTEXT", "SPATIAL")


def at_constraint(cursor: Cursor) -> bool:
    """Whether this item of a table is a constraint or an index, and not a column."""
    if cursor.dialect is Dialect.MYSQL:
        return cursor.peek().key in _OPENING_WORDS + _MYSQL_INDEX_WORDS
    excludes = cursor.at("EXCLUDE", "USING") or cursor.at("EXCLUDE", "(")
    return cursor.peek().key in _OPENING_WORDS or excludes or cursor.at("NOT", "NULL")


def names_in_brackets(cursor: Cursor) -> tuple[str, ...]:
    return tuple(name_of(item[-1], cursor.dialect) for item in split_at_commas(cursor.parenthesized()) if item)


def text_in_brackets(cursor: Cursor) -> str:
    inside = cursor.parenthesized()
    return span_of(inside).text if inside else ""


def is_deferrable(tokens: Sequence[Token]) -> bool:
    keys = [token.key for token in tokens]
    return any(key in ("DEFERRABLE", "DEFERRED") and keys[index - 1] != "NOT" for index, key in enumerate(keys))


def deferral(tokens: Sequence[Token]) -> Deferral:
    if any(token.key == "DEFERRED" for token in tokens):
        return "initially deferred"
    return "initially immediate" if is_deferrable(tokens) else "not deferrable"


class Constraints:
    """Adds and drops the constraints of one table."""

    def __init__(self, table: Table, catalog: Catalog) -> None:
        self.table = table
        self.catalog = catalog
        self.is_mysql = catalog.dialect is Dialect.MYSQL

    def read(self, cursor: Cursor) -> None:
        """One table constraint or MySQL index, which fills the cursor."""
        span = cursor.peek().span.to(cursor.tokens[-2].span)
        name = cursor.name() if cursor.accept("CONSTRAINT") and cursor.peek().key not in _OPENING_WORDS else None
        if cursor.accept("CHECK"):
            self.table.note("check", self.read_check(cursor, name), span)
        elif cursor.accept("FOREIGN", "KEY"):
            cursor.until(("(",))
            columns = names_in_brackets(cursor)
            cursor.expect("REFERENCES")
            key = self.read_reference(cursor, columns, name)
            key.deferrable = deferral(cursor.tokens[cursor.index :])
            self.table.foreign_keys.append(key)
            self.table.note("foreign_key", key, span)
        elif cursor.accept("NOT", "NULL"):
            column = self.catalog.column(self.table, cursor.name())
            if column and cursor.at_end:
                self.forbid_null(column, name)
                self.table.note("nullable", column, span)
        elif cursor.accept("EXCLUDE"):
            self.table.note("index", name, span)
        else:
            self.table.note("primary_key" if cursor.at("PRIMARY") else "index", self._read_key(cursor, name), span)

    def forbid_null(self, column: Column, name: str | None = None) -> None:
        column.nullable = False
        if not self.is_mysql:
            column.not_null_name = (name or postgres_name(self.table.name, (column.name,), "not_null")).lower()

    def read_check(self, cursor: Cursor, name: str | None) -> Check:
        check = Check(text_in_brackets(cursor), name)
        if not cursor.accept("NOT", "ENFORCED"):
            self.table.checks.append(check)
        return check

    def read_reference(self, cursor: Cursor, columns: tuple[str, ...], name: str | None) -> ForeignKey:
        other = cursor.qualified_name()
        references = names_in_brackets(cursor) if cursor.at("(") else ()
        key = ForeignKey(self._spelled(columns), other, references, name)
        while cursor.at("MATCH") or cursor.at("ON", "DELETE") or cursor.at("ON", "UPDATE"):
            cursor.accept("ON")
            event = cursor.next().key
            action = " ".join(filter(None, (cursor.accept_any("SET", "NO"), cursor.next().key))).lower()
            if event == "MATCH":
                key.match_full = action == "full"
            elif action not in REFERENTIAL_ACTIONS:
                raise Untranslatable(cursor.peek(-1).span, f"ON {event} is followed by no action")
            elif event == "DELETE":
                key.on_delete = action
            else:
                key.on_update = action
            if cursor.at("("):
                cursor.parenthesized()
        return key

    def index_columns(self, cursor: Cursor) -> tuple[str, ...]:
        """The columns in brackets, or () if the index is on an expression or compares in a way of its own."""
        columns: list[str] = []
        for item in split_at_commas(cursor.parenthesized()):
            rest = [token for token in item[1:] if token.key not in ("ASC", "DESC", "NULLS", "FIRST", "LAST")]
            # Distinct prefixes make distinct values.
            is_prefix = self.is_mysql and len(rest) == 3 and rest[1].kind is TokenKind.NUMBER
            if not item or not item[0].is_name or (rest and not is_prefix):
                return ()
            columns.append(name_of(item[0], cursor.dialect))
        return self._spelled(columns)

    def add_key(
        self,
        columns: tuple[str, ...],
        name: str | None,
        *,
        primary: bool = False,
        holds: bool = True,
        suffix: str = "key",
    ) -> str:
        """Gives the key's name. `holds` is false for an index that is not unique, or that may be broken for a while."""
        if not primary:
            name = (name or self._unused_name(columns, suffix)).lower()
            self.table.indexes[name] = columns if holds else ()
            self._list_unique_keys()
            return name
        for column in self.table.columns:
            column.nullable = column.nullable and column.name not in columns
        self.table.primary_key = columns if holds else ()
        self.table.primary_key_name = "primary" if self.is_mysql else (name or self._unused_name((), "pkey")).lower()
        return self.table.primary_key_name

    def drop(self, name: str, *, keys: bool = True, others: bool = True) -> None:
        table, name = self.table, name.lower()
        if others:
            table.foreign_keys = [key for key in table.foreign_keys if self.foreign_key_name(key) != name]
            table.checks = [check for check in table.checks if (check.name or "").lower() != name]
        if not keys:
            return
        if name == table.primary_key_name:
            table.primary_key, table.primary_key_name = (), None
        elif table.indexes.pop(name, None) is None:
            # The server may have numbered an unnamed index differently.
            table.indexes.pop(re.sub(r"_?\d+$", "", name), None)
        for column in table.columns:
            column.nullable = column.nullable or name == column.not_null_name
        self._list_unique_keys()

    def defer(self, name: str, attributes: Sequence[Token]) -> None:
        for key in self.table.foreign_keys:
            if self.foreign_key_name(key) == name.lower() and any("DEFERR" in token.key for token in attributes):
                key.deferrable = deferral(attributes)

    def rename(self, old: str, new: str) -> None:
        table, old = self.table, old.lower()
        if old in table.indexes:
            table.indexes[new.lower()] = table.indexes.pop(old)
        if old == table.primary_key_name:
            table.primary_key_name = new.lower()
        for clause in table.clauses:
            if clause.subject == old:
                clause.subject = new.lower()
        named: list[ForeignKey | Check] = [*table.foreign_keys, *table.checks]
        for constraint in named:
            if (constraint.name or "").lower() == old:
                constraint.name = new

    def rename_column(self, old: str, new: str) -> None:
        def renamed(columns: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new if self.catalog.fold(name) == self.catalog.fold(old) else name for name in columns)

        table = self.table
        table.primary_key = renamed(table.primary_key)
        table.indexes = {name: renamed(columns) for name, columns in table.indexes.items()}
        self._list_unique_keys()
        for key in table.foreign_keys:
            key.columns = renamed(key.columns)
        for other in self.catalog.tables.values():
            for key in other.foreign_keys:
                if old in key.references and self.catalog.table(key.table, (other.schema,)) is table:
                    key.references = renamed(key.references)

    def drop_column(self, name: str) -> None:
        table = self.table
        if name in table.primary_key:
            table.primary_key = ()
        table.indexes = {index: columns for index, columns in table.indexes.items() if name not in columns}
        self._list_unique_keys()
        table.foreign_keys = [key for key in table.foreign_keys if name not in key.columns]
        table.checks = [c for c in table.checks if not re.search(rf"\b{re.escape(name)}\b", c.expression, re.I)]

    def forget_keys(self) -> None:
        self.table.primary_key, self.table.unique_keys, self.table.indexes = (), [], {}

    def _read_key(self, cursor: Cursor, name: str | None) -> str:
        primary = cursor.accept("PRIMARY", "KEY")
        unique = primary or cursor.accept("UNIQUE")
        holds = unique and not is_deferrable(cursor.tokens[cursor.index :])
        if self.is_mysql:
            cursor.accept_any("FULLTEXT", "SPATIAL")
            cursor.accept_any("KEY", "INDEX")
            cursor.accept("IF", "NOT", "EXISTS")
            if cursor.peek().is_name and not cursor.at("USING"):
                name = cursor.name()
        elif not unique:
            raise cursor.error("a constraint")
        elif cursor.accept("USING", "INDEX"):
            index = cursor.name()
            columns = self.table.indexes.pop(index.lower(), ())
            self._list_unique_keys()
            return self.add_key(columns, name or index, primary=primary, holds=holds)
        cursor.until(("(",))
        return self.add_key(self.index_columns(cursor), name, primary=primary, holds=holds)

    def _list_unique_keys(self) -> None:
        self.table.unique_keys = list(dict.fromkeys(filter(None, self.table.indexes.values())))

    def _spelled(self, names: Sequence[str]) -> tuple[str, ...]:
        """As the table spells them."""
        return tuple(column.name if (column := self.catalog.column(self.table, name)) else name for name in names)

    def foreign_key_name(self, key: ForeignKey) -> str:
        if key.name is None and self.is_mysql:
            unnamed = [other for other in self.table.foreign_keys if other.name is None]
            return f"{self.table.name}_ibfk_{unnamed.index(key) + 1}".lower()
        return (key.name or postgres_name(self.table.name, key.columns, "fkey")).lower()

    def _unused_name(self, columns: tuple[str, ...], suffix: str) -> str:
        """The name that the server gives an index without one."""
        if self.is_mysql:
            stem = columns[0] if columns else "functional_index"
            names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        else:
            names = (postgres_name(self.table.name, columns, f"{suffix}{number or ''}") for number in count())
        return next(name for name in names if name.lower() not in self.table.indexes)


def postgres_name(table: str, columns: Sequence[str], suffix: str) -> str:
    """The name that PostgreSQL makes up: the longer of the first two parts is cut until the whole fits."""
    first, second = table.encode(), "_".join(columns).encode()
    while len(first) + len(second) + len(suffix) + 1 + bool(second) > _POSTGRES_NAME_BYTES:
        first, second = (first[:-1], second) if len(first) > len(second) else (first, second[:-1])
    return "_".join(filter(None, (first.decode(errors="ignore"), second.decode(errors="ignore"), suffix)))
