"""PostgreSQL closes a cursor when its transaction ends, and when the block that opened it is undone."""

from collections.abc import Sequence

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.statements import Assign, Evaluate, Stmt, Try
from engine.ir.values import SESSION, Apply
from engine.sql.types import VOID, Kind


def drop_cursors_with_their_transaction(routine: list[Stmt]) -> None:
    for home in list(stmt.all_bodies(routine)):
        made = (each for each in home if isinstance(each, Assign) and isinstance(each.value, ir.New))
        for cursor in [each.variable for each in made if each.variable.type.kind is Kind.CURSOR]:
            _after_undoing(home, cursor)
            _after_transactions(home, cursor)


def _drop(cursor: ir.Variable, after: Stmt) -> Stmt:
    return Evaluate(ir.Method(VOID, ir.read(cursor), "drop", changes=True), span=after.span)


def _calls(statements: Sequence[Stmt], cursor: ir.Variable) -> list[str]:
    methods = (part for part in stmt.all_expressions(statements) if isinstance(part, ir.Method))
    return [each.name for each in methods if isinstance(each.receiver, ir.Read) and each.receiver.variable is cursor]


def _after_undoing(home: list[Stmt], cursor: ir.Variable) -> None:
    repeated = [each for loop in stmt.walk(home) if isinstance(loop, stmt.Loop) for each in stmt.walk(loop.body)]
    for block in [each for each in stmt.walk(home) if isinstance(each, Try)]:
        inside = _calls(block.body, cursor)
        everywhere = _calls(home, cursor)
        if 0 < inside.count("open") == everywhere.count("open") and (block in repeated or inside != everywhere):
            block.handler.insert(0, _drop(cursor, block))


def _after_transactions(home: list[Stmt], cursor: ir.Variable) -> None:
    for body in stmt.all_bodies(home):
        for place, statement in reversed(list(enumerate(body))):
            call = statement.value if isinstance(statement, Evaluate) else None
            ends = isinstance(call, Apply) and call.owner == SESSION and call.method in ("commit", "rollback")
            if ends and _calls(body[:place], cursor)[-1:] != ["close"]:
                body.insert(place + 1, _drop(cursor, statement))
