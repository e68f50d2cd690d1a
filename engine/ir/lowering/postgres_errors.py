"""PL/pgSQL's EXCEPTION blocks, RAISE, ASSERT and GET DIAGNOSTICS."""

import re
from functools import cache
from importlib.resources import files

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.lowering import assignments, control, values
from engine.ir.lowering.context import ActiveError, Context
from engine.ir.lowering.conversions import convert
from engine.ir.lowering.errors import ROUTINE_EXCEPTION, catch_chain, error_variable, new_error, rethrow
from engine.ir.statements import If, Log, Throw, Try
from engine.ir.values import Apply, Expr, Literal, Nulls
from engine.sql import statement_tree as tree
from engine.sql.types import BOOLEAN, TEXT, VOID, Kind

# A cancelled query and a failed assertion pass WHEN OTHERS by.
_NOT_OTHERS = ("57014", "P0004")
_LEVELS = {"DEBUG": "debug", "LOG": "debug", "INFO": "info", "NOTICE": "info", "WARNING": "warn"}
_DETAILS = {"DETAIL": "detail", "HINT": "hint", "COLUMN": "column", "CONSTRAINT": "constraint"} | {
    "DATATYPE": "dataType",
    "TABLE": "table",
    "SCHEMA": "schema",
}
_ITEMS = {
    **{"RETURNED_SQLSTATE": "sqlState", "MESSAGE_TEXT": "message", "PG_EXCEPTION_DETAIL": "detail"},
    **{"PG_EXCEPTION_HINT": "hint", "COLUMN_NAME": "column", "CONSTRAINT_NAME": "constraint", "TABLE_NAME": "table"},
    **{"PG_DATATYPE_NAME": "dataType", "SCHEMA_NAME": "schema", "PG_EXCEPTION_CONTEXT": "context"},
}
# Where Java's own text for a value is not the server's.
_PRINTED_BY_CAST = (Kind.MONEY,)


@cache
def condition_states() -> dict[str, str]:
    lines = files("engine.ir").joinpath("postgres_conditions.txt").read_text("utf-8").splitlines()
    return {name: state for state, name in map(str.split, lines)}


def _state(ctx: Context, condition: tree.Condition) -> Literal:
    if condition.kind == "state":
        return Literal(TEXT, condition.value)
    if condition.value not in condition_states():
        raise ctx.refuse(f"{condition.value} is not a condition that PostgreSQL knows")
    return ir.Named(TEXT, condition_states()[condition.value], condition.value)


def block_with_handlers(ctx: Context, block: tree.Block) -> None:
    ctx.features.add("handler")
    ctx.subtransactions += 1
    body = control.lowered(ctx, block.body)
    ctx.subtransactions -= 1
    error = error_variable()
    named = [_state(ctx, c).value for each in block.handlers for c in each.conditions if c.kind != "exception"]
    takes_all = any(state in _NOT_OTHERS for state in named)
    outer, ctx.error = ctx.error, ActiveError(error)
    clauses = []
    for handler in block.handlers:
        tests = [_matches(ctx, error, condition, takes_all) for condition in handler.conditions]
        with ctx.collect() as statements:
            control.comments(ctx, handler)
            ctx.emit(*ctx.reach(handler))
            statements += control.lowered(ctx, handler.body)
        clauses.append((ir.TRUE if ir.TRUE in tests else ir.join("OR", tests), statements))
    ctx.error = outer
    undoes = any(map(ir.uses_database, stmt.all_expressions(body)))
    ctx.emit(Try(body, error, catch_chain(error, clauses), undoes, takes_all))


def _matches(ctx: Context, error: ir.Variable, condition: tree.Condition, takes_all: bool) -> Expr:
    if condition.kind == "exception":
        return ir.Method(BOOLEAN, ir.read(error), "isOrdinary") if takes_all else ir.TRUE
    return ir.Method(BOOLEAN, ir.read(error), "is", (_state(ctx, condition),))


