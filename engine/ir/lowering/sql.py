"""Statements that run in the database: DML, result sets and transaction control."""

from collections.abc import Sequence
from dataclasses import replace

from engine.ir import expressions as ir
from engine.ir.analysis.cardinality import Cardinality
from engine.ir.lowering import (
    assignments,
    commands,
    current_of,
    database_values,
    dynamic,
    into,
    mysql_busy_tables,
    mysql_handlers,
    mysql_settings,
    mysql_strictness,
    postgres_sql,
    queries,
    results,
    values,
)
from engine.ir.lowering.context import Context
from engine.ir.lowering.errors import new_error
from engine.ir.lowering.row_source import Wish
from engine.ir.lowering.variables import Symbol
from engine.ir.statements import Assign, Evaluate, Throw
from engine.ir.values import SESSION, Apply, Expr, Nulls
from engine.ir.words import bare_name
from engine.sql import expression_tree as expr
from engine.sql import statement_tree as tree
from engine.sql.cursor import span_of
from engine.sql.expression_parser import QUERY_STARTS, parse_expression
from engine.sql.select_list import closing, find_keyword, list_items
from engine.sql.tokens import Token, TokenKind
from engine.sql.types import BOOLEAN, INT, VOID

_CHANGES = ("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE")
_SESSION_METHODS = {
    **{"start": "startTransaction", "commit": "commit", "rollback": "rollback", "savepoint": "savepoint"},
    **{"rollback to": "rollbackTo", "release": "releaseSavepoint", "start reading": "startReadOnlyTransaction"},
}


def statement(ctx: Context, sql: tree.Sql) -> None:
    if isinstance(sql.query, tree.DynamicQuery):
        dynamic.execute(ctx, sql)
        return
    with ctx.scope():
        tokens = (
            _with_own_state(ctx, sql.query.tokens) if ctx.mysql else current_of.by_current_key(ctx, sql.query.tokens)
        )
        query = tree.StaticQuery(tokens)
        if sql.into:
            into.select_into(ctx, replace(sql, query=query))
        elif is_query(tokens):
            _select(ctx, query, discards=sql.discards)
        elif tokens[0].key in (*_CHANGES, "WITH"):
            _change(ctx, tokens)
        elif ctx.mysql and tokens[0].key == "SET":
            mysql_settings.set_setting(ctx, tokens)
        else:
            commands.command(ctx, tokens)
    if ctx.mysql and not sql.into and not queries.plain_items(ctx, sql.query.tokens):
        mysql_handlers.check_warnings(ctx, ignores=any(token.key == "IGNORE" for token in tokens[:3]))


def _with_own_state(ctx: Context, tokens: Sequence[Token]) -> Sequence[Token]:
    """Bind what now lives in Java: the text of a dynamic statement, ROW_COUNT() and FOUND_ROWS()."""
    if queries.plain_items(ctx, tokens):
        return tokens
    counts = {"ROW_COUNT": ctx.row_count}
    counts |= {} if "SQL_CALC_FOUND_ROWS" in ctx.survey.words else {"FOUND_ROWS": ctx.found_rows}
    bound = [
        Token(TokenKind.QUOTED, token.span, token.value.lower(), "")
        if token.kind is TokenKind.VARIABLE and token.value.lower() in ctx.survey.statement_texts
        else token
        for token in tokens
    ]
    for index in reversed(range(len(tokens) - 2)):
        count = counts.get(tokens[index].key)
        if count and tokens[index + 1].key == "(":
            ctx.declare(Symbol(count.name, count, ctx.body))
            bound[index : index + 3] = [Token(TokenKind.QUOTED, span_of(tokens[index : index + 3]), count.name, "")]
    return bound


def is_query(tokens: Sequence[Token]) -> bool:
    main = find_keyword(tokens, ("SELECT", *_CHANGES)) if tokens[0].key == "WITH" else None
    return tokens[0].key in (*QUERY_STARTS, "(") and (main is None or tokens[main].key == "SELECT")


def _select(ctx: Context, query: tree.StaticQuery, *, discards: bool) -> None:
    if discards or (ctx.source.language == "sql" and not ctx.mysql):
        _perform(ctx, query)
    elif ctx.mysql:
        result_set(ctx, query)
    else:
        postgres_sql.no_destination(ctx)


def result_set(ctx: Context, query: tree.StaticQuery | tree.DynamicQuery) -> None:
    rows = queries.read(ctx, query, Wish(as_row=True, hints=[f"@{ctx.source.name} row"]))
    listed = rows.all()
    first = rows.element.fields[0].name if rows.element.fields else "dynamic"
    is_total = rows.cardinality is Cardinality.ONE and into.row_name(listed, "") != ""
    name = "summary" if is_total else f"{into.row_name(listed, bare_name(first))} rows"
    if ctx.tracks(ctx.found_rows):
        listed = ctx.keep("rows", listed)
        ctx.set_status(ctx.found_rows, ir.Method(INT, listed, "size"))
    results.send(ctx, listed, name)
    ctx.set_status(ctx.row_count, ir.integer(-1))


