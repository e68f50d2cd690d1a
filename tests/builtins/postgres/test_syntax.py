"""The built-ins that the server's grammar knows, and those of the session."""

import re
from dataclasses import replace

import pytest

from engine.ir.builtins.postgres.regex import java_pattern
from engine.ir.builtins.postgres.types import DOUBLE, INTERVAL, NUMERIC, TIMESTAMP, TIMESTAMPTZ, VARCHAR
from engine.ir.values import SESSION, Keyword, Literal, NamedArgument
from engine.sql.types import BIGINT, DATE, INT, NULL, SMALLINT, TEXT, UNKNOWN, UNTYPED, array_of
from tests.builtins.harness import Input, inputs, java
from tests.builtins.postgres import samples
from tests.builtins.postgres.oracle import Case, differences
from tests.builtins.postgres.samples import CHAR_3, NUMERIC_6_2, VARCHAR_4

INTS, TEXTS = array_of(INT), array_of(TEXT)
NOTHING = Literal(NULL, None)
SMALL = replace(INT, name="small values")


def word(text):
    return Keyword(TEXT, text)


def named(name, index, type_=INT):
    return NamedArgument(type_, name, Input(type_, index))


# The SQL, and the call that it is parsed into. A type stands for the next variable, and a string for a literal.
CALLS = [
    ("trim(a0)", "trim", [CHAR_3]),
    ("trim(LEADING a0 FROM a1)", "trim", [word("LEADING"), TEXT, VARCHAR]),
    ("trim(TRAILING 'c ' FROM a0)", "trim", [word("TRAILING"), "c ", TEXT]),
    ("trim(BOTH FROM a0)", "trim", [word("BOTH"), TEXT]),
    ("substring(a0 FROM 2 FOR a1)", "substring", [TEXT, 2, INT]),
    ("overlay(a0 PLACING 'xy' FROM a1)", "overlay", [TEXT, "xy", SMALL]),
    ("length(a0)", "length", [CHAR_3]),
    ("a0 || a1", "||", [CHAR_3, VARCHAR_4]),
    ("'#' || a0", "||", ["#", BIGINT]),
    ("'a' || 'b'", "||", ["a", "b"]),
    ("a0 || NULL", "||", [TEXT, NOTHING]),
    ("concat(NULL, a0, '-', 1)", "concat", [NOTHING, INT, "-", 1]),
    ("format('%s of %L', a0, NULL)", "format", ["%s of %L", NUMERIC, NOTHING]),
    ("format('%*s|', a0, a1)", "format", ["%*s|", SMALL, TEXT]),
    ("a0 LIKE 'a%'", "like", [VARCHAR, "a%"]),
    ("a0 LIKE '%a_b%c%'", "like", [TEXT, "%a_b%c%"]),
    ("a0 LIKE '%_\\'", "like", [TEXT, "%_\\"]),
    ("a0 ILIKE a1", "ilike", [TEXT, TEXT]),
    ("a0 LIKE 'a!%' ESCAPE '!'", "like", [TEXT, "a!%", "!"]),
    ("a0 SIMILAR TO '(a|中)%[c 符]'", "similar", [TEXT, "(a|中)%[c 符]"]),
    ("a0 SIMILAR TO '[0-9]+._'", "similar", [TEXT, "[0-9]+._"]),
    ("-a0", "negate", [INT]),
    ("-1.50", "negate", [1.5]),
    ("a0 / 100", "/", [INT, 100]),
    ("a0 % 7", "%", [BIGINT, 7]),
    ("a0 % a1", "%", [SMALLINT, BIGINT]),
    ("a0 / 1.50", "/", [INT, 1.5]),
    ("a0 + '1'", "+", [INT, "1"]),
    ("a0 + NULL", "+", [INT, NOTHING]),
    ("a0 * a1", "*", [NUMERIC, DOUBLE]),
    ("round(a0)", "round", [INT]),
    ("a0 * a1", "*", [SMALL, INTERVAL]),
    ("a0 + a1", "+", [INT, DATE]),
    ("a0 + '1 day'", "+", [TIMESTAMPTZ, "1 day"]),
    ("a0 - '2024-01-01'", "-", [DATE, "2024-01-01"]),
    ("a0 - a1", "-", [TIMESTAMPTZ, DATE]),
    ("a0 - a1", "-", [DATE, TIMESTAMP]),
    ("a0 AT TIME ZONE 'UTC'", "timezone", ["UTC", DATE]),
    ("date(a0)", "date", [TIMESTAMPTZ]),
    ("date('2024-02-29')", "date", ["2024-02-29"]),
    ("text(a0)", "text", [INT]),
    ("int4(a0)", "int4", [NUMERIC]),
    ("greatest(a0, 0)", "greatest", [NUMERIC_6_2, 0]),
    ("least(a0, a1)", "least", [INT, BIGINT]),
    ("least(a0, a1)", "least", [NUMERIC, NUMERIC]),
    ("greatest(a0, NULL, a1, a2)", "greatest", [DATE, NOTHING, TIMESTAMP, DATE]),
    ("greatest(a0, a1)", "greatest", [DOUBLE, DOUBLE]),
    ("a0[a1]", "[]", [TEXTS, INT]),
    ("a0[a1:a2]", "[:]", [INTS, SMALL, SMALL]),
    ("a0 = ANY (a1)", "= any", [SMALL, INTS]),
    ("a0 = ANY (a1)", "= any", [BIGINT, INTS]),
    ("a0 <> ALL (a1)", "<> all", [VARCHAR_4, TEXTS]),
    ("a0 = ANY ('{a,ab}')", "= any", [VARCHAR, "{a,ab}"]),
    ("array_append(a0, a1)", "array_append", [INTS, BIGINT]),
    ("array_append(a0, 'x')", "array_append", [TEXTS, "x"]),
    ("a0 || '{1,2}'", "||", [INTS, "{1,2}"]),
    ("array_remove(a0, NULL)", "array_remove", [INTS, NOTHING]),
    ("make_interval(0, a0, 1, a1)", "make_interval", [0, INT, 1, INT]),
]


