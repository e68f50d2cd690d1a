"""Runs the passes in order."""

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.passes import tidy
from engine.ir.passes.choices import unfold_choices
from engine.ir.passes.cursor_loops import simplify_cursor_loops
from engine.ir.passes.liveness import Liveness
from engine.ir.passes.naming import name_variables
from engine.ir.passes.nullability import infer_nullability
from engine.ir.passes.placement import place_declarations
from engine.ir.passes.reachability import drop_unreachable
from engine.ir.routines import LoweredRoutine
from engine.ir.statements import Stmt
from engine.ir.values import Apply, Expr
from engine.sql.source import Untranslatable


def polish(lowered: LoweredRoutine) -> None:
    body = lowered.body
    simplify_cursor_loops(body)
    tidy.break_loops_for_blocks(body)
    tidy.drop_flags_set_again(body)
    prune(body)
    tidy.name_loop_variables(body)
    tidy.return_lists_directly(body)
    tidy.lift_remembered_values(body)
    prune(body)
    tidy.inline_single_uses(body)
    unfold_choices(body)
    tidy.straighten_branches(body)
    name_variables(lowered)
    tidy.name_constants(body)
    infer_nullability(body, lowered.parameters)
    place_declarations(body, lowered.parameters)
    _refuse_the_unknowable(lowered)


def prune(body: list[Stmt]) -> None:
    """Drop what cannot be reached, and the translator's own assignments that nothing reads."""
    drop_unreachable(body)
    changed = True
    while changed:
        liveness, changed = Liveness(body), False
        for statements in stmt.all_bodies(body):
            kept = [new for each in statements for new in _needed(each, liveness)]
            changed = changed or kept != statements
            statements[:] = kept
    drop_unreachable(body)


def _only_call(value: Expr) -> Expr | None:
    """The one call that a value is merely read or compared from."""
    while isinstance(value, ir.FieldOf | ir.Comparison) and all(map(ir.is_harmless, value.operands[1:])):
        value = value.operands[0]
    is_call = isinstance(value, ir.RunQuery | ir.CallRoutine) or (isinstance(value, Apply) and value.owner in ir.BEANS)
    return value if is_call or (isinstance(value, ir.Method) and value.changes) else None


def _needed(statement: Stmt, liveness: Liveness) -> list[Stmt]:
    match statement:
        case stmt.Assign(droppable=True) if statement.variable not in liveness.after(statement):
            if ir.is_harmless(statement.value):
                return []
            if call := _only_call(statement.value):
                return [stmt.Evaluate(call, span=statement.span)]
        case stmt.Try(handler=[stmt.Rethrow()], undoes=False):
            return statement.body
        case stmt.If(then=[], otherwise=[]) if ir.is_harmless(statement.condition):
            return []
    return [statement]


def _refuse_the_unknowable(lowered: LoweredRoutine) -> None:
    for statement in stmt.walk(lowered.body):
        if isinstance(statement, stmt.Assign) and isinstance(statement.value, ir.Unknowable):
            raise Untranslatable(statement.span or lowered.routine.statement.span, f"it reads {statement.value.reason}")
