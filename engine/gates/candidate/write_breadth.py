"""How many rows an UPDATE or DELETE can hit."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from sqlglot import exp

from engine.gates.candidate.conditions import Condition, Either, filters
from engine.gates.candidate.queries import Query, relations, table_names
from engine.sql.cursor import split_at_commas

_NO_TABLES = frozenset("TABLE TEMPORARY ONLY IF EXISTS RESTART CONTINUE IDENTITY CASCADE RESTRICT".split())


class Breadth(IntEnum):
    # The rows that an argument picks.
    PICKED = 0
    # The same rows, or all but a few, whatever the arguments.
    FIXED = 1
    ALL = 2


class Write(NamedTuple):
    verb: str
    table: str
    breadth: Breadth


def writes(query: Query) -> Iterator[Write]:
    if query.shape[0] == "TRUNCATE" or (query.shape[0] == "DROP" and "TABLE" in query.shape[1:3]):
        for item in split_at_commas(query.tokens[1:]):
            names = [each.value.lower() for each in item if each.is_name and each.key not in _NO_TABLES]
            yield Write("DELETE", names[-1] if names else "", Breadth.ALL)
    for write in query.root.find_all(exp.Update, exp.Delete) if query.root else ():
        # MERGE picks its rows by ON, and the server refuses an UPDATE that sets nothing.
        if write.find_ancestor(exp.Merge) or (isinstance(write, exp.Update) and not write.expressions):
            continue
        tables = relations(write)
        target = (write.args.get("tables") or [write.this])[0]
        yield Write(write.key.upper(), tables.get(target.name, target.name), _of_all(filters(write), write))


def _of_all(conditions: list[Condition], write: exp.Expr) -> Breadth:
    return min((_of(each, write) for each in conditions), default=Breadth.ALL)


def _of(condition: Condition, write: exp.Expr) -> Breadth:
    if isinstance(condition, Either):
        return max(_of_all(arm, write) for arm in condition.arms)
    first = condition.operands[0]
    if str(condition) in ("0", "0 = 1", "1 = 2", "1 <> 1"):
        return Breadth.PICKED
    sides = [
        {(each.meta.get("relation"), each.name) for each in side.find_all(exp.Column) if _is_of(each, write)}
        for side in condition.operands
    ]
    # As in `1 = 1`, and in `id = COALESCE(?, id)`.
    if not any(sides) or (len(sides) == 2 and sides[0] & sides[1]):
        return Breadth.ALL
    is_empty_list = isinstance(first, exp.In) and not table_names(first)
    is_bound = any(side.find(exp.Placeholder) for side in condition.operands)
    # `IF(? IS NULL, TRUE, id = ?)` is no plain test, and may hold for every row.
    is_plain = len(sides) == 2 or isinstance(first, exp.Predicate | exp.Escape)
    return (
        Breadth.PICKED
        if is_plain and condition.sign not in ("<>", "NOT") and (is_bound or is_empty_list)
        else Breadth.FIXED
    )


def _is_of(column: exp.Column, write: exp.Expr) -> bool:
    """A view's or a temporary table's columns are unknown, so there its place decides."""
    if "relation" in column.meta:
        return bool(column.meta["relation"][1] == id(write))
    return column.find_ancestor(exp.Select, exp.Update, exp.Delete) in (write, None)
