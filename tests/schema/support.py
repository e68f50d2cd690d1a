import re
from textwrap import dedent

from engine.options import Dialect
from engine.proof.sandbox import Sandbox
from engine.schema.scripts import Schema
from engine.schema.shape import ColumnSchema, TableSchema, schema_of
from engine.sql.reader import read_module
from engine.sql.source import SourceFile

MYSQL, POSTGRES = Dialect.MYSQL, Dialect.POSTGRES
_POSTGRES_STRUCTURE = """
    WITH own AS (SELECT oid, relname FROM pg_class WHERE relkind IN ('r', 'v') AND relowner = current_user::regrole)
    SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'NOT NULL' END,
                     pg_get_expr(adbin, adrelid), nullif(attidentity, ''), nullif(attgenerated, ''),
                     col_description(attrelid, attnum), 'at', attnum)
    FROM own JOIN pg_attribute ON attrelid = own.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    UNION ALL SELECT concat_ws(' ', relname, conname, pg_get_constraintdef(c.oid))
    FROM own JOIN pg_constraint c ON conrelid = own.oid AND contype <> 'n'
    UNION ALL SELECT pg_get_indexdef(indexrelid) FROM own JOIN pg_index ON indrelid = own.oid
    UNION ALL SELECT relname || ' trigger ' || tgname FROM own JOIN pg_trigger ON tgrelid = own.oid AND NOT tgisinternal
    UNION ALL SELECT concat_ws(' ', relname, obj_description(oid, 'pg_class')) FROM own"""


def schema(dialect, *texts):
    """Its scripts are a.sql, b.sql and so on."""
    result = Schema([], dialect)
    for number, text in enumerate(texts):
        result = result.added(SourceFile(f"{chr(ord('a') + number)}.sql", dedent(text))).schema
    return result


def table(schema, name):
    return next(each for each in schema.tables if each.name == name)


def shape(schema, name):
    return schema_of(table(schema, name))


def corrected(schema, name, columns=None, **fields):
    """`columns` gives by name a column's changed fields, or None to drop it. An unknown name is a new column."""
    wanted = shape(schema, name).model_dump() | fields
    by_name = {column["name"]: column for column in wanted["columns"]}
    for column, changes in (columns or {}).items():
        by_name[column] = None if changes is None else by_name.get(column, {"name": column}) | changes
    wanted["columns"] = [ColumnSchema(**column) for column in by_name.values() if column]
    return schema.corrected(table(schema, name).schema, name, TableSchema(**wanted))


def text(schema):
    return "\n".join(script.text for script in schema.scripts)


def loaded(server, schema):
    """The server's account of the tables as lines, and their rows. Every statement has to load."""
    with Sandbox(server, read_module(schema.scripts, schema.dialect)) as sandbox:
        assert [each.message for each in sandbox.loader.findings() if each.code == "load-failed"] == [], text(schema)
        keeper = sandbox.database.keeper
        if schema.dialect is POSTGRES:
            return {line for (line,) in keeper.query(_POSTGRES_STRUCTURE)}, sandbox.seed_rows()
        lines = set()
        for each in schema.tables:
            name = f"`{sandbox.database.names(each.schema)}`.`{each.name}`"
            shown = re.sub(r" AUTO_INCREMENT=\d+", "", keeper.query(f"SHOW CREATE TABLE {name}")[0][1])
            lines |= {f"{each.name} {line.strip(' ,')}" for line in shown.split("\n")}
        triggers = keeper.query("SELECT event_object_table, trigger_name FROM information_schema.triggers")
        return lines | {f"{owner} trigger {name}" for owner, name in triggers}, sandbox.seed_rows()
