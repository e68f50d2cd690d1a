"""The catalog must say what the server says after running the same statements."""

import re
from pathlib import Path

import psycopg
import pymysql

from engine.options import Dialect
from engine.sql.reader import read_files, read_module

SCRIPTS = Path(__file__).parent / "scripts"
SERVER_NAMES = {
    "integer": "int",
    "character varying": "varchar",
    "character": "char",
    "bit varying": "varbit",
}


def keys_of(table):
    return {frozenset(key) for key in (table.primary_key, *table.unique_keys) if key}


def mysql_as_read(table):
    def described(column):
        type_ = column.type
        sizes = (type_.precision, type_.scale) if type_.name == "decimal" else type_.length
        collation = type_.collation or ("utf8mb4_0900_ai_ci" if type_.kind.name == "TEXT" else None)
        seconds = type_.scale if type_.name in ("time", "datetime", "timestamp") else None
        return (
            *(column.name, type_.name, type_.unsigned, sizes, seconds, collation),
            *(column.nullable, column.auto_increment, column.comment or ""),
        )

    return [described(column) for column in table.columns], keys_of(table), table.comment or ""


def mysql_as_reported(cursor, name):
    cursor.execute(
        """SELECT column_name, data_type, column_type, character_maximum_length, numeric_precision, numeric_scale,
                  datetime_precision, collation_name, is_nullable, extra, column_comment
           FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = %s
           ORDER BY ordinal_position""",
        [name],
    )
    columns = []
    for column, type_, full, length, precision, scale, seconds, collation, nullable, extra, comment in cursor:
        sizes = {"decimal": (precision, scale), "bit": precision}.get(type_)
        sizes = length if type_.endswith(("char", "binary")) else sizes
        flags = nullable == "YES", "auto_increment" in extra
        columns.append((column, type_, "unsigned" in full, sizes, seconds, collation, *flags, comment))
    cursor.execute(
        """SELECT GROUP_CONCAT(column_name) FROM information_schema.statistics
           WHERE table_schema = DATABASE() AND table_name = %s AND NOT non_unique GROUP BY index_name""",
        [name],
    )
    keys = {frozenset(key.split(",")) for (key,) in cursor if key}
    cursor.execute(
        "SELECT table_comment FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = %s",
        [name],
    )
    return columns, keys, cursor.fetchone()[0]


def postgres_as_read(table):
    columns = [
        (column.name, column.type.domain or str(column.type), column.nullable, column.auto_increment, column.comment)
        for column in table.columns
    ]
    return columns, keys_of(table)


def postgres_spelling(reported):
    """format_type's words, in the reader's short forms."""
    short = re.sub(r"^(time\w*)(\(\d\))? with time zone", r"\1tz\2", reported).replace(" without time zone", "")
    return re.sub(r"^[a-z ]+", lambda name: SERVER_NAMES.get(name[0], name[0]), short)


def postgres_as_reported(connection, table):
    relation = connection.execute(
        "SELECT format('%%I.%%I', %s::text, %s::text)::regclass::oid", [table.schema, table.name]
    ).fetchone()
    rows = connection.execute(
        """SELECT attname, format_type(atttypid, atttypmod), NOT (attnotnull OR typnotnull),
                  attidentity <> '' OR coalesce(pg_get_expr(adbin, adrelid) LIKE 'nextval(%%', false),
                  col_description(attrelid, attnum)
           FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
           LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
           WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
        relation,
    )
    columns = [(name, postgres_spelling(type_), *rest) for name, type_, *rest in rows]
    keys = connection.execute(
        """SELECT ARRAY(SELECT attname::text FROM pg_attribute
                        WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1]))
           FROM pg_index
           WHERE indrelid = %s AND indisunique AND indimmediate AND indpred IS NULL AND indexprs IS NULL""",
        relation,
    )
    return columns, {frozenset(key) for (key,) in keys}


def test_mysql_tables_are_as_the_server_reports(mysql_server):
    module = read_module(read_files([SCRIPTS / "mysql.sql"]), Dialect.MYSQL)
    assert module.findings == []
    server = mysql_server
    with (
        pymysql.connect(
            host=server.host, port=server.port, user=server.admin_user, password=server.admin_password
        ) as db,
        db.cursor() as cursor,
    ):
        cursor.execute("CREATE DATABASE reader COLLATE utf8mb4_0900_ai_ci")
        try:
            cursor.execute("USE reader")
            for statement in module.statements:
                cursor.execute(statement.span.text)
            cursor.execute("SHOW TABLES")
            assert {name for (name,) in cursor} == {table.name for table in module.catalog.tables.values()}
            for table in module.catalog.tables.values():
                assert mysql_as_read(table) == mysql_as_reported(cursor, table.name), table.name
        finally:
            cursor.execute("DROP DATABASE reader")


def test_postgres_tables_are_as_the_server_reports(postgres_server):
    module = read_module(read_files([SCRIPTS / "postgres.sql"]), Dialect.POSTGRES)
    assert [finding.code for finding in module.findings] == ["not-converted"] * 2
    server = postgres_server
    address = {"host": server.host, "port": server.port, "user": server.admin_user, "password": server.admin_password}
    with psycopg.connect(dbname="postgres", **address) as connection, connection.transaction(force_rollback=True):
        listing = "SELECT schemaname, tablename FROM pg_tables"
        before = set(connection.execute(listing))
        for statement in module.statements:
            connection.execute(statement.span.text)
        assert set(connection.execute(listing)) - before == set(module.catalog.tables)
        for table in module.catalog.tables.values():
            assert postgres_as_read(table) == postgres_as_reported(connection, table), table.name
