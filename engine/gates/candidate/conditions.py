"""A condition in normal form, so that its equivalent spellings compare equal."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from engine.gates.candidate.queries import table_names

_SIGNS: dict[type[exp.Expr], str] = {exp.EQ: "=", exp.NEQ: "<>", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}
_NEGATED = {"=": "<>", "<>": "=", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}
_FLIPPED = {">": "<", "<": ">", ">=": "<=", "<=": ">="}


@dataclass(frozen=True)
class Test:
    # A comparison's sign, or `""` or `NOT` before any other test.
    sign: str
    operands: tuple[exp.Expr, ...]

    def __str__(self) -> str:
        if len(self.operands) == 2:
            return f" {self.sign} ".join(map(spelled, self.operands))
        node = self.operands[0]
        rows = node.this if isinstance(node, exp.Exists) else node.args.get("query")
        return f"{self.sign} {f'EXISTS {spelled(rows)}' if rows else spelled(node)}".strip()


@dataclass(frozen=True)
class Either:
    # Each arm holds if all of its conditions do.
    arms: list[list["Test | Either"]]

    def __str__(self) -> str:
        arms = sorted({" AND ".join(sorted(set(map(str, arm)))) for arm in self.arms})
        return arms[0] if len(arms) == 1 else f"({' OR '.join(arms)})"


Condition = Test | Either


def spelled(node: exp.Expr) -> str:
    """A subquery is shown by its tables, as its own conditions are judged apart."""

    def plain(each: exp.Expr) -> exp.Expr:
        if isinstance(each, exp.Query):
            return exp.Var(this=f"(SELECT … FROM {', '.join(sorted(table_names(each)))})")
        if isinstance(each, exp.Placeholder):
            return exp.Var(this="?")
        return exp.Literal.number(int(each.this)) if isinstance(each, exp.Boolean) else each

    return _bare(node).transform(plain).sql()


def tests(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        yield from (test for arm in condition.arms for each in arm for test in tests(each))


def filters(block: exp.Expr) -> list[Condition]:
    """What every row of a query or a write meets: its WHERE, its HAVING, and the ON of its inner joins."""
    clauses = [clause.this for key in ("where", "having") if (clause := block.args.get(key))]
    clauses += [join.args["on"] for join in joins(block) if not join.side]
    return [each for clause in clauses for each in conjuncts(clause)]


def joins(block: exp.Expr) -> list[exp.Join]:
    own = (each for each in block.find_all(exp.Join) if each.find_ancestor(exp.Select, exp.Update, exp.Delete) is block)
    return [each for each in own if each.args.get("on")]


def conjuncts(node: exp.Expr, negated: bool = False) -> list[Condition]:
    node = _bare(node)
    negated ^= bool(node.args.get("negate"))
    match node:
        case exp.Not():
            return conjuncts(node.this, not negated)
        case exp.And() | exp.Or():
            return _joined([conjuncts(each, negated) for each in node.flatten()], isinstance(node, exp.And) != negated)
        case exp.Between() if not node.args.get("symmetric"):
            ends = (">=", node.args["low"]), ("<=", node.args["high"])
            return _joined([[_compare(node.this, sign, end, negated)] for sign, end in ends], not negated)
        case exp.In() if node.expressions:
            return _joined([[_compare(node.this, "=", each, negated)] for each in node.expressions], negated)
        case exp.Column():
            return [_compare(node, "<>", exp.false(), negated)]
        case exp.Is() if isinstance(node.expression, exp.Boolean) and not negated:
            return conjuncts(node.this, not node.expression.this)
    if type(node) in _SIGNS:
        return [_compare(node.this, _SIGNS[type(node)], node.expression, negated)]
    if node.args.get("negate"):
        node = node.copy()
        node.set("negate", None)
    return [Test("NOT" * negated, (node,))]


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def _joined(parts: list[list[Condition]], is_and: bool) -> list[Condition]:
    if is_and or len(parts) == 1:
        return [each for part in parts for each in part]
    nested = (part[0].arms if len(part) == 1 and isinstance(part[0], Either) else [part] for part in parts)
    return [Either([arm for arms in nested for arm in arms])]


def _compare(left: exp.Expr, sign: str, right: exp.Expr, negated: bool) -> Test:
    sign = _NEGATED[sign] if negated else sign
    first, second = sorted((left, right), key=lambda each: (not each.find(exp.Column), spelled(each)))
    if first is not left:
        sign = _FLIPPED.get(sign, sign)
    if isinstance(second, exp.Boolean) and second.this and sign in ("=", "<>"):
        sign, second = _NEGATED[sign], exp.false()
    return Test(sign, (_bare(first), _bare(second)))
