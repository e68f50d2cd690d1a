"""MySQL's condition handlers.

An EXIT handler is a catch around its block. A CONTINUE handler is a catch around each statement that can raise what
it handles. NOT FOUND is raised only at known places, so its handler is simply written there.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.lowering import assignments, control
from engine.ir.lowering.context import ActiveError, Context, Target
from engine.ir.lowering.errors import ROUTINE_EXCEPTION, SQL_ERROR, catch_chain, error_variable, rethrow
from engine.ir.lowering.survey import written_by
from engine.ir.lowering.variables import Names
from engine.ir.statements import Assign, Evaluate, If, Stmt, Throw, Try
from engine.ir.values import SESSION, Apply, Expr, Literal, Nulls
from engine.sql import statement_tree as tree
from engine.sql.statement_tree import Condition
from engine.sql.types import BOOLEAN, INT, TEXT, VOID

_NO_DATA_CODE = "1329"
# dev.mysql.com/doc/refman/8.4/en/handler-scope.html; between the last two, the first declared wins.
_RANKS = {"code": 0, "state": 1, "exception": 2, "warning": 3, "not found": 3}
_CLASS_TESTS = {"exception": "isException", "warning": "isWarning", "not found": "isNotFound"}
_KNOWN_CODES = {
    **{"1048": "column cannot be null", "1062": "duplicate key", "1146": "no such table", "1172": "too many rows"},
    **{"1205": "lock wait timeout", "1213": "deadlock", "1264": "out of range", "1406": "data too long"},
    **{"1451": "row is referenced", "1452": "no referenced row", "3819": "check violated", "1329": "no data"},
    "1265": "data truncated",
}
_KNOWN_STATES = {"23000": "constraint violation", "40001": "serialization failure"}


@dataclass(eq=False)
class Handler:
    syntax: tree.Handler
    # Each with the name that the source gives it, if any.
    conditions: list[tuple[Condition, str | None]]


@dataclass(eq=False)
class HandlerScope:
    handlers: list[Handler]
    names: Names
    block: Target
    # Set while a CONTINUE handler runs, because the handlers of its own block must not catch what it raises.
    running: ir.Variable = field(default_factory=lambda: ir.Variable("in handler", BOOLEAN, "helper"))


def resolved(ctx: Context, condition: Condition) -> tuple[Condition, str | None]:
    if condition.kind != "name":
        return condition, None
    for names in ctx.names.outwards():
        if known := names.conditions.get(condition.value.lower()):
            return known, condition.value
    raise ctx.refuse(f"the condition {condition.value} is not declared")


def block_with_handlers(ctx: Context, block: tree.Block) -> None:
    ctx.features.add("handler")
    handlers = [Handler(each, [resolved(ctx, condition) for condition in each.conditions]) for each in block.handlers]
    if any(condition.kind == "warning" for handler in handlers for condition, _ in handler.conditions):
        message = (
            "In the Java, SQLWARNING takes the warnings of this routine's own SQL and SIGNALs, and rounding into its"
            " variables and CALL arguments. MySQL also gives it those of other expressions, of a function's arguments"
            " and result, of blanks cut from a VARCHAR, and one that a called procedure ends with."
        )
        ctx.note(ctx.span, "warning-handler", "warning", message)
    scope = HandlerScope(handlers, ctx.names, ctx.targets[-1])
    ctx.emit(Assign(scope.running, ir.FALSE, droppable=True))
    ctx.handlers.append(scope)
    body = control.lowered(ctx, block.body)
    error = error_variable()
    clauses = []
    for handler in _by_rank([each for each in handlers if not each.syntax.continues and _can_catch(ctx, each, body)]):
        test = _test(handler, error, scope, outranking=[each for each in handlers if not each.syntax.continues])
        clauses.append((test, _handler_body(ctx, len(ctx.handlers) - 1, handler, error)))
    ctx.emit(*_try(ctx, body, error, clauses))
    ctx.handlers.pop()


@contextmanager
def guarded(ctx: Context) -> Iterator[None]:
    """Give what is emitted inside to the CONTINUE handlers in force, as one statement."""
    if not any(handler.syntax.continues for scope in ctx.handlers for handler in scope.handlers):
        yield
        return
    with ctx.collect() as body:
        yield
    error = error_variable()
    clauses: list[tuple[Expr, list[Stmt]]] = []
    inner_exits: list[Expr] = []
    for depth in reversed(range(len(ctx.handlers))):
        scope = ctx.handlers[depth]
        possible = [handler for handler in scope.handlers if _can_catch(ctx, handler, _unguarded(body))]
        for handler in _by_rank([each for each in possible if each.syntax.continues]):
            test = ir.join("AND", [_test(handler, error, scope, possible), *map(ir.negate, inner_exits)])
            clauses.append((test, _continuing(ctx, depth, handler, error)))
        inner_exits += [_test(each, error, scope, ()) for each in possible if not each.syntax.continues]
    ctx.emit(*_try(ctx, body, error, clauses))


def _unguarded(body: list[Stmt]) -> list[Stmt]:
    """Of an IF, a CASE or a loop, only its own conditions: each statement inside has its own guard."""
    parts: list[Stmt] = []
    for statement in body:
        parts += [statement] if isinstance(statement, Throw | stmt.Rethrow) else map(Evaluate, statement.expressions())
        inner = (each for part in statement.bodies() for each in part if each.span in (None, statement.span))
        parts += _unguarded(list(inner))
    return parts


def _try(ctx: Context, body: list[Stmt], error: ir.Variable, clauses: list[tuple[Expr, list[Stmt]]]) -> list[Stmt]:
    if not clauses:
        return body
    changed = stmt.assigned(body)
    passes = [ir.read(scope.running) for scope in ctx.handlers if scope.running in changed and _is_outer(scope, body)]
    handler = [If(flag, [rethrow(error)]) for flag in passes]
    counted = [Assign(ctx.row_count, ir.integer(-1), droppable=True, span=ctx.span)] * (
        "row count" in ctx.survey.statuses
    )
    return [Try(body, error, [*counted, *handler, *catch_chain(error, clauses)])]


def _is_outer(scope: HandlerScope, body: list[Stmt]) -> bool:
    """Whether the body sets the scope's flag because a handler runs, and not merely to start it off."""
    return any(
        isinstance(each, Assign) and each.variable is scope.running and each.value is ir.TRUE
        for each in stmt.walk(body)
    )


