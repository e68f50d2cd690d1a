"""Declares each variable in the smallest block that needs it, just before its first use."""

from collections.abc import Sequence

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.statements import Stmt
from engine.ir.values import Literal

_START_VALUES = (Literal, ir.EmptyRow)


def place_declarations(body: list[Stmt], parameters: Sequence[ir.Variable]) -> None:
    _Placement().place(body, set(parameters))


class _Placement:
    def __init__(self) -> None:
        self._mentions: dict[Stmt, dict[ir.Variable, None]] = {}

    def mentions(self, statement: Stmt) -> dict[ir.Variable, None]:
        """In order of appearance, so that the same source always gives the same Java."""
        if statement not in self._mentions:
            found = dict.fromkeys(self._own(statement))
            for inner in (each for body in statement.bodies() for each in body):
                found |= self.mentions(inner)
            found.pop(_bound_by(statement), None)  # type: ignore[arg-type]
            self._mentions[statement] = found
        return self._mentions[statement]

    @staticmethod
    def _own(statement: Stmt) -> list[ir.Variable]:
        parts = [part for expr in statement.expressions() for part in ir.walk(expr)]
        items = {part.item for part in parts if isinstance(part, ir.MapList)}
        found = [
            part.variable for part in parts if isinstance(part, ir.Read | ir.Remember) and part.variable not in items
        ]
        return [statement.variable, *found] if isinstance(statement, stmt.Assign) else found

    def place(self, body: list[Stmt], declared: set[ir.Variable]) -> None:
        users: dict[ir.Variable, list[Stmt]] = {}
        for statement in body:
            for variable in self.mentions(statement):
                if variable not in declared:
                    users.setdefault(variable, []).append(statement)
        here = {variable: found for variable, found in users.items() if not self._fits_inside(variable, found)}
        for variable, found in here.items():
            self._declare(body, variable, found)
        for statement in body:
            for inner in statement.bodies():
                self.place(inner, {*declared, *here, *filter(None, [_bound_by(statement)])})

    def _fits_inside(self, variable: ir.Variable, users: list[Stmt]) -> bool:
        """A value that is carried into a block is assigned before it, so one used only inside can be declared there."""
        return all(variable not in self._own(user) for user in users) and (
            len(users) == 1 and self._has_one_home(variable, users[0])
        )

    def _has_one_home(self, variable: ir.Variable, user: Stmt) -> bool:
        homes = [body for body in user.bodies() if any(variable in self.mentions(each) for each in body)]
        # The two arms of an `if` can each have their own, but a handler may read what the body assigned.
        return len(homes) == 1 or isinstance(user, stmt.If)

    def _declare(self, body: list[Stmt], variable: ir.Variable, users: list[Stmt]) -> None:
        first = users[0]
        if not (isinstance(first, stmt.Assign) and first.variable is variable):
            body.insert(_start_of(body, first), stmt.Declare(variable, span=first.span))
            return
        first.declares = True
        is_start_value = first.droppable and isinstance(first.value, _START_VALUES)
        has_comment = any(isinstance(each, stmt.Comment) for each in body[_start_of(body, first) : body.index(first)])
        if is_start_value and len(users) > 1 and not has_comment:
            body.remove(first)
            body.insert(_start_of(body, users[1]), first)
            first.span = users[1].span


def _start_of(body: list[Stmt], statement: Stmt) -> int:
    """The place before all that the same source statement became, but after the variables declared for it."""
    index = body.index(statement)
    while index and statement.span and body[index - 1].span == statement.span and not _only_declares(body[index - 1]):
        index -= 1
    return index


def _only_declares(statement: Stmt) -> bool:
    is_start = isinstance(statement, stmt.Assign) and statement.declares and isinstance(statement.value, _START_VALUES)
    return is_start or isinstance(statement, stmt.Declare)


def _bound_by(statement: Stmt) -> ir.Variable | None:
    if isinstance(statement, stmt.ForEach | stmt.ForRange):
        return statement.variable
    return statement.error if isinstance(statement, stmt.Try) else None
