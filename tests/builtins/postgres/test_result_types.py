"""The types that calls have in a SELECT list."""

import itertools
import os
from pathlib import Path

import psycopg

from engine.ir.builtins.postgres import signatures
from engine.ir.builtins.postgres.types import DOUBLE, INTERVAL, MONEY, NUMERIC, REAL, TIMESTAMP, TIMESTAMPTZ, type_of
from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, SMALLINT, TEXT, UNKNOWN, UNTYPED, array_of
from tests.builtins.harness import inputs
from tests.builtins.postgres.oracle import sql_type
from tests.builtins.postgres.samples import CHAR_3, MOOD, NUMERIC_6_2, VARCHAR_4
from tests.builtins.postgres.server_catalog import read_catalog

TYPES = [
    *(SMALLINT, INT, BIGINT, NUMERIC_6_2, REAL, DOUBLE, MONEY, TEXT, VARCHAR_4, CHAR_3, BOOLEAN, MOOD, UNTYPED),
    *(DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL, type_of("jsonb"), array_of(INT), array_of(VARCHAR_4)),
]
# Each is tried with every type, or pair of types, in place of the braces.
CALLS = [
    *(f"{name}({{}})" for name in ("sum", "avg", "min", "count", "array_agg", "stddev", "bool_or", "jsonb_agg")),
    *(f"{name}({{}})" for name in ("unnest", "abs", "round", "ceil", "ln", "lower", "length", "to_jsonb", "age")),
    *(f"{name}({{}}) OVER ()" for name in ("lag", "first_value", "ntile")),
    *(f"{name}({{}}, {{}})" for name in ("generate_series", "string_agg", "round", "power", "mod", "array_append")),
    *(f"{{}} {name} {{}}" for name in ("+", "-", "*", "/", "%", "||", "->", "->>", "@>", "=")),
]


def test_the_catalog_file_is_the_servers(connection):
    path = Path(signatures.__file__).with_name("server_catalog.txt")
    if os.environ.get("REFRESH_EXPECTED"):
        path.write_text(read_catalog(connection), encoding="utf-8")
    assert path.read_text(encoding="utf-8") == read_catalog(connection), "REFRESH_EXPECTED=1 rewrites the file"


def described(connection, sql):
    """The type and size of the column, found without running the query; None if the server refuses it."""
    if connection.pgconn.prepare(b"", f"SELECT {sql}".encode()).status == psycopg.pq.ExecStatus.FATAL_ERROR:
        return None
    result = connection.pgconn.describe_prepared(b"")
    return result.ftype(0), result.fmod(0)


def test_result_types_are_the_servers(semantics, connection):
    checked, wrong = 0, []
    for template in CALLS:
        name = template.split()[1] if template.startswith("{") else template.partition("(")[0]
        for types in itertools.product(TYPES, repeat=template.count("{}")):
            sql = template.format(*("NULL" if type_ == UNTYPED else f"NULL::{sql_type(type_)}" for type_ in types))
            if real := described(connection, sql):
                checked += 1
                ours = semantics.result_type(name, inputs(*types))
                # With hstore installed, the server itself could not choose for a literal before a minus.
                if (name, types[0], ours) == ("-", UNTYPED, UNKNOWN):
                    continue
                if ours == UNKNOWN or described(connection, f"NULL::{sql_type(ours)}") != real:
                    wrong.append(f"{sql} is not {ours}")
    assert checked > 900
    assert not wrong, "\n".join(wrong)


def test_an_argument_of_unknown_type_gives_a_type_only_where_all_forms_agree(semantics):
    found = [semantics.result_type(name, inputs(UNKNOWN)) for name in ("sum", "max", "abs", "unnest", "count", "md5")]
    assert found == [UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, BIGINT, TEXT]
    assert semantics.result_type("*", inputs(UNKNOWN, INT)) == UNKNOWN
    assert semantics.result_type("round", inputs(UNKNOWN, INT)) == NUMERIC
    assert semantics.result_type("percentile_disc", inputs(NUMERIC)) == UNKNOWN


def test_extensions_are_known_and_other_names_are_not(semantics):
    assert semantics.result_type("crypt", inputs(TEXT, TEXT)) == TEXT
    assert semantics.result_type("row_number", []) == BIGINT
    assert semantics.result_type("post_journal", inputs(INT)) is None
