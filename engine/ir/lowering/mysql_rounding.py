"""The note that MySQL leaves when it rounds a value into a DECIMAL variable, for a SQLWARNING handler to take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from engine.ir import expressions as ir
from engine.ir.builtins.mysql.folding import as_number
from engine.ir.builtins.mysql.types import APPROXIMATE, decimal_type
from engine.ir.lowering import assignments, mysql_handlers, mysql_strictness
from engine.ir.lowering.context import Context, Roundings
from engine.ir.lowering.conversions import convert
from engine.ir.statements import Evaluate
from engine.ir.values import Apply, Expr, Literal, Nulls
from engine.sql.expression_tree import Node
from engine.sql.types import VOID, Kind, SqlType


@contextmanager
def noted(ctx: Context, targets: Sequence[Node] = ()) -> Iterator[None]:
    """Around the assignments of one statement, all of which are done before a handler runs."""
    if not ctx.mysql or not mysql_handlers.waits_for_warnings(ctx):
        yield
        return
    symbols = (assignments.symbol_of(ctx, target) for target in targets)
    outer = ctx.roundings
    own = ctx.roundings = Roundings({symbol.variable for symbol in symbols if symbol and symbol.variable})
    try:
        yield
    finally:
        ctx.roundings = outer
    ctx.emit(*map(Evaluate, own.checks))


def watched(ctx: Context, value: Expr, name: str, type_: SqlType, stored: Expr | None = None) -> Expr:
    """The value to store in its place. `stored` reads the variable afterwards, where it is this routine's own."""
    if ctx.roundings is None or not _may_round(ctx, value, type_):
        return value
    if isinstance(value, ir.Read) and value.variable in ctx.roundings.targets:
        value = ctx.keep(f"exact ${name}", value)
    first, exact = ctx.share(f"exact ${name}", value)
    stored = stored or convert(ctx, exact, type_)
    if exact.type.kind is not Kind.DECIMAL:
        exact = convert(ctx, exact, decimal_type(None, None))
    args = (exact, stored, ir.text(name))
    ctx.roundings.checks.append(Apply(VOID, "SqlError", "noteRounding", args, Nulls.NEVER, may_fail=True))
    return first


def _may_round(ctx: Context, value: Expr, target: SqlType) -> bool:
    source, places = value.type, target.scale or 0
    if target.kind is not Kind.DECIMAL or (isinstance(value, Literal) and value.value is None):
        return False
    if number := as_number(value):
        return bool(f"{Decimal(str(number.value)):f}".partition(".")[2][places:].strip("0"))
    if source.kind is Kind.DECIMAL:
        return bool(source.kept_scale) or source.scale is None or source.scale > places
    # Without strict mode a text need not be a number at all.
    is_read_as_number = source.kind in (Kind.TEXT, Kind.UNKNOWN) and mysql_strictness.mode_of(ctx).strict
    return source.kind in APPROXIMATE or is_read_as_number
