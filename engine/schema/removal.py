"""Takes objects out of the scripts, with all that belongs to them."""

import re
from collections.abc import Collection, Iterable

from engine.errors import InputError
from engine.schema.edits import Edits
from engine.schema.ownership import Object, Ownership
from engine.schema.reading import Reading
from engine.schema.shape import schema_of
from engine.sql.catalog import ForeignKey, QualifiedName, Table
from engine.sql.classify import opening_of
from engine.sql.module import ScriptStatement
from engine.sql.source import SourceFile


def without_table(reading: Reading, table: Table) -> Reading:
    needs = [f"a foreign key of {other.name}" for other, _ in references_to(reading, table) if other is not table]
    needs += [f"the {other.kind} {other.name}" for other in reading.readers_of(table)]
    needs += [f"its child table {other.name}" for other in children_of(reading, table)]
    if needs:
        raise InputError(f"{table.name} cannot be removed: it is needed by {', '.join(dict.fromkeys(needs))}.")
    ownership = Ownership(reading)
    scripts = erased(reading, statements_of(ownership, [ownership.of(table)]))
    result = Reading([script for script in scripts if script.text.strip()], reading.dialect)
    key = reading.key_of(table)
    if key in result.tables:
        raise InputError(f"{result.tables[key].span}: {table.name} cannot be taken out of this statement.")
    if changed := changed_tables(reading, result, but=[key]):
        raise InputError(f"{table.name} cannot be removed: the definition of {changed[0].name} rests on it.")
    return result


def references_to(reading: Reading, table: Table) -> list[tuple[Table, ForeignKey]]:
    return [
        (other, key)
        for other in reading.tables.values()
        for key in other.foreign_keys
        if reading.catalog.table(key.table, (*other.search_path, other.schema)) is table
    ]


def children_of(reading: Reading, table: Table) -> list[Table]:
    return [other for other in reading.tables.values() if other.parent == (table.schema, table.name)]


def changed_tables(before: Reading, after: Reading, but: Collection[QualifiedName] = ()) -> list[Table]:
    return [
        table
        for key, table in before.tables.items()
        if key not in but and (key not in after.tables or schema_of(after.tables[key]) != schema_of(table))
    ]


def statements_of(ownership: Ownership, objects: Collection[Object], later: str = "") -> set[ScriptStatement]:
    """A table's sequence goes with it, unless the other statements or the `later` text draw on it."""
    reading = ownership.reading
    going = {*objects, *(each for each in ownership.objects if each.table in objects and each.sort != "sequence")}
    statements = {statement for each in going for statement in each.statements}
    for sequence in ownership.objects:
        if sequence.sort == "sequence" and sequence.table in objects:
            others = (each for each in reading.module.statements if each not in statements)
            texts = (each.span.text for each in others if each not in sequence.statements)
            if not sequence.creations or not mentions([later, *texts], sequence.key[1]):
                going.add(sequence)
    statements = {statement for each in going for statement in each.statements}
    staying = {statement for each in ownership.objects if each not in going for statement in each.statements}
    for statement in sorted(statements & staying & ownership.shared, key=reading.order.__getitem__):
        if opening_of(statement.span, reading.dialect).verb != "DROP":
            raise InputError(f"{statement.span}: this is also about other objects, so it cannot be taken out.")
        statements.remove(statement)
    return statements


def erased(reading: Reading, statements: Iterable[ScriptStatement]) -> list[SourceFile]:
    edits = Edits(reading)
    edits.erase_statements(statements)
    return edits.scripts()


def mentions(texts: Iterable[str], name: str) -> bool:
    """Also inside a string, as in nextval('name') or a routine's body."""
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.I)
    return any(pattern.search(text) for text in texts)
