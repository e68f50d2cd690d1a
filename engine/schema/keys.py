"""Takes out the keys, foreign keys and checks that are not wanted, and writes the new ones."""

from engine.errors import InputError
from engine.schema import dependents
from engine.schema.request import Request
from engine.schema.shape import CheckSchema, ForeignKeySchema, foreign_key_schema, schema_of
from engine.schema.site import Site
from engine.sql.catalog import Aspect
from engine.sql.constraints import Constraints


def drop_constraints(site: Site, request: Request) -> None:
    table, wanted = site.table, request.schema
    if table.primary_key and list(table.primary_key) != wanted.primary_key:
        _drop(site, "primary_key", table.primary_key_name, table.primary_key_name)
    for name, columns in table.indexes.items():
        if columns and list(columns) not in wanted.unique_keys:
            _drop(site, "index", name, name)
    for key in table.foreign_keys:
        if foreign_key_schema(key) not in wanted.foreign_keys:
            _drop(site, "foreign_key", key, Constraints(table, site.reading.catalog).foreign_key_name(key))
    for check in table.checks:
        if CheckSchema(name=check.name, expression=check.expression) not in wanted.checks:
            _drop(site, "check", check, check.name)


def add_constraints(site: Site, request: Request) -> None:
    present, wanted, wording = schema_of(site.table), request.schema, site.wording
    items = []
    if wanted.primary_key and not present.primary_key:
        if site.table.primary_key_name and site.clauses(site.table.primary_key_name, "primary_key"):
            raise InputError(
                f"primary_key: {site.table.name} has one that does not hold for every row at every moment, because it "
                "is deferrable or other tables inherit from it. Post the table's DDL again instead."
            )
        old_name = None if wording.is_mysql else request.table.primary_key_name
        items.append(_named(site, old_name, f"PRIMARY KEY {wording.names(wanted.primary_key)}"))
    items += [f"UNIQUE {wording.names(key)}" for key in wanted.unique_keys if key not in present.unique_keys]
    items += [
        _named(site, each.name, f"CHECK ({each.expression})") for each in wanted.checks if each not in present.checks
    ]
    # In the CREATE TABLE it holds from the first seed row on, and MySQL's AUTO_INCREMENT finds its key.
    is_whole = all(
        site.is_in_creation(clause.span)
        for clause in site.table.clauses
        if clause.aspect in ("definition", "name", "primary_key")
    )
    for item in dict.fromkeys(items):
        if is_whole:
            site.edits.insert_after(site.items()[-1][-1].span, f", {item}")
        else:
            site.alter(f"ADD {item}", site.settled())
    for key in wanted.foreign_keys:
        if key not in present.foreign_keys:
            _add_foreign_key(site, key)


def key_the_counter(site: Site, request: Request) -> None:
    """MySQL refuses an AUTO_INCREMENT whose key comes only with a later statement."""
    reading, table, wording = site.reading, site.table, site.wording
    counter = next((column for column in table.columns if column.auto_increment), None)
    if not (reading.is_mysql and counter and (stated := site.clauses(counter, "auto_increment"))):
        return
    statement = reading.statement_at(stated[-1].span)
    if reading.tokens(stated[-1].span)[0].key == "SERIAL":
        return
    keys = {"primary": table.primary_key, **table.indexes}
    clauses = [each for name, key in keys.items() if key[:1] == (counter.name,) for each in site.clauses(name)[-1:]]
    if clauses and all(reading.order[reading.statement_at(each.span)] > reading.order[statement] for each in clauses):
        name = str(clauses[0].subject)
        item = f"{'PRIMARY KEY' if name == 'primary' else f'UNIQUE {wording.name(name)}'} {wording.names(keys[name])}"
        site.edits.erase(clauses[0].span)
        if statement is site.creation:
            site.edits.insert_after(site.items()[-1][-1].span, f", {item}")
        else:
            site.edits.insert_after(reading.actions(statement)[-1][-1].span, f", ADD {item}")


def _drop(site: Site, aspect: Aspect, subject: object, name: str | None) -> None:
    clauses = site.clauses(subject, aspect)
    if not clauses:
        what = aspect.replace("_", " ").replace("index", "unique key")
        raise InputError(f"{site.table.name} does not state this {what} itself. Post the table's DDL again instead.")
    # An earlier one of this name was dropped by the scripts themselves.
    site.edits.erase(clauses[-1].span)
    if name:
        dependents.release_name(site, name, clauses[-1].span)


def _named(site: Site, name: str | None, constraint: str) -> str:
    return f"CONSTRAINT {site.wording.name(name)} {constraint}" if name else constraint


def _add_foreign_key(site: Site, key: ForeignKeySchema) -> None:
    wording = site.wording
    name = (key.schema_name, key.table) if key.schema_name else (key.table,)
    other = site.reading.catalog.table(name, (site.table.schema,))
    words = [f"FOREIGN KEY {wording.names(key.columns)} REFERENCES {wording.name(*name)}"]
    words += [wording.names(key.references)] * bool(key.references) + ["MATCH FULL"] * key.match_full
    actions = (("DELETE", key.on_delete), ("UPDATE", key.on_update))
    words += [f"ON {event} {action.upper()}" for event, action in actions if action != "no action"]
    words += [f"DEFERRABLE {key.deferrable.upper()}"] * (key.deferrable != "not deferrable")
    site.alter(f"ADD {_named(site, key.name, ' '.join(words))}", site.settled([other] if other else []))
