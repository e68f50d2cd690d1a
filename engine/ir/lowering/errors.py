"""What raising and catching look like in every dialect."""

from collections.abc import Sequence

from engine.ir import expressions as ir
from engine.ir.statements import If, Rethrow, Stmt
from engine.ir.values import Expr, Literal

SQL_ERROR = ir.support_type("SqlError")
ROUTINE_EXCEPTION = ir.support_type("RoutineException")


def error_variable() -> ir.Variable:
    return ir.Variable("error", SQL_ERROR, "helper", nullable=False)


def new_error(state: str, message: str, code: int | None = None) -> Expr:
    """An error that the server itself would have raised."""
    return ir.New(ROUTINE_EXCEPTION, (ir.text(state), *([ir.integer(code)] if code else []), ir.text(message)))


def rethrow(error: ir.Variable) -> Stmt:
    return Rethrow(ir.Read(SQL_ERROR, error))


def catch_chain(error: ir.Variable, clauses: Sequence[tuple[Expr, list[Stmt]]]) -> list[Stmt]:
    """Run the first clause whose test holds, or let the error go on."""
    if len(clauses) == 1 and not isinstance(clauses[0][0], Literal):
        return [If(ir.negate(clauses[0][0]), [rethrow(error)]), *clauses[0][1]]
    chain = [rethrow(error)]
    for test, body in reversed(clauses):
        chain = body if isinstance(test, Literal) else [If(test, body, chain)]
    return chain
