"""Removes the traces of translating one statement at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.passes.liveness import Liveness
from engine.ir.passes.reachability import completes
from engine.ir.shapes import same_java
from engine.ir.statements import Stmt
from engine.ir.values import Expr, Literal
from engine.sql.types import BOOLEAN

_ADDS = ("add", "addAll")


def _replacing(variable: ir.Variable, value: Expr) -> Callable[[Expr], Expr | None]:
    return lambda part: value if isinstance(part, ir.Read) and part.variable is variable else None


def _read_counts(body: Sequence[Stmt]) -> Counter[ir.Variable]:
    return Counter(part.variable for part in stmt.all_expressions(body) if isinstance(part, ir.Read))


def break_loops_for_blocks(body: list[Stmt]) -> None:
    """Leaving a block from the loop that ends it is leaving that loop, which needs no label."""
    for block in (each for each in stmt.walk(body) if type(each) is stmt.Labelled):
        for loop in (each for each in stmt.code(block.body)[-1:] if isinstance(each, stmt.Loop)):
            for jump in stmt.walk(loop.body):
                if isinstance(jump, stmt.Break) and jump.label is block.label:
                    jump.label = loop.label


def name_loop_variables(body: list[Stmt]) -> None:
    """`for (x : rows) { row = x; ... }` becomes `for (row : rows) { ... }`, where `row` is not needed afterwards."""
    liveness = Liveness(body)
    for loop in stmt.walk(body):
        first = loop.body[0] if isinstance(loop, stmt.ForEach | stmt.ForRange) and loop.body else None
        if not isinstance(first, stmt.Assign) or not isinstance(loop, stmt.ForEach | stmt.ForRange):
            continue
        is_copy = isinstance(first.value, ir.Read) and first.value.variable is loop.variable
        if is_copy and first.variable not in liveness.beyond(loop) | stmt.assigned(loop.body[1:]):
            del loop.body[0]
            loop.variable.name, loop.variable.role = first.variable.name, first.variable.role
            for inner in stmt.walk(loop.body):
                inner.rewrite(_replacing(first.variable, ir.Read(first.variable.type, loop.variable)))


def drop_flags_set_again(body: list[Stmt]) -> None:
    """A handler is copied to each statement that it guards. Under `if (flag)` it need not set that flag."""
    for branch in (each for each in stmt.walk(body) if isinstance(each, stmt.If)):
        flag = branch.condition.operand if isinstance(branch.condition, ir.IsTrue) else branch.condition
        if not isinstance(flag, ir.Read):
            continue
        inside = list(stmt.walk(branch.then))
        own = [each for each in inside if isinstance(each, stmt.Assign) and each.variable is flag.variable]
        if flag.variable.role != "helper" and all(ir.alike(each.value, ir.TRUE) for each in own):
            for handler in (each.handler for each in inside if isinstance(each, stmt.Try)):
                for statements in stmt.all_bodies(handler):
                    statements[:] = [each for each in statements if each not in own]


def return_lists_directly(body: list[Stmt]) -> None:
    """`rows.addAll(x); return rows;` becomes `return x;`, where every addition is the last thing done."""
    additions = [
        (statements, each, each.value)
        for statements in stmt.all_bodies(body)
        for each in statements
        if isinstance(each, stmt.Evaluate) and isinstance(each.value, ir.Method) and each.value.name in _ADDS
    ]
    last = set(_before_return(body, None, additions[0][2].receiver)) if additions else set()
    is_whole = all(each in last and same_java(call.args[0].type, call.receiver.type) for _, each, call in additions)
    for statements, addition, call in additions:
        added = call.args[0]
        if is_whole and call.name == "addAll":
            statements[statements.index(addition)] = stmt.Return(added, span=addition.span)
        elif isinstance(added, ir.ListOf) and len(added.items) == 1 and call.name == "addAll":
            addition.value = replace(call, name="add", args=added.items)


def _before_return(body: Sequence[Stmt], following: Stmt | None, value: Expr) -> Iterator[Stmt]:
    """The statements after which the next thing done is to return this value."""
    statements = stmt.code(body)
    for statement, successor in zip(statements, [*statements[1:], following], strict=False):
        if isinstance(successor, stmt.Return) and ir.alike(successor.value, value):
            yield statement
        for inner in statement.bodies():
            yield from _before_return(inner, None if isinstance(statement, stmt.Loop) else successor, value)


def name_constants(body: list[Stmt]) -> None:
    """A variable that starts with a number or a text, and never changes, becomes a constant of the class."""
    assignments = Counter(each.variable for each in stmt.walk(body) if isinstance(each, stmt.Assign))
    for previous, statement in list(zip([None, *body], body, strict=False)):
        if not isinstance(statement, stmt.Assign) or isinstance(previous, stmt.Comment):
            continue
        variable, value = statement.variable, statement.value
        is_fixed = statement.droppable and variable.role == "local" and assignments[variable] == 1
        if (
            is_fixed
            and not variable.comment
            and isinstance(value, Literal)
            and type(value.value) in (int, Decimal, str)
        ):
            body.remove(statement)
            for each in stmt.walk(body):
                each.rewrite(_replacing(variable, ir.Named(variable.type, value.value, f"${variable.name}")))


def _first_worked_out(expr: Expr, wanted: Callable[[Expr], bool]) -> Expr | None:
    """The wanted part, if it is sure to be worked out, and before anything that could be noticed."""
    if wanted(expr):
        return expr
    parts = expr.operands
    for part in parts[:1] if isinstance(expr, ir.Junction | ir.Conditional | ir.MapList) else parts:
        if found := _first_worked_out(part, wanted):
            return found
        if not ir.is_harmless(part):
            break
    return None


def _runs_once(statement: Stmt) -> bool:
    return not isinstance(statement, stmt.While | stmt.DoWhile | stmt.ForRange) and len(statement.expressions()) == 1


def lift_remembered_values(body: list[Stmt]) -> None:
    """An assignment inside an expression becomes a statement before it, where that changes nothing."""
    for statements in stmt.all_bodies(body):
        for statement in list(filter(_runs_once, statements)):
            pending = [statement]
            while pending:
                found = _first_worked_out(pending[-1].expressions()[0], lambda part: isinstance(part, ir.Remember))
                if not isinstance(found, ir.Remember):
                    pending.pop()
                    continue
                pending[-1].rewrite(lambda part, it=found: ir.read(it.variable) if part is it else None)  # type: ignore[misc]
                lifted = stmt.Assign(found.variable, found.value, span=statement.span)
                statements.insert(statements.index(pending[-1]), lifted)
                pending.append(lifted)


def inline_single_uses(body: list[Stmt]) -> None:
    """A helper that only the next statement reads, and only once, gives way to its value."""
    liveness = Liveness(body)
    for statements in stmt.all_bodies(body):
        following: Stmt | None = None
        for index, statement in reversed(list(enumerate(statements))):
            if isinstance(statement, stmt.Assign) and following and _can_inline(statement, following, liveness):
                following.rewrite(_replacing(statement.variable, statement.value))
                del statements[index]
            elif not isinstance(statement, stmt.Comment):
                following = statement


def _can_inline(assignment: stmt.Assign, user: Stmt, liveness: Liveness) -> bool:
    variable, value = assignment.variable, assignment.value
    if variable.role != "helper" or isinstance(value, ir.Unknowable):
        return False
    if isinstance(value, Literal) and not isinstance(user, stmt.Assign | stmt.Return | stmt.Evaluate):
        return False
    if not _runs_once(user) or _read_counts([user])[variable] != 1 or variable in liveness.beyond(user):
        return False
    # A statement that writes reads better on a line of its own, and so does each of several result sets.
    if isinstance(user, stmt.Return) and isinstance(user.value, ir.NewRow) and variable.type.element:
        return False
    writes = any(isinstance(part, ir.RunQuery) and part.query.writes for part in ir.walk(value))
    if writes and not isinstance(user, stmt.Assign):
        return False
    is_it = _replacing(variable, value)
    return _first_worked_out(user.expressions()[0], lambda part: is_it(part) is not None) is not None


def straighten_branches(body: list[Stmt]) -> None:
    for statements in stmt.all_bodies(body):
        for branch in [each for each in statements if isinstance(each, stmt.If)]:
            is_test_for_presence = isinstance(branch.condition, ir.Not) and isinstance(
                branch.condition.operand, ir.IsNull | ir.Method
            )
            is_guard = (
                is_test_for_presence and branch.otherwise and completes(branch.then) and not completes(branch.otherwise)
            )
            ends_loop = isinstance(branch.condition, ir.Method) and [*map(type, branch.otherwise)] == [stmt.Break]
            if (not branch.then and branch.otherwise) or is_guard or ends_loop:
                branch.condition = ir.negate(ir.IsTrue(BOOLEAN, branch.condition))
                branch.then, branch.otherwise = branch.otherwise, branch.then
            if not completes(branch.then) and not _is_chain(branch.otherwise):
                index = statements.index(branch) + 1
                is_link = len(stmt.code(statements)) == 1 and statements is not body
                if not is_link:
                    statements[index:index], branch.otherwise = branch.otherwise, []
    _test_in_headings(body)
    _drop_last_return(body)


def _test_in_headings(body: list[Stmt]) -> None:
    """`while (true) { if (!cursor.next()) break; ...` becomes `while (cursor.next()) { ...`."""
    for loop in stmt.walk(body):
        match loop:
            case stmt.While(
                condition=Literal(value=True),
                body=[
                    stmt.If(ir.Not(operand=ir.IsTrue(operand=ir.Method(name="next") as test)), [stmt.Break(label)], []),
                    *rest,
                ],
            ) if label is loop.label:
                loop.condition, loop.body = test, rest


def _is_chain(otherwise: Sequence[Stmt]) -> bool:
    return len(otherwise) == 1 and isinstance(otherwise[0], stmt.If)


def _drop_last_return(body: list[Stmt]) -> None:
    last = stmt.code(body)[-1:]
    if last and isinstance(last[0], stmt.Return) and last[0].value is None:
        body.remove(last[0])
