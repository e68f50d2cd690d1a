"""PL/pgSQL's `record`, where its shape cannot be told from the assignment before it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.ir import expressions as ir
from engine.ir.lowering.row_source import MergedRow
from engine.ir.lowering.variables import RecordSymbol
from engine.ir.shapes import same_java, without_modifiers
from engine.ir.statements import Assign, Stmt, walk
from engine.sql import expression_tree as expr
from engine.sql.types import BIGINT, Field, Kind, SqlType

if TYPE_CHECKING:
    from engine.ir.lowering.context import Context


def give_shape(symbol: RecordSymbol, shape: SqlType) -> None:
    symbol.variable = ir.Variable(symbol.name, shape, nullable=False)
    symbol.shapes.append(symbol.variable)
    symbol.home.insert(0, Assign(symbol.variable, ir.EmptyRow(shape), droppable=True))


def borrow_shape(ctx: "Context", symbol: RecordSymbol) -> None:
    """For a loop that reads `previous` above `previous := current`."""
    for source in ctx.survey.values.get(symbol.name.lower(), ()):
        found = ctx.symbol(source.parts) if isinstance(source, expr.Name) else None
        if found and not found[1] and found[0].variable and found[0].variable.type.fields:
            give_shape(symbol, found[0].variable.type)
            return


def note_unassigned(ctx: "Context", pruned: Sequence[Stmt]) -> None:
    """A record's starting value has no span, and is still there only if something may read it."""
    started = {each.variable for each in walk(pruned) if isinstance(each, Assign) and each.span is None}
    for symbol in (each for each in ctx.records if started.intersection(each.shapes)):
        message = (
            f"If a field of {symbol.name} is read before it has a row, PostgreSQL raises 55000. The Java gives NULL."
        )
        ctx.note(ctx.source.statement.span, "unassigned-record", "warning", message)


def merged_shape(ctx: "Context", symbol: RecordSymbol) -> MergedRow | None:
    """One shape for all that the record takes; None where that would change what the routine reads."""
    rows = [shape.type for shape in symbol.shapes]
    fields: dict[str, Field] = {}
    for field in (field for row in rows for field in row.fields):
        type_ = _shared_type(fields.get(field.name, field).type, field.type)
        if type_ is None:
            return None
        fields[field.name] = replace(field, type=type_, nullable=True)
    is_uniform = len({tuple(field.name for field in row.fields) for row in rows}) == 1
    if not all(row.fields for row in rows) or (symbol.is_used_whole and not is_uniform):
        return None
    hints = (f"@{ctx.source.name} ${symbol.name} fields",)
    purpose = f"The fields that {symbol.name} can have in {ctx.source.name}."
    return MergedRow(Kind.ROW, "record", fields=tuple(fields.values()), hints=hints, purpose=purpose)


def _shared_type(left: SqlType, right: SqlType) -> SqlType | None:
    if left == right:
        return left
    if left.kind is right.kind is Kind.INTEGER:
        return BIGINT if left.is_long or right.is_long else max(left, right, key=lambda type_: type_.bits)
    is_same = left.name == right.name or {left.name, right.name} == {"text", "varchar"}
    return without_modifiers(left) if is_same and same_java(left, right) else None
