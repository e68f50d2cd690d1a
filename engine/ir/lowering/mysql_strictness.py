"""Errors that strict mode raises inside a routine, but not for the same SQL from a client."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sqlglot import exp

from engine.ir import expressions as ir
from engine.ir.analysis.statement import SqlStatement
from engine.ir.builtins.mysql import MySqlSemantics
from engine.ir.builtins.mysql.conversions import is_copied
from engine.ir.builtins.mysql.mode import Mode
from engine.ir.lowering.context import Context
from engine.ir.lowering.errors import ROUTINE_EXCEPTION, error_variable
from engine.ir.statements import Stmt, Throw, Try
from engine.ir.values import SESSION, Apply, Expr, Nulls
from engine.sql.catalog import Column
from engine.sql.expression_tree import Node, UserVariable
from engine.sql.select_list import closing, output_items
from engine.sql.tokens import Token, TokenKind

_DIVISIONS = ("/", "%", "DIV", "MOD")
_CONVERSIONS = ("STR_TO_DATE", "CAST", "CONVERT", "LN", "LOG", "LOG2", "LOG10", "ADDTIME", "SUBTIME", "TIMESTAMP")
_AGGREGATES = ("SUM", "AVG", "MIN", "MAX", "COUNT", "GROUP_CONCAT")


def mode_of(ctx: Context) -> Mode:
    assert isinstance(ctx.semantics, MySqlSemantics)
    return ctx.semantics.mode


def _may_warn(ctx: Context, tokens: Sequence[Token]) -> bool:
    def is_safe_divisor(token: Token) -> bool:
        return token.key == "NULLIF" or (token.kind is TokenKind.NUMBER and bool(token.value.strip("0.")))

    return mode_of(ctx).raises and any(
        (token.key in _CONVERSIONS and following.key == "(")
        or (token.key in _DIVISIONS and mode_of(ctx).raises_on_zero and not is_safe_divisor(following))
        for token, following in pairwise(tokens)
    )


def checked(value: Expr) -> Expr:
    """The value, unless the query that has just given it left a warning that strict mode makes an error."""
    return Apply(value.type, SESSION, "strictly", (value,), Nulls.STRICT, may_fail=True, volatile=True)


def with_checked_queries(ctx: Context, value: Expr) -> Expr:
    """For a value that is assigned or returned: all of each subquery in it is worked out strictly."""

    def check(part: Expr) -> Expr | None:
        if not isinstance(part, ir.RunQuery):
            return None
        span = part.query.span
        tokens = [each for each in ctx.survey.tokens if span.start <= each.span.start < span.end]
        # The database works out mostly what Java cannot convert, so that may warn too.
        converts = part.query.stands_in and mode_of(ctx).raises and "JSON_" not in span.text.upper()
        return checked(part) if converts or _may_warn(ctx, tokens) else part

    return ir.rewrite(value, check) if ctx.mysql else value


def first_strict_column(ctx: Context, query: Sequence[Token], targets: Sequence[Node]) -> int | None:
    """Of a SELECT INTO. Only the select list is strict there, and not the arguments of its aggregates."""
    for index, (place, target) in enumerate(zip(output_items(query), targets, strict=False)):
        item = list(query[place.start : place.stop])
        for start in reversed(range(len(item) - 1)):
            if item[start].key in _AGGREGATES and item[start + 1].key == "(":
                del item[start + 1 : closing(item, start + 1)]
        if _may_warn(ctx, item) and not isinstance(target, UserVariable):
            return index
    return None


def _stored(sql: SqlStatement) -> Iterator[tuple[Column, exp.Expr]]:
    """Each column that an INSERT or an UPDATE sets, with its value."""
    root = sql.tree.root
    written = {write.table for write in sql.resolver.writes}
    columns = [column for table in sql.resolver.reads if table.name in written for column in table.columns]
    by_name = {column.name.lower(): column for column in reversed(columns)}
    setter = root.args.get("conflict") if isinstance(root, exp.Insert) else root
    for each in setter.expressions if setter else ():
        if isinstance(each, exp.EQ) and (column := by_name.get(sql.tree.parts(each.this)[-1].lower())):
            yield column, each.expression
    if isinstance(root, exp.Insert) and root.expression:
        listed = root.this.expressions if isinstance(root.this, exp.Schema) else ()
        names = [sql.tree.name(each).lower() for each in listed] or [column.name.lower() for column in columns]
        for row in root.expression.expressions if isinstance(root.expression, exp.Values) else [root.expression]:
            for name, value in zip(names, row.expressions, strict=False):
                if name in by_name:
                    yield by_name[name], value.unalias()


def _narrowed(ctx: Context, sql: SqlStatement) -> list[tuple[Column, Expr]]:
    if not ctx.mysql or not mode_of(ctx).strict or any(token.key == "IGNORE" for token in sql.tree.tokens[:3]):
        return []
    bound = {id(node): reference.value for reference, node in sql.resolver.bindings.values()}
    return [
        (column, value)
        for column, node in _stored(sql)
        if (value := bound.get(id(node)))
        and column.type.name == "varchar"
        and (value.type.length or 0) > (column.type.length or 0)
        and is_copied(mode_of(ctx), value, column.type)
    ]


def copying(ctx: Context, sql: SqlStatement, computed: dict[ir.Variable, Expr]) -> list[str]:
    """A bare VARCHAR variable that is too long for its column is error 1265, where a bound one is 1406.

    Plain INSERT ... VALUES always stores it, so there its check goes into `computed`. Gives the other such columns.
    """
    root, columns = sql.tree.root, []
    is_certain = isinstance(root.expression, exp.Values) and not root.args.get("conflict")
    for column, value in _narrowed(ctx, sql):
        if is_certain and isinstance(value, ir.Read) and value.variable not in computed:
            args = (value, ir.integer(column.type.length or 0), ir.text(column.name))
            computed[value.variable] = Apply(value.type, "NamedCasts", "copyVarchar", args, may_fail=True)
        else:
            columns.append(column.name)
    return list(dict.fromkeys(columns))


def reporting_copies(body: list[Stmt], columns: Sequence[str]) -> list[Stmt]:
    if not columns:
        return body
    error = error_variable()
    raised = ir.Method(ROUTINE_EXCEPTION, ir.read(error), "asCopyInto", tuple(map(ir.text, columns)))
    return [Try(body, error, [Throw(raised)])]


def naming(value: Expr, variable: str) -> Expr:
    """A conversion whose error names the variable, as the server's does."""
    can_name = {"Casts": ("to", "decimal"), "DateCasts": ("to",), "TextCasts": ("varchar", "copyVarchar", "fixedChar")}
    if not isinstance(value, Apply) or not value.may_fail or not value.method.startswith(can_name.get(value.owner, ())):
        return value
    if value.method in ("toBoolean", "toDecimal", "toBit", "toYear", "toDouble", "toFloat", "toTime"):
        return value
    return replace(value, owner="NamedCasts", args=(*value.args, ir.text(variable)), plain=None)
