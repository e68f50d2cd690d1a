"""Types the expressions inside a statement, and finds which of its names are variables."""

import re
from typing import TYPE_CHECKING

from sqlglot import exp

from engine.ir.analysis.scopes import Found, QueryValue, Reference, Scope
from engine.ir.expressions import field_of
from engine.ir.values import Expr, Keyword, Literal, NamedArgument
from engine.options import Dialect
from engine.sql.cursor import Cursor
from engine.sql.module import Routine
from engine.sql.source import SourceFile, Untranslatable
from engine.sql.tokens import tokenize
from engine.sql.type_names import parse_type, row_type
from engine.sql.types import BOOLEAN, NULL, TEXT, UNKNOWN, VOID, Field, Kind, SqlType, array_of

if TYPE_CHECKING:
    from engine.ir.analysis.resolver import Resolver

# What sqlglot gives a node of its own, under the name that the dialects' built-ins know.
_NAMES: dict[type[exp.Expr], str] = {
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.IntDiv: "div", exp.Mod: "%", exp.Neg: "negate"},
    **{exp.DPipe: "||", exp.Pow: "^", exp.BitwiseAnd: "&", exp.BitwiseOr: "|", exp.Ceil: "ceil", exp.Floor: "floor"},
    **{exp.BitwiseLeftShift: "<<", exp.BitwiseRightShift: ">>"},
    **{exp.Substring: "substring", exp.StrPosition: "position", exp.Extract: "extract", exp.Overlay: "overlay"},
    **{exp.CurrentDate: "current_date", exp.CurrentTimestamp: "current_timestamp", exp.CurrentTime: "current_time"},
    **{exp.Localtimestamp: "localtimestamp", exp.CurrentUser: "current_user", exp.Initcap: "initcap"},
}
_TEXT_NODES = (exp.Trim, exp.GroupConcat, exp.JSONExtractScalar, exp.JSONBExtractScalar, exp.Introducer, exp.National)
_TRANSPARENT = (exp.Paren, exp.Alias, exp.Window, exp.Filter, exp.Order, exp.Ordered, exp.Collate, exp.IgnoreNulls)
_JSON_SET = re.compile(r"(?P<type>jsonb?)_(?:(?P<each>each)|array_elements)(?P<text>_text)?")
_SYNTAX = ("values", "row", "all", "some", "any", "merge_action", "json_table")
_COALESCES = ("coalesce", "ifnull")
_NEVER_NULL = ("count", "row_number", "rank", "dense_rank", "now")


def is_nullable(value: Expr) -> bool:
    if isinstance(value, Literal):
        return value.value is None
    return not isinstance(value, QueryValue) or value.nullable


