"""Casts, assignments and comparisons between each pair of types, against the server."""

import itertools
from dataclasses import replace
from decimal import Decimal

import psycopg
import pytest

from engine.ir.builtins.postgres.types import (
    BYTEA,
    DOUBLE,
    INTERVAL,
    MONEY,
    NAME,
    NUMERIC,
    REAL,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    UUID,
    VARCHAR,
    key_of,
    type_of,
)
from engine.ir.semantics import Conversion
from engine.ir.values import Apply, Literal, Nulls
from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, NULL, SMALLINT, TEXT, UNKNOWN, Kind, array_of
from tests.builtins.harness import Probe, evaluate, inputs, java
from tests.builtins.postgres import samples
from tests.builtins.postgres.oracle import Case, differences, quoted, sql_type
from tests.builtins.postgres.samples import CHAR_3, MOOD, NUMERIC_6_2, VARCHAR_4

NUMBERS = [SMALLINT, INT, BIGINT, NUMERIC, NUMERIC_6_2, REAL, DOUBLE, MONEY]
TEXTS = [TEXT, VARCHAR, VARCHAR_4, CHAR_3]
TIMES = [DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL]
SCALARS = [*NUMBERS, *TEXTS, *TIMES, BOOLEAN, BYTEA, UUID, MOOD]
TYPES = [*SCALARS, array_of(INT), array_of(TEXT), array_of(NUMERIC)]
SIZED = [replace(TIMESTAMP, scale=0), replace(TIMESTAMPTZ, scale=3), replace(NUMERIC, precision=3, scale=-2)]


def texts_for(target):
    return [None, "", "abc", "中文", *samples.split(samples.SPELLINGS.get(key_of(target), "abc  |abcde|a b"))]


def is_meant(source, target):
    """PL/pgSQL would also print a date and read it as money. Only its error for that is of use, and is not tried."""
    families = (NUMBERS, (DATE, TIMESTAMP, TIMESTAMPTZ))
    kinds = [{type_.kind for type_ in family} for family in families]
    return (
        Kind.TEXT in (source.kind, target.kind)
        or target.kind in (Kind.INTEGER, Kind.DECIMAL, Kind.BOOLEAN, Kind.UUID, Kind.ENUM)
        or any({source.kind, target.kind} <= family for family in kinds)
        or source.kind is target.kind
        or (source, target) in ((TIME, INTERVAL), (TIMESTAMP, TIME), (TIMESTAMPTZ, TIME), (INT, INTERVAL))
    )


def test_conversions_agree_with_the_server(semantics, connection):
    cases = []
    for source, target in itertools.product(TYPES, [*TYPES, *SIZED]):
        values = texts_for(target) if source == TEXT else samples.values(source)
        if source.kind is Kind.TEXT and source != TEXT and target.kind is not Kind.TEXT:
            values = [None, "abc", "1  "]
        for how, sql in ((Conversion.CAST, f"a0::{sql_type(target)}"), (Conversion.ASSIGN, "a0")):
            expr = semantics.convert(*inputs(source), target, how)
            if expr is not None and (how is Conversion.CAST or is_meant(source, target)):
                assert expr.type == target
                cases.append(Case(sql, expr, [source], [(value,) for value in values], how is Conversion.ASSIGN))
    assert len(cases) > 600
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_literals_convert_as_on_the_server(semantics, connection):
    cases = []
    numbers = "0 7 -1 0.5 2.5 -0.004 9999.995 32768 2147483648 1e3 1.50e1 9223372036854775808 0x1F 1_000 -0.0 007"
    for target in [*TYPES, *SIZED]:
        literals = [(quoted(text), semantics.string(text)) for text in texts_for(target)[1:]]
        if target.is_number or target.kind in (Kind.TEXT, Kind.MONEY):
            literals += [(f"({text})", semantics.number(text)) for text in numbers.split()]
        for sql, literal in literals:
            expr = semantics.convert(literal, target, Conversion.ASSIGN)
            # What was not folded runs the same Java as a variable does.
            if expr is not None and not any(arg.type.kind is Kind.UNTYPED for arg in getattr(expr, "args", ())):
                cases.append(Case(sql, expr, [], [()], is_assigned=True))
    cases += [Case(text, semantics.number(text), [], [()]) for text in [*numbers.split(), "-2147483648", "5."]]
    for unit in ("day", "month", "year", "hour"):
        expr = semantics.convert(semantics.string("3"), replace(INTERVAL, name=f"interval {unit}"), Conversion.CAST)
        cases.append(Case(f"interval '3' {unit}", expr, [], [()]))
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_comparisons_agree_with_the_server(semantics, connection):
    cases = []
    methods = {"=": "equal", "<>": "notEqual", "<": "lessThan", ">=": "greaterOrEqual"}
    pairs = [(inputs(*types), ("a0", "a1"), types) for types in itertools.product(TYPES, repeat=2)]
    for type_, text in [(CHAR_3, "a"), (CHAR_3, "abc  "), (CHAR_3, "abcd"), (TEXT, "a "), (MOOD, "ok"), (REAL, "0.1")]:
        pairs.append(([*inputs(type_), semantics.string(text)], ("a0", quoted(text)), [type_]))
    for (args, (left, right), types), (symbol, method) in itertools.product(pairs, methods.items()):
        if ready := semantics.operands(*args, ordered=symbol in ("<", ">=")):
            expr = Apply(BOOLEAN, "Compare", method, (ready.left, ready.right), Nulls.NEVER)
            columns = [samples.values(type_) for type_ in types]
            rows = samples.rows(columns, 80) + list(zip(*columns, strict=False))
            cases.append(Case(f"({left} {symbol} {right}) IS TRUE", expr, types, rows))
    assert len(cases) > 300
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_implicit_conversions_and_common_types_are_the_servers(semantics, connection):
    with connection.transaction(force_rollback=True):
        for number, target in enumerate(TYPES):
            connection.execute(f"CREATE FUNCTION takes_{number}({sql_type(target)}) RETURNS int RETURN 1")
            for source in TYPES:
                given, other = f"NULL::{sql_type(source)}", f"NULL::{sql_type(target)}"
                implicit = semantics.convert(*inputs(source), target, Conversion.IMPLICIT)
                assert (implicit is not None) == (answer(connection, f"takes_{number}({given})") is not None), (
                    given + other
                )
                common = semantics.common_type(inputs(source, target))
                ours = None if common == UNKNOWN else answer(connection, f"{quoted(sql_type(common))}::regtype::text")
                assert ours == answer(connection, f"pg_typeof(coalesce({given}, {other}))::text"), given + other


