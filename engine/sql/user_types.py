"""PostgreSQL's enums, composites and domains."""

from collections.abc import Callable
from dataclasses import replace

from engine.sql.alter_table import Alteration
from engine.sql.catalog import Catalog, Column, QualifiedName, Table
from engine.sql.create_table import TableReader
from engine.sql.cursor import Cursor, split_at_commas
from engine.sql.source import Span
from engine.sql.type_names import UndefinedType, parse_type, sql_name
from engine.sql.types import Field, Kind, SqlType, array_of


def replace_types(catalog: Catalog, swap: Callable[[SqlType], SqlType]) -> None:
    """Apply `swap` to every type in the catalog, inside arrays and rows too. An unchanged type keeps its identity."""
    done: dict[int, tuple[SqlType, SqlType]] = {}

    def visit(original: SqlType) -> SqlType:
        if id(original) not in done:
            # Also what a type that contains itself finds, so that the walk ends.
            done[id(original)] = original, original
            type_ = swap(original)
            if type_.element and (element := visit(type_.element)) is not type_.element:
                type_ = replace(array_of(element), domain=type_.domain)
            if any(visit(field.type) is not field.type for field in type_.fields):
                type_ = replace(type_, fields=tuple(replace(field, type=visit(field.type)) for field in type_.fields))
            done[id(original)] = original, type_
        return done[id(original)][1]

    for key, type_ in catalog.types.items():
        catalog.types[key] = visit(type_)
    for table in catalog.tables.values():
        for column in table.columns:
            column.type = visit(column.type)


class UserTypes:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        # By the name in `SqlType.domain`.
        self.not_null_domains: set[str] = set()

    def create(self, key: QualifiedName, cursor: Cursor, reader: TableReader, *, is_domain: bool) -> None:
        """The cursor stands after the name."""
        name = sql_name(*key)
        cursor.accept("AS")
        if is_domain:
            type_ = self._domain(cursor, reader, name)
        elif cursor.accept("ENUM"):
            labels = (Cursor(item, cursor.dialect).string() for item in split_at_commas(cursor.parenthesized()) if item)
            type_ = SqlType(Kind.ENUM, name, labels=tuple(labels))
        elif cursor.at("(") and cursor.peek(-1).key == "AS":
            items = [Cursor(item, cursor.dialect) for item in split_at_commas(cursor.parenthesized()) if item]
            type_ = SqlType(Kind.ROW, name, fields=tuple(Field(item.name(), reader.type(item)) for item in items))
        else:
            type_ = SqlType(Kind.OTHER, name)
        self.catalog.types[key] = type_

    def alter(self, cursor: Cursor, reader: TableReader) -> None:
        """The cursor stands at the name."""
        span, name = cursor.peek().span, cursor.qualified_name()
        key = self.catalog.locate(self.catalog.types, name, reader.search_path)
        if key is None:
            raise UndefinedType(span, name)
        old = new = self.catalog.types[key]
        if cursor.accept("RENAME", "TO"):
            new, key = self._move(key, (key[0], cursor.name()))
        elif cursor.accept("SET", "SCHEMA"):
            new, key = self._move(key, (cursor.name(), key[1]))
        elif cursor.peek(1).key == "VALUE":
            new = replace(old, labels=_relabelled(old.labels, cursor))
        elif cursor.peek(1).key == "ATTRIBUTE":
            new = replace(old, fields=_altered_fields(old, cursor, reader, span))
        elif cursor.accept("DROP", "NOT", "NULL") or cursor.accept("DROP", "CONSTRAINT"):
            self.not_null_domains.discard(sql_name(*key))
        elif cursor.at("SET", "NOT", "NULL") or cursor.at("ADD"):
            new = replace(old, domain=sql_name(*key))
            if cursor.at("SET"):
                self.not_null_domains.add(sql_name(*key))

        def swap(type_: SqlType) -> SqlType:
            # A domain over an enum is a copy of it.
            if type_ is not old and old.kind is Kind.ENUM and (type_.kind, type_.name) == (old.kind, old.name):
                return replace(type_, name=new.name, labels=new.labels)
            return new if type_ is old else type_

        replace_types(self.catalog, swap)

    def _domain(self, cursor: Cursor, reader: TableReader, name: str) -> SqlType:
        base = parse_type(cursor, self.catalog, reader.search_path)
        not_null, checked = base.domain in self.not_null_domains, False
        cursor.until(("NOT", "CHECK"))
        while not cursor.at_end:
            not_null = not_null or (cursor.at("NOT", "NULL") and cursor.peek(-1).key != "IS")
            checked = cursor.next().key == "CHECK" or checked
            cursor.until(("NOT", "CHECK"))
        self.not_null_domains.discard(name)
        if not_null:
            self.not_null_domains.add(name)
        # Always a copy: a later ALTER DOMAIN finds the domain's uses by identity.
        return replace(base, domain=name if not_null or checked else base.domain)

    def _move(self, old: QualifiedName, new: QualifiedName) -> tuple[SqlType, QualifiedName]:
        type_ = self.catalog.types[new] = self.catalog.types.pop(old)
        before, after = sql_name(*old), sql_name(*new)
        if before in self.not_null_domains:
            self.not_null_domains ^= {before, after}
        name, domain = (
            (after if type_.name == before else type_.name),
            (after if type_.domain == before else type_.domain),
        )
        return replace(type_, name=name, domain=domain), new


def _relabelled(labels: tuple[str, ...], cursor: Cursor) -> tuple[str, ...]:
    if cursor.accept("RENAME", "VALUE"):
        old = cursor.string()
        cursor.expect("TO")
        new = cursor.string()
        return tuple(new if label == old else label for label in labels)
    cursor.expect("ADD", "VALUE")
    cursor.accept("IF", "NOT", "EXISTS")
    added, index = cursor.string(), len(labels)
    if side := cursor.accept_any("BEFORE", "AFTER"):
        if cursor.peek().value not in labels:
            raise cursor.error("one of the enum's labels")
        index = labels.index(cursor.string()) + (side == "AFTER")
    return labels if added in labels else (*labels[:index], added, *labels[index:])


def _altered_fields(row: SqlType, cursor: Cursor, reader: TableReader, span: Span) -> tuple[Field, ...]:
    """Attributes change as a table's columns do."""
    table = Table(row.name, "", span, columns=[Column(field.name, field.type) for field in row.fields])
    for action in filter(None, split_at_commas(cursor.until(()))):
        words = [token for token in action if token.key not in ("ATTRIBUTE", "CASCADE", "RESTRICT")]
        Alteration(table, reader).apply(Cursor(words or action, cursor.dialect))
    return tuple(Field(column.name, column.type) for column in table.columns)
