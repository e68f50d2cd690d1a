"""Evaluates an expression twice, in a stored procedure and as Java, and lists where the two differ."""

import itertools
import math
import random
import re
from dataclasses import dataclass, replace

import pymysql

from engine.ir.builtins.java_calls import java
from engine.ir.builtins.mysql import MySqlSemantics
from engine.ir.builtins.mysql.types import BYTES, text_type
from engine.ir.semantics import Conversion
from engine.ir.values import Keyword, Literal, Nulls
from engine.options import Dialect
from engine.sql import expression_tree as tree
from engine.sql.catalog import Catalog
from engine.sql.cursor import Cursor
from engine.sql.expression_parser import Grammar, parse_expression
from engine.sql.source import SourceFile
from engine.sql.tokens import tokenize
from engine.sql.type_names import parse_type
from engine.sql.types import BOOLEAN, NULL, UNKNOWN, Kind
from tests.builtins import harness
from tests.builtins.mysql.samples import SAMPLES

CATALOG = Catalog(Dialect.MYSQL)
STRICT = "STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO"
COMPARE = {"=": "equal", "<": "lessThan", ">=": "greaterOrEqual", "<>": "notEqual", "<=>": "same"}


@dataclass(frozen=True)
class Check:
    """`sql` over the variables a0, a1 and so on, whose types are keys of SAMPLES."""

    sql: str
    types: tuple[str, ...] = ()
    # The type of the variable that takes the value; None for its text.
    target: str | None = None
    # Whether the value goes to a user variable, where strict mode only warns.
    lenient: bool = False
    # Whether the Java sees its inputs as Objects of unknown type.
    untyped: bool = False
    sql_mode: str = STRICT
    collation: str = "utf8mb4_0900_ai_ci"
    rows: int = 24


def tokens(sql):
    return tokenize(SourceFile("check.sql", sql).whole(), Dialect.MYSQL)


def sql_type(name):
    return parse_type(Cursor(tokens(name.split("#")[0]), Dialect.MYSQL), CATALOG, ())


def bind(sql, inputs, semantics):
    """The expression's IR, or None where the semantics leave it to the database."""

    def visit(node):
        parts = [visit(child) for child in node.children()]
        if None in parts:
            return None
        match node:
            case tree.Number():
                return semantics.number(node.text)
            case tree.Value(value=str()):
                return semantics.string(node.value)
            case tree.Value():
                return Literal({bytes: BYTES, bool: BOOLEAN}.get(type(node.value), NULL), node.value)
            case tree.Name() if node.parts[0].startswith("utf8"):
                return Keyword(UNKNOWN, node.parts[0].upper())
            case tree.Name():
                return inputs[int(node.parts[0][1:])]
            case tree.Word():
                return Keyword(UNKNOWN, node.word)
            case tree.Call():
                return semantics.call(node.name[0].lower(), parts)
            case tree.Cast():
                return semantics.convert(parts[0], node.type, Conversion.CAST)
            case tree.Is(operand=tree.Comparison(), value=True):
                return parts[0]
            case tree.Comparison():
                sides = semantics.operands(*parts, ordered=node.operator in ("<", ">="))
                method = f"Compare.{COMPARE[node.operator]}"
                return sides and java(method, BOOLEAN, sides.left, sides.right, nulls=Nulls.NEVER)
            case tree.Not(operand=tree.Not()):
                return parts[0]
            case tree.Not():
                return semantics.truth(parts[0])
        raise AssertionError(f"cannot bind {sql}")

    return visit(parse_expression(tokens(sql), Grammar(CATALOG)))


def translate(check):
    semantics = MySqlSemantics(check.collation, frozenset(check.sql_mode.split(",")))
    types = [UNKNOWN if check.untyped else sql_type(name) for name in check.types]
    value = bind(check.sql, harness.inputs(*types), semantics.lenient if check.lenient else semantics)
    if value and check.target:
        value = semantics.convert(value, sql_type(check.target), Conversion.ASSIGN)
    return value


def rows_of(check):
    pools = [[*SAMPLES[name], None] for name in check.types]
    if len(pools) < 2 or math.prod(map(len, pools)) <= check.rows:
        return list(itertools.product(*pools))
    draw = random.Random(f"{check.sql} {check.types}")
    return [tuple(map(draw.choice, pools)) for _ in range(check.rows)]


