"""Which parameters and columns an expression's value may come from, nearest first."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from sqlglot import exp

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine
from engine.ir.values import Expr

# How far from a query's result the columns are that it only tests.
TESTED = 4


def row_count(table: str) -> str:
    """Stands for the number of a table's rows, where a column's name would."""
    return f"count({table.lower()})"


class Influence:
    """Follows assignments backwards, whatever their order. It only ranks guesses, which a run then tests."""

    def __init__(self, routines: Iterable[LoweredRoutine]) -> None:
        self._sources: dict[ir.Variable, list[Expr]] = defaultdict(list)
        self._results: dict[object, list[Expr]] = defaultdict(list)
        self._known: dict[tuple[Expr, ...], dict[str, int]] = {}
        by_routine = {each.routine: each for each in routines}
        for lowered in by_routine.values():
            for statement in stmt.walk(lowered.body):
                if isinstance(statement, stmt.Assign | stmt.ForEach | stmt.ForRange):
                    self._sources[statement.variable] += statement.expressions()
                elif isinstance(statement, stmt.Return):
                    self._results[lowered.routine] += statement.expressions()
            for expr in stmt.all_expressions(lowered.body):
                if isinstance(expr, ir.Remember):
                    self._sources[expr.variable].append(expr.value)
                elif isinstance(expr, ir.Method) and isinstance(expr.receiver, ir.Read):
                    self._sources[expr.receiver.variable] += expr.args
                elif isinstance(expr, ir.CallRoutine) and expr.routine in by_routine:
                    for parameter, value in zip(by_routine[expr.routine].parameters, expr.args, strict=False):
                        self._sources[parameter].append(value)

    def of(self, operands: tuple[Expr, ...]) -> dict[str, int]:
        """By lower-case name, how many steps away it is."""
        if operands not in self._known:
            self._known[operands] = self._distances(operands)
        return self._known[operands]

    def _distances(self, operands: tuple[Expr, ...]) -> dict[str, int]:
        order = count()
        pending: list[tuple[int, int, Expr | str]] = [(0, next(order), each) for each in operands]
        seen: set[Expr] = set()
        distances: dict[str, int] = {}
        while pending:
            distance, _, current = heapq.heappop(pending)
            if isinstance(current, str):
                distances.setdefault(current.lower(), distance)
            elif current not in seen:
                seen.add(current)
                for further, source in self._next(current):
                    heapq.heappush(pending, (distance + further, next(order), source))
        return distances

    def _next(self, expr: Expr) -> Iterator[tuple[int, Expr | str]]:
        match expr:
            case ir.Read():
                yield 0, expr.variable.name
                yield from ((1, source) for source in self._sources[expr.variable])
            case ir.FieldOf():
                yield from ((0, expr.row.type.fields[expr.index].name), (2, expr.row))
            case ir.CallRoutine():
                yield from ((1, each) for each in (*self._results[expr.routine], *expr.args))
            case ir.RunQuery() if analysis := expr.query.analysis:
                root = analysis.tree.root
                selected = {id(node) for item in root.expressions for node in item.walk()}
                for node in root.find_all(exp.Column):
                    if found := analysis.values.found.get(id(node)):
                        yield (0 if id(node) in selected else TESTED), found.column.name
                    elif id(node) in selected and not node.is_star:
                        yield 0, analysis.tree.name(node.this)
                if any(analysis.tree.name(call).lower() == "count" for call in root.find_all(exp.Anonymous)):
                    yield from ((0, row_count(table.name)) for table in expr.query.reads)
                yield from ((3, each) for each in expr.args)
            case _:
                yield from ((0, each) for each in expr.operands)
