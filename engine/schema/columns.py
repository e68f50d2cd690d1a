"""Rewrites the clauses of the columns that change, and puts in and takes out whole columns."""

from collections.abc import Sequence

from engine.errors import InputError
from engine.schema import dependents, seed_rows
from engine.schema.request import Request
from engine.schema.shape import ColumnSchema, column_schema
from engine.schema.site import Site
from engine.schema.wording import Wording, one_line
from engine.sql.catalog import Aspect, Column
from engine.sql.cursor import span_of
from engine.sql.source import Span
from engine.sql.type_names import POSTGRES_SERIALS

_SERIALS = {"smallint": "smallserial", "int": "serial", "bigint": "bigserial"}


def drop_columns(site: Site, request: Request) -> None:
    wanted = {column.name for column in request.schema.columns}
    dropped = [column for column in site.table.columns if column.name not in wanted]
    if dropped:
        dependents.release_columns(site, dropped, request.schema)
        seed_rows.remove_values(site, dropped)
    for column in dropped:
        for clause in site.clauses(column):
            site.edits.erase(clause.span)


def restate_columns(site: Site, request: Request) -> None:
    for wanted in request.schema.columns:
        column = site.reading.catalog.column(site.table, wanted.name)
        if column and (column_schema(column) != wanted or wanted.name in request.written_types):
            _restate(site, column, wanted, request.written_types.get(wanted.name))


def arrange_columns(site: Site, request: Request) -> None:
    """Adds the new columns, and puts all in the wanted order."""
    wanted = [column.name for column in request.schema.columns]
    present = {column.name: column for column in site.table.columns if column.name in wanted}
    going = {name for each in site.table.columns if each.name not in wanted for name in site.spellings(each)}
    positions = (site.reading.tokens(each.span) for each in site.table.clauses if each.aspect == "position")
    loses_anchor = any(going & site.reading.names(tokens) for tokens in positions)
    if list(present) == wanted and not loses_anchor:
        return
    new = {column.name: column for column in request.schema.columns if column.name not in present}
    seed_rows.name_columns(site, list(new.values()))
    texts = {name: _definition(column, request, site.wording) for name, column in new.items()}
    own = [clause.span for clause in site.table.clauses if clause.aspect == "definition"]
    go_last = wanted == [*present, *new] and not loses_anchor
    if go_last and own and all(map(site.is_in_creation, own)):
        site.edits.insert_after(own[-1], "".join(f", {text}" for text in texts.values()))
    elif go_last and not any(column.auto_increment for column in new.values()):
        site.alter(", ".join(f"ADD COLUMN {text}" for text in texts.values()), site.settled())
    else:
        _list_in_creation(site, wanted, {name: site.definitions(each)[0] for name, each in present.items()}, texts)


def _list_in_creation(site: Site, order: Sequence[str], first: dict[str, Span], new: dict[str, str]) -> None:
    """Each column's first definition goes into the CREATE TABLE, so that later ALTERs still find it."""
    for clause in site.table.clauses:
        if clause.aspect == "position":
            site.edits.erase(clause.span)
    listed = [name for name in order if name in first and site.is_in_creation(first[name])]
    places = dict(zip(listed, sorted((first[name] for name in listed), key=lambda span: span.start), strict=True))
    previous = None
    for name in order:
        text = new[name] if name in new else one_line(site.reading.tokens(first[name]))
        if name in places:
            previous = places[name]
            if previous != first[name]:
                site.edits.replace(previous, text)
            continue
        if name in first:
            site.edits.erase(first[name])
        if previous:
            site.edits.insert_after(previous, f", {text}")
        else:
            site.edits.insert_before(span_of(site.items()[0]), f"{text}, ")


def _definition(column: ColumnSchema, request: Request, wording: Wording) -> str:
    type_ = _collated(request.written_types.get(column.name, column.type), column, wording)
    return " ".join([wording.name(column.name), type_, *filter(None, _attributes(column, wording).values())])


def _collated(type_: str, column: ColumnSchema, wording: Wording) -> str:
    return f"{type_} COLLATE {wording.name(column.collation)}" if column.collation else type_


def _attributes(column: ColumnSchema, wording: Wording) -> dict[Aspect, str]:
    """In an order that both servers take. Empty where nothing has to be said."""
    identity = f"GENERATED {'ALWAYS' if column.identity_always else 'BY DEFAULT'} AS IDENTITY"
    counter = "AUTO_INCREMENT" if wording.is_mysql else identity
    storage = "VIRTUAL" if column.virtual else "STORED"
    return {
        "generated": f"GENERATED ALWAYS AS ({column.generated}) {storage}" if column.generated else "",
        "nullable": "" if column.nullable else "NOT NULL",
        "default": f"DEFAULT {column.default}" if column.default else "",
        "on_update": f"ON UPDATE {column.on_update}" if column.on_update else "",
        "auto_increment": counter if column.auto_increment and not column.default else "",
        "comment": f"COMMENT {wording.string(column.comment)}" if column.comment and wording.is_mysql else "",
    }


