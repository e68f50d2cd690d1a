"""Chooses the runs of statements, and the expressions, that get a method of their own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.statements import Stmt
from engine.ir.values import Expr

# Sizes count statements and the parts of expressions. One takes up to 14 of the 65,535 bytes that a method may have.
_LARGEST_METHOD = 4000
_LARGEST_STEP = 500
_SMALLEST_STEP = 50
# javac and the formatter run out of stack, or of time, on calls that are nested much deeper.
_DEEPEST = 25
# Java writes a chain of `&&`, `?:` or `else if` flat, and so bears a longer one.
_LINK = 0.1


@dataclass(eq=False)
class Step(stmt.Labelled):
    """A block that no Break leaves."""

    # The loop variables and caught errors around it that it reads.
    given: ir.ListOf


def is_too_large(body: Sequence[Stmt]) -> bool:
    statements = list(stmt.walk(body))
    values = [value for each in statements for value in each.expressions()]
    size = len(statements) + sum(1 for value in values for _ in ir.walk(value))
    return size > _LARGEST_METHOD or any(_depth(value) > 2 * _DEEPEST for value in values)


def _depth(value: Expr) -> float:
    return _own_depth(value) + max(map(_depth, value.operands), default=0)


def _own_depth(value: Expr) -> float:
    return _LINK if isinstance(value, ir.Junction | ir.Conditional) else 1


class Plan:
    """Leaves the routine's own statements as they are."""

    def __init__(self, body: Sequence[Stmt]) -> None:
        self.apart: set[Expr] = set()
        self.bound = {variable for each in stmt.walk(body) if (variable := _bound_by(each))}
        self.bound |= {each.item for each in stmt.all_expressions(body) if isinstance(each, ir.MapList)}
        self.body, _ = self._body(body, is_whole=True)
        # In order of appearance, those that more than one method needs.
        self.shared = [each for each, users in self._users().items() if len(users) > 1 and each not in self.bound]

    def _body(self, body: Sequence[Stmt], *, is_whole: bool = False) -> tuple[list[Stmt], int]:
        sized = list(map(self._statement, body))
        while (size := sum(own for _, own in sized)) > _LARGEST_STEP:
            runs = list(_runs(sized))
            if is_whole and len(runs) == 1:
                break
            shorter = [each for run in runs for each in self._step(run)]
            if sum(own for _, own in shorter) >= size:
                break
            sized = shorter
        return [each for each, _ in sized], size

    def _step(self, run: list[tuple[Stmt, int]]) -> list[tuple[Stmt, int]]:
        body = [each for each, _ in run]
        outer = self.bound.difference(map(_bound_by, stmt.walk(body)))
        is_whole = any(isinstance(each, stmt.Scoped) for each in stmt.walk(body))
        if is_whole or sum(size for _, size in run) < _SMALLEST_STEP or outer & stmt.assigned(body):
            return run
        values = (
            value for each in stmt.walk(body) if not isinstance(each, stmt.Rethrow) for value in each.expressions()
        )
        given = read_among(outer, values)
        spans = [each.span for each in body if each.span]
        step = Step(
            stmt.Label("step"),
            body,
            ir.ListOf(ir.TRUE.type, tuple(map(ir.read, given))),
            span=spans[0] if spans else None,
        )
        return [(step, 2 + len(given) + 4 * len(exits(body)))]

    def _statement(self, statement: Stmt) -> tuple[Stmt, int]:
        copy, size = replace(statement), 1
        copy.rewrite(_with_short_lists)
        size += sum(self._expression(each)[0] for each in copy.expressions())
        for member in fields(statement):
            if any(getattr(statement, member.name) is each for each in statement.bodies()):
                body, own = self._body(getattr(statement, member.name))
                setattr(copy, member.name, body)
                size += own
        return copy, size

    def _expression(self, value: Expr) -> tuple[int, float]:
        """Its size and depth, without what is set apart."""
        if isinstance(value, ir.ClassConstant):
            # It is worked out once, in the service, where no method of a call is at hand.
            return 1, 1
        parts = {part: self._expression(part) for part in value.operands}
        size = 1 + sum(parts[part][0] for part in value.operands)
        for part in sorted(parts, key=parts.__getitem__, reverse=True):
            own, depth = parts[part]
            if depth >= _DEEPEST or (size > _LARGEST_STEP and own >= _SMALLEST_STEP):
                self.apart.add(part)
                size, parts[part] = size - own + 1, (1, 1)
        return size, _own_depth(value) + max((depth for _, depth in parts.values()), default=0)

    def _users(self) -> dict[ir.Variable, set[object]]:
        users: dict[ir.Variable, set[object]] = {}
        pending: list[tuple[Stmt | Expr, object]] = [(each, None) for each in reversed(self.body)]
        while pending:
            node, method = pending.pop()
            method = node if isinstance(node, Step) or node in self.apart else method
            if variable := getattr(node, "variable", None):
                users.setdefault(variable, set()).add(method)
            inner: list[Stmt | Expr] = [*(node.operands if isinstance(node, Expr) else node.expressions())]
            inner += [each for body in node.bodies() for each in body] if isinstance(node, Stmt) else []
            pending += [(each, method) for each in reversed(inner)]
        return users


def read_among(variables: set[ir.Variable], values: Iterable[Expr]) -> list[ir.Variable]:
    """In order of appearance."""
    found: list[ir.Variable] = []
    for value in values:
        wanted = variables & ir.variables_read(value)
        found += [each.variable for each in ir.walk(value) if isinstance(each, ir.Read) and each.variable in wanted]
    return list(dict.fromkeys(found))


def exits(body: Sequence[Stmt]) -> list[stmt.Return | stmt.Break | stmt.Continue]:
    """One of each jump that leads out of these statements."""
    inside = list(stmt.walk(body))
    own = {each.label for each in inside if isinstance(each, stmt.Labelled)}
    jumps = (each for each in inside if isinstance(each, stmt.Return | stmt.Break | stmt.Continue))
    return list({target_of(each): each for each in jumps if target_of(each)[1] not in own}.values())


def target_of(jump: Stmt) -> tuple[type[Stmt], stmt.Label | None]:
    return type(jump), getattr(jump, "label", None)


def _bound_by(statement: Stmt) -> ir.Variable | None:
    if isinstance(statement, stmt.ForEach | stmt.ForRange):
        return statement.variable
    return statement.error if isinstance(statement, stmt.Try) else None


def _runs(sized: list[tuple[Stmt, int]]) -> Iterator[list[tuple[Stmt, int]]]:
    """A run ends when it is full, or sooner where a comment starts a new passage."""
    run: list[tuple[Stmt, int]] = []
    total = 0
    for statement, size in sized:
        if run and not isinstance(run[-1][0], stmt.Comment):
            starts_passage = isinstance(statement, stmt.Comment) and total > _LARGEST_STEP / 2
            if starts_passage or total + size > _LARGEST_STEP:
                yield run
                run, total = [], 0
        run.append((statement, size))
        total += size * (not isinstance(statement, stmt.Comment))
    yield run


def _with_short_lists(value: Expr) -> Expr | None:
    """`x IN (a, b)` is `x IN (a) OR x IN (b)`, whose sides can be set apart."""
    if not isinstance(value, ir.AnyOf) or len(value.items) <= _LARGEST_STEP:
        return None
    if ir.has_effect(value.operand) or not all(map(ir.is_harmless, value.items)):
        return None
    starts = range(0, len(value.items), _LARGEST_STEP)
    lists: list[Expr] = [replace(value, items=value.items[start : start + _LARGEST_STEP]) for start in starts]
    return ir.join("OR", lists)