def _by_rank(handlers: Sequence[Handler]) -> list[Handler]:
    return sorted(handlers, key=lambda handler: max(_RANKS[condition.kind] for condition, _ in handler.conditions))


def _test(handler: Handler, error: ir.Variable, scope: HandlerScope, outranking: Sequence[Handler]) -> Expr:
    """Whether the error is this handler's: it matches, and no handler tested later matches it more closely."""
    order = _by_rank(scope.handlers)
    rivals = [
        entry
        for other in outranking
        if other is not handler
        and (other.syntax.continues != handler.syntax.continues or order.index(other) > order.index(handler))
        for entry in other.conditions
    ]
    tests = []
    for condition, name in handler.conditions:
        closer = [entry for entry in rivals if _RANKS[entry[0].kind] < min(_RANKS[condition.kind], 2)]
        if _RANKS[condition.kind] == _RANKS["warning"]:
            # A SELECT INTO that finds nothing is of both classes.
            earlier = scope.handlers[: scope.handlers.index(handler)]
            closer += [c for each in earlier for c in each.conditions if c in rivals and _RANKS[c[0].kind] == 3]
        tests.append(
            ir.join("AND", [_matches(error, condition, name), *(ir.negate(_matches(error, *c)) for c in closer)])
        )
    return ir.join("OR", tests)


def _matches(error: ir.Variable, condition: Condition, name: str | None) -> Expr:
    if condition.kind in _CLASS_TESTS:
        return ir.Method(BOOLEAN, ir.read(error), _CLASS_TESTS[condition.kind])
    is_code = condition.kind == "code"
    type_, value = (INT, int(condition.value)) if is_code else (TEXT, condition.value)
    name = name or (_KNOWN_CODES if is_code else _KNOWN_STATES).get(condition.value)
    constant = ir.Named(type_, value, name) if name else Literal(type_, value)
    return ir.Method(BOOLEAN, ir.read(error), "hasCode" if is_code else "hasState", (constant,))


def _is_no_data(condition: Condition) -> bool:
    return condition.kind == "not found" or condition.value in ("02000", _NO_DATA_CODE)


def _can_catch(ctx: Context, handler: Handler, body: Sequence[Stmt]) -> bool:
    parts = list(stmt.all_expressions(body))
    thrown = [each.error for each in stmt.walk(body) if isinstance(each, Throw)]
    again = (each.error for each in stmt.walk(body) if isinstance(each, stmt.Rethrow))
    thrown += [error for error in again if ctx.error and error.variable is ctx.error.variable]
    states = {_state_of(error) for error in thrown}
    callees = [ctx.module.survey(part.routine) for part in parts if isinstance(part, ir.CallRoutine)]
    warns = any(isinstance(part, Apply) and part.method == "raiseWarning" for part in parts)
    writes = any(map(_may_write_or_signal, parts))

    def can_raise(condition: Condition) -> bool:
        if _is_no_data(condition):
            return (
                any(state is None or state.startswith("02") for state in states)
                or any(ctx.module.may_run_out_of_rows(callee.routine) for callee in callees)
                or (bool(callees or writes) and ctx.module.database_may_run_out_of_rows)
            )
        if condition.value in ("23000", "1062", "1451", "1452", "1048", "3819", "45000", "1644"):
            return bool(callees or writes or states & {None, condition.value} or (condition.kind == "code" and thrown))
        return warns or stmt.may_fail(body)

    return any(can_raise(condition) for condition, _ in handler.conditions)


def _may_write_or_signal(part: Expr) -> bool:
    """Any SQL but a query of plain tables. DDL can meet a duplicate too, and a view can call a function."""
    if not isinstance(part, ir.RunQuery):
        return isinstance(part, Apply) and part.owner in (ir.DYNAMIC, ir.DYNAMIC_IN)
    query = part.query
    return bool(query.tag != "select" or query.functions or any(table.kind == "view" for table in query.reads))