def _restate(site: Site, column: Column, wanted: ColumnSchema, written_type: str | None) -> None:
    present, definition = column_schema(column), site.definitions(column)[-1]
    wording = site.wording_at(definition)
    old, new = _attributes(present, wording), _attributes(wanted, wording)
    changed = [aspect for aspect in new if new[aspect] != old[aspect]]
    if wanted.generated and not present.generated:
        seed_rows.remove_values(site, [column])
    if not wanted.nullable and {"nullable", "default", "auto_increment", "generated"} & set(changed):
        seed_rows.require_values(site, column, wanted)
    if "auto_increment" in changed and old["auto_increment"] and new["auto_increment"]:
        changed.remove("auto_increment")
        _switch_identity(site, column, always=wanted.identity_always)
    if present.auto_increment and ("default" in changed or "auto_increment" in changed):
        dependents.release_sequence(site, column)
    _retype(site, column, wanted, written_type)
    # MySQL takes DEFAULT NULL only on a column that can hold it.
    erased: list[Aspect] = [*changed, "default"] if "nullable" in changed and not wanted.default else changed
    clauses = site.clauses(column)
    since = max(
        number for number, clause in enumerate(clauses) if clause.aspect == "type" and _holds(definition, clause.span)
    )
    for clause in clauses[since:]:
        if clause.aspect in erased or (clause.aspect == "comment" and present.comment != wanted.comment):
            site.edits.erase(clause.span)
    # MySQL wants the expression first and REFERENCES last; PostgreSQL wants STORAGE first.
    opening = [
        each.span for each in clauses[since:] if each.aspect in ("type", "generated") and _holds(definition, each.span)
    ]
    if not _holds(definition, site.clauses(column, "type")[-1].span):
        changed = _set_after_retyping(site, column, {aspect: new[aspect] for aspect in changed if new[aspect]})
    if added := "".join(f" {new[aspect]}" for aspect in changed if new[aspect]):
        site.edits.insert_after(opening[-1] if wording.is_mysql else definition, added)


def _set_after_retyping(site: Site, column: Column, attributes: dict[Aspect, str]) -> list[Aspect]:
    """The definition still has the column's first type, which a value may not suit. Gives what is left for it."""
    if "generated" in attributes:
        raise InputError(f"{column.name} cannot be made computed, because an ALTER gives it its type.")
    verbs = {"default": "SET", "auto_increment": "ADD"}
    for aspect, text in attributes.items():
        if aspect in verbs:
            site.alter(f"ALTER COLUMN {site.wording.name(column.name)} {verbs[aspect]} {text}", site.settled())
    return [aspect for aspect in attributes if aspect not in verbs]


def _switch_identity(site: Site, column: Column, *, always: bool) -> None:
    """The options of its sequence stay."""
    for clause in site.clauses(column, "auto_increment"):
        cursor = site.reading.cursor(clause.span)
        cursor.until(("ALWAYS", "BY"))
        start = cursor.index
        if cursor.accept("ALWAYS") or cursor.accept("BY", "DEFAULT"):
            site.edits.replace(cursor.span_from(start), "ALWAYS" if always else "BY DEFAULT")


def _retype(site: Site, column: Column, wanted: ColumnSchema, written: str | None) -> None:
    reading = site.reading
    span = site.clauses(column, "type")[-1].span
    cursor = reading.cursor(span)
    is_serial = cursor.peek().value.lower() in POSTGRES_SERIALS
    stays_serial = is_serial and wanted.auto_increment and wanted.default == column.default and not wanted.nullable
    if not written and wanted.collation == column.type.collation and stays_serial == is_serial:
        return
    text = _collated(written or wanted.type, wanted, site.wording)
    if is_serial and not reading.is_mysql and wanted.default == column.default:
        if not stays_serial or wanted.type not in _SERIALS:
            raise InputError(f"{column.name} is a serial: it stays an integer and NOT NULL while it has its default.")
        text = _SERIALS[wanted.type]
    elif is_serial and reading.is_mysql:
        text += " NOT NULL" * (not wanted.nullable) + " AUTO_INCREMENT" * wanted.auto_increment + " UNIQUE"
    if not _holds(site.definitions(column)[-1], span):
        # The old USING gave the old type, which the new one has to be cast from.
        cursor.until(("USING",))
        value = one_line(cursor.tokens[cursor.index + 1 : -1]) if cursor.at("USING") else None
        own = cursor.tokens[2 if cursor.tokens[1].key == "COLUMN" else 1].span.text
        text = f"ALTER COLUMN {own} TYPE {text} USING ({value or own})::{written or wanted.type}"
    site.edits.replace(span, text)
    for clause in site.clauses(column, "collation"):
        site.edits.erase(clause.span)


def _holds(outer: Span, inner: Span) -> bool:
    return outer.file is inner.file and outer.start <= inner.start < outer.end
