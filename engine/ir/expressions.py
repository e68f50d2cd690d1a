"""The typed expressions of a translated routine, beyond those of `values.py`. Logic is SQL's, with three values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Literal as OneOf

from engine.ir.queries import Query
from engine.ir.values import SESSION, Apply, Constant, Expr, Literal, Nulls
from engine.sql.module import Routine
from engine.sql.types import BOOLEAN, INT, TEXT, Kind, SqlType


@dataclass(eq=False)
class Variable:
    name: str
    type: SqlType
    # A `helper` is the translator's own: it goes when nothing reads it.
    role: OneOf["parameter", "local", "helper"] = "local"
    # Settled by `passes.nullability`.
    nullable: bool = True
    # The source's, which goes wherever the declaration does.
    comment: str = ""


@dataclass(frozen=True)
class SupportType(SqlType):
    """A support class that is no SQL value, such as SqlError."""


def support_type(name: str) -> SqlType:
    return SupportType(Kind.OTHER, name)


@dataclass(frozen=True, eq=False)
class Named(Literal):
    """A literal that deserves a constant of this name."""

    name: str


@dataclass(frozen=True, eq=False)
class ClassConstant(Expr):
    """A value that reads no variable and no database, so the class works it out once."""

    value: Expr
    name: str


@dataclass(frozen=True, eq=False)
class Read(Expr):
    variable: Variable


@dataclass(frozen=True, eq=False)
class Remember(Expr):
    """A value that is also kept in a variable, because it is needed twice and must be worked out once."""

    variable: Variable
    value: Expr


@dataclass(frozen=True, eq=False)
class Unknowable(Expr):
    """A value that Java cannot have. Harmless unless something reads it."""

    reason: str


@dataclass(frozen=True, eq=False)
class Not(Expr):
    operand: Expr


@dataclass(frozen=True, eq=False)
class Junction(Expr):
    operator: OneOf["AND", "OR"]
    left: Expr
    right: Expr


@dataclass(frozen=True, eq=False)
class Comparison(Expr):
    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True, eq=False)
class AnyOf(Expr):
    operand: Expr
    items: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class IsNull(Expr):
    operand: Expr


@dataclass(frozen=True, eq=False)
class IsTrue(Expr):
    operand: Expr


@dataclass(frozen=True, eq=False)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False)
class Coalesce(Expr):
    """Works out every value, so it serves only where the later ones are harmless."""

    values: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Present(Expr):
    """A value that was just found not to be NULL."""

    value: Expr


@dataclass(frozen=True, eq=False)
class FieldOf(Expr):
    """`row` is never null."""

    row: Expr
    index: int


@dataclass(frozen=True, eq=False)
class WithField(Expr):
    row: Expr
    index: int
    value: Expr


@dataclass(frozen=True, eq=False)
class NewRow(Expr):
    values: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class EmptyRow(Expr):
    """A row whose every field is NULL."""


@dataclass(frozen=True, eq=False)
class ListOf(Expr):
    items: tuple[Expr, ...]
    growing: bool = False


@dataclass(frozen=True, eq=False)
class MapList(Expr):
    """`value` for each item of a list that is not null."""

    items: Expr
    item: Variable
    value: Expr


@dataclass(frozen=True, eq=False)
class RunQuery(Expr):
    query: Query
    args: tuple[Expr, ...]
    nullable: bool


@dataclass(frozen=True, eq=False)
class AttemptQuery(RunQuery):
    """A T-SQL write whose failure the session notes, while the routine goes on as if no row had changed."""


@dataclass(frozen=True, eq=False)
class CallRoutine(Expr):
    routine: Routine
    args: tuple[Expr, ...]
    nullable: bool


@dataclass(frozen=True, eq=False)
class Method(Expr):
    """An instance method of a list or a support class."""

    receiver: Expr
    name: str
    args: tuple[Expr, ...] = ()
    nullable: bool = False
    may_fail: bool = False
    changes: bool = False


@dataclass(frozen=True, eq=False)
class New(Expr):
    args: tuple[Expr, ...]


TRUE = Literal(BOOLEAN, True)
FALSE = Literal(BOOLEAN, False)
# The beans whose methods an `Apply` can name as its owner.
DYNAMIC = "DynamicStatements"
DYNAMIC_IN = "DynamicStatementsIn"
BEANS = (SESSION, DYNAMIC, DYNAMIC_IN)


def read(variable: Variable) -> Expr:
    return Read(variable.type, variable)


def text(value: str) -> Expr:
    return Literal(TEXT, value)


def integer(value: int) -> Expr:
    return Literal(INT, value)


def null(type_: SqlType) -> Expr:
    return Literal(type_, None)


def is_null(value: Expr) -> Expr:
    return IsNull(BOOLEAN, value)


def negate(value: Expr) -> Expr:
    if isinstance(value, Literal):
        return Literal(BOOLEAN, None if value.value is None else not value.value)
    return value.operand if isinstance(value, Not) else Not(BOOLEAN, value)


def join(operator: OneOf["AND", "OR"], values: list[Expr]) -> Expr:
    neutral = operator == "AND"
    kept = [value for value in values if not (isinstance(value, Literal) and value.value is neutral)]
    result = kept[0] if kept else Literal(BOOLEAN, neutral)
    for value in kept[1:]:
        result = Junction(BOOLEAN, operator, result, value)
    return result


def field_of(row: Expr, index: int) -> Expr:
    return FieldOf(row.type.fields[index].type, row, index)


def walk(expr: Expr) -> Iterator[Expr]:
    pending = [expr]
    while pending:
        yield (current := pending.pop())
        pending += current.operands[::-1]


def rewrite(expr: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """Replace the outermost parts for which `change` has an answer."""
    if (changed := change(expr)) is not None:
        return changed
    parts: dict[str, object] = {}
    for member in fields(expr):
        value = getattr(expr, member.name)
        if isinstance(value, Expr):
            parts[member.name] = rewrite(value, change)
        elif isinstance(value, tuple) and value and isinstance(value[0], Expr):
            parts[member.name] = tuple(rewrite(item, change) for item in value)
    return replace(expr, **parts) if parts else expr  # type: ignore[arg-type]


def alike(left: object, right: object) -> bool:
    """Whether two expressions are written the same."""
    if isinstance(left, Expr) and type(left) is type(right):
        return all(alike(getattr(left, member.name), getattr(right, member.name)) for member in fields(left))
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all(map(alike, left, right))
    return left == right


def variables_read(expr: Expr) -> set[Variable]:
    parts = list(walk(expr))
    own = {part.item for part in parts if isinstance(part, MapList)}
    return {part.variable for part in parts if isinstance(part, Read)} - own


def uses_database(expr: Expr) -> bool:
    return any(
        isinstance(part, RunQuery | CallRoutine) or (isinstance(part, Apply) and part.owner in BEANS)
        for part in walk(expr)
    )


def may_fail(expr: Expr) -> bool:
    return any(
        isinstance(part, RunQuery | CallRoutine) or (isinstance(part, Apply | Method) and part.may_fail)
        for part in walk(expr)
    )


def has_effect(expr: Expr) -> bool:
    """Whether working it out twice, or not at all, could be noticed other than by an error."""
    return any(
        isinstance(part, RunQuery | CallRoutine | Remember)
        or (isinstance(part, Apply) and part.volatile)
        or (isinstance(part, Method) and part.changes)
        for part in walk(expr)
    )


def is_harmless(expr: Expr) -> bool:
    return not may_fail(expr) and not has_effect(expr)


def nullable(expr: Expr) -> bool:
    match expr:
        case Literal():
            return expr.value is None
        case Read():
            return expr.variable.nullable
        case Apply() if expr.nulls is not Nulls.STRICT:
            return expr.nulls is Nulls.MAYBE
        case Comparison() if expr.operator == "<=>":
            return False
        case Apply() | Remember() | ClassConstant() | Not() | Junction() | Comparison() | AnyOf():
            return any(map(nullable, expr.operands))
        case Conditional():
            return nullable(expr.then) or nullable(expr.otherwise)
        case Coalesce():
            return all(map(nullable, expr.values))
        case FieldOf():
            return True
        case RunQuery() | CallRoutine() | Method():
            return expr.nullable
    never = IsNull | IsTrue | Present | WithField | NewRow | EmptyRow | ListOf | MapList | New | Constant
    return not isinstance(expr, never)
