"""What names mean inside a statement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from engine.findings import Severity
from engine.ir.semantics import Semantics
from engine.ir.values import Expr
from engine.sql.catalog import Table
from engine.sql.expression_parser import Grammar
from engine.sql.module import Routine
from engine.sql.source import Span
from engine.sql.types import Field, SqlType


@dataclass(frozen=True, eq=False)
class QueryValue(Expr):
    """A value inside a query, of which only the type is known."""

    nullable: bool = True


@dataclass(frozen=True)
class Reference:
    """A variable, or a field of one, that a statement names."""

    value: Expr
    name: str
    # A column of RETURNS TABLE, or an OUT parameter.
    is_output: bool = False


class Surroundings(Protocol):
    """The routine or view that a statement stands in."""

    @property
    def grammar(self) -> Grammar: ...

    @property
    def semantics(self) -> Semantics: ...

    @property
    def prefers(self) -> Literal["variable", "column", "neither"]:
        """Which is meant when a name is both."""

    @property
    def other_database(self) -> str | None:
        """MySQL: the database in which its names are looked up, unless that is the main one."""

    def deciding_schema(self, relation: str) -> str | None:
        """PostgreSQL: where its search path finds a table, view or sequence that several schemas have."""

    def has_namesake_function(self, name: str) -> bool:
        """Whether several schemas have one of this name."""

    def variable_names(self) -> set[str]: ...

    def reference(self, parts: Sequence[str], span: Span) -> Reference | None: ...

    def table(self, name: Sequence[str]) -> Table | None: ...

    def columns(self, table: Table) -> list[Field] | None:
        """None where they cannot be known."""

    def routine(self, name: Sequence[str], args: Sequence[Expr]) -> Routine | None: ...

    def result_of(self, routine: Routine) -> SqlType:
        """What a function returns; of a set, one element."""

    def note_missing(self, tables: Sequence[str], span: Span) -> None: ...

    def note(self, span: Span, code: str, severity: Severity, message: str) -> None: ...


def note_null_row(surroundings: Surroundings, name: str, span: Span) -> None:
    message = f"{name} is used as a whole. Where it would be NULL, the Java has a row whose fields are all NULL."
    surroundings.note(span, "null-row", "warning", message)


@dataclass(eq=False)
class Relation:
    alias: str
    # None where the scripts do not say.
    columns: list[Field] | None
    table: Table | None = None
    # Reachable only by its alias, as `excluded` is.
    qualified_only: bool = False

    def make_optional(self) -> None:
        """For the side of an outer join that may find no row."""
        self.columns = self.columns and [replace(column, nullable=True) for column in self.columns]


@dataclass(frozen=True)
class Found:
    relation: Relation
    column: Field


@dataclass(eq=False)
class Scope:
    ignores_case: bool
    parent: "Scope | None" = None
    relations: list[Relation] = field(default_factory=list)
    common_tables: dict[str, list[Field] | None] = field(default_factory=dict)
    # What `*` stands for, with the columns of USING merged. None if some relation's columns are unknown.
    star: list[Found] | None = field(default_factory=list)

    def child(self) -> "Scope":
        return Scope(self.ignores_case, self)

    def fold(self, name: str) -> str:
        return name.lower() if self.ignores_case else name

    def outwards(self) -> Iterator["Scope"]:
        yield self
        if self.parent:
            yield from self.parent.outwards()

    def relation(self, alias: str) -> Relation | None:
        everything = (relation for scope in self.outwards() for relation in scope.relations)
        return next((relation for relation in everything if self.fold(relation.alias) == self.fold(alias)), None)

    def column(self, parts: Sequence[str]) -> Found | None:
        name = self.fold(parts[-1])
        if len(parts) > 1:
            owner = self.relation(parts[-2])
            candidates = [owner] if owner else []
        else:
            candidates = [each for scope in self.outwards() for each in scope.relations if not each.qualified_only]
        found = (Found(each, column) for each in candidates for column in each.columns or ())
        return next((each for each in found if self.fold(each.column.name) == name), None)