def _perform(ctx: Context, query: tree.StaticQuery) -> None:
    if items := queries.plain_items(ctx, query.tokens):
        for node, _ in items:
            discard(ctx, values.expression(ctx, node))
        ctx.set_status(ctx.found, ir.TRUE)
        ctx.set_status(ctx.row_count, ir.integer(0 if ctx.mysql else 1))
        return
    rows = queries.read(ctx, query, Wish())
    if rows.single and rows.solid and not ctx.tracks(ctx.row_count) and ctx.tracks(ctx.found):
        ctx.emit(Assign(ctx.found, ir.negate(ir.is_null(rows.single()))))
    elif ctx.tracks(ctx.found) or ctx.tracks(ctx.row_count):
        counted(ctx, ir.Method(INT, rows.listed(), "size"))
    else:
        discard(ctx, rows.single() if rows.single else rows.listed())


def discard(ctx: Context, value: Expr) -> None:
    """Work a value out for what that does."""
    while isinstance(value, ir.FieldOf | ir.ListOf) or (isinstance(value, Apply) and value.method == "orEmpty"):
        value = next(iter(value.operands), ir.TRUE)
    if isinstance(value, ir.RunQuery | ir.CallRoutine | ir.Method) or (isinstance(value, Apply) and not value.plain):
        ctx.emit(Evaluate(value))
    elif not ir.is_harmless(value):
        ctx.emit(Assign(ir.Variable("unused", value.type, "helper"), value))


def counted(ctx: Context, count: Expr) -> None:
    if ctx.tracks(ctx.row_count):
        ctx.emit(Assign(ctx.row_count, count, droppable=True))
        count = ir.read(ctx.row_count)
    elif not ctx.tracks(ctx.found):
        ctx.emit(Evaluate(count))
    ctx.set_status(ctx.found, ir.Comparison(BOOLEAN, ">", count, ir.integer(0)))


def _change(ctx: Context, tokens: Sequence[Token]) -> None:
    sql, computed = database_values.with_java_parts(ctx, tokens, _calls_among_values(ctx, tokens))
    if sql.gives_rows and ctx.source.language != "sql":
        raise ctx.refuse("this statement has RETURNING but no INTO, so PostgreSQL refuses it when it runs (42601)")
    if sql.gives_rows:
        listed = queries.statement_rows(ctx, sql, Wish()).listed()
        ctx.emit(Evaluate(database_values.substituted(listed, computed)))
    else:
        copied = mysql_strictness.copying(ctx, sql, computed)
        with ctx.collect() as body:
            counted(ctx, database_values.substituted(sql.count(), computed))
        ctx.emit(*mysql_strictness.reporting_copies(body, copied))


def _calls_among_values(ctx: Context, tokens: Sequence[Token]) -> list[expr.Node]:
    """The module's functions that INSERT ... VALUES calls just once, and that Java can call in its place."""
    start = find_keyword(tokens, ("VALUES",)) if tokens[0].key == "INSERT" else None
    if start is None or start + 2 >= len(tokens) or tokens[start + 1].key != "(":
        return []
    after = closing(tokens, start + 1) + 1
    if after < len(tokens) and tokens[after].key == ",":
        return []
    if mysql_busy_tables.in_statement(ctx, tokens):
        return []
    items = [tokens[place.start : place.stop] for place in list_items(tokens, start + 2, ())]
    nodes = [parse_expression(item, ctx.grammar) for item in items if item]
    return [
        node
        for node in nodes
        if database_values.is_routine_call(ctx, node)
        and all(ctx.symbol(part.parts) for part in node.walk() if isinstance(part, expr.Name))
        # If the INSERT fails, only the server can undo what the function wrote.
        and not (ctx.mysql and assignments.calls_a_writer(ctx, values.value(ctx, node)))
    ]


def transaction(ctx: Context, statement: tree.Transaction) -> None:
    ctx.features.add("savepoint" if statement.savepoint else "transaction")
    if not ctx.mysql and ctx.source.kind == "function":
        message = "A function cannot end a transaction: PostgreSQL raises 2D000 here, and so does the Java."
        ctx.note(ctx.span, "commit-in-function", "review", message)
        ctx.emit(Throw(new_error("2D000", "invalid transaction termination")))
        return
    args = (ir.text(statement.savepoint),) if statement.savepoint else ()
    may_fail = statement.action in ("rollback to", "release") or not ctx.mysql
    ctx.emit(Evaluate(Apply(VOID, SESSION, _SESSION_METHODS[statement.action], args, Nulls.NEVER, may_fail, True)))
    if ctx.mysql:
        ctx.set_status(ctx.row_count, ir.integer(0))