def differences(server, checks):
    """How many results were compared, and a line for each that differs."""
    semantics = MySqlSemantics()
    translated = [(check, value) for check in checks if (value := translate(check))]
    probes = []
    for check, value in translated:
        types = [UNKNOWN if check.untyped else sql_type(name) for name in check.types]
        observed = semantics.call("hex" if _is_binary(value) else "concat", [value])
        # The harness checks what the outermost node claims, so the value itself runs too.
        probes += [
            harness.Probe(expr, types, rows_of(check)) for expr in (observed or replace(value, type=text_type()), value)
        ]
    outcomes = harness.evaluate("mysql", probes)[::2]
    compared, found = 0, []
    with connect(server) as connection, connection.cursor() as cursor:
        for (check, value), answers in zip(translated, outcomes, strict=True):
            _create(cursor, check, value)
            for row, answer in zip(rows_of(check), answers, strict=True):
                expected = _call(cursor, row)
                actual = answer.text if answer.state is None else (answer.state, answer.code)
                compared += 1
                if not _agree(check, row, expected, actual, answer):
                    found.append(
                        f"{_describe(check)} on {row}: server {expected!r}, Java {actual!r} {answer.message or ''}"
                    )
    return compared, found


def _is_binary(value):
    return value.type.kind is Kind.BYTES or value.type.name == "bit"


def _agree(check, row, expected, actual, answer):
    """Equal, or different in one of the ways that docs/built-ins.md lists."""
    stopped_early = (None in row and expected in (None, "00000")) or (len(row) > 1 and expected == ("2201E", 3020))
    if stopped_early and actual == ("22007", 1292):
        # The server may stop at its first operand; Java works out every argument.
        return True
    if answer.state == "java":
        # What no Long or LocalTime holds must stop the Java, and only that.
        return "does not fit the Java type" in answer.message and _beyond_java(expected)
    if expected != actual and actual == ("22003", 1690) and "unsigned" in " ".join(check.types):
        return _beyond_java(expected)
    if expected != actual and check.sql.startswith(("pow", "exp", "ln", "log")):
        # Two maths libraries may differ in the last binary digit.
        return (
            isinstance(expected, str)
            and isinstance(actual, str)
            and math.isclose(float(expected), float(actual), rel_tol=5e-16)
        )
    return expected == actual


def _beyond_java(text):
    if not isinstance(text, str):
        return False
    return int(text) >= 2**63 if text.isdigit() else bool(re.fullmatch(r"(-\d+|2[4-9]|[3-9]\d|\d{3}):.*", text))


def _describe(check):
    notes = [check.target and f"into {check.target}", check.lenient and "lenient", check.untyped and "untyped"]
    notes += [check.sql_mode != STRICT and "not strict", check.collation != Check.collation and check.collation]
    return " ".join(filter(None, [check.sql, str(check.types), *notes]))


def connect(server):
    login = {"user": server.admin_user, "password": server.admin_password}
    return pymysql.connect(host=server.host, port=server.port, **login, autocommit=True, ssl_disabled=True)


def _create(cursor, check, value):
    database = f"builtins_{check.collation}"
    cursor.execute(f"CREATE DATABASE IF NOT EXISTS {database} COLLATE {check.collation}")
    cursor.execute(f"USE {database}")
    cursor.execute("SET NAMES utf8mb4 COLLATE utf8mb4_0900_ai_ci, sql_mode = %s", [check.sql_mode])
    observe = "HEX" if _is_binary(value) else "CONCAT"
    if check.target:
        body = f"DECLARE v {check.target}; SET v = {check.sql}; SELECT {observe}(v);"
    elif check.lenient:
        body = f"SET @v = {observe}({check.sql}); SELECT @v;"
    else:
        body = f"DECLARE v longtext; SET v = {observe}({check.sql}); SELECT v;"
    params = ", ".join(f"a{index} {name.split('#')[0]}" for index, name in enumerate(check.types))
    cursor.execute("DROP PROCEDURE IF EXISTS probe")
    cursor.execute(f"CREATE PROCEDURE probe({params}) BEGIN {body} END")


def _call(cursor, row):
    try:
        cursor.execute(f"CALL probe({', '.join(['%s'] * len(row))})", row)
    except pymysql.Error as error:
        return error.sqlstate, error.args[0]
    [text] = cursor.fetchone()
    return text.decode() if isinstance(text, bytes) else text
