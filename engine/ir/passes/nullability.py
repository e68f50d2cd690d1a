"""Finds the variables that are never NULL, which can be plain Java."""

from collections.abc import Sequence

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.values import Expr
from engine.sql.types import Kind


def infer_nullability(body: Sequence[stmt.Stmt], parameters: Sequence[ir.Variable]) -> None:
    sources: list[tuple[ir.Variable, Expr]] = []
    sources += [(each.variable, each.value) for each in stmt.walk(body) if isinstance(each, stmt.Assign)]
    sources += [(each.variable, each.value) for each in stmt.all_expressions(body) if isinstance(each, ir.Remember)]
    for variable, _ in sources:
        if variable not in parameters:
            variable.nullable = False
    changed = True
    while changed:
        changed = False
        for variable, value in sources:
            is_kept_whole = variable in parameters and variable.type.kind is Kind.ROW
            if not variable.nullable and not is_kept_whole and ir.nullable(value):
                variable.nullable = changed = True
