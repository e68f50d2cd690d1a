"""Holds the types claimed for a SELECT list to those that the server reports."""

import itertools

import pymysql
from pymysql.constants import FIELD_TYPE

from engine.ir.builtins.mysql import MySqlSemantics
from engine.sql.types import Kind
from tests.builtins import harness
from tests.builtins.mysql.oracle import connect, sql_type

MYSQL = MySqlSemantics()
COLUMNS = ("int", "bigint", "decimal(12,2)", "decimal(30,10)", "double", "varchar(20)", "date", "datetime(3)")
INTEGERS = {FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG, FIELD_TYPE.YEAR}
REPORTED = {
    Kind.BOOLEAN: INTEGERS,
    Kind.INTEGER: INTEGERS,
    Kind.DOUBLE: {FIELD_TYPE.DOUBLE},
    Kind.DATE: {FIELD_TYPE.DATE},
    Kind.TIME: {FIELD_TYPE.TIME},
    Kind.TIMESTAMP: {FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP},
}
NO_SUCH_FUNCTION = (1046, 1305, 1630)
SYNTAX_ERROR = 1064


def native_functions(cursor):
    """The names in the server's own help that it accepts as a function."""
    cursor.execute("SELECT LOWER(name) FROM mysql.help_topic WHERE name REGEXP '^[A-Z][A-Z0-9_]*$'")
    for [name] in cursor.fetchall():
        codes = {described(cursor, f"SELECT {name}({args})") for args in ("", "1", "1, 1", "1, 1, 1")}
        # Error 3566 marks a function that only the server itself may call.
        if codes - {*NO_SUCH_FUNCTION, SYNTAX_ERROR, 3566} and name not in ("distinct", "all"):
            yield name


def described(cursor, query):
    """The first column's type and scale, or the error's number. The query is never evaluated."""
    try:
        cursor.execute(f"{query} LIMIT 0")
    except pymysql.Error as error:
        return error.args[0]
    return cursor.description[0][1], cursor.description[0][5]


def is_true_to(claim, code, scale):
    if claim.kind is Kind.DECIMAL:
        return (code == FIELD_TYPE.NEWDECIMAL and claim.scale in (None, scale)) or (
            code in INTEGERS and claim.scale == 0
        )
    if claim.kind is Kind.INTEGER and code == FIELD_TYPE.NEWDECIMAL:
        return scale == 0
    return code in REPORTED.get(claim.kind, {code})


def test_every_native_function_is_known_and_typed_as_the_server_types_it(mysql_server):
    with connect(mysql_server) as connection, connection.cursor() as cursor:
        names = list(native_functions(cursor))
        assert len(names) > 250
        assert [name for name in names if MYSQL.result_type(name, []) is None] == []
        cursor.execute("CREATE DATABASE IF NOT EXISTS builtins_types")
        cursor.execute("USE builtins_types")
        cursor.execute(f"CREATE TEMPORARY TABLE t ({', '.join(f'a{at} {name}' for at, name in enumerate(COLUMNS))})")
        columns = harness.inputs(*map(sql_type, COLUMNS))
        arguments = [
            [],
            *([column] for column in columns),
            *([column, columns[0]] for column in columns),
            *([column] * 2 for column in columns[1:]),
        ]
        wrong = []
        for name, args in itertools.product([name for name in names if not name.startswith(("st_", "mbr"))], arguments):
            call = f"{name}({', '.join(map(harness.java, args))})"
            reported = described(cursor, f"SELECT {call} FROM t")
            if reported == SYNTAX_ERROR:
                reported = described(cursor, f"SELECT {call} OVER () FROM t")
            claim = MYSQL.result_type(name, args)
            if isinstance(reported, tuple) and not is_true_to(claim, *reported):
                wrong.append(f"{call}: {claim}, but the server reports {reported}")
        assert not wrong, "\n".join(wrong)


def test_a_name_that_is_no_built_in_has_no_type():
    assert MYSQL.result_type("fn_transfer_fee", []) is None
