"""What a loose query returns: which columns, in what record, and one row or a list."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from engine.ir.analysis.cardinality import Cardinality
from engine.ir.analysis.resolver import Output
from engine.ir.analysis.statement import SqlStatement
from engine.ir.lowering.row_source import Rows, or_empty
from engine.ir.queries import LINE_BREAK
from engine.ir.shapes import needs_record, query_row
from engine.ir.values import Apply, Expr, Nulls
from engine.ir.words import has_word
from engine.options import BOOKKEEPING_COLUMN_WORDS, Dialect
from engine.sql.select_list import output_items
from engine.sql.source import Untranslatable
from engine.sql.type_names import row_type
from engine.sql.types import INT, Field, Kind, SqlType

Shape = Literal["rows", "row", "value"]
_LIST_WIDTH = 90


@dataclass
class Returned:
    value: Expr
    # None for a row count.
    shape: Shape | None = None
    # The places of the original's columns that it has; None for all.
    kept: list[int] | None = None


def returned(sql: SqlStatement, method: str, hidden_words: Sequence[str]) -> Returned:
    if not sql.gives_rows:
        return Returned(sql.count())
    # Refuses a query whose columns are unknown.
    sql.fields()
    outputs = sql.outputs or []
    kept = [n for n, each in enumerate(outputs) if not (each.item.is_star and _matches(each, hidden_words))]
    if not kept:
        raise Untranslatable(sql.span, "every column of its * is hidden; name the columns that it should return")
    hidden = [each for n, each in enumerate(outputs) if n not in kept]
    _note_columns(sql, [outputs[n] for n in kept], hidden, hidden_words)
    selected = _spell_out_stars(sql, outputs, hidden)
    places = [n for n, each in enumerate(selected) if all(each is not other for other in hidden)]
    every_field = [replace(each, type=_shown(each.type, sql.dialect)) for each in sql.fields()]
    fields = [every_field[n] for n in places]
    solid = any(not each.nullable for each in fields)
    has_star = any(each.item.is_star for each in outputs)
    element = _element(sql, fields, method, has_star, solid)

    def run(*, single: bool) -> Expr:
        result = sql.rows(element, single=single, nullable=not (solid and sql.cardinality is Cardinality.ONE))
        labels = tuple(result.query.labels[n] for n in places) if result.query.labels else ()
        return replace(result, query=replace(result.query, labels=labels))

    own = kept if hidden else None
    if sql.cardinality is Cardinality.ONE:
        return Returned(or_empty(run(single=True)), "row" if element.kind is Kind.ROW else "value", own)
    if sql.cardinality is Cardinality.AT_MOST_ONE and solid:
        return Returned(run(single=True), "row", own)
    rows = Rows(element, sql.cardinality, lambda: run(single=False), solid=solid).all()
    if sql.cardinality is Cardinality.MANY:
        return Returned(rows, "rows", own)
    # MyBatis gives null both for no row and for a row of NULLs; only a list tells them apart.
    return Returned(Apply(element, "Rows", "atMostOne", (rows,), Nulls.MAYBE), "row", own)


def _matches(output: Output, words: Sequence[str]) -> bool:
    own = [output.label or "", output.found.column.name if output.found else ""]
    return any(has_word(name, word) for name in own for word in words)


def _note_columns(sql: SqlStatement, kept: list[Output], hidden: list[Output], words: Sequence[str]) -> None:
    if hidden:
        left_out = ", ".join(dict.fromkeys(each.label or "" for each in hidden))
        sql.surroundings.note(sql.span, "hidden-columns", "info", f"The * leaves out {left_out}.")
    secret = [word for word in words if word not in BOOKKEEPING_COLUMN_WORDS]
    if named := ", ".join(each.label or "" for each in kept if _matches(each, secret)):
        sql.surroundings.note(sql.span, "secret-column", "warning", f"It names {named}, so the caller gets that.")


def _spell_out_stars(sql: SqlStatement, outputs: list[Output], hidden: list[Output]) -> list[Output]:
    """Write the columns in place of each `*`, and give those that the SQL now selects."""
    items = list({id(each.item): each.item for each in outputs}.values())
    places = output_items(sql.tree.tokens)
    # The arms of a UNION must stay as wide as each other, also when the table gains a column.
    is_union = isinstance(sql.tree.root.unnest(), exp.SetOperation)
    if is_union or not any(item.is_star for item in items) or len(items) != len(places):
        return outputs
    visible = [each for each in outputs if all(each is not other for other in hidden)]
    keeps_each_item = {id(each.item) for each in visible} == set(map(id, items))
    selected = visible if keeps_each_item and not _needs_every_column(sql, hidden) else outputs
    quoted, is_joined = sql.text.quoted, len({id(each.found.relation) for each in outputs if each.found}) > 1
    for item, place in zip(items, places, strict=True):
        found = [each.found for each in selected if each.item is item]
        if item.is_star and all(found) and not _has_merged_columns(sql, item):
            owners = [f"{quoted(f.relation.alias)}." * (is_joined or len(place) > 1) for f in found if f]
            columns = [owner + quoted(f.column.name) for owner, f in zip(owners, found, strict=True) if f]
            # Wrapped at the commas alone, as a quoted name may hold blanks.
            listed = ", ".join(column.replace(" ", "\0") for column in columns)
            lines = textwrap.wrap(listed, _LIST_WIDTH, break_long_words=False, break_on_hyphens=False)
            sql.text.replace(place, [f"{LINE_BREAK}       ".join(lines).replace("\0", " ")])
    sql.outputs = selected
    return selected


def _has_merged_columns(sql: SqlStatement, star: exp.Expr) -> bool:
    """After a RIGHT or FULL join with USING, a shared column belongs to neither table."""
    joins = sql.tree.root.find_all(exp.Join)
    merges = (each for each in joins if each.args.get("using") or each.text("method"))
    return isinstance(star, exp.Star) and any(each.text("side").upper() in ("RIGHT", "FULL") for each in merges)


def _needs_every_column(sql: SqlStatement, hidden: list[Output]) -> bool:
    """Where a shorter select list would give other rows, the hidden columns are dropped only from the record."""
    root = sql.tree.root
    if isinstance(root, exp.Subquery) or root.args.get("distinct"):
        return True
    labels = {(each.label or "").lower() for each in hidden}
    is_joined = bool(root.args.get("joins"))
    for clause in filter(None, map(root.args.get, ("order", "group", "having"))):
        if any(
            isinstance(each.this if isinstance(each, exp.Ordered) else each, exp.Literal) for each in clause.expressions
        ):
            return True
        bare = {sql.tree.name(column.this).lower() for column in clause.find_all(exp.Column) if not column.table}
        if labels & bare and (is_joined or isinstance(clause, exp.Having)):
            return True
    return False


def _shown(type_: SqlType, dialect: Dialect) -> SqlType:
    return INT if type_.kind is Kind.BOOLEAN and dialect is Dialect.MYSQL else replace(type_, kept_scale=None)


def _element(sql: SqlStatement, fields: list[Field], method: str, has_star: bool, solid: bool) -> SqlType:
    only = fields[0].type
    # A bare null could not say whether the row or its value is missing.
    is_ambiguous = sql.cardinality is Cardinality.AT_MOST_ONE and not solid
    needs_handler = needs_record(only) or (only.kind is Kind.UNKNOWN and sql.dialect is Dialect.POSTGRES)
    if len(fields) == 1 and not (has_star or is_ambiguous or needs_handler):
        return only
    for table in sql.resolver.reads:
        if [(each.name, each.type) for each in fields] == [(each.name, each.type) for each in table.columns]:
            return row_type(table)
    subject = sql.resolver.subject or "result"
    is_own = all(each.found and each.found.relation.table is sql.resolver.reads[0] for each in sql.outputs or ())
    if not is_own:
        return query_row(fields, [f"{_noun(method)} row", f"{method} row"], f"A row that {method} returns.")
    by_columns = " and ".join(each.name for each in fields).removeprefix(subject)
    first = "view" if has_star else by_columns if len(fields) <= 2 else "summary"
    hints = [f"{subject} {first}", f"{_noun(method)} row", f"{method} row"]
    return query_row(fields, hints, f"Some columns of {subject}.")


def _noun(method: str) -> str:
    """`OrdersByUser` for `listOrdersByUser`."""
    verbs = ("find", "list", "get", "select", "query", "search")
    return next((method[len(v) :] for v in verbs if method.startswith(v) and method[len(v) :][:1].isupper()), method)
