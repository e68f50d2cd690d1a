"""Java refuses a statement that cannot be reached, and by its own rules of what can."""

from collections.abc import Sequence

from engine.ir import statements as stmt
from engine.ir.statements import Label, Stmt
from engine.ir.values import Literal


def jumps_to(kind: type[stmt.Break | stmt.Continue], label: Label, body: Sequence[Stmt]) -> list[Stmt]:
    return [each for each in stmt.walk(body) if isinstance(each, kind) and each.label is label]


def completes(body: Sequence[Stmt]) -> bool:
    """Whether control can come out at the end."""
    return all(map(_completes, stmt.code(body)[-1:]))


def _completes(statement: Stmt) -> bool:
    match statement:
        case stmt.Return() | stmt.Throw() | stmt.Rethrow() | stmt.Break() | stmt.Continue():
            return False
        case stmt.If():
            return completes(statement.then) or completes(statement.otherwise)
        case stmt.Try():
            return completes(statement.body) or completes(statement.handler)
        case stmt.ForEach() | stmt.ForRange():
            return True
        case stmt.Labelled() if jumps_to(stmt.Break, statement.label, statement.body):
            return True
        case stmt.While() | stmt.DoWhile():
            is_endless = isinstance(statement.condition, Literal) and statement.condition.value is True
            return not is_endless and (isinstance(statement, stmt.While) or completes(statement.body))
        case stmt.Labelled():
            return completes(statement.body)
    return True


def drop_unreachable(body: list[Stmt]) -> None:
    """Comments stay: they are the source's own."""
    for statements in stmt.all_bodies(body):
        statements[:] = [new for each in statements for new in _without_dead_branch(each)]
        end = next((index for index, each in enumerate(statements) if not _completes(each)), len(statements))
        statements[end + 1 :] = [each for each in statements[end + 1 :] if isinstance(each, stmt.Comment)]


def _without_dead_branch(statement: Stmt) -> list[Stmt]:
    condition = getattr(statement, "condition", None)
    if isinstance(statement, stmt.If) and isinstance(condition, Literal):
        return statement.then if condition.value else statement.otherwise
    if isinstance(statement, stmt.While) and isinstance(condition, Literal) and not condition.value:
        return []
    if type(statement) is stmt.Labelled and not jumps_to(stmt.Break, statement.label, statement.body):
        return statement.body
    return [statement]
