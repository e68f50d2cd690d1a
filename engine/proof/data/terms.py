"""Conditions and the rows that they are about, cut down to what making rows needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from engine.proof.data.layout import Shape
from engine.sql.types import SqlType

OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = {"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


@dataclass(eq=False)
class Source:
    """One mention of a table, which stands for one of its rows."""

    shape: Shape
    # In a subquery that fails if it finds two rows.
    is_single: bool = False


@dataclass(frozen=True)
class Cell:
    # None for an argument of the statement.
    source: Source | None
    column: str
    type: SqlType = field(compare=False)


@dataclass(frozen=True, eq=False)
class Constant:
    value: Any


@dataclass(frozen=True, eq=False)
class Call:
    """An operator or a function. One of an unknown name has an unknown value."""

    name: str
    args: tuple["Term", ...] = ()

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(dict.fromkeys(cell for arg in self.args for cell in cells_of(arg)))

    @cached_property
    def sources(self) -> frozenset[Source]:
        return frozenset(cell.source for cell in self.cells if cell.source)

    @cached_property
    def size(self) -> int:
        return 1 + sum(_size(arg) for arg in self.args)

    @cached_property
    def counts(self) -> tuple["Count", ...]:
        nested = (arg.counts if isinstance(arg, Call) else (arg,) * isinstance(arg, Count) for arg in self.args)
        return tuple(each for found in nested for each in found if isinstance(each, Count))


@dataclass(frozen=True, eq=False)
class Count:
    """How many rows a subquery finds. Without a goal, how many a group has."""

    goal: "Goal | None" = None


@dataclass(frozen=True, eq=False)
class Pick(Count):
    """A value of the rows that a query in a trigger or a function finds."""

    value: "Term" = Constant(None)
    # `sum`, `min`, `max`, or any other word for the first row's.
    fold: str = "first"


Term = Cell | Constant | Call | Count
OPAQUE = Call("opaque")


@dataclass(eq=False)
class Goal:
    """A query finds a row when each source has one and all conditions hold."""

    sources: list[Source] = field(default_factory=list)
    conditions: list[Call] = field(default_factory=list)
    # What it can do without: outer joins, and subqueries that only give values.
    extras: list["Goal"] = field(default_factory=list)
    # Tests that choose a value and no row, as those of a CASE do.
    choices: list[Call] = field(default_factory=list)

    def absorb(self, other: "Goal") -> None:
        self.sources += other.sources
        self.conditions += other.conditions
        self.extras += other.extras
        self.choices += other.choices

    def require(self, term: Term) -> None:
        self.conditions += conjuncts(term)


def call(name: str, *args: Term) -> Call:
    return Call(name, args)


def exists(goal: Goal) -> Call:
    return call("exists", Count(goal)) if goal.sources else OPAQUE


def cells_of(term: Term) -> tuple[Cell, ...]:
    """Of a subquery, those that it takes from outside."""
    if isinstance(term, Count) and term.goal:
        inner = (cell for part in _parts(term) for cell in cells_of(part))
        return tuple(cell for cell in inner if cell.source not in term.goal.sources)
    return term.cells if isinstance(term, Call) else (term,) if isinstance(term, Cell) else ()


def _parts(count: Count) -> list[Term]:
    return [*(count.goal.conditions if count.goal else ()), *([count.value] if isinstance(count, Pick) else ())]


def _size(term: Term) -> int:
    if isinstance(term, Count):
        return 1 + sum(map(_size, _parts(term)))
    return term.size if isinstance(term, Call) else 1


def with_counts(condition: Call, swap: Callable[[Count], Term]) -> Call:
    args = (
        swap(arg) if isinstance(arg, Count) else with_counts(arg, swap) if isinstance(arg, Call) else arg
        for arg in condition.args
    )
    return Call(condition.name, tuple(args))


def as_condition(term: Term) -> Call:
    return term if isinstance(term, Call) else call("<>", term, Constant(False))


def conjuncts(term: Term) -> Iterator[Call]:
    condition = as_condition(term)
    if condition.name != "and":
        yield condition
        return
    for part in condition.args:
        yield from conjuncts(part)


def negated(term: Term) -> Call:
    """With NOT pushed down as far as it goes."""
    condition = as_condition(term)
    if condition.name in OPPOSITES:
        return Call(OPPOSITES[condition.name], condition.args)
    if condition.name in ("and", "or"):
        return Call("or" if condition.name == "and" else "and", tuple(map(negated, condition.args)))
    return as_condition(condition.args[0]) if condition.name == "not" else call("not", condition)


def substituted(condition: Call, swap: Callable[[Cell], Term]) -> Call:
    args = (
        swap(arg) if isinstance(arg, Cell) else substituted(arg, swap) if isinstance(arg, Call) else arg
        for arg in condition.args
    )
    return Call(condition.name, tuple(args))