def _state_of(error: Expr) -> str | None:
    """Of an error that is raised here; None if it is not known until then."""
    if isinstance(error, Apply) and error.method.startswith("noData"):
        return "02000"
    if isinstance(error, ir.Method):
        return _state_of(error.args[0]) if error.name == "followedBy" else "01000"
    if isinstance(error, Apply) and error.method == "withItem":
        return _state_of(error.args[0])
    state = error.args[0] if isinstance(error, ir.New | Apply) else None
    return str(state.value) if isinstance(state, Literal) else None


def _handler_body(ctx: Context, depth: int, handler: Handler, error: ir.Variable) -> list[Stmt]:
    """A handler runs with the names of its own block, and under the handlers of the blocks around that."""
    scope = ctx.handlers[depth]
    saved = ctx.handlers, ctx.error, ctx.span
    first = handler.syntax.body[0]
    while isinstance(first, tree.Block) and (first.declarations or first.body):
        first = (first.declarations or first.body)[0]
    warns = any(_is_no_data(each) or each.kind == "warning" or each.value[:2] == "01" for each, _ in handler.conditions)
    ctx.handlers, ctx.error = ctx.handlers[:depth], ActiveError(error, warns, first.span)
    for statement in handler.syntax.walk():
        for target in written_by(statement):
            if symbol := assignments.symbol_of(ctx, target):
                symbol.untouched_in = None
    with ctx.scope(parent=scope.names), ctx.collect() as body:
        control.comments(ctx, handler.syntax)
        ctx.emit(*ctx.reach(handler.syntax))
        ctx.body.extend(control.lowered(ctx, handler.syntax.body))
    ctx.handlers, ctx.error, ctx.span = saved
    return body


def _continuing(ctx: Context, depth: int, handler: Handler, error: ir.Variable) -> list[Stmt]:
    body, running = _handler_body(ctx, depth, handler, error), ctx.handlers[depth].running
    if not stmt.may_fail(body):
        return body
    return [Assign(running, ir.TRUE, droppable=True), *body, Assign(running, ir.FALSE, droppable=True)]


def handler_for(ctx: Context, state: str, code: str, *, is_warning: bool) -> tuple[int, Handler] | None:
    def matches(condition: Condition) -> bool:
        classes = {"not found": state[:2] == "02", "warning": is_warning or state[:2] == "01"}
        return classes.get(condition.kind, condition.value == {"code": code, "state": state}.get(condition.kind))

    for depth in reversed(range(len(ctx.handlers))):
        found = [
            (_RANKS[c.kind], each) for each in ctx.handlers[depth].handlers for c, _ in each.conditions if matches(c)
        ]
        if found:
            return depth, min(found, key=lambda entry: entry[0])[1]
    return None


def no_data_matters(ctx: Context) -> bool:
    return ctx.tracks(ctx.no_data) or handles_no_data(ctx)


def handles_no_data(ctx: Context) -> bool:
    return handler_for(ctx, "02000", _NO_DATA_CODE, is_warning=True) is not None


def no_data(ctx: Context, *, is_error: bool) -> None:
    """Raise NOT FOUND: an error after a FETCH, and only a warning after a SELECT INTO."""
    raised = Apply(ROUTINE_EXCEPTION, "SqlError", "noData" if is_error else "noDataWarning", (), Nulls.NEVER)
    found = handler_for(ctx, "02000", _NO_DATA_CODE, is_warning=not is_error)
    if found is None:
        if is_error:
            ctx.emit(Throw(raised))
        else:
            ctx.set_status(ctx.no_data, ir.TRUE)
        return
    depth, handler = found
    error = error_variable()
    caught = Assign(error, Apply(SQL_ERROR, "SqlError", "of", (raised,), Nulls.NEVER), droppable=True)
    if handler.syntax.continues:
        ctx.emit(caught, *_continuing(ctx, depth, handler, error))
        return
    body = _handler_body(ctx, depth, handler, error)
    others = [each for scope in ctx.handlers[depth:] for each in scope.handlers if each is not handler]
    if others and stmt.may_fail(body):
        ctx.emit(Throw(raised))
    else:
        ctx.emit(caught, *body, control.leave(ctx.handlers[depth].block))


def waits_for_warnings(ctx: Context) -> bool:
    return handler_for(ctx, "01000", "1265", is_warning=True) is not None


def check_warnings(ctx: Context, *, ignores: bool) -> None:
    """After a statement that may have warned, where a handler waits for that. IGNORE makes errors into warnings."""
    watched = {"1265": "01000", **dict.fromkeys(("1048", "1062", "1451", "1452") * ignores, "23000")}
    codes = [code for code, state in watched.items() if handler_for(ctx, state, code, is_warning=True)]
    takes_all = handler_for(ctx, "HY000", "", is_warning=True) is not None
    if codes or takes_all:
        args = () if takes_all else tuple(ir.Named(INT, int(code), _KNOWN_CODES[code]) for code in codes)
        ctx.emit(Evaluate(Apply(VOID, SESSION, "raiseWarning", args, Nulls.NEVER, may_fail=True, volatile=True)))
