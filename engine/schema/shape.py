"""A table as plain JSON: what the reader found, and what a person may say instead."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.sql.catalog import Column, Deferral, ForeignKey, Table
from engine.sql.types import Kind, SqlType

Action = Literal["no action", "restrict", "cascade", "set null", "set default"]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ColumnSchema(_Shape):
    name: str
    type: str
    nullable: bool = Field(
        default=True, description="A column of the primary key is never nullable, whatever this says."
    )
    default: str | None = Field(default=None, description="An SQL expression, so a string needs its quotes.")
    on_update: str | None = Field(default=None, description="MySQL: CURRENT_TIMESTAMP, with the column's digits.")
    auto_increment: bool = False
    identity_always: bool = Field(default=False, description="PostgreSQL: the identity refuses a given value.")
    generated: str | None = Field(default=None, description="The expression of a computed column.")
    virtual: bool = Field(default=False, description="The computed column is not stored.")
    collation: str | None = None
    comment: str | None = None


class ForeignKeySchema(_Shape):
    name: str | None = None
    columns: list[str]
    table: str
    schema_name: str | None = None
    references: list[str] = Field(default_factory=list, description="Empty for the other table's primary key.")
    on_delete: Action = "no action"
    on_update: Action = "no action"
    match_full: bool = False
    deferrable: Deferral = "not deferrable"


class CheckSchema(_Shape):
    name: str | None = None
    expression: str


class TableSchema(_Shape):
    kind: Literal["table", "view", "temporary"] = "table"
    comment: str | None = None
    columns: list[ColumnSchema] = Field(description="Without those that a query gives, as in a view.")
    primary_key: list[str] = Field(default_factory=list)
    unique_keys: list[list[str]] = Field(default_factory=list)
    foreign_keys: list[ForeignKeySchema] = Field(default_factory=list)
    checks: list[CheckSchema] = Field(default_factory=list)


def schema_of(table: Table) -> TableSchema:
    return TableSchema(
        kind=table.kind,
        comment=table.comment,
        columns=[column_schema(column) for column in table.columns],
        primary_key=list(table.primary_key),
        unique_keys=[list(key) for key in table.unique_keys],
        foreign_keys=[foreign_key_schema(key) for key in table.foreign_keys],
        checks=[CheckSchema(name=check.name, expression=check.expression) for check in table.checks],
    )


def column_schema(column: Column) -> ColumnSchema:
    return ColumnSchema(
        name=column.name,
        type=type_text(column.type),
        nullable=column.nullable,
        default=column.default,
        on_update=column.on_update,
        auto_increment=column.auto_increment,
        identity_always=column.identity_always and column.auto_increment,
        generated=column.generated,
        virtual=column.generated is not None and not column.stored,
        collation=column.type.collation,
        comment=column.comment,
    )


def foreign_key_schema(key: ForeignKey) -> ForeignKeySchema:
    *schemas, table = key.table
    return ForeignKeySchema.model_validate(
        {**vars(key), "table": table, "schema_name": schemas[-1] if schemas else None}
    )


def type_text(type_: SqlType) -> str:
    """As it may be written in a column's definition."""
    if type_.domain:
        return type_.domain
    if type_.element:
        return f"{type_text(type_.element)}[]"
    if type_.kind is Kind.TEXT and type_.labels:
        labels = (label.replace("\\", "\\\\").replace("'", "''") for label in type_.labels)
        return f"{type_.name}('" + "','".join(labels) + "')"
    return f"bit({type_.length})" if type_.name == "bit" and type_.length else str(type_)
