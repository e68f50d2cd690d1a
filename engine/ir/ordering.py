"""Whether the source promises the order of a result set's rows."""

import re
from collections.abc import Iterator

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine, ResultSlot
from engine.ir.values import Apply, Expr, Literal

_ORDER_BY = re.compile(r"\bORDER\s+BY\b", re.IGNORECASE)


def is_ordered(lowered: LoweredRoutine, slot: ResultSlot) -> bool:
    """False only where the rows are always those of one query that has no ORDER BY."""
    returned = (each.value for each in stmt.walk(lowered.body) if isinstance(each, stmt.Return) and each.value)
    values = [v.values[slot.index] if isinstance(v, ir.NewRow) and slot.index is not None else v for v in returned]
    sources = [source for value in values for source in _sources(lowered, value, frozenset())]
    return not sources or not all(map(_is_unsorted_query, sources))


def _sources(lowered: LoweredRoutine, value: Expr, seen: frozenset[ir.Variable]) -> Iterator[Expr]:
    match value:
        case ir.Read() if value.variable not in seen:
            for each in stmt.walk(lowered.body):
                if isinstance(each, stmt.Assign) and each.variable is value.variable:
                    yield from _sources(lowered, each.value, seen | {value.variable})
        case ir.MapList():
            yield from _sources(lowered, value.items, seen)
        case Apply(method="withEmptyRows"):
            yield from _sources(lowered, value.args[0], seen)
        case _ if not isinstance(value, Literal):
            yield value


def _is_unsorted_query(source: Expr) -> bool:
    if not isinstance(source, ir.RunQuery):
        return False
    views = (table.query.text for table in source.query.reads if table.query)
    texts = (*(part for part in source.query.parts if isinstance(part, str)), *views)
    return not source.query.functions and not any(map(_ORDER_BY.search, texts))