def built(semantics, sql, name, items):
    args, types, columns = [], [], []
    for item in items:
        if isinstance(item, str):
            args.append(semantics.string(item))
        elif isinstance(item, int | float):
            args.append(semantics.number(f"{item:.2f}" if isinstance(item, float) else str(item)))
        elif isinstance(item, Keyword | Literal):
            args.append(item)
        else:
            columns.append([None, -1, 0, 1, 2, 3, 9] if item == SMALL else samples.values(item))
            types.append(INT if item == SMALL else item)
            args.append(Input(types[-1], len(types) - 1))
    expr = semantics.call(name, args)
    assert expr is not None, sql
    return Case(sql, expr, types, samples.rows(columns))


def test_special_syntax_agrees_with_the_server(semantics, connection):
    cases = [built(semantics, *call) for call in CALLS]
    numbers = [samples.values(INT)]
    for part in ("years", "months", "weeks", "days", "hours", "mins", "secs"):
        expr = semantics.call("make_interval", [named(part, 0)])
        cases.append(Case(f"make_interval({part} => a0)", expr, [INT], samples.rows(numbers)))
    for base in ("2", "10"):
        expr = semantics.call("power", [semantics.number(base), *inputs(INT)])
        cases.append(Case(f"power({base}, a0)", expr, [INT], [(exponent,) for exponent in range(-1080, 1030)]))
    expr = semantics.call("make_interval", [named("secs", 0, NUMERIC), named("days", 1)])
    rows = samples.rows([samples.values(NUMERIC), *numbers])
    cases.append(Case("make_interval(secs => a0, days => a1)", expr, [NUMERIC, INT], rows))
    connection.execute(
        "CREATE FUNCTION pg_temp.stored(list numeric[], at int, item numeric) RETURNS numeric[] LANGUAGE plpgsql AS "
        "'DECLARE sized numeric(6,2)[] := list; BEGIN sized[at] := item; RETURN sized; END'"
    )
    types = [array_of(NUMERIC_6_2), INT, NUMERIC]
    rows = samples.rows([samples.values(types[0]), [None, 1, 2, 5], samples.values(NUMERIC)[:14]])
    cases.append(Case("pg_temp.stored(a0, a1, a2)", semantics.call("[]=", inputs(*types)), types, rows))
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_the_java_has_no_needless_calls(semantics):
    amount, count, day = inputs(NUMERIC, INT, DATE)
    label = semantics.call("||", [semantics.call("||", [semantics.string("No. "), count]), semantics.string("!")])
    assert java(semantics.call("*", [amount, count])) == "multiply(a0, a1)"
    assert java(label) == 'concatOrNull("No. ", a1, "!")'
    assert java(label, plain=True) == '("No. " + a1 + "!")'
    assert java(semantics.call("to_char", [day, semantics.string("YYYY")])) == 'toChar(a2, "YYYY")'
    assert java(semantics.call("make_interval", [named("months", 1)])) == "Interval.ofMonths(a1)"


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("to_char", [DATE, TEXT]),
        ("to_char", [DATE, "TMMonth"]),
        ("to_char", [DATE, "DDth"]),
        ("to_char", [TIMESTAMPTZ, "HH24 TZ"]),
        ("to_char", [TIMESTAMP, "YYYY-MM-DDTHH24"]),
        ("to_char", [DATE, "YYY"]),
        ("to_char", [DATE, "Y,YYY"]),
        ("to_char", [TIMESTAMP, "SSSS"]),
        ("to_char", [INT, "L999"]),
        ("to_char", [DOUBLE, "999.9"]),
        ("power", [NUMERIC, NUMERIC]),
        ("power", [DOUBLE, INT]),
        ("power", [INT, INT]),
        ("ln", [NUMERIC]),
        ("greatest", [TEXT, TEXT]),
        ("+", [UNKNOWN, INT]),
        ("+", [DATE, "1 day"]),
        ("||", [UNKNOWN, '{"a": 1}']),
        ("timezone", ["CST", TIMESTAMP]),
        ("regexp_replace", [TEXT, "a|ab", "x"]),
        ("array_length", [INTS, INT]),
        ("upper", [replace(TEXT, collation="tr_TR")]),
    ],
)
def test_what_cannot_be_exact_has_no_java_form(semantics, name, args):
    values = [Literal(UNTYPED, arg) if isinstance(arg, str) else Input(arg, at) for at, arg in enumerate(args)]
    assert semantics.call(name, values) is None


@pytest.mark.parametrize(
    "pattern", [r"(a)\1", r"\y", "a*?", "(?=a)", "***=a", "[[:upper:]]", "(a", "a{2,1}", "[z-a]", "*"]
)
def test_a_pattern_that_java_reads_otherwise_is_refused(pattern):
    assert java_pattern(pattern) is None


@pytest.mark.parametrize(
    ("sql", "method"),
    [
        ("now()", "now"),
        ("current_timestamp", "now"),
        ("clock_timestamp()", "clockTimestamp"),
        ("statement_timestamp()", "statementTimestamp"),
        ("localtimestamp", "localTimestamp"),
        ("localtime", "localTime"),
        ("current_date", "currentDate"),
        ("current_user", "currentUser"),
        ("session_user", "sessionUser"),
        ("current_setting('timezone')", "currentSetting"),
    ],
)
def test_the_session_is_asked_for_what_only_it_knows(semantics, connection, sql, method):
    call = semantics.call(sql.partition("(")[0], [semantics.string(text) for text in re.findall("'(.*)'", sql)])
    assert (call.owner, call.method, call.volatile) == (SESSION, method, True)
    assert connection.execute(f"SELECT pg_typeof({sql}) = %s::regtype", [call.type.name]).fetchone() == (True,)
