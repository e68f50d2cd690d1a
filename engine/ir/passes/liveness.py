"""Which variables may still be read after each statement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.statements import Label, Stmt
from engine.ir.values import Expr, Literal

Live = frozenset[ir.Variable]
_NONE: Live = frozenset()


@dataclass(frozen=True)
class _Exits:
    """What is live where control can go other than to the next statement."""

    breaks: dict[Label, Live]
    continues: dict[Label, Live]
    failure: Live


class Liveness:
    """At least as cautious as Java's definite assignment, so a value that it calls dead can be left out."""

    def __init__(self, body: Sequence[Stmt], at_return: Live = _NONE) -> None:
        self._at_return = at_return
        self._after: dict[Stmt, Live] = {}
        self._exits: dict[Stmt, _Exits] = {}
        self._reads: dict[Expr, Live] = {}
        self._before: dict[Stmt, Live] = {}
        self._body(body, _NONE, _Exits({}, {}, _NONE))

    def after(self, statement: Stmt) -> Live:
        """When it ends normally."""
        return self._after[statement]

    def beyond(self, statement: Stmt) -> Live:
        """Wherever control can go from it: to the next statement, to a handler, or where a jump inside it leads."""
        exits = self._exits[statement]
        inside = list(stmt.walk([statement]))
        broken = (exits.breaks.get(each.label, _NONE) for each in inside if isinstance(each, stmt.Break))
        repeated = (exits.continues.get(each.label, _NONE) for each in inside if isinstance(each, stmt.Continue))
        return self._after[statement].union(exits.failure, *broken, *repeated)

    def _read(self, *values: Expr) -> Live:
        for value in values:
            if value not in self._reads:
                parts = list(ir.walk(value))
                remembered = {part.variable for part in parts if isinstance(part, ir.Remember)}
                self._reads[value] = frozenset(ir.variables_read(value) - remembered)
        return _NONE.union(*(self._reads[value] for value in values))

    def _body(self, body: Sequence[Stmt], live: Live, exits: _Exits) -> Live:
        for statement in reversed(body):
            self._after[statement], self._exits[statement] = live, exits
            live = self._statement(statement, live, exits)
            if exits.failure and self._can_fail(statement):
                live |= exits.failure
        return live

    @staticmethod
    def _can_fail(statement: Stmt) -> bool:
        return isinstance(statement, stmt.Throw | stmt.Rethrow) or any(map(ir.may_fail, statement.expressions()))

    def _statement(self, statement: Stmt, live: Live, exits: _Exits) -> Live:
        own = self._read(*statement.expressions())
        match statement:
            case stmt.Assign():
                is_dead = statement.droppable and statement.variable not in live and ir.is_harmless(statement.value)
                return live if is_dead else (live - {statement.variable}) | own
            case stmt.If():
                return own | self._body(statement.then, live, exits) | self._body(statement.otherwise, live, exits)
            case stmt.Loop():
                return self._loop(statement, live, exits, own)
            case stmt.Labelled():
                return self._body(statement.body, live, replace(exits, breaks=exits.breaks | {statement.label: live}))
            case stmt.Break():
                return exits.breaks[statement.label]
            case stmt.Continue():
                return exits.continues[statement.label]
            case stmt.Return():
                return own | self._at_return
            case stmt.Throw() | stmt.Rethrow():
                return own
            case stmt.Try():
                handled = self._body(statement.handler, live, exits) - {statement.error}
                return handled | self._body(statement.body, live, replace(exits, failure=handled))
        return live | own

    def _loop(self, loop: stmt.Loop, live: Live, exits: _Exits, own: Live) -> Live:
        bound = {loop.variable} if isinstance(loop, stmt.ForEach | stmt.ForRange) else set()
        is_endless = (
            isinstance(loop, stmt.While) and isinstance(loop.condition, Literal) and loop.condition.value is True
        )
        # A range's bounds are read on every pass, but a list is worked out once.
        at_test = _NONE if is_endless else live | (_NONE if isinstance(loop, stmt.ForEach) else own)
        at_test |= exits.failure if self._can_fail(loop) else _NONE
        # Starting from the last answer keeps nested loops from multiplying the rounds.
        at_start = self._before.get(loop, _NONE)
        while True:
            again = at_test | at_start
            inner = _Exits(exits.breaks | {loop.label: live}, exits.continues | {loop.label: again}, exits.failure)
            found = self._body(loop.body, again, inner) - bound
            if found <= at_start:
                break
            at_start |= found
        self._before[loop] = at_start
        return at_start if isinstance(loop, stmt.DoWhile) else at_start | at_test | own
