"""A statement that stays SQL: one entry of a mapper."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from engine.sql.catalog import Table
from engine.sql.source import Span
from engine.sql.types import SqlType

if TYPE_CHECKING:
    from engine.ir.analysis.resolver import Resolver


@dataclass(frozen=True)
class Slot:
    """Where an argument is bound."""

    index: int
    # Whether the SQL around it settles its type, as a column that it is compared with or stored in does.
    typed_by_context: bool = False
    # The field that is meant, where the argument is a query or command record.
    component: int | None = None
    # Whether it is a list whose items stand here one by one, as in IN (...).
    spreads: bool = False


@dataclass(frozen=True)
class SqlComment:
    text: str


Part = str | Slot | SqlComment
# Stands for a line break that is layout, unlike one inside a string. No other can be in a statement's text.
LINE_BREAK = "\r"


@dataclass(frozen=True)
class Write:
    table: str
    # INSERT, UPDATE, DELETE or TRUNCATE.
    event: str


@dataclass(frozen=True)
class Wording:
    """What a mapper method's name can be made from, each part as plain words."""

    verb: str
    # What it reads or sets.
    subjects: tuple[str, ...] = ()
    # The columns that pick its rows, and the others that it tests.
    keys: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    # Names and constants that may set it apart from a statement much like it.
    marks: tuple[str, ...] = ()
    # A fixed condition that reads as an adjective.
    state: str = ""


@dataclass(frozen=True, eq=False)
class Query:
    span: Span
    parts: tuple[Part, ...]
    parameters: tuple[str, ...]
    tag: Literal["select", "insert", "update", "delete"]
    # `count` is the number of rows changed, `one` a row or null.
    result: Literal["count", "one", "list"]
    # Of a row, or of the only column.
    element: SqlType | None
    labels: tuple[str, ...]
    wording: Wording
    # The table whose mapper it belongs to.
    table: str | None
    reads: tuple[Table, ...] = ()
    writes: tuple[Write, ...] = ()
    # Ids of the module's functions that it calls.
    functions: tuple[str, ...] = ()
    locks: bool = False
    # A procedural expression that has no Java form.
    stands_in: bool = False
    # It gives one row whatever the tables hold, as an aggregate or an EXISTS does.
    always_answers: bool = False
    # How it was read, for those who make rows to suit it. A binding's `Reference.name` is one of `parameters`.
    analysis: "Resolver | None" = None
    # The mapper method's exact name, for a loose statement.
    name: str | None = None
