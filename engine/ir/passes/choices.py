"""Writes a choice among three or more values as `if` and `else`, where Java would nest its `?:`."""

from collections.abc import Callable
from dataclasses import replace

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.statements import Stmt
from engine.ir.values import Apply, Expr, Literal


def unfold_choices(body: list[Stmt]) -> None:
    for statements in stmt.all_bodies(body):
        statements[:] = [new for each in statements for new in _unfolded(each)]


def _unfolded(statement: Stmt) -> list[Stmt]:
    if not isinstance(statement, stmt.Assign | stmt.Return) or statement.value is None:
        return [statement]
    choice = statement.value
    while isinstance(choice, Apply) and choice.args and all(isinstance(each, Literal) for each in choice.args[1:]):
        choice = choice.args[0]
    if not _is_nested(choice):
        return [statement]
    if choice is statement.value:
        return [_branches(choice, lambda value: replace(statement, value=value))]
    # The conversion to the target's type is written once, after the branches.
    name = f"chosen ${statement.variable.name}" if isinstance(statement, stmt.Assign) else "result"
    chosen = ir.Variable(name, choice.type, "helper")
    statement.rewrite(lambda part: ir.read(chosen) if part is choice else None)
    return [_branches(choice, lambda value: stmt.Assign(chosen, value, span=statement.span)), statement]


def _is_nested(value: Expr) -> bool:
    return isinstance(value, ir.Conditional) and any(
        isinstance(arm, ir.Conditional) for arm in (value.then, value.otherwise)
    )


def _branches(value: Expr, take: Callable[[Expr], Stmt]) -> Stmt:
    if not isinstance(value, ir.Conditional):
        return take(value)
    then = _branches(value.then, take) if _is_nested(value.then) else take(value.then)
    return stmt.If(value.condition, [then], [_branches(value.otherwise, take)], span=then.span)
