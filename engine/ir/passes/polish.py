"""Runs the passes in order."""

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.passes import tidy
from engine.ir.passes.cursor_loops import simplify_cursor_loops
from engine.ir.passes.liveness import Liveness
from engine.ir.passes.nullability import infer_nullability
from engine.ir.passes.placement import place_declarations
from engine.ir.passes.reachability import drop_unreachable
from engine.ir.routines import LoweredRoutine
from engine.ir.statements import Stmt


def polish(lowered: LoweredRoutine) -> None:
    body = lowered.body
    simplify_cursor_loops(body)
    prune(body)
    tidy.name_loop_variables(body)
    tidy.return_lists_directly(body)
    tidy.lift_remembered_values(body)
    prune(body)
    tidy.inline_single_uses(body)
    tidy.straighten_branches(body)
    infer_nullability(body, lowered.parameters)
    place_declarations(body, lowered.parameters)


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


def _needed(statement: Stmt, liveness: Liveness) -> list[Stmt]:
    match statement:
        case stmt.Assign(droppable=True) if statement.variable not in liveness.after(statement):
            if ir.is_harmless(statement.value):
                return []
            if isinstance(statement.value, ir.RunQuery | ir.CallRoutine):
                return [stmt.Evaluate(statement.value, span=statement.span)]
        case stmt.Try(handler=[stmt.Rethrow()], undoes=False):
            return statement.body
        case stmt.If(then=[], otherwise=[]) if ir.is_harmless(statement.condition):
            return []
    return [statement]