class ValueTyper:
    def __init__(self, resolver: "Resolver") -> None:
        self.resolver = resolver
        self.tree = resolver.tree
        self.surroundings = resolver.surroundings
        self.semantics = resolver.surroundings.semantics
        self.found: dict[int, Found] = {}
        self.types: dict[int, SqlType] = {}
        self.routines: list[Routine] = []
        # Functions that are neither built in nor defined in the scripts.
        self.strangers: list[str] = []
        self._seen: set[int] = set()
        self._skipped: set[int] = set()

    def skip(self, column: exp.Expr) -> None:
        """Mark a name that cannot be a variable."""
        self._skipped.add(id(column))

    def visit_the_rest(self, scope: Scope) -> None:
        """No variable may stay unbound because it stands in a clause that the walk does not know."""
        for column in self.tree.root.find_all(exp.Column):
            if id(column) not in self._seen:
                self.visit(column, scope)

    def visit(self, node: exp.Expr, scope: Scope) -> Expr:
        value = self._value(node, scope)
        self.types[id(node)] = value.type
        return value

    def columns_of(self, call: exp.Expr, alias: str, scope: Scope) -> list[Field] | None:
        """The columns of a function in FROM."""
        known = len(self.routines)
        result = self.visit(call, scope).type
        name = self.tree.name(call) if isinstance(call, exp.Anonymous) else ""
        routine = next((each for each in self.routines[known:] if each.name == name), None)
        if name == "unnest" and len(call.expressions) > 1:
            return [Field(name, self.types[id(arg)].element or UNKNOWN) for arg in call.expressions]
        if routine is None and (found := _JSON_SET.fullmatch(name)):
            value = Field("value", TEXT if found["text"] else SqlType(Kind.JSON, found["type"]))
            return [Field("key", TEXT), value] if found["each"] else [value]
        if result.kind is Kind.UNKNOWN or (result.kind is Kind.ROW and not result.fields):
            return None
        outputs = [each.name for each in routine.parameters if each.mode not in ("in", "variadic")] if routine else []
        return list(result.fields) or [Field(next(filter(None, outputs), alias), result)]

    def either(self, values: list[Expr]) -> Expr:
        known = all(value.type.kind is not Kind.UNKNOWN for value in values)
        return QueryValue(self.semantics.common_type(values) if known else UNKNOWN, any(map(is_nullable, values)))

    def declared(self, node: exp.Expr | None) -> SqlType:
        grammar = self.surroundings.grammar
        try:
            text = SourceFile("", node.sql(dialect=grammar.dialect.value) if node else "")
            cursor = Cursor(tokenize(text.whole(), grammar.dialect), grammar.dialect)
            return parse_type(cursor, grammar.catalog, grammar.search_path, cast=True)
        except Untranslatable:
            return UNKNOWN

    def _value(self, node: exp.Expr, scope: Scope) -> Expr:
        match node:
            case exp.Column():
                return self._column(node, scope)
            case exp.Literal():
                return self.semantics.string(node.this) if node.is_string else self.semantics.number(node.this)
            case exp.Null():
                return Literal(NULL, None)
            case exp.Boolean():
                return Literal(BOOLEAN, node.this)
            case exp.Var() | exp.Star():
                return Keyword(VOID, node.name.upper())
            case exp.Query() | exp.Values():
                outputs = self.resolver.statement(node, scope)
                return QueryValue(outputs[0].value.type if outputs and len(outputs) == 1 else UNKNOWN)
            case exp.Dot():
                return self._dot(node, scope)
            case exp.Anonymous():
                return self._function(node, (self.tree.name(node),), scope)
            case exp.Case():
                return self._case(node, scope)
        parts = {id(child): self.visit(child, scope) for child in node.iter_expressions()}
        return self._combined(node, parts.get(id(node.this), QueryValue(UNKNOWN)), list(parts.values()))

    def _combined(self, node: exp.Expr, first: Expr, parts: list[Expr]) -> Expr:
        mysql = self.tree.dialect is Dialect.MYSQL
        if isinstance(node, _TRANSPARENT):
            return first
        if isinstance(node, exp.Distinct):
            return parts[0] if parts else first
        if isinstance(node, exp.WithinGroup) and isinstance(node.this, exp.Anonymous):
            direct = [QueryValue(self.types[id(arg)]) for arg in node.this.expressions]
            return self._built_in(self.tree.name(node.this), [*direct, self._sorted_value(node)])
        if isinstance(node, exp.AtTimeZone):
            return self._built_in("timezone", parts[::-1])
        if isinstance(node, exp.Kwarg):
            return NamedArgument(parts[-1].type, node.this.name.lower(), parts[-1])
        if isinstance(node, exp.Cast):
            return QueryValue(self.declared(node.to), is_nullable(first) or mysql)
        if isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.RegexpLike):
            return QueryValue(BOOLEAN, not isinstance(node, exp.Exists | exp.Is))
        if isinstance(node, _TEXT_NODES):
            return QueryValue(TEXT)
        if isinstance(node, exp.JSONExtract | exp.JSONBExtract) and first.type.kind is Kind.JSON:
            return QueryValue(first.type)
        if isinstance(node, exp.Interval) and not mysql:
            return QueryValue(SqlType(Kind.INTERVAL, "interval"))
        if isinstance(node, exp.Add | exp.Sub) and isinstance(node.expression, exp.Interval) and mysql:
            amount = QueryValue(self.types.get(id(node.expression.this), UNKNOWN))
            return self._built_in("date_add", [first, amount, Keyword(VOID, node.expression.text("unit").upper())])
        if isinstance(node, exp.Array) and parts and (element := self.either(parts).type) != UNKNOWN:
            return QueryValue(array_of(TEXT if element.kind in (Kind.UNTYPED, Kind.NULL) else element), nullable=False)
        if isinstance(node, exp.Bracket) and first.type.element:
            return QueryValue(first.type if node.find(exp.Slice) else first.type.element)
        return self._built_in(_NAMES[type(node)], parts) if type(node) in _NAMES else QueryValue(UNKNOWN)

    def _sorted_value(self, node: exp.WithinGroup) -> Expr:
        return QueryValue(self.types.get(id(node.expression.expressions[0]), UNKNOWN))

    def _built_in(self, name: str, args: list[Expr]) -> Expr:
        return QueryValue(self.semantics.result_type(name, args) or UNKNOWN, name not in _NEVER_NULL)

    def _case(self, node: exp.Case, scope: Scope) -> Expr:
        for test in [node.this, *(branch.this for branch in node.args["ifs"])]:
            if test:
                self.visit(test, scope)
        results = [self.visit(branch.args["true"], scope) for branch in node.args["ifs"]]
        otherwise = node.args.get("default")
        return self.either([*results, self.visit(otherwise, scope) if otherwise else Literal(NULL, None)])

    def _dot(self, node: exp.Dot, scope: Scope) -> Expr:
        if isinstance(node.expression, exp.Anonymous) and isinstance(node.this, exp.Identifier):
            return self._function(node.expression, (self.tree.name(node.this), self.tree.name(node.expression)), scope)
        row, name = self.visit(node.this, scope), self.tree.name(node.expression)
        return QueryValue(next((each.type for each in row.type.fields if each.name == name), UNKNOWN))

    def _function(self, node: exp.Anonymous, name: tuple[str, ...], scope: Scope) -> Expr:
        if isinstance(node.parent, exp.Table) and node.parent.args.get("db"):
            name = (self.tree.name(node.parent.args["db"]), *name)
        own = name[-1].lower()
        args = [self.visit(arg, scope) for arg in node.expressions]
        if own in ("timestampdiff", "timestampadd", "get_format") and args:
            self._unbind(node.expressions[0])
            args[0] = Keyword(VOID, self.tree.name(node.expressions[0].this).upper())
        if len(args) == 2 and isinstance(interval := node.expressions[1], exp.Interval) and own[:3] in ("dat", "add"):
            unit = Keyword(VOID, interval.text("unit").upper())
            if self.tree.dialect is Dialect.MYSQL:
                return self._built_in("date_add", [args[0], QueryValue(self.types[id(interval.this)]), unit])
        if own in _COALESCES and args:
            return QueryValue(self.either(args).type, all(map(is_nullable, args)))
        if own == "if" and len(args) == 3:
            return self.either(args[1:])
        if own == "nullif" and args:
            return QueryValue(self.either(args if self.tree.dialect is Dialect.POSTGRES else args[:1]).type)
        if routine := self.surroundings.routine(name, args):
            self.routines.append(routine)
            if len(name) == 1 and (index := self.tree.index(node)) is not None:
                self.resolver.function_schemas[index] = routine.schema
            return QueryValue(self.surroundings.result_of(routine))
        if self.semantics.result_type(own, args) is None and own not in _SYNTAX:
            self.strangers.append(".".join(name))
        return self._built_in(own, args)

    def _unbind(self, node: exp.Expr) -> None:
        bindings = self.resolver.bindings
        for place in [place for place, (_, bound) in bindings.items() if bound is node]:
            del bindings[place]

    def _column(self, node: exp.Column, scope: Scope) -> Expr:
        self._seen.add(id(node))
        parts = self.tree.parts(node)
        found = None if node.is_star else scope.column(parts)
        names_relation = len(parts) > 1 and scope.relation(parts[-2]) is not None
        if id(node) not in self._skipped and not (node.is_star and names_relation):
            reference = self.surroundings.reference(parts[:-1] if node.is_star else parts, self.resolver.span(node))
            if reference and (found is None or self._variable_wins(node, reference, found)):
                return self._bind(node, reference)
        if found:
            self.found[id(node)] = found
            return QueryValue(found.column.type, found.column.nullable)
        whole = scope.relation(parts[0]) if len(parts) == 1 else None
        if whole and whole.table and whole.table.kind != "temporary" and self.tree.dialect is Dialect.POSTGRES:
            return QueryValue(row_type(whole.table))
        return QueryValue(UNKNOWN)

    def _variable_wins(self, node: exp.Column, reference: Reference, found: Found) -> bool:
        span, name = self.resolver.span(node), found.column.name
        if self.tree.dialect is Dialect.MYSQL:
            message = f"{name} is both a variable and a column of {found.relation.alias}. The variable is meant here."
            self.surroundings.note(span, "variable-hides-column", "warning", message)
        if self.surroundings.prefers != "neither":
            return self.surroundings.prefers == "variable"
        meant = "column" if reference.is_output else "variable"
        message = (
            f"{name} is both a variable and a column of {found.relation.alias}, so PostgreSQL refuses this statement"
            f" when it runs (42702). The Java takes it for the {meant}."
        )
        self.surroundings.note(span, "ambiguous-name", "review", message)
        return not reference.is_output

    def _bind(self, node: exp.Column, reference: Reference) -> Expr:
        first = self.tree.index(node.parts[0])
        if first is None:
            raise Untranslatable(self.resolver.span(node), f"{reference.name} cannot be bound where it stands")
        place, whole = range(first, first + 2 * len(node.parts) - 1), node
        outer = node.parent.parent if isinstance(node.parent, exp.Paren) else None
        names = [each.name for each in reference.value.type.fields]
        value = QueryValue(reference.value.type)
        if isinstance(outer, exp.Dot) and (name := self.tree.name(outer.expression)) in names:
            # (row).field
            place, whole = range(place.start - 1, place.stop + 3), outer  # type: ignore[assignment]
            reference = Reference(field_of(reference.value, names.index(name)), f"{reference.name}.{name}")
        self.resolver.bindings[place] = (reference, whole)
        return value
