"""The places of the original that coverage counts, and the probes that watch them in a copy of its Java."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal as OneOf

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.queries import Query
from engine.ir.routines import LoweredRoutine
from engine.ir.values import Apply, Expr, Literal, Nulls
from engine.sql import statement_tree as tree
from engine.sql.source import Span
from engine.sql.types import VOID, Kind

PROBE_CLASS = "Trace"
PointKind = OneOf["statement", "arm", "handler", "query", "change"]
_DECLARATIONS = (tree.Block, tree.Nothing, tree.DeclareAlias, tree.DeclareCursor, tree.DeclareCondition)
_EXACT_NUMBERS = (Kind.DECIMAL, Kind.MONEY, Kind.DOUBLE, Kind.REAL)
_ROUNDERS = ("decimal", "numeric", "round", "trunc", "ceil", "floor", "to")
_EXTREMES = ("least", "greatest")
_LOGIC = (ir.Not, ir.IsTrue, ir.Junction, ir.Comparison, ir.AnyOf, ir.IsNull, Literal)
_DDL = re.compile(r"(?i)\b(?:CREATE|DROP(?!\s+PREPARE)|ALTER|TRUNCATE)\b")
_QUOTED_DML = re.compile(r"(?i)['\"$]\s*(?:INSERT\s+INTO|UPDATE|DELETE\s+FROM)\b")


@dataclass(frozen=True)
class Point:
    """Something that a case can reach. A `query` is reached once it gives a row, and a `change` once it changes one."""

    number: int
    unit: str
    kind: PointKind
    span: Span
    # Which arm, in words.
    note: str = ""


@dataclass(frozen=True, eq=False)
class QuerySite:
    number: int
    unit: str
    # None for dynamic SQL.
    run: ir.RunQuery | None
    point: Point | None


@dataclass(frozen=True, eq=False)
class ValueSite:
    """Operands worth steering: those of a comparison or another test, and a number about to be rounded."""

    number: int
    unit: str
    kind: OneOf["comparison", "null test", "truth", "rounding"]
    # A comparison's operator, `in`, or a method's name.
    operation: str
    operands: tuple[Expr, ...]
    # Whether it is one arm of an AND or an OR.
    is_arm: bool = False


class Probes:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.points: list[Point] = []
        self.sites: list[QuerySite | ValueSite] = []
        # The numbers of the sites that are inside a loop.
        self.looped: set[int] = set()
        self._by_place: dict[tuple[object, int | None], Point] = {}
        self._replaced: set[int] = set()
        # By unit, with the probes in them.
        self.routines: dict[str, LoweredRoutine] = {}

    def points_of(self, unit: str) -> list[Point]:
        return [point for point in self.points if point.unit == unit and point.number not in self._replaced]

    def survey(self, unit: str, statements: Iterator[tree.Statement]) -> None:
        """From the syntax, so that code which can never run still counts."""
        for statement in statements:
            if isinstance(statement, tree.Handler):
                self._add(unit, "handler", statement.span, statement)
            elif isinstance(statement, tree.Choice):
                for index, (tests, _) in enumerate(statement.branches):
                    self._add(unit, "arm", tests[0].span, statement, index, "when it holds")
                if statement.otherwise is not None or not statement.is_case:
                    self._add(unit, "arm", statement.span, statement, len(statement.branches), "when no test holds")
            elif isinstance(statement, tree.Jump) and statement.when:
                self._add(unit, "arm", statement.span, statement, 0, "when it holds")
                self._add(unit, "arm", statement.span, statement, 1, "when it does not hold")
            elif not isinstance(statement, (*_DECLARATIONS, tree.DeclareVariable)):
                self._add(unit, "statement", statement.span, statement)

    def reach(self, statement: tree.Statement, arm: int | None = None) -> list[stmt.Stmt]:
        point = self._by_place.get((statement, arm))
        if point is None:
            return []
        return [
            stmt.Evaluate(Apply(VOID, PROBE_CLASS, "reach", (ir.integer(point.number),), Nulls.NEVER, volatile=True))
        ]

    def watch(self, unit: str, lowered: LoweredRoutine) -> None:
        """Wrap the finished body's queries, comparisons and roundings."""
        self.routines[unit] = lowered
        loops = [each for each in stmt.walk(lowered.body) if isinstance(each, stmt.Loop)]
        inside = {each for loop in loops for each in stmt.walk(loop.body)}
        for statement in stmt.walk(lowered.body):
            span, first = statement.span or lowered.routine.statement.span, len(self.sites)
            if isinstance(statement, stmt.If | stmt.While | stmt.DoWhile):
                statement.condition = self._tested(unit, span, lowered, statement.condition)
            else:
                statement.rewrite(partial(self._watched, unit, span, lowered))
            if statement in inside or isinstance(statement, stmt.While | stmt.DoWhile):
                self.looped.update(range(first, len(self.sites)))

    def _add(
        self, unit: str, kind: PointKind, span: Span, place: object, arm: int | None = None, note: str = ""
    ) -> Point:
        if (place, arm) not in self._by_place:
            self._by_place[place, arm] = Point(len(self.points), unit, kind, span, note)
            self.points.append(self._by_place[place, arm])
        return self._by_place[place, arm]

    def _tested(self, unit: str, span: Span, lowered: LoweredRoutine, test: Expr, is_arm: bool = False) -> Expr:
        """A condition, in which a flag or a function's answer is watched as a comparison is."""
        if isinstance(test, ir.Not | ir.IsTrue):
            return replace(test, operand=self._tested(unit, span, lowered, test.operand, is_arm))
        if isinstance(test, _LOGIC):
            return self._watched(unit, span, lowered, test, is_arm) or test
        watched = ir.rewrite(test, partial(self._watched, unit, span, lowered))
        self.sites.append(site := ValueSite(len(self.sites), unit, "truth", "is true", (test,), is_arm))
        return _answer(site.number, _probe("see", site.number, 0, watched))

    def _watched(self, unit: str, span: Span, lowered: LoweredRoutine, expr: Expr, is_arm: bool = False) -> Expr | None:
        def inner(part: Expr) -> Expr:
            return ir.rewrite(part, partial(self._watched, unit, span, lowered))

        def seen(site: QuerySite | ValueSite, values: tuple[Expr, ...]) -> tuple[Expr, ...]:
            self.sites.append(site)
            return tuple(_probe("see", site.number, index, inner(value)) for index, value in enumerate(values))

        number = len(self.sites)
        match expr:
            case ir.RunQuery():
                point = self._query_point(unit, span, expr)
                run = replace(expr, args=seen(QuerySite(number, unit, expr, point), expr.args))
                return _probe(_counter(expr.query), number, point.number if point else -1, run)
            case Apply(owner=ir.DYNAMIC | ir.DYNAMIC_IN):
                counts = expr.method == "query" or _builds_only_dml(lowered.routine.statement.span.text)
                point = (
                    self._counted(unit, "query" if expr.method == "query" else "change", span, span) if counts else None
                )
                self.sites.append(QuerySite(number, unit, None, point))
                return _probe(
                    "rows", number, point.number if point else -1, replace(expr, args=tuple(map(inner, expr.args)))
                )
            case ir.Junction():
                left, right = (self._tested(unit, span, lowered, arm, True) for arm in (expr.left, expr.right))
                return replace(expr, left=left, right=right)
            case ir.Conditional():
                condition = self._tested(unit, span, lowered, expr.condition)
                return replace(expr, condition=condition, then=inner(expr.then), otherwise=inner(expr.otherwise))
            case ir.Comparison():
                sides = (expr.left, expr.right)
                left, right = seen(ValueSite(number, unit, "comparison", expr.operator, sides, is_arm), sides)
                return _answer(number, replace(expr, left=left, right=right))
            case ir.AnyOf():
                values = (expr.operand, *expr.items)
                operand, *items = seen(ValueSite(number, unit, "comparison", "in", values, is_arm), values)
                return _answer(number, replace(expr, operand=operand, items=tuple(items)))
            case ir.IsNull() if not expr.operand.type.fields:
                values = (expr.operand,)
                [operand] = seen(ValueSite(number, unit, "null test", "is null", values, is_arm), values)
                return _answer(number, replace(expr, operand=operand))
            case ir.IsNull():
                return replace(expr, operand=inner(expr.operand))
            case ir.Coalesce() if not isinstance(expr.values[0], Literal):
                first = seen(ValueSite(number, unit, "null test", "coalesce", expr.values[:1]), expr.values[:1])
                return replace(expr, values=(*first, *map(inner, expr.values[1:])))
            case Apply() if expr.method in _EXTREMES and len(expr.args) == 2:
                return replace(
                    expr, args=seen(ValueSite(number, unit, "comparison", expr.method, expr.args), expr.args)
                )
            case Apply() if _rounds(expr):
                self.sites.append(ValueSite(number, unit, "rounding", expr.method, expr.args))
                exact = _probe("exact", number, 0, inner(expr.args[0]))
                rounded = replace(expr, args=(exact, *map(inner, expr.args[1:])))
                return _answer(number, _probe("see", number, 1, rounded))
        return None

    def _query_point(self, unit: str, span: Span, run: ir.RunQuery) -> Point | None:
        query = run.query
        if not query.reads and not query.writes:
            return None
        return self._counted(unit, "change" if query.writes else "query", query.span, span)

    def _counted(self, unit: str, kind: PointKind, own: Span, statement: Span) -> Point:
        """A statement that is only a query counts when the query does, and not when it merely starts."""
        for (place, _), point in self._by_place.items():
            is_only_sql = isinstance(place, tree.Sql | tree.ReturnQuery | tree.Open | tree.ExecutePrepared)
            if is_only_sql and point.span == statement:
                self._replaced.add(point.number)
        return self._add(unit, kind, own, (unit, own.file.name, own.line, own.start))


def _builds_only_dml(source: str) -> bool:
    """Other dynamic SQL changes no row, and could never be reached. The first CREATE is the routine's own."""
    return bool(_QUOTED_DML.search(source)) and len(_DDL.findall(source)) <= 1


def _probe(method: str, site: int, index: int, value: Expr) -> Expr:
    return Apply(value.type, PROBE_CLASS, method, (ir.integer(site), ir.integer(index), value))


def _answer(site: int, value: Expr) -> Expr:
    """Lets the search make this answer wrong, to see whether a case would show it."""
    return _probe("answer", site, 0, value)


def _counter(query: Query) -> str:
    return "total" if query.always_answers else "row" if query.result == "one" else "rows"


def _rounds(call: Apply) -> bool:
    takes_fraction = (
        bool(call.args) and call.args[0].type.kind in _EXACT_NUMBERS and not isinstance(call.args[0], Literal)
    )
    return takes_fraction and call.type.is_number and call.method.startswith(_ROUNDERS)
