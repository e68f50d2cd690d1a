"""What else names a column or a key that goes: it goes too where no behaviour is lost, and otherwise objects."""

from collections.abc import Iterator, Sequence

from engine.errors import InputError
from engine.schema.removal import mentions, references_to
from engine.schema.shape import TableSchema
from engine.schema.site import Site
from engine.sql.catalog import Clause, Column, ForeignKey, Table
from engine.sql.classify import opening_of
from engine.sql.constraints import postgres_name
from engine.sql.cursor import Cursor, span_of, split_at_commas
from engine.sql.source import Span
from engine.sql.tokens import Token
from engine.sql.types import Kind, SqlType

_ABOUT_A_NAME = (("VALIDATE",), ("CLUSTER",), ("REPLICA",), ("ALTER", "CONSTRAINT"), ("ALTER", "CHECK"))
_ABOUT_A_MYSQL_INDEX = (("ALTER", "INDEX"), ("RENAME", "INDEX"), ("RENAME", "KEY"))


def release_name(site: Site, name: str, definition: Span) -> None:
    """Erases what comments on, renames or validates a constraint or an index."""
    reading = site.reading
    openings = (*_ABOUT_A_NAME, ("RENAME", "CONSTRAINT"), *(_ABOUT_A_MYSQL_INDEX if reading.is_mysql else ()))
    for statement in site.statements("ALTER", "COMMENT"):
        if reading.order[statement] < reading.order[reading.statement_at(definition)]:
            continue
        parts = [
            each
            for each in reading.actions(statement)
            if any(Cursor(each, reading.dialect).at(*words) for words in openings)
        ]
        if opening_of(statement.span, reading.dialect).object in ("INDEX", "CONSTRAINT"):
            parts = [reading.tokens(statement.span)]
        for part in parts:
            if name.lower() in map(str.lower, reading.names(part)):
                site.edits.erase(span_of(part))


def release_sequence(site: Site, column: Column) -> None:
    """For a column that stops drawing on its sequence. One that the scripts create by name stays, with no owner."""
    reading, owned = site.reading, site.ownership.parts_of(site.ownership.of(site.table), "sequence")
    if reading.is_mysql:
        return
    sequence = next((each for each in owned if each.column == column.name), None)
    own = sequence.statements if sequence else []
    if sequence and sequence.creations:
        for statement in own:
            cursor = reading.cursor(statement.span)
            before = cursor.until(("OWNED",))
            if before and cursor.accept("OWNED", "BY"):
                start = cursor.index
                cursor.qualified_name()
                site.edits.replace(cursor.span_from(start), "NONE")
        return
    name = postgres_name(site.table.name, (column.name,), "seq")
    harmless = {*own, *site.statements("CREATE", "ALTER", "SELECT")}
    for statement in reading.module.statements:
        if statement.kind != "admin" and statement not in harmless and mentions([statement.span.text], name):
            raise InputError(f"{column.name} would lose its sequence, which {statement.span} needs.")
    counters = (each for each in site.statements("SELECT") if mentions([each.span.text], column.name))
    site.edits.erase_statements([*own, *counters])


def refuse_taken_sequences(before: Site, after: Site) -> None:
    """A new identity makes a sequence, whose name the scripts may then try to create."""
    identities = {column.name for column in before.table.columns if column.auto_increment and not column.default}
    for column in () if after.reading.is_mysql else after.table.columns:
        if column.auto_increment and not column.default and column.name not in identities:
            name = postgres_name(after.table.name, (column.name,), "seq")
            sequence = after.ownership.namesake("sequence", (after.table.schema, name))
            if sequence and sequence.creations:
                raise InputError(f"{column.name} has the sequence {name} already. Give it nextval of that as default.")


def release_columns(site: Site, columns: Sequence[Column], wanted: TableSchema) -> None:
    reading = site.reading
    for column in columns:
        for what, names in _users(site, wanted):
            if names & site.spellings(column):
                raise InputError(f"The column {column.name} cannot be dropped: {what} needs it.")
        release_sequence(site, column)
    gone = {name for column in columns for name in site.spellings(column)}
    for clause in site.table.clauses:
        if clause.aspect in ("index", "primary_key") and gone & reading.names(_indexed(site, clause)):
            _narrow_index(site, clause, gone)