def answer(connection, sql):
    try:
        with connection.transaction():
            return connection.execute(f"SELECT {sql}").fetchone()[0]
    except psycopg.ProgrammingError:
        return None


def test_a_value_of_unknown_type_converts_by_what_it_holds(semantics):
    [value] = inputs(UNKNOWN)
    for target, how in itertools.product([*SCALARS, NAME, type_of("jsonb")], (Conversion.ASSIGN, Conversion.CAST)):
        assert semantics.convert(value, target, how).type == target
    exprs = [semantics.convert(value, target, Conversion.ASSIGN) for target in (INT, NUMERIC_6_2, TEXT)]
    exprs += [semantics.call("||", [semantics.string("n="), value]), semantics.call("concat", [value])]
    rows = [(2.5,), (Decimal("2.505"),), ("7",), (True,), (None,)]
    found = evaluate("postgres", [Probe(expr, [UNKNOWN], rows) for expr in exprs], "Texts.output")
    assert [[outcome.state or outcome.text for outcome in outcomes] for outcomes in found] == [
        ["2", "3", "7", "1", None],
        ["2.50", "2.51", "7.00", "22P02", None],
        ["2.5", "2.505", "7", "true", None],
        ["n=2.5", "n=2.505", "n=7", "n=true", None],
        ["2.5", "2.505", "7", "t", ""],
    ]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (SMALLINT, INT),
        (NUMERIC_6_2, NUMERIC),
        (NUMERIC_6_2, replace(NUMERIC, precision=15, scale=2)),
        (VARCHAR_4, replace(VARCHAR, length=10)),
        (TEXT, VARCHAR),
        (MOOD, TEXT),
        (MONEY, NUMERIC),
        (array_of(VARCHAR), array_of(TEXT)),
    ],
)
def test_no_java_is_written_where_nothing_can_change(semantics, source, target):
    assert java(semantics.convert(*inputs(source), target, Conversion.ASSIGN)) == "a0"


def test_literals_are_folded(semantics):
    def folded(literal, target):
        return java(semantics.convert(literal, target, Conversion.ASSIGN))

    assert folded(semantics.number("0"), NUMERIC_6_2) == 'new BigDecimal("0.00")'
    assert folded(semantics.string("2024-01-31"), DATE) == 'LocalDate.parse("2024-01-31")'
    assert folded(semantics.string("1 month"), INTERVAL) == "Interval.ofMonths(1)"


def test_what_only_the_server_knows_is_left_to_it(semantics):
    positive = replace(INT, domain="positive")
    assert semantics.convert(semantics.number("1"), positive, Conversion.ASSIGN) is None
    assert semantics.convert(Literal(NULL, None), positive, Conversion.ASSIGN) is None
    assert semantics.convert(*inputs(positive), positive, Conversion.ASSIGN) is not None
    assert semantics.convert(semantics.string("yesterday"), DATE, Conversion.CAST) is None
    assert semantics.convert(semantics.string('{"b":1,"a":2}'), type_of("jsonb"), Conversion.CAST) is None
    assert semantics.operands(*inputs(TEXT, TEXT), ordered=True) is None
    assert semantics.operands(*inputs(MOOD, MOOD), ordered=True) is None
    assert semantics.operands(*inputs(replace(TEXT, collation="ignore_case"), TEXT), ordered=False) is None
    assert semantics.operands(*inputs(type_of("citext")), semantics.string("a"), ordered=False) is None
