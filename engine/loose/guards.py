"""Keeps an UPDATE or DELETE that would hit a whole table from becoming a method."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations

from sqlglot import exp

from engine.ir.analysis.scopes import Found
from engine.ir.analysis.statement import SqlStatement
from engine.loose.columns import is_delete_flag, is_state_flag
from engine.sql.source import Untranslatable


class Reach(IntEnum):
    """How many rows a condition lets through, fewest first."""

    SOME = 0
    # All but a few, or as many as the caller's pattern or list allows.
    OPEN = 1
    FLAG = 2
    ALL = 3


_REASONS = {
    Reach.FLAG: "the WHERE of this {} can be met by a state flag alone, so it would hit every row in that state",
    Reach.ALL: "the WHERE of this {} can be true for every row",
}
_OPPOSITES: dict[type[exp.Expr], tuple[type[exp.Expr], ...]] = {
    exp.EQ: (exp.NEQ,),
    exp.GT: (exp.LTE,),
    exp.GTE: (exp.LT, exp.LTE),
}


def guard(sql: SqlStatement) -> None:
    """Raises Untranslatable for a write with no real condition, and notes the doubtful ones."""
    for write in sql.tree.root.find_all(exp.Update, exp.Delete):
        if write.find_ancestor(exp.Merge):
            continue
        verb, where = write.key.upper(), write.args.get("where")
        if where is None:
            raise Untranslatable(sql.span, f"this {verb} has no WHERE, so it would hit every row; name the rows")
        reach = _Conditions(sql, write).reach(where.this)
        if reach in _REASONS:
            raise Untranslatable(sql.resolver.span(where), f"{_REASONS[reach].format(verb)}; name the rows")
        if reach is Reach.OPEN:
            message = f"This {verb} picks rows only by a pattern or by exclusion, so an argument can make it hit all."
            sql.surroundings.note(sql.span, "broad-write", "review", message)
    deleted = {write.table for write in sql.resolver.writes if write.event == "DELETE"}
    for table in sql.resolver.reads if sql.tree.root.find(exp.Delete) else ():
        flag = next((column.name for column in table.columns if is_delete_flag(column.name)), None)
        if flag and table.name in deleted:
            message = f"This removes rows of {table.name} for good, although {flag} is there to mark them as deleted."
            sql.surroundings.note(sql.span, "physical-delete", "review", message)


class _Conditions:
    def __init__(self, sql: SqlStatement, owner: exp.Expr) -> None:
        self.sql = sql
        self.relations = sql.resolver.scopes[id(owner)].relations

    def reach(self, node: exp.Expr, negated: bool = False) -> Reach:
        while isinstance(node, exp.Paren | exp.Not | exp.Escape):
            node, negated = node.this, negated != isinstance(node, exp.Not)
        if not isinstance(node, exp.And | exp.Or):
            return self._test(node, negated != bool(node.args.get("negate")))
        parts = list(node.flatten())
        reaches = [self.reach(part, negated) for part in parts]
        if isinstance(node, exp.And) != negated:
            return min(reaches)
        return Reach.ALL if any(self._complete(*pair) for pair in combinations(parts, 2)) else max(reaches)

    def _columns(self, node: exp.Expr) -> list[Found]:
        """Those of the rows that are written, or joined to them."""
        found = (self.sql.resolver.values.found.get(id(column)) for column in node.find_all(exp.Column))
        return [each for each in found if each and each.relation in self.relations]

    def _test(self, test: exp.Expr, negated: bool) -> Reach:
        columns = self._columns(test)
        if not columns or self._meets_itself(test) or (not negated and self._holds_always(test, columns)):
            return Reach.ALL
        if all(is_state_flag(found.column) for found in columns):
            return Reach.FLAG
        if isinstance(test, exp.Is) and negated and isinstance(test.expression, exp.Null):
            return Reach.OPEN if columns[0].column.nullable else Reach.ALL
        if not isinstance(test, exp.Predicate | exp.RegexpLike | exp.Anonymous | exp.MatchAgainst):
            # A bare value, as in `WHERE id`.
            return Reach.ALL
        if isinstance(test, exp.In) and not negated and (inner := self._own_rows(test, columns[0])) is not None:
            return inner
        is_exclusion = isinstance(test, exp.NEQ | exp.NullSafeNEQ) != negated
        is_pattern = isinstance(test, exp.Like | exp.ILike | exp.RegexpLike)
        return Reach.OPEN if is_exclusion or is_pattern else Reach.SOME

    def _meets_itself(self, test: exp.Expr) -> bool:
        """A column on both sides, as in `id = COALESCE(?, id)`."""
        if not isinstance(test, exp.Predicate) or test.find(exp.Select):
            return False
        others = [found for side in test.iter_expressions() if side is not test.this for found in self._columns(side)]
        return any(found in others for found in self._columns(test.this))

    def _holds_always(self, test: exp.Expr, columns: list[Found]) -> bool:
        if not isinstance(test, exp.Binary):
            return False
        left, right = self._columns(test.this), self._columns(test.expression)
        if left and right and not test.find(exp.Select):
            # A join picks no row by itself.
            return isinstance(test, exp.EQ) and left[0].relation is not right[0].relation
        if isinstance(test, exp.Like | exp.ILike | exp.RegexpLike):
            pattern = "".join(self._pieces(test.expression))
            if isinstance(test, exp.RegexpLike):
                return pattern in ("", ".", ".*", ".+", "^", "$", "^.*$", "^.*")
            return "%" in pattern and not pattern.strip("%_")
        bound = self._written((test.expression if left else test.this).unnest())
        is_above = isinstance(test, (exp.GT, exp.GTE, exp.NEQ) if left else (exp.LT, exp.LTE, exp.NEQ))
        is_floor = bound in ("0", "") or bound[:1] == "-" or (bound == "1" and isinstance(test, exp.GTE | exp.LTE))
        table = columns[0].relation.table
        # `id > 0`, the usual way around MySQL's safe-update mode.
        return is_above and is_floor and table is not None and columns[0].column.name in table.primary_key

    def _pieces(self, pattern: exp.Expr) -> Iterator[str]:
        for node in pattern.walk(bfs=False):
            if isinstance(node, exp.Literal | exp.Column):
                yield self._written(node)

    def _written(self, node: exp.Expr) -> str:
        """A literal's value; for anything else, a text that only the same expression has."""
        index = self.sql.tree.index(node)
        if isinstance(node, exp.Literal):
            return str(node.this) if index is None else self.sql.tree.tokens[index].value
        if isinstance(node, exp.Neg):
            return f"-{self._written(node.this)}"
        indexes = (self.sql.tree.index(leaf) for leaf in node.walk())
        return "(" + " ".join(self.sql.tree.tokens[each].span.text.lower() for each in indexes if each is not None)

    def _own_rows(self, test: exp.In, column: Found) -> Reach | None:
        """For `id IN (SELECT id FROM the same table ...)`, the reach of the inner condition."""
        for select in test.find_all(exp.Select):
            scope = self.sql.resolver.scopes.get(id(select))
            if scope and [each.table for each in scope.relations] == [column.relation.table]:
                where = select.args.get("where")
                if select.args.get("limit") or select.args.get("having"):
                    return None
                return _Conditions(self.sql, select).reach(where.this) if where else Reach.ALL
        return None

    def _complete(self, first: exp.Expr, second: exp.Expr) -> bool:
        """Whether one of the two holds for any value, as with `a = 1 OR a <> 1`."""
        (one, one_negated), (other, other_negated) = _bare(first), _bare(second)
        if self._written(one) != self._written(other):
            return False
        if type(one) is type(other):
            return one_negated != other_negated
        return type(other) in _OPPOSITES.get(type(one), ()) or type(one) in _OPPOSITES.get(type(other), ())


def _bare(test: exp.Expr) -> tuple[exp.Expr, bool]:
    negated = False
    while isinstance(test, exp.Paren | exp.Not):
        test, negated = test.this, negated != isinstance(test, exp.Not)
    return test, negated != bool(test.args.get("negate"))