def _users(site: Site, wanted: TableSchema) -> Iterator[tuple[str, set[str]]]:
    reading, table = site.reading, site.table
    for view in reading.readers_of(table):
        yield f"the {view.kind} {view.name}", reading.names(reading.tokens(view.query or view.span))
    for check in table.checks:
        for clause in site.clauses(check):
            yield f"the check {check.name or check.expression}", reading.names(reading.tokens(clause.span))
    computed = {column.name: column.generated for column in wanted.columns}
    for column in table.columns:
        for clause in site.clauses(column, "generated")[-1:] if computed.get(column.name) else ():
            yield f"the computed column {column.name}", reading.names(reading.tokens(clause.span))
    after_items = Span(table.span.file, site.items()[-1][-1].span.end, table.span.end)
    options = reading.tokens(after_items)
    keys = [token.key for token in options]
    yield "the table's partitioning", reading.names(options[keys.index("PARTITION") :] if "PARTITION" in keys else ())
    for statement in site.statements("CREATE"):
        sort = opening_of(statement.span, reading.dialect).object
        if sort in ("POLICY", "RULE", "STATISTICS"):
            yield f"the {sort.lower()} at {statement.span}", reading.names(reading.tokens(statement.span))
    for trigger in reading.module.routines:
        if trigger.trigger_table and trigger.statement in site.statements():
            yield (
                f"the trigger {trigger.name}",
                _fields_of_row(site, trigger.statement.span, whole=not reading.is_mysql),
            )
            for function in reading.module.routines:
                if function.body and (function.name,) == trigger.trigger_function[-1:]:
                    yield f"the trigger {trigger.name}", _fields_of_row(site, function.body, whole=False)


def _fields_of_row(site: Site, span: Span, *, whole: bool) -> set[str]:
    """What a trigger takes from NEW and OLD. PostgreSQL's header also names columns bare, and as arguments."""
    tokens = site.reading.tokens(span)
    if whole:
        return site.reading.names(tokens) | {token.value for token in tokens if not token.key}
    keys = ["", "", *(token.key for token in tokens)]
    taken = [token for at, token in enumerate(tokens) if keys[at] in ("NEW", "OLD") and keys[at + 1] == "."]
    return site.reading.names(taken)


def _indexed(site: Site, clause: Clause) -> list[Token]:
    """An index's tokens from its list of columns on."""
    cursor = site.reading.cursor(clause.span)
    cursor.until(("(",))
    return cursor.tokens[cursor.index : -1]


def _narrow_index(site: Site, clause: Clause, gone: set[str]) -> None:
    reading = site.reading
    keys = {token.key for token in reading.tokens(clause.span)}
    is_standing = clause.subject in (*site.table.indexes, site.table.primary_key_name) or "EXCLUDE" in keys
    if is_standing and keys & {"UNIQUE", "PRIMARY", "EXCLUDE"}:
        raise InputError(f"{clause.span}: dropping this column would lose the constraint {clause.subject or ''}.")
    cursor = Cursor(_indexed(site, clause), reading.dialect)
    items = [item for item in split_at_commas(cursor.parenthesized()) if item]
    idle = [item for item in items if gone & reading.names(item)]
    if len(idle) < len(items) and not gone & reading.names(cursor.until(())):
        for item in idle:
            site.edits.erase(span_of(item))
    else:
        site.edits.erase(clause.span)
        release_name(site, str(clause.subject), clause.span)


def refuse_broken_foreign_keys(before: Site, after: Site) -> None:
    """Only what the correction breaks counts."""
    known = set(_foreign_key_faults(before))
    for fault in _foreign_key_faults(after):
        if fault not in known:
            raise InputError(f"{fault} Correct or remove that foreign key first.")


def _foreign_key_faults(site: Site) -> Iterator[str]:
    reading, table = site.reading, site.table
    for other, key in references_to(reading, table):
        yield from _faults(site, other, key, table)
    for key in table.foreign_keys:
        if target := reading.catalog.table(key.table, (*table.search_path, table.schema)):
            yield from _faults(site, table, key, target)


def _faults(site: Site, table: Table, key: ForeignKey, target: Table) -> Iterator[str]:
    catalog = site.reading.catalog
    subject = f"The foreign key of {table.name} ({', '.join(key.columns)})"
    references = key.references or target.primary_key
    keys = [sorted(map(catalog.fold, each)) for each in (target.primary_key, *target.unique_keys) if each]
    if sorted(map(catalog.fold, references)) not in keys or len(references) != len(key.columns):
        yield f"{subject} needs its key in {target.name}."
    for own, other in zip(key.columns, references, strict=False):
        one, two = catalog.column(table, own), catalog.column(target, other)
        if not (one and two):
            yield f"{subject} needs the column {target.name}.{other}."
        elif not _can_refer(one.type, two.type, site.reading.is_mysql):
            yield f"{subject} cannot match {one.name} with {target.name}.{two.name}, which is of another type."
        elif one.generated and {key.on_delete, key.on_update} - {"no action", "restrict"}:
            yield f"{subject} acts on {one.name}, which is computed."
        elif site.reading.is_mysql and not one.nullable and "set null" in (key.on_delete, key.on_update):
            yield f"{subject} sets {one.name} to NULL."


def _can_refer(one: SqlType, other: SqlType, is_mysql: bool) -> bool:
    if not is_mysql:
        return one.kind is other.kind or (one.kind, other.kind) == (Kind.INTEGER, Kind.DECIMAL)
    collations = {one.collation, other.collation} - {None}
    return (one.kind, one.bits, one.unsigned) == (other.kind, other.bits, other.unsigned) and len(collations) < 2
