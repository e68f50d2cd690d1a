"""Turns sqlglot's expressions into terms."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from engine.ir.analysis.resolver import Resolver
from engine.ir.analysis.scopes import Found, Relation
from engine.proof.data.functions import PARTS
from engine.proof.data.terms import (
    OPAQUE,
    Call,
    Cell,
    Constant,
    Count,
    Goal,
    Pick,
    Term,
    as_condition,
    call,
    exists,
    negated,
)
from engine.sql.module import Routine
from engine.sql.tokens import TokenKind
from engine.sql.types import UNKNOWN, Kind

# A query's result columns, each with its label.
Outputs = list[tuple[str, Term]]

_OPERATORS: dict[type[exp.Expr], str] = {
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.DPipe: "concat"},
    **{exp.Like: "like", exp.ILike: "ilike", exp.RegexpLike: "regexp", exp.SimilarTo: "similar"},
}
# The tree shows all of these as LIKE.
_MASKED = {"~*": "iregexp", "!~": "!regexp", "!~*": "!iregexp", "~~": "like", "~~*": "ilike", "!~~": "!like", "@@": "="}
_UNARY: dict[type[exp.Expr], str] = {exp.Trim: "trim", exp.Floor: "floor", exp.Ceil: "ceil"}
_TRANSPARENT = (exp.Paren, exp.Alias, exp.Collate, exp.AtTimeZone, exp.Ordered, exp.Order, exp.Window, exp.Escape)
_CLOCKS: dict[type[exp.Expr], Call] = {
    **dict.fromkeys((exp.CurrentTimestamp, exp.Localtimestamp), call("now")),
    exp.CurrentDate: call("date", call("now")),
}
_SYNONYMS = {
    name: own
    for own, names in {
        "coalesce": "ifnull",
        "now": "sysdate current_timestamp utc_timestamp clock_timestamp statement_timestamp transaction_timestamp",
        "length": "char_length character_length octet_length",
        "trim": "btrim ltrim rtrim",
        "lower": "lcase",
        "upper": "ucase",
        "substring": "substr mid",
        "format": "date_format to_char",
        "+": "date_add adddate",
        "-": "date_sub subdate age",
        "%": "mod",
        "day": "dayofmonth",
        "regexp": "regexp_like",
        "null": "isnull",
    }.items()
    for name in names.split()
}
# Over a group of one row, each gives that row's value.
_AGGREGATES = ("sum", "min", "max", "avg", "any_value", "bool_and", "bool_or", "every")


def picked(goal: Goal, value: Term) -> Term:
    """What a query gives for one of its result columns."""
    is_aggregate = any(count.goal and count.goal.sources == goal.sources for count in call("same", value).counts)
    return Pick(goal, value) if goal.sources and not is_aggregate else value


class ExpressionReader:
    def __init__(
        self,
        resolver: Resolver,
        read_query: Callable[[exp.Expr], tuple[Goal, Outputs]],
        read_function: Callable[[Routine, Sequence[Term]], Term],
        variables: Mapping[str, Term] | None = None,
    ) -> None:
        """With `variables`, it reads a trigger's or a function's SQL, whose queries stand for their values."""
        self._variables = variables
        self._read_function = read_function
        self.in_having = False
        self.resolver = resolver
        self.tree = resolver.tree
        self.fold = resolver.surroundings.grammar.catalog.fold
        # The goal being built, and the columns of each FROM item as last read.
        self.goal = Goal()
        self.columns: dict[Relation, dict[str, Term]] = {}
        # Result columns that HAVING may name.
        self.labels: dict[str, Term] = {}
        self._read_query = read_query
        self._arguments = {id(node): reference for reference, node in resolver.bindings.values()}

    def column(self, found: Found) -> Term:
        return self.columns.get(found.relation, {}).get(self.fold(found.column.name), OPAQUE)

    def term(self, node: exp.Expr | None) -> Term:
        if node is None:
            return Constant(None)
        if reference := self._arguments.get(id(node)):
            return (self._variables or {}).get(reference.name) or Cell(None, reference.name, reference.value.type)
        term = self._term(node)
        return negated(term) if node.args.get("negate") else term

    def _term(self, node: exp.Expr) -> Term:
        if isinstance(node, _TRANSPARENT):
            return self.term(node.this)
        if type(node) in _OPERATORS:
            return self._binary(node)
        if type(node) in _UNARY:
            return call(_UNARY[type(node)], self.term(node.this))
        match node:
            case exp.Column():
                found = self.resolver.values.found.get(id(node))
                return self.column(found) if found else self.labels.get(self.fold(self.tree.parts(node)[-1]), OPAQUE)
            case exp.Literal() | exp.National():
                return self._literal(node)
            case exp.Null():
                return Constant(None)
            case exp.Boolean():
                return Constant(node.this)
            case exp.Neg():
                return call("*", self.term(node.this), Constant(Decimal(-1)))
            case exp.Cast():
                type_ = self.resolver.values.types.get(id(node), UNKNOWN)
                inner = self.term(node.this)
                return call("date", inner) if type_.kind is Kind.DATE else call("cast", inner, Constant(type_))
            case exp.Interval():
                return call("interval", self.term(node.this), Constant(node.text("unit")))
            case exp.Extract():
                return call("part", Constant(node.name.lower()), self.term(node.expression))
            case exp.Substring():
                return self._call(
                    "substring", [node.args[key] for key in ("this", "start", "length") if node.args.get(key)]
                )
            case exp.Array():
                return self._call("array", node.expressions)
            case exp.Distinct():
                return self.term(node.expressions[0])
            case exp.Filter():
                self._choice(self.term(node.expression.this))
                return self.term(node.this)
            case exp.Case():
                return self._case(node)
            case exp.If():
                test = self._choice(self.term(node.this))
                return call("if", test, self.term(node.args["true"]), self.term(node.args.get("false")))
            case exp.Anonymous():
                return self._function(self.tree.name(node).lower(), node.expressions)
            case exp.Dot() if isinstance(node.expression, exp.Anonymous):
                return self.term(node.expression)
            case exp.Query():
                return self._scalar(node)
        return _CLOCKS.get(type(node)) or self._predicate(node)

    def _predicate(self, node: exp.Expr) -> Call:
        match node:
            case exp.And() | exp.Or():
                return Call(node.key, tuple(as_condition(self.term(part)) for part in node.flatten(unnest=False)))
            case exp.Xor():
                return call("<>", self.term(node.this), self.term(node.expression))
            case exp.Not():
                return negated(self.term(node.this))
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                value = self.term(node.this)
                return call("and", negated(call("null", value)), call("=", value, self.term(node.expression)))
            case exp.Is() if isinstance(node.expression, exp.Null):
                return call("null", self.term(node.this))
            case exp.NullSafeEQ() | exp.NullSafeNEQ():
                sides = self.term(node.this), self.term(node.expression)
                nulls = [call("null", side) for side in sides]
                same = call("or", call("and", *map(negated, nulls), call("=", *sides)), call("and", *nulls))
                return same if isinstance(node, exp.NullSafeEQ) else negated(same)
            case exp.Between():
                value, low, high = (self.term(node.args[key]) for key in ("this", "low", "high"))
                return call("and", call(">=", value, low), call("<=", value, high))
            case exp.In() if node.args.get("query"):
                return self._any("=", node.this, node.args["query"])
            case exp.In() if isinstance(node.this, exp.Tuple):
                return Call("or", tuple(self._pairs(node.this, item) for item in node.expressions))
            case exp.In():
                return self._call("in", [node.this, *node.expressions])
            case exp.Exists():
                return exists(self._read_query(node.this)[0])
        return OPAQUE

    def _call(self, name: str, args: Sequence[exp.Expr]) -> Call:
        return Call(name, tuple(map(self.term, args)))

    def _literal(self, node: exp.Expr) -> Term:
        index = self.tree.index(node)
        if isinstance(node, exp.National) or node.is_string:
            is_whole = index is not None and not isinstance(node.parent, exp.Interval)
            return Constant(self.tree.tokens[index or 0].value if is_whole else node.this)
        try:
            return Constant(Decimal(node.this))
        except InvalidOperation:
            return OPAQUE

    def _binary(self, node: exp.Expr) -> Term:
        name, right = _OPERATORS[type(node)], node.expression
        quantifier = self.tree.name(right).lower() if isinstance(right, exp.Anonymous) else right.key
        if quantifier in ("any", "some", "all"):
            inner = right.expressions[0] if isinstance(right, exp.Anonymous) else right.this
            if quantifier != "all":
                return self._any(name, node.this, inner)
            return negated(self._any(negated(call(name)).name, node.this, inner))
        if name == "=" and isinstance(node.this, exp.Tuple):
            return self._pairs(node.this, right)
        if name == "like":
            name = self._like_operator(right)
        term = self._call(name.lstrip("!"), [node.this, right])
        return negated(term) if name.startswith("!") else term

    def _like_operator(self, pattern: exp.Expr) -> str:
        indexes = [index for leaf in pattern.walk() if (index := self.tree.index(leaf)) is not None]
        before = (token for token in reversed(self.tree.tokens[: min(indexes, default=0)]) if token.key != "(")
        token = next(before, None)
        return _MASKED.get(token.key, OPAQUE.name) if token and token.kind is TokenKind.SYMBOL else "like"

    def _pairs(self, left: exp.Expr, right: exp.Expr) -> Call:
        if isinstance(right, exp.Query):
            return self._any("=", left, right)
        pairs = zip(left.expressions, right.expressions, strict=False)
        return Call("and", tuple(self._call("=", pair) for pair in pairs))

    def _any(self, operator: str, left: exp.Expr, right: exp.Expr) -> Call:
        if not isinstance(right.unnest(), exp.Query):
            return self._call("in", [left, right]) if operator == "=" else OPAQUE
        values = list(map(self.term, left.expressions if isinstance(left, exp.Tuple) else [left]))
        goal, outputs = self._read_query(right.unnest())
        tests = [call(operator, value, output) for value, (_, output) in zip(values, outputs, strict=False)]
        goal.conditions += tests
        return exists(goal) if goal.sources else Call("and", tuple(tests))

    def _scalar(self, node: exp.Expr) -> Term:
        goal, outputs = self._read_query(node)
        value = outputs[0][1] if outputs else OPAQUE
        if not goal.sources and goal.conditions:
            value = call("if", call("and", *goal.conditions), value, Constant(None))
        if self._variables is not None:
            return picked(goal, value)
        names = {self.tree.name(function).lower() for function in node.find_all(exp.Anonymous)}
        if names.isdisjoint((*_AGGREGATES, "count")) and not node.find(exp.Limit, exp.Fetch, exp.GroupConcat):
            for source in goal.sources:
                source.is_single = True
        self.goal.extras.append(goal)
        if isinstance(value, Count):
            return Count(goal) if goal.sources else OPAQUE
        return value

    def _choice(self, test: Term) -> Call:
        self.goal.choices.append(condition := as_condition(test))
        return condition

    def _case(self, node: exp.Case) -> Term:
        result = self.term(node.args.get("default"))
        for branch in reversed(node.args["ifs"]):
            test = self._call("=", [node.this, branch.this]) if node.this else self.term(branch.this)
            result = call("if", self._choice(test), self.term(branch.args["true"]), result)
        return result

    def _function(self, written: str, nodes: list[exp.Expr]) -> Term:
        name = _SYNONYMS.get(written, written)
        args = list(map(self.term, nodes))
        if routine := next((each for each in self.resolver.values.routines if each.name.lower() == written), None):
            return self._read_function(routine, args)
        is_value = self._variables is not None and not self.in_having
        match name, args:
            case "count", _ if is_value:
                return Count(self.goal) if self.goal.sources else OPAQUE
            case "count", _:
                return Count()
            case _, [value] if name in _AGGREGATES and is_value:
                return Pick(self.goal, value, name) if self.goal.sources else OPAQUE
            case _, [value] if name in _AGGREGATES:
                return value
            case _, [*_, text] if name.endswith(("to_tsvector", "to_tsquery")):
                return text
            case _, [value] if name in (*PARTS, "quarter"):
                return call("part", Constant(name), value)
            case "date_part", [Constant(str(unit)), value]:
                return call("part", Constant(unit.lower()), value)
            case "curdate" | "current_date" | "utc_date", _:
                return _CLOCKS[exp.CurrentDate]
            case "datediff", [later, earlier]:
                return call("-", call("date", later), call("date", earlier))
            case "timestampdiff", [_, earlier, later] if isinstance(nodes[0], exp.Column):
                return call("in_units", call("-", later, earlier), Constant(self.tree.name(nodes[0].this)))
            case "if", [test, then, otherwise]:
                return call("if", self._choice(test), then, otherwise)
            case "nullif", [value, other]:
                return call("if", call("=", value, other), Constant(None), value)
            case "coalesce", [Cell() as value, *_]:
                self._choice(call("null", value))
            case "find_in_set", [value, items]:
                return call("in", value, call("split", items))
            case "-", [value]:
                return call("-", call("now"), value)
        return Call(name, tuple(args))
