"""Checks what a person wants of a table, and spells it as the reader will. What stays as it is needs no check."""

import re
from collections.abc import Sequence

from engine.errors import InputError
from engine.schema.reading import Reading
from engine.schema.shape import CheckSchema, ColumnSchema, ForeignKeySchema, TableSchema, schema_of, type_text
from engine.schema.wording import Wording, field
from engine.sql.catalog import Table
from engine.sql.type_names import POSTGRES_SERIALS, mysql_collation
from engine.sql.types import Kind, SqlType

MAX_COLUMNS = 1600
# MySQL's limits on the comment of a column and of a table.
_COLUMN_COMMENT, _TABLE_COMMENT = 1024, 2048
_POSTGRES_COMMENT = 100_000


class Request:
    def __init__(self, reading: Reading, table: Table, wanted: TableSchema, wording: Wording) -> None:
        self.reading = reading
        self.table = table
        self.wording = wording
        self.fold = reading.catalog.fold
        self.present = schema_of(table)
        self.schema = schema = wanted.model_copy(deep=True)
        # By column: its type, and how the person wrote one that changes.
        self.types: dict[str, SqlType] = {}
        self.written_types: dict[str, str] = {}
        if schema.kind != table.kind:
            raise InputError(f"kind: a {table.kind} cannot become a {schema.kind}.")
        if not 1 <= len(schema.columns) <= MAX_COLUMNS:
            raise InputError(f"columns: a table needs from 1 to {MAX_COLUMNS} columns.")
        self._name_columns()
        with field("comment"):
            schema.comment = self._comment(schema.comment, self.present.comment, _TABLE_COMMENT)
        with field("primary_key"):
            schema.primary_key = self._key(schema.primary_key) if schema.primary_key else []
        for number, key in enumerate(schema.unique_keys):
            with field(f"unique_keys[{number}]"):
                key[:] = self._key(key)
        for number, column in enumerate(schema.columns):
            self._column(column, f"columns[{number}]")
        for number, foreign in enumerate(schema.foreign_keys):
            schema.foreign_keys[number] = self._foreign_key(foreign, f"foreign_keys[{number}]")
        for number, check in enumerate(schema.checks):
            schema.checks[number] = self._check(check, f"checks[{number}]")
        self._refuse_repeated_names()
        if reading.is_mysql:
            self._refuse_unfit_mysql_keys()

    def _name_columns(self) -> None:
        spelled = {self.fold(column.name): column.name for column in self.present.columns}
        self._names: dict[str, str] = {}
        for number, column in enumerate(self.schema.columns):
            with field(f"columns[{number}].name"):
                if self.fold(column.name) in self._names:
                    raise InputError(f"the column {column.name} is repeated.")
                if self.fold(column.name) not in spelled:
                    self.wording.check_name(column.name)
                elif spelled[self.fold(column.name)] != column.name:
                    raise InputError(f"{spelled[self.fold(column.name)]} cannot change the case of its name.")
            self._names[self.fold(column.name)] = column.name

    def _key(self, names: Sequence[str]) -> list[str]:
        for name in names:
            if self.fold(name) not in self._names:
                raise InputError(f"the table has no column {name[:80]!r}.")
        if not names or len(set(map(self.fold, names))) < len(names):
            raise InputError("a key needs columns, each of them once.")
        return [self._names[self.fold(name)] for name in names]

    def _comment(self, text: str | None, present: str | None, mysql_limit: int) -> str | None:
        if text and text != present:
            self.wording.check_text(text, mysql_limit if self.reading.is_mysql else _POSTGRES_COMMENT)
        return text or None

    def _column(self, column: ColumnSchema, path: str) -> None:
        known = (each for each in self.present.columns if each.name == column.name)
        old = next(known, ColumnSchema(name=column.name, type=""))
        with field(f"{path}.type"):
            type_ = self._type(column, old)
        with field(f"{path}.collation"):
            self._collation(column, old, type_)
        with field(f"{path}.comment"):
            column.comment = self._comment(column.comment, old.comment, _COLUMN_COMMENT)
        with field(f"{path}.default"):
            if column.default is not None and column.default != old.default:
                default = self.wording.expression(column.default, self._names if self.reading.is_mysql else ())
                is_null = re.fullmatch(r"(?i)NULL(?: ?::.*)?", self.wording.bare(default))
                column.default = None if is_null else self.wording.default(default)
        with field(f"{path}.generated"):
            if column.generated is not None and column.generated != old.generated:
                others = [name for name in self._names.values() if name != column.name]
                column.generated = self.wording.expression(column.generated, others)
            if column.generated and (column.default or column.auto_increment or column.on_update):
                raise InputError("a computed column takes no default, on_update or auto_increment.")
        column.virtual &= column.generated is not None
        with field(f"{path}.auto_increment"):
            self._counter(column, old, type_)
        column.nullable &= column.name not in self.schema.primary_key
        if column != old:
            self._refuse_unfit_values(column, type_, path)

    def _type(self, column: ColumnSchema, old: ColumnSchema) -> SqlType:
        if column.type == old.type and (own := self.reading.catalog.column(self.table, column.name)):
            type_ = own.type
        else:
            if column.type.strip().lower() in POSTGRES_SERIALS:
                raise InputError("give the integer type, and set auto_increment.")
            self.written_types[column.name], type_ = self.wording.type(column.type, self.table.collation)
            column.type = type_text(type_)
        self.types[column.name] = type_
        return type_

    def _collation(self, column: ColumnSchema, old: ColumnSchema, type_: SqlType) -> None:
        written = self.written_types.get(column.name, "")
        if type_.kind is not Kind.TEXT:
            if column.collation not in (None, old.collation):
                raise InputError("only text has one.")
            column.collation = None
        elif re.search(r"(?i)\b(?:COLLATE|CHARSET|CHAR(?:ACTER)? SET|BINARY)\b[^']*$", written):
            column.collation, self.written_types[column.name] = type_.collation, column.type
        elif column.collation is None:
            column.collation = type_.collation if written else self.table.collation if old.collation else None
        elif column.collation != old.collation and self.reading.is_mysql:
            if not re.fullmatch(r"[a-z][a-z0-9]+_\w*(?:ci|cs|ks|bin)", column.collation, re.I | re.A):
                raise InputError(f"{column.collation[:80]!r} is not a collation.")
            column.collation = mysql_collation(column.collation)
        else:
            self.wording.check_name(column.collation)

    def _counter(self, column: ColumnSchema, old: ColumnSchema, type_: SqlType) -> None:
        draws = not self.reading.is_mysql and bool(re.match(r"(?i)nextval ?\(", column.default or ""))
        if draws and not column.auto_increment and column.default == old.default:
            raise InputError("the default draws on a sequence. Remove that too.")
        if draws:
            column.auto_increment = True
        elif column.auto_increment and column != old:
            if column.default or type_.kind is not Kind.INTEGER:
                raise InputError("it needs a column of an integer type, with no other default.")
            column.nullable = False
        column.identity_always &= column.auto_increment and not draws and not self.reading.is_mysql

    def _refuse_unfit_values(self, column: ColumnSchema, type_: SqlType, path: str) -> None:
        is_mysql = self.reading.is_mysql
        digits = type_.scale or 0 if is_mysql and type_.kind is Kind.TIMESTAMP else -1
        if column.on_update is not None and self.wording.digits_of_now(column.on_update) != digits:
            raise InputError(f"{path}.on_update: MySQL takes CURRENT_TIMESTAMP, with the digits of a datetime column.")
        default = column.default or ""
        if is_mysql and self.wording.digits_of_now(default) not in (None, digits):
            raise InputError(f"{path}.default: {default} needs a datetime column with the same digits.")
        if is_mysql and default and not default.startswith("(") and _is_large(type_):
            raise InputError(f"{path}.default: MySQL wants the default of a {type_.name} in brackets.")
        if constant := re.fullmatch(r"\(?'([^'\\]*)'(?:::[\w .]+)?\)?", default):
            text = constant[1]
            is_no_number = type_.is_number and not re.fullmatch(r"[-+.\deE ]+|NaN|-?Infinity", text)
            is_no_label = type_.labels and type_.name != "set" and self.fold(text) not in map(self.fold, type_.labels)
            if is_no_number or is_no_label or (type_.kind is Kind.TEXT and len(text) > (type_.length or len(text))):
                raise InputError(f"{path}.default: {default[:80]} is no value of type {column.type[:80]}.")

    def _foreign_key(self, key: ForeignKeySchema, path: str) -> ForeignKeySchema:
        with field(f"{path}.columns"):
            key.columns = self._key(key.columns)
        for old in self.present.foreign_keys:
            if key.model_copy(update={"name": key.name or old.name}) == old:
                return old
        with field(f"{path}.name"):
            if key.name is not None:
                self.wording.check_name(key.name)
        name = (key.schema_name, key.table) if key.schema_name else (key.table,)
        other = self.reading.catalog.table(name, (self.table.schema, *self.table.search_path))
        if other is None or other.kind != "table":
            raise InputError(f"{path}.table: the schema has no table {'.'.join(name)[:160]!r}.")
        target = self.schema if other is self.table else schema_of(other)
        references = list(map(self.fold, key.references or target.primary_key))
        keys = (each for each in (target.primary_key, *target.unique_keys) if each)
        found = next((each for each in keys if sorted(map(self.fold, each)) == sorted(references)), None)
        if found is None or len(references) != len(key.columns):
            raise InputError(f"{path}.references: {other.name} has no key of these {len(key.columns)} columns.")
        if self.reading.is_mysql and (key.deferrable != "not deferrable" or "set default" in vars(key).values()):
            raise InputError(f"{path}: MySQL has no deferrable foreign key, and no SET DEFAULT.")
        required = {column.name for column in self.schema.columns if not column.nullable}
        if "set null" in (key.on_delete, key.on_update) and required & set(key.columns):
            raise InputError(f"{path}: SET NULL needs columns that are nullable.")
        spelled = {self.fold(column): column for column in found}
        key.references = [spelled[column] for column in references]
        is_in_use = self.reading.is_mysql and other.schema == self.table.schema
        key.table, key.schema_name = other.name, None if is_in_use else other.schema or None
        return key

    def _check(self, check: CheckSchema, path: str) -> CheckSchema:
        same = [old for old in self.present.checks if old.expression == check.expression]
        if old := next((old for old in same if check.name in (None, old.name)), None):
            return old
        with field(f"{path}.name"):
            if check.name is not None:
                self.wording.check_name(check.name)
        with field(f"{path}.expression"):
            check.expression = self.wording.expression(check.expression, self._names)
        return check

    def _refuse_repeated_names(self) -> None:
        present = [*self.present.foreign_keys, *self.present.checks]
        # In MySQL such a name is unique in the whole database.
        neighbours = (each for each in self.reading.tables.values() if each.schema == self.table.schema)
        others = [each for each in neighbours if each is not self.table and self.reading.is_mysql]
        taken = [self.fold(key.name or "") for other in others for key in other.foreign_keys]
        taken += [self.fold(check.name or "") for other in others for check in other.checks]
        taken += [self.fold(key.name or "") for key in self.schema.foreign_keys]
        taken += [self.fold(check.name or "") for check in self.schema.checks]
        for path in ("foreign_keys", "checks"):
            for number, each in enumerate(getattr(self.schema, path)):
                if each.name and each not in present and taken.count(self.fold(each.name)) > 1:
                    raise InputError(f"{path}[{number}].name: another constraint is named {each.name}.")

    def _refuse_unfit_mysql_keys(self) -> None:
        keys = [self.schema.primary_key, *self.schema.unique_keys]
        old_keys = [self.present.primary_key, *self.present.unique_keys]
        old_types = {column.name: column.type for column in self.table.columns}
        for key in keys:
            for name in key:
                if _is_large(self.types[name]) and not (key in old_keys and _is_large(old_types[name])):
                    raise InputError(f"columns: MySQL takes no {self.types[name].name} column, as {name} is, in a key.")
        counters = [column.name for column in self.schema.columns if column.auto_increment]
        had = [column.name for column in self.present.columns if column.auto_increment]
        leads, led = ({key[0] for key in each if key} for each in (keys, old_keys))
        if len(counters) > 1 or any(name not in leads and (name in led or name not in had) for name in counters):
            raise InputError("auto_increment: MySQL takes it on one column, which must be the first of a key.")


def _is_large(type_: SqlType) -> bool:
    return type_.name.endswith(("text", "blob", "json"))
