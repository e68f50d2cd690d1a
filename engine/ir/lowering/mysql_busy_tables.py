"""MySQL's error 1442: a function may not write a table that the statement which calls it uses.

A Java method knows nothing of that statement, so such a call is left to the server.
"""

from collections.abc import Sequence

from engine.ir.analysis.statement import SqlStatement
from engine.ir.lowering.context import Context
from engine.sql.cursor import span_of, synthetic
from engine.sql.expression_tree import Node
from engine.sql.tokens import Token


def in_statement(ctx: Context, tokens: Sequence[Token]) -> bool:
    """Whether the server has to run the statement's functions. If so, it is reported."""
    if clash := _clash(ctx, tokens):
        message = f"{clash} The call stays in the database, so the Java fails too."
        ctx.note(ctx.span, "table-in-use", "warning", message)
    return bool(clash)


def in_expression(ctx: Context, node: Node) -> bool:
    return in_statement(ctx, _selecting([node]))


def note_arguments(ctx: Context, args: Sequence[Node]) -> None:
    """A CALL's arguments are one statement to the server, but Java works them out one by one."""
    if len(args) > 1 and (clash := _clash(ctx, _selecting(args))):
        message = f"{clash} The Java fails only if both are in the same argument."
        ctx.note(ctx.span, "table-in-use", "review", message)


def _selecting(nodes: Sequence[Node]) -> list[Token]:
    listed = [token for node in nodes for token in (*synthetic(",", node.span), *node.tokens)][1:]
    return [*synthetic("SELECT", span_of(listed)), *listed]


def _clash(ctx: Context, tokens: Sequence[Token]) -> str | None:
    if not ctx.mysql or not any(token.key in ("FROM", "INSERT") for token in tokens):
        return None
    dependencies = ctx.module.dependencies
    writers = {
        each.name: tables for each in dependencies.functions_in(tokens) if (tables := dependencies.written(each))
    }
    if not writers:
        return None
    resolver = SqlStatement(tokens, ctx).resolver
    used = dependencies.with_bases([*(each.name for each in resolver.reads), *(each.table for each in resolver.writes)])
    for function, tables in writers.items():
        if shared := sorted(tables & used):
            return f"This statement uses {', '.join(shared)}, so MySQL raises 1442 when {function} writes there."
    return None