def raise_statement(ctx: Context, statement: tree.Raise) -> None:
    options = {name: _option(ctx, values.expression(ctx, node)) for name, node in statement.options}
    if statement.level == "EXCEPTION":
        ctx.features.add("raise")
    if statement.pattern is None and statement.condition is None and not options:
        outside = new_error("0Z002", "RAISE without parameters cannot be used outside an exception handler")
        ctx.emit(rethrow(ctx.error.variable) if ctx.error else Throw(outside))
        return
    pieces = [piece.replace("\0", "%") for piece in (statement.pattern or "").replace("%%", "\0").split("%")]
    if len(pieces) != len(statement.args) + 1:
        raise ctx.refuse(f"RAISE has {len(pieces) - 1} places for {len(statement.args)} values")
    args = [_printable(ctx, values.expression(ctx, arg)) for arg in statement.args]
    if statement.level != "EXCEPTION":
        if statement.pattern is None:
            pieces, args = ["", ""], [options.get("MESSAGE", ir.text(""))]
        ctx.emit(Log(_LEVELS[statement.level], pieces, ir.ListOf(VOID, tuple(args))))
        return
    state, unworded = _raised_state(ctx, statement, options)
    message = _required(options["MESSAGE"]) if "MESSAGE" in options else unworded
    if statement.pattern is not None:
        formatted = Apply(TEXT, "Texts", "message", (ir.text(statement.pattern), *args), Nulls.NEVER)
        message = formatted if args else ir.text(pieces[0])
    details = [(field, options[name]) for name, field in _DETAILS.items() if name in options]
    error: Expr = ir.New(ir.support_type("DetailedException") if details else ROUTINE_EXCEPTION, (state, message))
    for field, value in details:
        error = ir.Method(error.type, error, field, (_required(value),))
    ctx.emit(Throw(error))


def _option(ctx: Context, value: Expr) -> Expr:
    is_printed = value.type.kind is Kind.BOOLEAN
    return Apply(TEXT, "Texts", "output", (value,)) if is_printed else convert(ctx, value, TEXT)


def _printable(ctx: Context, value: Expr) -> Expr:
    return convert(ctx, value, TEXT) if value.type.kind in _PRINTED_BY_CAST else value


def _raised_state(ctx: Context, statement: tree.Raise, options: dict[str, Expr]) -> tuple[Expr, Expr]:
    """The SQLSTATE, and the message that stands in where none is given."""
    if statement.condition:
        return _state(ctx, statement.condition), ir.text(statement.condition.value)
    given = options.get("ERRCODE", ir.text("P0001"))
    if not isinstance(given, Literal):
        message = "This ERRCODE is worked out at run time. The Java takes a SQLSTATE there, but no condition name."
        ctx.note(ctx.span, "computed-errcode", "warning", message)
        first, later = ctx.share("state", _required(given))
        return Apply(TEXT, "SqlError", "checkedState", (first,), may_fail=True), later
    is_state = re.fullmatch(r"[0-9A-Z]{5}", str(given.value))
    return _state(ctx, tree.Condition("state" if is_state else "name", str(given.value))), given


def _required(value: Expr) -> Expr:
    is_certain = not ir.nullable(value)
    return (
        value
        if is_certain
        else Apply(TEXT, "SqlError", "raiseOption", (value,), Nulls.NEVER, may_fail=True, plain="{0}")
    )


def assert_statement(ctx: Context, statement: tree.Assert) -> None:
    ctx.features.add("raise")
    holds = values.condition(ctx, statement.condition)
    message = ir.text("assertion failed")
    if statement.message:
        message = ir.Coalesce(TEXT, (values.typed(ctx, statement.message, TEXT), message))
    ctx.emit(If(ir.negate(ir.IsTrue(BOOLEAN, holds)), [Throw(ir.New(ROUTINE_EXCEPTION, (ir.text("P0004"), message)))]))


def get_diagnostics(ctx: Context, statement: tree.GetDiagnostics) -> None:
    for target, item in statement.items:
        if item == "ROW_COUNT":
            assignments.store(ctx, target, ir.read(ctx.row_count))
        elif item in _ITEMS and ctx.error:
            if item == "PG_EXCEPTION_CONTEXT":
                message = "PG_EXCEPTION_CONTEXT described the server's call stack. The Java gives its own instead."
                ctx.note(ctx.span, "call-stack-text", "review", message)
            assignments.store(ctx, target, ir.Method(TEXT, ir.read(ctx.error.variable), _ITEMS[item]))
        elif item == "PG_CONTEXT":
            message = "PG_CONTEXT described the server's call stack. The Java gives its own instead."
            ctx.note(ctx.span, "call-stack-text", "review", message)
            assignments.store(ctx, target, Apply(TEXT, "SqlError", "callStack", (), Nulls.NEVER))
        else:
            raise ctx.refuse(f"the diagnostics item {item} has no Java form here")
