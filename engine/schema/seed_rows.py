"""Keeps a table's seed rows loadable when its columns change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.schema.ownership import target_of_rows
from engine.schema.removal import children_of
from engine.schema.shape import ColumnSchema
from engine.schema.site import Site
from engine.sql.catalog import Column
from engine.sql.classify import opening_of
from engine.sql.cursor import Cursor, name_of, span_of, split_at_commas
from engine.sql.ddl import read_catalog
from engine.sql.module import ScriptStatement
from engine.sql.source import Span
from engine.sql.tokens import Token

_INSERTING = ("INSERT", "REPLACE", "COPY")
_COPIED_NULL = "\\N"


@dataclass
class _Insertion:
    statement: ScriptStatement
    table_name: Span
    # Folded. Where the statement lists none, those that the table has at that point.
    columns: list[str]
    listed: list[list[Token]]
    # None where they come from a query, or in a format of their own.
    rows: list[list[Span]] | None
    # What follows the rows, such as ON CONFLICT.
    rest: list[Token]


def name_columns(site: Site, new: Sequence[ColumnSchema]) -> None:
    """Rows that rely on the columns' order get the list that they were written for."""
    for insertion in _insertions(site):
        for column in new:
            if _needs_value(column):
                raise InputError(
                    f"The new column {column.name} needs a default, or the rows at {insertion.statement.span} are lost."
                )
        if not insertion.listed and insertion.columns:
            site.edits.insert_after(insertion.table_name, f" {site.wording.names(insertion.columns)}")


def remove_values(site: Site, columns: Sequence[Column]) -> None:
    gone = {name for column in columns for name in site.spellings(column)}
    for statement in site.statements("UPDATE", "DELETE", "MERGE"):
        if gone & site.reading.names(site.reading.tokens(statement.span)):
            raise _cannot_rewrite(statement)
    for insertion in _insertions(site):
        places = [place for place, name in enumerate(insertion.columns) if name in gone]
        emptied = places and len(places) == len(insertion.columns)
        if emptied or (places and insertion.rows is None) or gone & site.reading.names(insertion.rest):
            raise _cannot_rewrite(insertion.statement)
        if not places:
            continue
        names = [span_of(item) for item in insertion.listed]
        for row in [*([names] if names else []), *(insertion.rows or ())]:
            if len(row) == len(insertion.columns):
                for span in _with_separators(row, places):
                    site.edits.overwrite(span, "")
        if not names:
            kept = [name for name in insertion.columns if name not in gone]
            site.edits.insert_after(insertion.table_name, f" {site.wording.names(kept)}")


def require_values(site: Site, column: Column, wanted: ColumnSchema) -> None:
    """For a NOT NULL column that was nullable, or filled itself."""
    names = site.spellings(column)
    for insertion in () if wanted.auto_increment or wanted.generated else _insertions(site):
        places = [place for place, name in enumerate(insertion.columns) if name in names]
        values = (row[place].text for row in insertion.rows or () for place in places if place < len(row))
        nulls = [_COPIED_NULL] if insertion.statement.copy_data else ["NULL", *["DEFAULT"] * _needs_value(wanted)]
        is_left_out = insertion.rows is not None and not places and _needs_value(wanted)
        if is_left_out or any(value.upper() in nulls for value in values):
            raise InputError(
                f"{column.name} would be NULL in the rows at {insertion.statement.span}, so they would be lost."
            )


def _needs_value(column: ColumnSchema) -> bool:
    return not (column.nullable or column.default or column.auto_increment or column.generated)


def _cannot_rewrite(statement: ScriptStatement) -> InputError:
    return InputError(f"{statement.span}: this statement needs the column that would go, and cannot be rewritten.")


def _with_separators(row: Sequence[Span], places: Sequence[int]) -> Iterator[Span]:
    last_kept = max(set(range(len(row))) - set(places))
    for place in places:
        start, end = (
            (row[place].start, row[place + 1].start) if place < last_kept else (row[place - 1].end, row[place].end)
        )
        yield Span(row[place].file, start, end)


def _insertions(site: Site) -> Iterator[_Insertion]:
    for child in children_of(site.reading, site.table):
        if own := site.statements(*_INSERTING, of=child):
            raise InputError(f"{own[0].span}: the rows of {child.name}, which shares these columns, would not fit.")
    statements = site.statements(*_INSERTING)
    settled = site.settled() if statements else site.creation
    earlier: dict[int, list[str]] = {}
    altering = [site.reading.order[each] for each in site.statements("ALTER") if _alters_columns(site, each)]
    for statement in statements:
        cursor = site.reading.cursor(statement.span)
        target_of_rows(cursor)
        table_name = cursor.peek(-1).span
        listed = _listed(cursor)
        rows = _copied(statement.copy_data, cursor) if statement.copy_data else _values(cursor)
        if listed or cursor.at("SET") or cursor.at("DEFAULT"):
            columns = [name_of(item[-1], cursor.dialect) for item in listed]
        else:
            position = min(site.reading.order[statement], site.reading.order[settled] + 1)
            since = sum(number < position for number in altering)
            if since not in earlier:
                earlier[since] = _columns_before(site, position if since < len(altering) else None)
            # PostgreSQL takes fewer values than there are columns.
            columns = earlier[since][: len(rows[0]) if rows else None]
        folded = list(map(site.reading.catalog.fold, columns))
        rest = cursor.until(()) if rows is not None or cursor.at("SET") else []
        yield _Insertion(statement, table_name, folded, listed, rows, rest)


def _alters_columns(site: Site, statement: ScriptStatement) -> bool:
    verbs = {
        action[0].key for action in site.reading.actions(statement) if "CONSTRAINT" not in [t.key for t in action[:2]]
    }
    return bool(verbs & {"ADD", "DROP", "RENAME", "MODIFY", "CHANGE"})


def _columns_before(site: Site, position: int | None) -> list[str]:
    table, reading = site.table, site.reading
    if position is not None:
        steps = [(each, opening_of(each.span, reading.dialect)) for each in reading.module.statements[:position]]
        tables = read_catalog(steps, reading.dialect, []).tables.values()
        table = next((each for each in tables if each.span == table.span), table)
    return [column.name for column in table.columns]


def _listed(cursor: Cursor) -> list[list[Token]]:
    if not cursor.at("(") or cursor.peek(1).key in ("SELECT", "WITH", "VALUES"):
        return []
    return [item for item in split_at_commas(cursor.parenthesized()) if item]


def _values(cursor: Cursor) -> list[list[Span]] | None:
    if cursor.accept("OVERRIDING"):
        cursor.until(("VALUES",))
    if not cursor.accept_any("VALUES", "VALUE"):
        return None
    rows = []
    while cursor.accept("ROW") or cursor.at("("):
        rows.append([span_of(value) for value in split_at_commas(cursor.parenthesized()) if value])
        cursor.accept(",")
    return rows


def _copied(data: Span, cursor: Cursor) -> list[list[Span]] | None:
    """Only COPY's plain format, in which a tab can be nothing but a separator."""
    if not (cursor.accept("FROM", "STDIN") and cursor.at_end):
        return None
    rows, start = [], data.start
    for line in data.text.split("\n")[:-1]:
        row = []
        for value in line.split("\t"):
            row.append(Span(data.file, start, start + len(value)))
            start += len(value) + 1
        rows.append(row)
    return rows
